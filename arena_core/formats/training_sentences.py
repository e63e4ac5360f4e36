"""A training's result in plain words, the same at every door."""

from arena_core.domain.contestant import Contestant
from arena_core.domain.job import Job
from arena_core.domain.stops import TRAINING_ENDS
from arena_core.formats import criteria, goal_sentences
from arena_core.formats.sentences import caveats, failure, gaps, lead_in_words
from arena_core.i18n import _, ngettext, number
from arena_core.scoring.training import HOLDOUT_CHAMPION, HOLDOUT_CURRENT, WITHOUT_RESULT
from arena_core.store.trainings import Training


def headline(training: Training) -> str:
    if training.goal and training.outcome not in WITHOUT_RESULT:
        return goal_sentences.headline(training, training.goal)
    return {
        "confirmed": _("Ship it: the improvement is confirmed."),
        "unconfirmed": _("Not proven: better in training, but not confirmed."),
        "keep": _("Keep the original."),
        "vetoed": _("Do not release: the best prompt broke a veto."),
        "no_answer": _("The model did not answer."),
        "no_result": _("No result yet."),
    }[training.outcome]


def name_of_part(run: Job) -> str:
    return _("Holdout") if run.part == "holdout" else _("Round {n}", n=(run.round or 0) + 1)


def origin(contestant: Contestant) -> str:
    """Where a rewrite came from; empty for any other prompt."""
    if not (found := contestant.origin):
        return ""
    sources = ", ".join(found.sources)
    if found.kind == "merge":
        return _("A merge of {sources}.", sources=sources)
    if found.kind == "shortening":
        return _("A shorter wording.")
    said = [_("A technique.") if found.kind == "technique" else _("A targeted edit.")]
    if failures := len(found.scenarios):
        said.append(ngettext("Aimed at {n} failure.", "Aimed at {n} failures.", failures))
    if sources:
        said.append(_("It builds on {sources}, the best on some scenarios.", sources=sources))
    return " ".join(said)


def diagnosis(contestant: Contestant) -> str:
    """The rewriter's, on one line."""
    return " ".join(((contestant.origin and contestant.origin.diagnosis) or "").split())


def promotions(training: Training) -> list[str]:
    """Each step from the original to the best prompt."""
    return [
        _("Round {n}", n=done.number + 1)
        + " ".join(filter(None, (f", {one.label}:", origin(one), diagnosis(one)))).rstrip(":")
        for done, one in training.promotions
    ]


def evidence(training: Training) -> list[str]:
    if training.outcome == "no_answer":
        cause = failure(*training.cause) if training.cause else training.job.error
        return [_("No prompt could be tested. The cause: {cause}", cause=cause or "?")]
    if training.outcome == "no_result":
        return [_("It stopped before the end of its first round.")]
    if training.outcome == "vetoed":
        return [
            f"{name_of_part(run)}: {sentence}"
            for run, results, id in training.vetoed
            for sentence in criteria.violations(results, id)
        ]
    goal = training.goal
    said = list(goal_sentences.evidence(training, goal)) if goal else [_holdout_evidence(training)]
    if held := training.holdout_results:
        shipped = HOLDOUT_CURRENT if training.outcome == "keep" else HOLDOUT_CHAMPION
        said += criteria.evidence(held, shipped)
        said += [*gaps(held, held.lacking), *caveats(held)]
    if training.cut:
        said.append(
            ngettext(
                "In the rounds, {n} answer was cut by the length limit.",
                "In the rounds, {n} answers were cut by the length limit.",
                training.cut,
            )
        )
    why = training.ended_because
    return [*said, *([_(TRAINING_ENDS[why])] if why else [])]


def _holdout_evidence(training: Training) -> str:
    if holdout := training.holdout:
        facts = {
            "n": number(holdout.gap.n),
            "new": number(holdout.champion_score, 1),
            "old": number(holdout.current_score, 1),
            "lead": lead_in_words(holdout.gap.interval, holdout.gap.mean),
        }
        if training.job.imported:
            return _(
                "On {n} held-out scenarios, the new prompt scored {new} and the original {old}: a "
                "difference of {lead}. Prompt Builder used those scenarios in its first round, so "
                "they cannot confirm a gain.",
                **facts,
            )
        return _(
            "On {n} scenarios that the training never saw, the new prompt scored {new} and the "
            "original {old}: a difference of {lead}.",
            **facts,
        )
    if training.outcome == "keep":
        return _("No rewrite beat the original prompt.")
    if training.job.imported:
        return _("The record has no result on held-out scenarios, so the gain may be luck.")
    if not training.held_out:
        return _("There were too few scenarios to hold any out, so the gain may be luck.")
    return _("The held-out scenarios have not all been judged yet. Resume to finish.")
