"""Finding, listing, ending and erasing jobs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Executable, delete, func, insert, update
from sqlmodel import Session, col, select

from arena_core.domain.job import Ending, Job
from arena_core.domain.text import folded
from arena_core.errors import NotFound
from arena_core.i18n import _
from arena_core.store import audit, costs, errands, long_texts
from arena_core.store.choices import APPROVED
from arena_core.store.tables import (
    CallRow,
    ChoiceRow,
    ContestantRow,
    DuelRow,
    EventRow,
    GradeRow,
    ImportedRow,
    JobInputRow,
    JobRow,
    LiveRow,
    ReusableRow,
    ReviewRow,
    RunRow,
    ScenarioRow,
    TrialRow,
    now,
)

_SHORTEST_PREFIX = 6

# What a training's run has of its own. For a whole run, they are its job's.
PROGRESS = (
    *("mode", "status", "planned_scenarios", "planned_contestants", "started_at", "finished_at"),
    *("stopped_reason", "stopped_phase", "error", "outcome", "leader", "score"),
)
_FLAGS = ("simulated", "imported", "cancel_requested", "human_verdicts", "release_check")
_SHARED = "j.name, j.theme, j.simulated, j.imported, j.cancel_requested, j.monthly_answers"
_JOBS = f"""SELECT j.id, j.kind, 'whole' AS part, NULL AS training_id, r.round, {_SHARED},
    coalesce(r.human_verdicts, 1) AS human_verdicts, j.planned_rounds, j.rounds_done, j.budget_usd,
    EXISTS (SELECT 1 FROM choice WHERE job_id = j.id AND name = '{APPROVED.name}')
        AS release_check,
    j.gaps, j.prompt_id, j.prompt_version, {", ".join(f"j.{name}" for name in PROGRESS)}
FROM job j LEFT JOIN run r ON r.id = j.id WHERE NOT j.deleted"""
_PARTS = f"""SELECT r.id, 'run', r.part, r.job_id, r.round, {_SHARED},
    r.human_verdicts, 0, 0, (SELECT budget_usd FROM imported WHERE id = r.id),
    0, 0, NULL, NULL, {", ".join(f"r.{name}" for name in PROGRESS)}
