"""People's own verdicts: overrides, and the blind labels that measure the judge."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, cast

from arena_core.domain.base import Model, Text
from arena_core.domain.scenario import Scenario
from arena_core.domain.sheet import Stage
from arena_core.domain.verdict import VALUE, Verdict
from arena_core.errors import Conflict, NotFound
from arena_core.i18n import _
from arena_core.scoring.calibration import Agreement, Swaps, agreement, swaps
from arena_core.scoring.results import Results
from arena_core.store import jobs, reviews
from arena_core.store.database import purge_log, reading, writing
from arena_core.store.reports import RunReport
from arena_core.store.tables import Answer, ScenarioRow
from arena_core.store.tables import Review as Review

Cell = tuple[str, int, str]  # run, scenario, contestant


@dataclass(frozen=True)
class Draw:
    """An answer to label. `cell` says where to save the label, and is never shown."""

    cell: Cell
    scenario: Scenario
    answer: str


@dataclass(frozen=True)
class Calibration:
    agreement: Agreement | None  # None until the first label
    swaps: Swaps
    unlabelled: int
    next: Draw | None


class _Said(Model):
    verdict: Verdict
    note: Text


def overrides(run_id: str) -> dict[tuple[int, str], Review]:
    """The human verdict on each answer that has one. An override wins over a blind label."""
    with reading() as db:
        return {(row.scenario, row.contestant_id): row for row in reviews.of_run(db, run_id)}


def override(cell: Cell, verdict: Verdict, note: str = "") -> None:
    _save(cell, verdict, note, blind=False)


def label(cell: Cell, verdict: Verdict) -> None:
    """A blind label is given once: a second try would know what the judge said."""
    _save(cell, verdict, "", blind=True)


def remove_override(cell: Cell) -> None:
    with writing() as db:
        if row := db.get(Review, (*cell, False)):
            db.delete(row)
    purge_log()


def _save(cell: Cell, verdict: Verdict, note: str, *, blind: bool) -> None:
    said = _Said.parse({"verdict": verdict, "note": note.strip()})
    key: dict[str, Any] = dict(zip(("run_id", "scenario", "contestant_id"), cell, strict=True))
    with writing() as db:
        if not db.get(Answer, cell):
            raise NotFound(_("That answer does not exist. Its run may have been deleted."))
        if db.get(Review, (*cell, blind)) is not None and blind:
            raise Conflict(_("Someone has just labelled that answer. Here is the next one."))
        db.merge(Review(**key, blind=blind, verdict=said.verdict, note=said.note or None))


def with_overrides(report: RunReport) -> RunReport:
    """The same run, scored with people's verdicts in place of the judge's."""
    human = {at: cast(Verdict, row.verdict) for at, row in overrides(report.job.id).items()}
    if not human:
        return report
    sheet = report.results.sheet
    cells = [
        cell._replace(verdict=human.get((cell.scenario, cell.contestant), cell.verdict))
        for cell in sheet.cells
    ]
    before, after = report.results.verdicts, Results(replace(sheet, cells=cells)).verdicts
    stages = [
        stage if before[at] == after[at] else _reranked(stage, after[at])
        for stage in sheet.stages
        for at in [stage.position]
    ]
    return replace(report, results=Results(replace(sheet, cells=cells, stages=stages)))


def _reranked(stage: Stage, verdicts: Mapping[str, Verdict]) -> Stage:
    """Points follow a listwise judge's order, which now only breaks ties between verdicts."""

    def ordered(order: list[str]) -> list[str]:
        lifted = [id for id in verdicts if id not in order and verdicts[id] != "nao"]
        return sorted(order + lifted, key=lambda id: -VALUE[verdicts.get(id, "nao")])

    return stage._replace(orders=list(map(ordered, stage.orders)))


def calibration(job_id: str) -> Calibration:
    """For a run, or for a training as a whole, where the champion's answers count once."""
    with reading() as db:
        job = jobs.get(db, job_id)
        graded = reviews.graded(db, job.id, carried=job.kind == "run")
        waiting = [row[:3] for row in graded if not row.label]
        draw = None
        if cell := min(waiting, key=_lot, default=None):
            scenario = Scenario.model_validate(db.get_one(ScenarioRow, cell[:2]).spec)
            draw = Draw(cell, scenario, db.get_one(Answer, cell).text)
        pairs = [(row.judge, row.label) for row in graded if row.label]
        return Calibration(
            agreement(pairs), swaps(reviews.duel_orders(db, job.id)), len(waiting), draw
        )


def _lot(cell: Cell) -> bytes:
    """A place in the queue: random, as a run's id is, and the same at every reload."""
    return blake2b(repr(cell).encode(), digest_size=8).digest()
