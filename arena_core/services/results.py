"""Reading results, live or finished."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena_core.domain.costs import Costs as Costs
from arena_core.domain.preview import Preview
from arena_core.formats import records
from arena_core.services import jobs, troubles, watching
from arena_core.store import costs, events, reports, run_rows, trainings, trials
from arena_core.store.database import reading
from arena_core.store.reports import RunReport as RunReport
from arena_core.store.tables import ContestantRow as ContestantRow
from arena_core.store.tables import DuelRow, ScenarioRow
from arena_core.store.trainings import Training as Training
from arena_core.store.trials import GradedTrial


@dataclass(frozen=True)
class ScenarioDetail:
    row: ScenarioRow
    answers: Sequence[GradedTrial]
    duels: Sequence[DuelRow]


def run(id: str) -> RunReport:
    """One that has ended is scored once, however many ask, until a person changes it."""
    job = jobs.get(id, "run")
    if job.status != "running":
        return watching.report(job)
    with reading() as db:
        return reports.run_report(db, job)


def training(id: str) -> tuple[Training, Costs]:
    job = jobs.get(id, "training")
    with reading() as db:
        return trainings.training(db, job), costs.of_job(db, job)


def result(id: str) -> dict[str, Any]:
    """A run's or a training's outcome and cost, without its text."""
    job = jobs.get(id)
    if job.kind == "training":
        return records.training_result(*training(id)) | troubles.wire(job) | watching.projected(job)
    return records.run_result(run(id)) | troubles.wire(job) | watching.projected(job)


def record(id: str, kind: str | None = None, take: records.Take = list) -> dict[str, Any]:
    """The whole JSON record of a run or a training."""
    job = jobs.get(id, kind)
    with reading() as db:
        found = records.record(db, job, take)
    return found | troubles.wire(job) | watching.projected(job)


def answer_table(id: str) -> tuple[Sequence[str], list[tuple[object, ...]]]:
    """The columns and rows of the CSV export, as values."""
    from arena_core.formats.exports import answers_csv, material

    job = jobs.get(id)
    with reading() as db:
        found = material.read(db, job)
        return answers_csv.columns(found), list(answers_csv.rows(found))


def scenario(run_id: str, position: int) -> ScenarioDetail | None:
    with reading() as db:
        row = db.get(ScenarioRow, (run_id, position))
        if row is None:
            return None
        answers, duels = (
            trials.of_scenario(db, run_id, position),
            run_rows.duels(db, run_id, position),
        )
        return ScenarioDetail(row, answers, duels)


def previews(job_id: str) -> list[Preview]:
    """The answers being written now. A training's runs all show under the training's id."""
    with reading() as db:
        return events.previews(db, job_id)
