"""Teaching a run's judge: drafting guidance from labels, and trying it or another judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Final

from pydantic import Field, PositiveFloat

from arena_core.domain.base import Model, Name, Text
from arena_core.domain.limits import MAX_JUDGES
from arena_core.domain.standard import JudgedRules
from arena_core.domain.text import printable
from arena_core.engine import runner
from arena_core.engine.authors import guidance
from arena_core.engine.contestants.bot import with_bot_variables
from arena_core.engine.labels import Label, Sides
from arena_core.engine.side_jobs import teaching as engine
from arena_core.engine.side_jobs.teaching import TRIED, Lesson, Tried
from arena_core.errors import Conflict, InvalidInput, NotFound
from arena_core.formats import teaching as sentences
from arena_core.formats.config import RunConfig, unread
from arena_core.i18n import _, money
from arena_core.scoring.teaching import FEWEST_SCENARIOS, Measure, measure
from arena_core.services import errands, jobs, labels, regrading, runs, standards
from arena_core.services.jobs import Job
from arena_core.store import costs
from arena_core.store import errands as linked
from arena_core.store import jobs as stored
from arena_core.store.database import reading

KIND: Final = "lesson"
_MOST_NEW_CHARS = 2000


class Wanted(Model):
    """With neither guidance nor a judge to try, guidance is drafted and then tried."""

    guidance: Text | None = None
    judge_model_ids: list[Name] | None = Field(None, min_length=1, max_length=MAX_JUDGES)
    writer_model_id: Name | None = None  # of the draft; by default, the run's first judge
    draft_only: bool = False
    budget_usd: PositiveFloat | None = None
    no_budget: bool = False

    @property
    def drafts(self) -> bool:
        return self.guidance is None and not self.judge_model_ids


@dataclass(frozen=True)
class Offer:
    run: Job
    plan: errands.Plan
    lesson: Lesson
    no_budget: bool

    def start(self, cleared: errands.Plan) -> Job:
        """`cleared` is this offer's plan, as the preflight left it."""
        lesson = self.lesson
        typed = [lesson.after.standard.guidance, *(one.note for one in lesson.labels)]
        scenarios = len({one.trial.scenario for one in lesson.measuring})
        work = partial(engine.teach, lesson=lesson)
        return errands.start(self.run, cleared, work, KIND, typed=typed, scenarios=scenarios)


@dataclass(frozen=True, repr=False)
class Taught:
    """A lesson as it stands."""

    job: Job
    run_id: str
    cost_usd: float
    tried: Tried | None  # None until it has its guidance
    measure: Measure | None
    trouble: str | None  # why it stopped, or has answers with no verdict

    @property
    def recommended(self) -> bool:
        return bool(self.measure and self.measure.recommended)

    @property
    def changes(self) -> dict[str, Any]:
        """What grades the whole run in this way."""
        tried = self.tried
        return {"guidance": tried.guidance, "judgeModelIds": list(tried.judges)} if tried else {}

    @property
    def sentences(self) -> list[str]:
        """The headline first."""
        found = self._finding() if self.job.status == "finished" else []
        return [*found, *filter(None, [self.trouble])]

    def _finding(self) -> list[str]:
        if self.measure:
            return sentences.of_measure(self.measure, self.job.simulated)
        if self.tried and not self.tried.changed:
            return [_("The draft found no general rule. Say why on more disagreements.")]
        return [_("This guidance has not been tried, so it is not recommended yet.")]

    def wire(self) -> dict[str, Any]:
        return {
            "id": self.job.id,
            "runId": self.run_id,
            "status": self.job.status,
            "stoppedReason": self.job.stopped_reason,
            **self.changes,
            "recommended": self.recommended,
            **({"measure": self.measure.wire()} if self.measure else {}),
            "summary": " ".join(self.sentences),
            "totalCostUsd": self.cost_usd,
            "simulated": self.job.simulated,
        }

    def __repr__(self) -> str:
        said = [*self.sentences, _("Cost: {usd}", usd=money(self.cost_usd))]
        if self.tried and self.tried.guidance:
            said = [_("Guidance"), self.tried.guidance, "", *said]
        return printable("\n".join(said))


def offer_sent(id: str, sent: object, key: str | None = None) -> Offer:
    """For a program's JSON, with the keys that nothing reads named or refused."""
    notices = unread.notices(sent, unread.shape_of(Wanted))
    found = offer(id, Wanted.parse(sent), key)
    return replace(found, plan=found.plan.noting(notices))


def offer(id: str, wanted: Wanted, key: str | None = None) -> Offer:
    """Its price. It spends nothing; the preflight comes next."""
    run = jobs.get(id, "run")
    if not regrading.possible(run):
        raise Conflict(_("A run that is running, imported or a round cannot be graded again."))
    config = runs.config_of(run.id)
    if not config.judge_model_ids:
        raise Conflict(_("No answer here was graded by a judge, so there is nothing to compare."))
    lesson, warnings = _lesson(config, wanted, labels.of_run(run.id)), []
    if not wanted.draft_only and (lacking := _too_few(lesson.measuring)):
        if not lesson.writer:
            raise Conflict(lacking)
        lesson, warnings = replace(lesson, measuring=[]), [lacking]
    judges = (*lesson.before.standard.judges, *lesson.after.standard.judges)
    models = filter(None, [lesson.writer, *(judges if lesson.measuring else ())])
    plan = errands.planned(config, list(dict.fromkeys(models)), key)
    bill, longest = runner.call(engine.price(lesson, plan.gateway))
    plan = errands.with_room_for(errands.costing(plan, bill), *longest)
    plan = replace(plan, warnings=warnings).allowing(wanted.budget_usd)
    return Offer(run, plan, lesson, wanted.no_budget)


