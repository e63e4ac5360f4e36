"""A run's result in plain words. Pages, the terminal and reports all say the same thing."""

from collections.abc import Sequence

from arena_core.domain.call import BUILT_IN_GAPS, FAILURE_LABEL, NEXT_STEP, next_step
from arena_core.domain.job import Job
from arena_core.domain.stops import REASONS, REJECTIONS
from arena_core.formats import changes, criteria, replacing
from arena_core.i18n import N_, _, language, money, ngettext, number
from arena_core.scoring.decision import Comparison, Decision
from arena_core.scoring.results import Results
from arena_core.store.tables import ContestantRow
from arena_core.store.trials import GradedTrial

STATUS_LABEL = {
    "running": N_("Running"),
    "finished": N_("Finished"),
    "aborted": N_("Stopped"),
    "error": N_("Failed"),
}
MODE_LABEL = {
    "compare": N_("Model comparison"),
    "variation": N_("Prompt test"),
    "training": N_("Training"),
}
OUTCOME_LABEL = {
    "winner": N_("Proven winner"),
    "undecided": N_("No proven winner"),
    "inconclusive": N_("Inconclusive"),
    "scored": N_("Scored"),
    "switch": N_("Switch"),
    "stay": N_("Keep the current one"),
    "not_shown": N_("Not shown yet"),
    "confirmed": N_("Ship it"),
    "unconfirmed": N_("Not proven"),
    "keep": N_("Keep the original"),
    "vetoed": N_("Do not release"),
    "no_answer": N_("The model did not answer"),
    "no_result": N_("No result yet"),
    "passed": changes.OUTCOME_LABEL["passed"],
    "blocked": changes.OUTCOME_LABEL["blocked"],
}
SIMULATED = N_("Simulated: these are demo models, so no money was spent and nothing here is real.")
# With few scenarios even a poor contestant "cannot be told from the best".
_WIDEST_HARMLESS_GAP = 20  # points
_MOST_NAMED = 5


def has_holes(job: Job) -> bool:
    return job.status == "finished" and job.gaps > 0


def kind(job: Job) -> str:
    if job.release_check:
        return _("Release check")
    return _(MODE_LABEL.get(job.mode or "", N_("Run")))


def status(job: Job) -> str:
    return _("Finished, with gaps") if has_holes(job) else _(STATUS_LABEL[job.status])


def ended_on_its_budget(job: Job) -> bool:
    """Such a training has read its holdout, so no round may follow."""
    return (job.kind, job.status, job.stopped_reason) == ("training", "finished", "budget")


def lead_in_words(interval: tuple[float, float] | None, mean: float) -> str:
    if interval is None:
        return _("{mean} points", mean=number(mean, 1))
    low, high = (number(end, 1) for end in interval)
    return _(
        "{mean} points (95% interval: {low} to {high})", mean=number(mean, 1), low=low, high=high
    )


def _closest(results: Results, decision: Decision) -> Comparison:
    standing = [c for c in decision.comparisons if c.against not in results.eliminated]
    return min(
        standing or decision.comparisons,
        key=lambda c: (-c.n if not standing else 0, c.mean_diff_pp),
    )


def headline(results: Results, decision: Decision) -> str:
    if results.check:
        return changes.check_headline(results.check)
    return criteria.headline(results, _among_the_eligible(results, decision))


def _among_the_eligible(results: Results, decision: Decision) -> str:
    if decision.outcome == "inconclusive" or not decision.leader:
        return _("Inconclusive: too many verdicts are missing.")
    if decision.replacement:
        return replacing.headline(results, decision, decision.replacement)
    name = results.contestants[decision.leader].label
    if decision.outcome == "winner":
        return _("{name} wins.", name=name)
    if not decision.comparisons:
        return _("{name}, score {score}", name=name, score=number(results.scores[decision.leader]))
    if _closest(results, decision).mean_diff_pp == 0:
        return _("It is a tie at the top.")
    return _("{name} is ahead, but that is not proven.", name=name)


def evidence(job: Job, results: Results, decision: Decision) -> list[str]:
    """The sentences that follow the headline."""
    if not results.owed:
        return [_("No scenario was answered.")]
    if results.check:
        said = [*changes.reasons(results), *gaps(results, results.lacking)]
        return [*_how_far(job, results), *said, *caveats(results)]
    if decision.outcome == "inconclusive" or not decision.leader:
        said = [*gaps(results, results.lacking), *_filling(job, results)]
    elif decision.leader in results.vetoed:
        said = []
    elif decision.replacement:
        said = replacing.evidence(results, decision.replacement)
    elif decision.comparisons:
        said = _comparison(results, decision, decision.leader)
    elif results.vetoed:
        said = [*_alone(results, decision.leader), *_short_of_winning(results)]
    else:
        said = [*_alone(results, decision.leader), _("It has no rival to be compared with.")]
    vetoes = criteria.evidence(results, results.choice)
    return [*_how_far(job, results), *vetoes, *said, *caveats(results)]


