"""Grades on criteria: reading them, and a person's word over the grader's."""

from collections.abc import Collection
from typing import Literal

from pydantic import Field

from arena_core.domain.base import Model, Name
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.text import folded
from arena_core.errors import NotFound
from arena_core.i18n import _
from arena_core.services import field, jobs, review
from arena_core.store import audit, findings, reports, trials
from arena_core.store.database import reading, writing
from arena_core.store.findings import StoredFinding as StoredFinding
from arena_core.store.tables import GradeRow
from arena_core.store.trials import GradedTrial, TrialId


class Overruling(Model):
    """`stageIndex` and `repeat` count from 0. An `outcome` of null gives the grader's back."""

    stage_index: int = Field(ge=0, le=2**31)
    contestant: Name  # its id or label
    criterion: Name
    outcome: Literal["pass", "fail", "na"] | None
    repeat: int = Field(default=0, ge=0, le=2**31)


def of_scenarios(run_id: str, positions: Collection[int]) -> list[StoredFinding]:
    with reading() as db:
        return findings.read(db, run_id, positions)


def overruled(run_id: str) -> set[TrialKey]:
    """The answers on which people have overruled a grade, whether or not that counts."""
    with reading() as db:
        found = findings.overruled(db, run_id)
    return {(one.scenario, one.contestant_id, one.repeat) for one in found}


def answer(id: TrialId) -> GradedTrial | None:
    with reading() as db:
        return trials.get(db, id)


def overrule(run_id: str, said: Overruling) -> None:
    job = jobs.get(run_id, "run")
    with writing() as db:
        results = reports.results_of(db, job)
        names = {folded(one.name): one.name for one in results.criteria.criteria}
        if not (criterion := names.get(folded(said.criterion))):
            listed = ", ".join(names.values()) or "–"
            raise NotFound(_("Name one of this run's criteria: {names}.", names=listed))
        trial = TrialId(
            job.id, said.stage_index, field.named(results, said.contestant), said.repeat
        )
        if not (row := db.get(GradeRow, (*trial, criterion))):
            raise NotFound(_("That answer does not exist, or has not been graded."))
        row.overruled = said.outcome
        audit.record(
            db, "criterion.overruled", job.id, detail=f"{review.place(trial)}: {said.outcome}"
        )
        review.conclude_again(db, job.id)
