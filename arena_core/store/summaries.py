"""A job's result in three columns, stored as it changes so that lists need not score every run."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Executable, update
from sqlmodel import Session, col

from arena_core.domain.job import Ending, Job
from arena_core.scoring.newcomers import finish_of, newcomers
from arena_core.scoring.results import Results
from arena_core.scoring.training import WITHOUT_RESULT
from arena_core.store import choices, jobs, reports, run_rows, trainings
from arena_core.store.faults import confined
from arena_core.store.tables import ChoiceRow, JobRow, RunRow
from arena_core.store.upserts import upsert

_UNSCORED = {"outcome": None, "leader": None, "score": None}


def refresh(db: Session, job: Job) -> Executable:
    """The statement that brings a job's summary up to date."""
    columns: dict[str, Any] = {}
    if job.kind == "training":
        training = trainings.training(db, job)
        gain = training.holdout.gap.mean if training.holdout else None
        # One that was stopped halfway has not chosen a prompt yet.
        concluded = training.ended_because or job.imported or training.outcome in WITHOUT_RESULT
        columns = {"outcome": training.outcome if concluded else None, "score": gain}
    elif job.kind == "run":
        columns = _summary(reports.results_of(db, job))
    return _set(job, columns)


def _summary(results: Results) -> dict[str, Any]:
    leader = results.choice
    return {
        "outcome": results.outcome,
        "leader": results.contestants[leader].label if leader else None,
        "score": results.scores[leader] if leader else None,
    }


def _set(job: Job, columns: dict[str, Any]) -> Executable:
    if job.training_id:
        return update(RunRow).where(col(RunRow.id) == job.id).values(columns)
    return update(JobRow).where(col(JobRow.id) == job.id).values({"gaps": job.gaps, **columns})


def ending(db: Session, job: Job, event_seq: int, gaps: int, ended: Ending) -> list[Executable]:
    """What ends a job and stores its result. One that cannot be scored ends all the same, with no
    result, and so not as finished."""
    with confined(job.id):
        return _scored_ending(db, job, event_seq, gaps, ended)
    if ended.status == "finished":
        ended = Ending("error", "fault")
    return [_set(job, {"gaps": gaps, **_UNSCORED}), *jobs.ending(job, event_seq, ended)]


def _scored_ending(
    db: Session, job: Job, event_seq: int, gaps: int, ended: Ending
) -> list[Executable]:
    """A finished run stays finished when the adding of a contestant fails or is cancelled; its
    stop reason says what is left to resume."""
    if job.kind != "run":
        summary = refresh(db, replace(job, gaps=gaps, **ended._asdict()))
        return [summary, *jobs.ending(job, event_seq, ended)]
    results, earlier = reports.results_of(db, job), run_rows.last_finish(db, job.id)
    gradebook = results.gradebook
    if earlier and newcomers(gradebook, earlier) - gradebook.set_aside:
        ended = ended._replace(status="finished")
    kept = _remember(db, job, results) if ended.status == "finished" else []
    summary = _set(job, {"gaps": gaps, **_summary(results)})
    return [summary, *kept, *jobs.ending(job, event_seq, ended)]


def _remember(db: Session, run: Job, results: Results) -> list[Executable]:
    """What later additions to a finished run must not change."""
    gradebook, kept = results.stored, list[ChoiceRow]()
    if not results.awaited:
        rows = run_rows.gradebook(db, run.id) if gradebook.waiting else gradebook
        finish = finish_of(rows, run.planned_scenarios, gradebook.waiting)
        kept.append(choices.FINISH.row(run.id, finish))
    if gradebook.top_up == "added" and results.decision.winner:
        kept.append(choices.SETTLED.row(run.id, True))
    put: Any = upsert(ChoiceRow, ("job_id", "name", "value"))
    return [put.values(row.model_dump()) for row in kept]


def refresh_all(db: Session) -> None:
    """After an upgrade, which may conclude otherwise from the same rows."""
    for job in jobs.ended(db):
        statements = [_set(job, _UNSCORED)]
        with confined(job.id):
            statements = _concluded_again(db, job)
        for statement in statements:
            db.connection().execute(statement)


def _concluded_again(db: Session, job: Job) -> list[Executable]:
    if job.kind == "run" and job.status == "finished" and not job.imported:
        results = reports.results_of(db, job)
        return [_set(job, _summary(results)), *_remember(db, job, results)]
    return [refresh(db, job)]