def _how_far(job: Job, results: Results) -> list[str]:
    played = results.gradebook.scenarios
    done = sum(len(results.verdicts[one.position]) >= len(one.entrants) for one in played)
    if not results.gradebook.stopped or done >= job.planned_scenarios:
        return []
    counts = {"done": number(done), "total": number(job.planned_scenarios)}
    return [
        _("It stopped with {done} of its {total} scenarios done, so this is partial.", **counts)
    ]


def _alone(results: Results, id: str) -> list[str]:
    entry = next(one for one in results.leaderboard if one.contestant.id == id)
    if not entry.interval:
        return [_("That is too few scenarios to prove anything.")]
    low, high = map(number, entry.interval)
    said = _(
        "Its true score is probably between {low} and {high} (95% interval, {n} scenarios).",
        low=low,
        high=high,
        n=number(entry.judged),
    )
    return [said]


def _names(results: Results, ids: Sequence[str]) -> str:
    return ", ".join(results.contestants[id].label for id in ids)


def gaps(results: Results, ids: Sequence[str]) -> list[str]:
    """What each of these contestants lacks, and why."""
    said = []
    for id in ids[:_MOST_NAMED]:
        missing, owed = map(number, results.gaps[id])
        name, cause = results.contestants[id].label, results.gradebook.causes.get(id)
        lacks = _(
            "{name} lacks {missing} of {owed} verdicts", name=name, missing=missing, owed=owed
        )
        said.append(f"{lacks} ({failure(*cause)})." if cause else f"{lacks}.")
    if rest := ids[_MOST_NAMED:]:
        said.append(_("Also short of verdicts: {names}.", names=_names(results, rest)))
    return said


def _filling(job: Job, results: Results) -> list[str]:
    if job.imported:
        return []
    causes = results.gradebook.causes
    for kind in BUILT_IN_GAPS:
        if any(causes[id].failure == kind for id in results.lacking if id in causes):
            return [next_step(kind)]
    if 0 < len(results.lacking) < len(results.field) and not job.training_id:
        names = _names(results, results.lacking)
        return [_("Resume to fill the gaps, or set aside: {names}.", names=names)]
    return [_("Resume to fill the gaps.")]


def _steadiness(results: Results) -> list[str]:
    id = results.choice or ""
    found = results.reliability.get(id)
    if not found or found.passes[-1] is None:
        return []
    said = _(
        "{name} resolves all {k} tries on {share}% of the scenarios, and wavers on {n}.",
        name=results.contestants[id].label,
        k=len(found.passes),
        share=number(100 * found.passes[-1]),
        n=number(len(found.wavers)),
    )
    return [said]


def _cut(results: Results) -> list[str]:
    if not (cut := results.cut):
        return []
    each = ", ".join(f"{results.contestants[id].label} ({number(n)})" for id, n in cut.items())
    return [
        ngettext(
            "{n} answer was cut by the length limit, and graded as it was: {names}.",
            "{n} answers were cut by the length limit, and graded as they were: {names}.",
            sum(cut.values()),
            names=each,
        )
    ]


def fitted() -> str:
    return _(
        "The fix was written from failures on these same scenarios, so a gain on them is not "
        "proof. Test it on fresh scenarios before you ship it."
    )


def caveats(results: Results) -> list[str]:
    """What the decision rests on, or leaves out."""
    said = [fitted()] if results.fitted else []
    said += _steadiness(results) + _cut(results)
    unpriced = [one for one in results.leaderboard if one.cost_usd is None]
    if ids := [one.contestant.id for one in unpriced if one.cost_per_answer is None]:
        said.append(_("The cost is unknown for: {names}.", names=_names(results, ids)))
    if awaited := results.awaited:
        names = _names(results, awaited)
        said += [_("Added later, and not counted until graded: {names}.", names=names)]
        said += gaps(results, awaited)
    if aside := [id for id in results.contestants if id in results.gradebook.set_aside]:
        said.append(_("Set aside, and not counted: {names}.", names=_names(results, aside)))
    if judged := results.by_judge:
        overruled = {mark.trial for mark in results.gradebook.marks if mark.overruled}
        said.append(
            ngettext(
                "{n} human verdict counts in place of the judge's. By the judge alone: {result}",
                "{n} human verdicts count in place of the judge's. By the judge alone: {result}",
                len(results.gradebook.human.keys() | overruled),
                result=headline(judged, judged.decision),
            )
        )
    return said