FROM run r JOIN job j ON j.id = r.job_id WHERE r.part != 'whole'"""
_ALL = f"({_JOBS} UNION ALL {_PARTS})"
_WANTED = """kind IN (SELECT value FROM json_each(:kinds)) AND (:rounds OR part = 'whole')
    AND (:status IS NULL OR status = :status) AND (:mode IS NULL OR mode = :mode)
    AND (:prompt_id IS NULL OR prompt_id = :prompt_id)
    AND (:search IS NULL OR NOT EXISTS (
        SELECT 1 FROM (SELECT value AS word FROM json_each(:words))
        WHERE NOT instr(folded(name || ' ' || theme), word)
    ) OR instr(id, :search))"""


@dataclass(frozen=True)
class JobFilter:
    kinds: Sequence[str] = ("run", "training")
    status: str | None = None
    mode: str | None = None
    search: str | None = None
    prompt_id: str | None = None
    rounds: bool = False  # include the runs that belong to a training

    def values(self) -> dict[str, object]:
        given = vars(self) | {
            "kinds": json.dumps(self.kinds),
            "search": folded(self.search).strip(),
            "words": json.dumps(list(set(folded(self.search).split()))),
        }
        return {name: value or None for name, value in given.items()}


def _job(row: Mapping[Any, Any]) -> Job:
    flags: dict[str, Any] = {name: bool(row[name]) for name in _FLAGS}
    return Job(**{**row, **flags})


def _where(db: Session, clauses: str, values: Mapping[str, object]) -> list[Job]:
    db.flush()
    rows = db.connection().exec_driver_sql(f"SELECT * FROM {_ALL} WHERE {clauses}", values)
    return list(map(_job, rows.mappings()))


def find(db: Session, id: str) -> Job | None:
    """By its whole id."""
    return next(iter(_where(db, "id = :id", {"id": id})), None)


def get(db: Session, id: str, kind: str | None = None) -> Job:
    """The job or run with this id, or the only one whose id starts so."""
    job = find(db, id)
    if job is None and len(id) >= _SHORTEST_PREFIX:
        near = _where(db, "id BETWEEN :id AND :last LIMIT 2", {"id": id, "last": id + "~"})
        job = near[0] if len(near) == 1 else None
    if job is None or kind not in (None, job.kind):
        if kind == "training":
            raise NotFound(_("There is no training with the id {id}.", id=id))
        raise NotFound(_("There is no run with the id {id}.", id=id))
    return job


def add(db: Session, job: JobRow) -> None:
    """With its run, if it is one."""
    db.add(job)
    db.flush()
    if job.kind == "run":
        db.add(RunRow(id=job.id, job_id=job.id, started_at=None))
        db.flush()


def inputs(db: Session, job: Job) -> JobInputRow:
    return db.get_one(JobInputRow, job.owner_id)


def listed(
    db: Session, wanted: JobFilter, limit: int | None = None, offset: int = 0
) -> Sequence[tuple[Job, float]]:
    """Jobs with their billed cost, newest first."""
    page = {"limit": -1 if limit is None else limit, "offset": offset}
    newest = f"{_WANTED} ORDER BY started_at DESC LIMIT :limit OFFSET :offset"
    return [(job, costs.billed(db, job)) for job in _where(db, newest, wanted.values() | page)]


def count_by_status(db: Session, wanted: JobFilter) -> dict[str, int]:
    query = f"SELECT status, count(*) FROM {_ALL} WHERE {_WANTED} GROUP BY status"
    counted: Any = db.connection().exec_driver_sql(query, wanted.values()).all()
    return dict(counted)


def runs_of(db: Session, training_id: str) -> Sequence[Job]:
    """Its rounds, then its holdout."""
    own = "id IN (SELECT id FROM run WHERE job_id = :id) AND part != 'whole' ORDER BY round"
    return _where(db, own, {"id": training_id})


def ended(db: Session) -> list[Job]:
    """The runs and trainings that have ended, without their parts."""
    return _where(db, "status != 'running' AND part = 'whole' AND kind IN ('run', 'training')", {})


def choices(db: Session, job_id: str) -> dict[str, Any]:
    return dict(
        db.exec(select(ChoiceRow.name, ChoiceRow.value).where(ChoiceRow.job_id == job_id)).all()
    )


def last_event(db: Session, job_id: str) -> int:
    return db.exec(select(func.max(EventRow.seq)).where(EventRow.job_id == job_id)).one() or 0


def ending(job: Job, event_seq: int, ended: Ending) -> list[Executable]:
    """What ends a job, with any run of its own that is still open, and announces it."""
    training, at = job.kind == "training", now()
    verb = "error" if ended.status == "error" else "finished"
    columns = {"finished_at": at, **ended._asdict()}
    itself = update(JobRow).where(col(JobRow.id) == job.id, col(JobRow.status) == "running")
    runs = update(RunRow).where(col(RunRow.job_id) == job.id, col(RunRow.status) == "running")
    return [
        itself.values(cancel_requested=False, **columns),
        runs.values(columns),
        delete(LiveRow).where(col(LiveRow.job_id) == job.id),
        insert(EventRow).values(
            job_id=job.id,
            seq=event_seq,
            run_id=None if training else job.id,
            type=f"{'session' if training else 'run'}.{verb}",
            at=at,
        ),
    ]


def _with_its_runs(db: Session, job_id: str) -> list[str]:
    return [job_id, *(run.id for run in runs_of(db, job_id))]


def is_being_read(db: Session, job_id: str) -> bool:
    """By an errand, which would go on writing its text."""
    readers = errands.of_runs(db, _with_its_runs(db, job_id))
    return any(errand.status == "running" for errand, _about in readers)


def erase(db: Session, job: Job | JobRow) -> None:
    """Remove a job's text, and its errands', and keep their cost."""
    ids = _with_its_runs(db, job.id)
    for errand, _about in errands.of_runs(db, ids):
        erase(db, errand)
    for by_run in (ReviewRow, DuelRow, GradeRow, TrialRow, ScenarioRow, ContestantRow):
        db.exec(delete(by_run).where(col(by_run.run_id).in_(ids)))
    for by_job in (ChoiceRow, EventRow, LiveRow, JobInputRow, ReusableRow):
        db.exec(delete(by_job).where(col(by_job.job_id).in_(ids)))
    long_texts.release(db.connection(), ids)
    unsaid = {"key": "", "text": "", "detail": "", "tool_calls": None, "reasoning": None}
    db.exec(update(CallRow).where(col(CallRow.job_id) == job.id).values(unsaid))
    audit.record(db, "job.deleted", job.id, detail=job.kind)
    blank = {"name": "", "theme": "", "error": None, "leader": None, "idempotency_key": None}
    db.exec(delete(ImportedRow).where(col(ImportedRow.id).in_(ids)))
    db.exec(delete(RunRow).where(col(RunRow.job_id) == job.id))
    db.exec(update(JobRow).where(col(JobRow.id) == job.id).values(deleted=True, **blank))