def _lesson(config: RunConfig, wanted: Wanted, given: list[Label]) -> Lesson:
    before, sides = with_bot_variables(config.experiment), Sides.of(given)
    if wanted.drafts:
        if not any(one.differs for one in sides.teaching):
            raise Conflict(
                _("No disagreement can teach the judge yet. Label more answers, and say why.")
            )
        writer = wanted.writer_model_id or config.judge_model_ids[0]
        return Lesson(before, before, given, [] if wanted.draft_only else sides.measuring, writer)
    if wanted.draft_only or wanted.writer_model_id:
        raise InvalidInput(_("Nothing is drafted when you give guidance or a judge to try."))
    judges = config.changed(judge_model_ids=wanted.judge_model_ids or config.judge_model_ids)
    standard = replace(before.standard, judges=tuple(judges.judge_model_ids))
    lesson = Lesson(before, replace(before, standard=standard), given, sides.measuring)
    was = before.standard.guidance.strip()
    if wanted.guidance is not None and (text := wanted.guidance.strip()) != was:
        _require_general(lesson, text)
        return lesson.guided(text)
    if standard == before.standard:
        raise InvalidInput(_("Give other guidance, or another judge."))
    # Nothing was learned from any label, so all the blind ones may measure.
    return replace(lesson, measuring=[one for one in given if one.blind])


def _require_general(lesson: Lesson, text: str) -> None:
    if len(text) > (most := len(lesson.before.standard.guidance) + _MOST_NEW_CHARS):
        raise InvalidInput(
            _("Keep the guidance within {most} characters: every verdict pays for it.", most=most)
        )
    if copied := guidance.passages(lesson.before, lesson.labels).copied_in(text):
        raise InvalidInput(
            _('The guidance copies a labelled case: "{words}". State the rule.', words=copied)
        )


def _too_few(measuring: Sequence[Label]) -> str | None:
    scenarios = len({one.scenario.fingerprint for one in measuring})
    return sentences.too_few(scenarios) if scenarios < FEWEST_SCENARIOS else None


def of_run(id: str) -> list[Taught]:
    """Its lessons, newest first."""
    jobs.reap()
    lessons, tries = list[Taught](), dict[Tried, int]()
    with reading() as db:
        run_id = stored.get(db, id, "run").id
        for row, _about in reversed(linked.of_runs(db, [run_id])):
            if row.kind != KIND:
                continue
            job, tried, found = stored.get(db, row.id), TRIED.of(db, row.id), None
            if tried and tried.rows:
                # The very same verdicts again are no new chance of a fluke.
                number = tries.setdefault(tried, len(tries) + 1)
                found = measure(tried.rows, number, tried.other_judge)
            trouble = None if job.status == "running" else jobs.why_stopped(job)
            lessons.append(Taught(job, run_id, costs.billed(db, job), tried, found, trouble))
    return lessons[::-1]


def get(run_id: str, id: str | None = None) -> Taught:
    """By its id or the start of it; by default, the run's latest."""
    if found := next((one for one in of_run(run_id) if one.job.id.startswith(id or "")), None):
        return found
    raise NotFound(_("The run has no such lesson for its judge."))


def usual_standard(run_id: str) -> str | None:
    """The saved standard that says what the run's does."""
    rules = runs.config_of(run_id).rules
    return next((one.name for one in standards.listing() if one.rules == rules), None)


def save(taught: Taught, name: str, *, replace: bool = False) -> standards.SavedStandard:
    """With the house rules and criteria that it was tried under. The standard that the run came
    from is updated; any other of that name is replaced only on request."""
    if not taught.recommended:
        raise Conflict(_("Only a change that is recommended can be saved from here."))
    own = runs.config_of(taught.run_id).rules
    rules = JudgedRules.parse(
        own.wire() | {key: new or None for key, new in taught.changes.items()}
    )
    updates = (found := standards.find(name)) and found.rules in (own, rules.rules)
    return standards.save(name, rules, replace=replace or bool(updates))


def overview(id: str) -> dict[str, Any]:
    """For programs. Held-out disagreements are only counted: a program that wrote guidance from
    them would flatter its own result."""
    given = labels.of_run(id)
    sides = Sides.of(given)
    return {
        "labels": len(given),
        "teaching": len(sides.teaching),
        "measuring": len(sides.measuring),
        "heldOutDisagreements": sum(one.differs and one.held_out for one in given),
        "disagreements": [_disagreement(one) for one in sides.teaching if one.differs],
        "lessons": [one.wire() for one in of_run(id)],
    }


def _disagreement(label: Label) -> dict[str, Any]:
    trial = label.trial
    return {
        "stageIndex": trial.scenario,
        "contestantId": trial.contestant_id,
        "repeat": trial.repeat,
        "question": label.scenario.filled().question,
        "answer": label.said,
        "judge": trial.verdict,
        "explanation": trial.explanation,
        "person": label.verdict,
        "note": label.note,
    }
