"""Looking through a run's answers, and setting two runs side by side."""

from collections.abc import Collection
from dataclasses import dataclass

from arena_core.scoring.results import Results
from arena_core.store import answers
from arena_core.store.answers import AnswerFilter as AnswerFilter
from arena_core.store.database import reading
from arena_core.store.tables import Answer

Grid = dict[str, dict[int, float]]


@dataclass(frozen=True)
class Shared:
    """Two runs on the scenarios that both have. Their grids are indexed like `positions`."""

    positions: list[tuple[int, int]]  # where each scenario is in the first run and the second
    grids: tuple[Grid, Grid]


def search(run_id: str, wanted: AnswerFilter, limit: int, offset: int) -> tuple[list[Answer], int]:
    with reading() as db:
        return answers.found(db, run_id, wanted, limit, offset)


def questions(run_id: str, positions: Collection[int]) -> dict[int, str]:
    with reading() as db:
        return answers.questions(db, run_id, positions)


def shared(first: Results, second: Results) -> Shared:
    here, there = (
        {stage.fingerprint: stage.position for stage in reversed(results.sheet.stages)}
        for results in (first, second)
    )
    positions = sorted((at, there[mark]) for mark, at in here.items() if mark in there)

    def narrowed(results: Results, side: int) -> Grid:
        return {
            id: {i: row[pair[side]] for i, pair in enumerate(positions) if pair[side] in row}
            for id, row in results.grid.items()
        }

    return Shared(positions, (narrowed(first, 0), narrowed(second, 1)))