def _comparison(results: Results, decision: Decision, leader: str) -> list[str]:
    closest = _closest(results, decision)
    names = {
        "name": results.contestants[leader].label,
        "rival": results.contestants[closest.against].label,
    }
    lead = lead_in_words(closest.ci95_pp, closest.mean_diff_pp)
    said = [
        _(
            "{name} leads the closest rival, {rival}, by {lead}. Scenarios compared: {n}.",
            **names,
            lead=lead,
            n=number(closest.n),
        )
        if closest.mean_diff_pp
        else _(
            "{name} and {rival} have the same score. Scenarios compared: {n}.",
            **names,
            n=number(closest.n),
        )
    ]
    if errors := sum(e.errors for e in results.leaderboard if e.contestant.id == closest.against):
        said.append(
            ngettext(
                "{name} had {n} error, which scored 0.",
                "{name} had {n} errors, which scored 0.",
                errors,
                name=names["rival"],
            )
        )
    if short := _short_of_winning(results):
        said += short
    elif decision.outcome == "undecided" and leader not in results.fitted:
        said += _what_next(results, decision, closest)
    return said


def _short_of_winning(results: Results) -> list[str]:
    if not any(score for id, score in results.scores.items() if id not in results.vetoed):
        return [_("No answer was acceptable, so none of them should be shipped.")]
    if not (best := results.best_without_veto):
        return []
    said = _(
        "{name} scores {score}. It is no winner, as it has no proven lead over the vetoed.",
        name=results.contestants[best].label,
        score=number(results.scores[best], 1),
    )
    return [said]


def _what_next(results: Results, decision: Decision, closest: Comparison) -> list[str]:
    if results.gradebook.stopped:
        return [_("Finish the run before choosing: the rest of it may settle this.")]
    if closest.p_value is None:
        return [_("That is too few scenarios to prove anything.")]
    if undone := results.undone:
        return [
            _(
                "Left the race early, but not proven behind on the grades as they now stand: "
                "{names}. Resume to go on with them.",
                names=_names(results, undone),
            )
        ]
    if results.gradebook.top_up == "asked":
        return [_("None of the extra scenarios was added. Resume to try again.")]
    said = (
        [_("The extra scenarios did not settle it.")] if results.gradebook.top_up == "added" else []
    )
    close = [entry for entry in results.leaderboard if entry.contestant.id in decision.contenders]
    behind = {c.against: c.ci95_pp[1] if c.ci95_pp else 100 for c in decision.comparisons}
    doubt = max((behind.get(id, 0) for id in decision.contenders), default=0)
    if more := decision.more_scenarios:
        said.append(_("More scenarios would probably settle it: about {n}.", n=number(more)))
    elif doubt > _WIDEST_HARMLESS_GAP:
        said.append(
            _(
                "These scenarios cannot rule out a gap of {n} points, so use more before choosing "
                "by cost.",
                n=number(doubt),
            )
        )
    elif len(close) == len(results.field):
        said.append(_("None is clearly behind, so choose by cost or speed."))
    else:
        names = ", ".join(entry.contestant.label for entry in close)
        said.append(
            _("Choose by cost or speed among those still in contention: {names}.", names=names)
        )
    cheapest = results.cheapest_contender
    if cheapest and len({entry.cost_per_answer for entry in close}) > 1:
        said.append(
            _(
                "The cheapest that cannot be told from the best is {name}, at {cost} per 1,000 "
                "answers.",
                name=cheapest.contestant.label,
                cost=money(1000 * (cheapest.cost_per_answer or 0)),
            )
        )
        if most := behind.get(cheapest.contestant.id):
            said.append(_("It may be up to {n} points behind.", n=number(most)))
    return said


def why_stopped(job: Job) -> str | None:
    """In the reader's language, with the provider's own words if there are any."""
    reason = _(REASONS[job.stopped_reason]) if job.stopped_reason in REASONS else None
    if not reason:
        return job.error
    if ended_on_its_budget(job):
        return reason + " " + _("To go further, save its prompt and train that one.")
    kind, _colon, detail = (job.error or "").partition(": ")
    if kind in NEXT_STEP:  # the failure of the last call
        return f"{reason} {failure(kind, detail).rstrip('.')}. {next_step(kind, job.resumable)}"
    stop = job.stopped_reason or ""
    step = next_step(stop, job.resumable) if stop in NEXT_STEP else None
    return " ".join(filter(None, (reason, job.error and f"({job.error})", step)))


def failure(kind: str | None, detail: str | None = None) -> str:
    """A failed call's cause, with the provider's own words."""
    label = FAILURE_LABEL.get(kind or "")
    if kind == "unreadable" and language() != "en":
        detail = None  # our parser's note, stored in English
    return ": ".join(filter(None, (label and _(label), detail)))


def reason(answer: GradedTrial) -> str:
    """Why an answer has its verdict, or has none."""
    if answer.failed_check:
        return _("Failed the check {check}", check=answer.failed_check)
    if answer.status == "error":
        return failure(answer.failure, answer.detail)
    if answer.failure:
        return _("No verdict. {cause}", cause=failure(answer.failure, answer.detail))
    return answer.explanation or ""


def rejection(row: ContestantRow) -> str:
    return ": ".join(filter(None, (_(REJECTIONS[row.rejected or "failed"]), row.rejected_detail)))
