"""Suites: finding them, their history, and what a check needs of one."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sqlmodel import Session, col, select

from arena_core.domain.contestant import Contestant
from arena_core.domain.suite import Approved
from arena_core.domain.verdict import VALUE, Verdict
from arena_core.domain.wording import Wording, current_wording
from arena_core.errors import Conflict
from arena_core.formats import suite_file
from arena_core.formats.config import RunConfig
from arena_core.formats.suite_file import Pinned
from arena_core.i18n import _, ngettext
from arena_core.person import NOBODY, Person
from arena_core.scoring.bootstrap import mean_points
from arena_core.scoring.changes import asks_needed
from arena_core.services import jobs
from arena_core.services.jobs import Job
from arena_core.store import audit, choices, run_rows, suites
from arena_core.store import jobs as stored
from arena_core.store.database import purge_log, reading, writing
from arena_core.store.faults import confined
from arena_core.store.tables import ApprovalRow as ApprovalRow
from arena_core.store.tables import PromptRow, ScenarioSetRow, SuiteCheckRow, SuiteRow

_CHECKS_LISTED = 100


@dataclass(frozen=True)
class Checked:
    """A check. Its job has the outcome, the score and the library version."""

    suite_id: str
    job: Job
    contestant: Contestant | None  # None until it has started, or if it cannot be read

    def wire(self) -> dict[str, Any]:
        job = self.job
        return {
            "runId": job.id,
            "status": job.status,
            "outcome": job.outcome,
            "score": job.score,
            "model": self.contestant and self.contestant.model_id,
            "promptId": job.prompt_id,
            "promptVersion": job.prompt_version,
            "startedAt": job.started_at,
        }


@dataclass(frozen=True)
class Suite:
    id: str
    name: str
    created_at: str
    approval: ApprovalRow
    baseline: Job  # the run that holds the approved contestant's samples
    contestant: Contestant | None
    scenarios: int
    unsampled: int  # scenarios with too few approved verdicts to ever be called broken
    score: float | None
    last_check: Checked | None

    @property
    def prompt_id(self) -> str | None:
        return self.baseline.prompt_id

    def wire(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "scenarios": self.scenarios,
            "contestant": self.contestant and self.contestant.wire(),
            "score": self.score,
            **_approval_wire(self.approval),
            "baselineStatus": self.baseline.status,
            "lastCheck": self.last_check and self.last_check.wire(),
            "createdAt": self.created_at,
        }


def _approval_wire(one: ApprovalRow) -> dict[str, Any]:
    return {
        "approvedRunId": one.run_id,
        "approvedAt": one.created_at,
        "note": one.note,
        "baselineRunId": one.baseline_id,
    }


def listing() -> list[Suite]:
    jobs.reap()
    with reading() as db:
        return [_suite(db, row) for row in db.exec(select(SuiteRow).order_by(col(SuiteRow.key)))]


def get(name: str) -> Suite:
    """By its name or its id."""
    jobs.reap()
    with reading() as db:
        return _suite(db, suites.get(db, name))


def names(besides_that_of: str | None = None) -> dict[str, str]:
    """By id. `besides_that_of` leaves out the suite that this run is a check or a baseline of."""
    with reading() as db:
        own = besides_that_of and _link(db, besides_that_of)
        rows = db.exec(select(SuiteRow).order_by(col(SuiteRow.key)))
        return {row.id: row.name for row in rows if not own or row.id != own.suite_id}


def _link(db: Session, run_id: str) -> SuiteCheckRow | ApprovalRow | None:
    return db.get(SuiteCheckRow, run_id) or db.get(ApprovalRow, run_id)


def exists(name: str) -> bool:
    with reading() as db:
        return suites.find(db, name) is not None


def of_run(run_id: str) -> Suite | None:
    """The suite that this is a check or a baseline of, unless it was deleted or is only a file."""
    with reading() as db:
        link = _link(db, run_id)
        return _suite(db, db.get_one(SuiteRow, link.suite_id)) if link else None


def history(name: str, limit: int | None = None) -> list[Checked]:
    """Its checks, the newest first."""
    with reading() as db:
        return _checks(db, SuiteCheckRow.suite_id == suites.get(db, name).id, limit=limit)


def approvals(name: str) -> list[ApprovalRow]:
    """The newest first."""
    with reading() as db:
        return list(suites.approvals(db, suites.get(db, name).id))


def approvers(name: str) -> list[tuple[ApprovalRow, Person]]:
    """Each approval with who gave it, which is who started its baseline."""
    given = approvals(name)
    with reading() as db:
        return [(one, audit.who(db, "job.started", one.baseline_id) or NOBODY) for one in given]


def details(name: str) -> dict[str, Any]:
    """With its approvals and its latest checks, as programs get it."""
    suite = get(name)
    return suite.wire() | {
        "approvals": list(map(_approval_wire, approvals(suite.id))),
        "checks": [one.wire() for one in history(suite.id, _CHECKS_LISTED)],
        "warnings": notices(suite),
    }


def exported(name: str) -> dict[str, Any]:
    return suite_file.written(pinned(get(name), with_answers=True))


def delete(name: str) -> None:
    """Its checks and baselines stay, as ordinary runs."""
    with writing() as db:
        db.delete(row := suites.get(db, name))
        audit.record(db, "suite.deleted", row.id, row.name)
    purge_log()


def notices(suite: Suite) -> list[str]:
    said = []
    with reading() as db:
        if suite.prompt_id and not db.get(PromptRow, suite.prompt_id):
            said.append(_("Its prompt is no longer in the library. The suite keeps its own copy."))
        set_id = choices.SOURCE_SET.of(db, suite.baseline.id)
        if set_id and not db.get(ScenarioSetRow, set_id):
            said.append(_("Its scenario set was deleted. The suite keeps its own copy."))
    if suite.unsampled and suite.baseline.status != "running":
        lacking = ngettext(
            "{n} scenario has too few approved answers. Resume the run {id} to get them.",
            "{n} scenarios have too few approved answers. Resume the run {id} to get them.",
            suite.unsampled,
            id=suite.baseline.id,
        )
        said.append(lacking)
    return said


def pinned(suite: Suite, *, with_answers: bool = False) -> Pinned:
    """Its config has the references that were written for it."""
    run = suite.baseline
    if run.status == "running":
        raise Conflict(_("The approved answers of this suite are still being collected."))
    with reading() as db:
        config = RunConfig.parse(stored.inputs(db, run).config)
        scenarios = dict(enumerate(config.given)) | run_rows.scenarios(db, run.id)
        contestant = config.experiment.contestants[0]
        verdicts = suites.verdicts(db, run.id, len(scenarios))
        answers = suites.answers(db, run.id, contestant.id, scenarios if with_answers else ())
        wording: Wording = choices.WORDING.of(db, run.id) or current_wording()
    config = config.changed(custom_stages=list(scenarios.values()), budget_usd=None, name=None)
    return Pinned(config, wording, Approved(suite.name, contestant, verdicts, run.id), answers)


def _suite(db: Session, row: SuiteRow) -> Suite:
    baseline = stored.get(db, row.baseline_id)
    verdicts = suites.verdicts(db, baseline.id, count := baseline.planned_scenarios)
    score = None
    with confined(baseline.id):
        score = approved_score(verdicts)
    return Suite(
        id=row.id,
        name=row.name,
        created_at=row.created_at,
        approval=db.get_one(ApprovalRow, baseline.id),
        baseline=baseline,
        contestant=_contestant(db, baseline.id),
        scenarios=count,
        unsampled=sum(not asks_needed(len(own), count) for own in verdicts),
        score=score,
        last_check=next(iter(_checks(db, SuiteCheckRow.suite_id == row.id, limit=1)), None),
    )


def _contestant(db: Session, run_id: str) -> Contestant | None:
    with confined(run_id):
        return suites.contestant(db, run_id)
    return None


def approved_score(verdicts: list[list[Verdict]]) -> float | None:
    """Of all a baseline's samples. Its run's own score has only the first of each."""
    means = [fmean(VALUE[verdict] for verdict in own) for own in verdicts if own]
    return mean_points(means) if means else None


def _checks(db: Session, *conditions: bool, limit: int | None) -> list[Checked]:
    return [
        Checked(one.suite_id, stored.get(db, one.run_id), _contestant(db, one.run_id))
        for one in suites.checks(db, *conditions, limit=limit)
    ]
