"""How far a job has got, cheaply enough to ask several times a second."""

from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import col, select

from arena_core.services.jobs import Job
from arena_core.store import costs
from arena_core.store.database import reading
from arena_core.store.tables import ScenarioRow


@dataclass(frozen=True)
class Progress:
    done: int  # scenarios of a run, rounds of a training
    total: int
    spent_usd: float


def of(job: Job) -> Progress:
    with reading() as db:
        spent = costs.billed(db, job)
        if job.kind == "training":
            return Progress(job.rounds_done, job.planned_rounds, spent)
        judged = (ScenarioRow.run_id == job.id, col(ScenarioRow.finished_at).is_not(None))
        done = db.exec(select(func.count()).where(*judged)).one()
    return Progress(done, job.planned_scenarios, spent)
