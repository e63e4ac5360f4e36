"""A job's result in three columns, stored as it ends so that lists need not score every run."""

from typing import Any

from sqlalchemy import Executable, update
from sqlmodel import Session, col

from arena_core.store import reports, trainings
from arena_core.store.tables import Job


def refresh(db: Session, job: Job, **columns: Any) -> Executable:
    """The statement that brings a job's summary up to date."""
    if job.kind == "training":
        training = trainings.training(db, job)
        gain = training.holdout.gap.mean if training.holdout else None
        concluded = training.ended_because or job.imported
        columns |= {"outcome": training.outcome if concluded else None, "score": gain}
    elif job.kind == "run":
        results = reports.results_of(db, job)
        leader = results.decision.leader
        columns |= {
            "outcome": results.decision.outcome,
            "leader": results.contestants[leader].label if leader else None,
            "score": results.scores[leader] if leader else None,
        }
    return update(Job).where(col(Job.id) == job.id).values({"gaps": job.gaps, **columns})
