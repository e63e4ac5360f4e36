"""Everything that a run shows, as a pure function of its sheet."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import inf
from statistics import fmean

from arena_core.domain.contestant import Contestant
from arena_core.domain.sheet import Bout, Cell, Sheet
from arena_core.domain.verdict import VALUE, Verdict
from arena_core.scoring.bootstrap import mean_points, score_interval
from arena_core.scoring.copeland import Standing, standings
from arena_core.scoring.decision import Decision, decide, rank, too_many_missing
from arena_core.scoring.points import Placing, PointsRow, points_table, scenario_placings


@dataclass(frozen=True)
class Entry:
    """A contestant's line on the leaderboard. Figures are None until there is data for them."""

    contestant: Contestant
    judged: int
    score: float | None
    interval: tuple[float, float] | None
    acceptable: float | None  # share, 0 to 1
    errors: int
    truncated: int
    latency_ms: tuple[float, float] | None  # median and 95th percentile
    cost_usd: float
    cost_per_answer: float | None
    left_after: int | None


class Results:
    """Each part is worked out when first read, so a live page pays only for what it shows."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.contestants = {contestant.id: contestant for contestant in sheet.contestants}

    @cached_property
    def cells(self) -> dict[tuple[int, str], Cell]:
        return {(cell.scenario, cell.contestant): cell for cell in self.sheet.cells}

    @cached_property
    def verdicts(self) -> dict[int, dict[str, Verdict]]:
        """By scenario, then contestant."""
        found: dict[int, dict[str, Verdict]] = {stage.position: {} for stage in self.sheet.stages}
        for cell in self.sheet.cells:
            if cell.verdict:
                found[cell.scenario][cell.contestant] = cell.verdict
        return found

    @cached_property
    def grid(self) -> dict[str, dict[int, float]]:
        """Verdict values by contestant. A scenario given twice is evidence only once."""
        first = {stage.fingerprint: stage.position for stage in reversed(self.sheet.stages)}
        grid: dict[str, dict[int, float]] = {id: {} for id in self.contestants}
        for position in sorted(first.values()):
            for id, verdict in self.verdicts[position].items():
                grid[id][position] = VALUE[verdict]
        return grid

    @cached_property
    def scores(self) -> dict[str, float]:
        return {id: mean_points(row.values()) for id, row in self.grid.items() if row}

    @cached_property
    def owed(self) -> int:
        return sum(len(stage.entrants) for stage in self.sheet.stages)

    @cached_property
    def missing(self) -> int:
        return self.owed - sum(map(len, self.verdicts.values()))

    @cached_property
    def placings(self) -> dict[int, dict[str, Placing]]:
        return {
            stage.position: scenario_placings(self.verdicts[stage.position], stage.orders)
            for stage in self.sheet.stages
        }

    @cached_property
    def points(self) -> list[PointsRow]:
        return points_table(list(self.contestants), self.placings.values())

    @cached_property
    def duels(self) -> list[Bout]:
        """Those between today's finalists: filling gaps can change who they are."""
        finalists = set(self.sheet.finalists)
        return [duel for duel in self.sheet.duels if {duel.a, duel.b} <= finalists]

    @cached_property
    def standings(self) -> list[Standing]:
        played = [(duel.a, duel.b, duel.outcome) for duel in self.duels]
        return standings(list(self.contestants), played) if played else []

    @cached_property
    def order(self) -> list[str]:
        """The one ranking. Finals, then points, break ties; who left a race earlier is lower."""
        finals = {row.id: row.points for row in self.standings}
        tiebreak = sorted((row.id for row in self.points), key=lambda id: -finals.get(id, 0))
        groups: dict[float, list[str]] = defaultdict(list)
        for id in tiebreak:
            groups[self.sheet.left_after.get(id, inf)].append(id)
        return [id for left in sorted(groups, reverse=True) for id in rank(self.grid, groups[left])]

    @cached_property
    def decision(self) -> Decision:
        decision = decide(
            self.grid,
            self.order,
            dropped=[id for id in self.order if id in self.sheet.left_after],
            inconclusive=too_many_missing(self.missing, self.owed),
        )
        # Each top-up is another chance of a false winner, so only one is offered.
        return decision.changed(more_scenarios=None) if self.sheet.topped_up else decision

    @cached_property
    def leaderboard(self) -> list[Entry]:
        cells: dict[str, list[Cell]] = defaultdict(list)
        for cell in self.sheet.cells:
            cells[cell.contestant].append(cell)
        return [self._entry(id, cells[id]) for id in self.order]

    def _entry(self, id: str, cells: list[Cell]) -> Entry:
        import numpy as np

        values = self.grid[id].values()
        answered = [cell for cell in cells if not cell.failed]
        median, p95 = np.percentile([cell.latency_ms for cell in answered] or [0], (50, 95))
        return Entry(
            contestant=self.contestants[id],
            judged=len(values),
            score=self.scores.get(id),
            interval=score_interval(values),
            acceptable=fmean(value > 0 for value in values) if values else None,
            errors=len(cells) - len(answered),
            truncated=sum(cell.truncated for cell in answered),
            latency_ms=(float(median), float(p95)) if answered else None,
            cost_usd=sum(cell.cost_usd for cell in cells),
            cost_per_answer=fmean(cell.cost_usd for cell in answered) if answered else None,
            left_after=self.sheet.left_after.get(id),
        )

    @cached_property
    def cheapest_contender(self) -> Entry | None:
        """The cheapest contestant that cannot be told from the best."""
        close = [
            entry
            for entry in self.leaderboard
            if entry.contestant.id in self.decision.contenders and entry.cost_per_answer is not None
        ]
        return min(close, key=lambda entry: entry.cost_per_answer or 0, default=None)

    @cached_property
    def by_category(self) -> dict[str, dict[str, tuple[float, int]]]:
        """Score and number of verdicts, by category and then contestant."""
        categories = {stage.position: stage.category for stage in self.sheet.stages}
        values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for id in self.order:
            for position, value in self.grid[id].items():
                if category := categories[position]:
                    values[category][id].append(value)
        return {
            category: {id: (mean_points(found), len(found)) for id, found in row.items()}
            for category, row in sorted(values.items())
        }
