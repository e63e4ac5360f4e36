"""One run's contestants and scenarios, and which verdicts it still lacks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from arena_core.domain.config import RunConfig
from arena_core.domain.contestant import Contestant
from arena_core.engine.budget import Admission, Ticket
from arena_core.engine.context import Context
from arena_core.engine.generate import Scenarios
from arena_core.engine.prices import Prices
from arena_core.engine.stage import Stage
from arena_core.engine.sweep import sweep
from arena_core.scoring.decision import too_many_missing
from arena_core.scoring.results import Results
from arena_core.store import sheets
from arena_core.store.database import reading
from arena_core.store.tables import ContestantRow

T = TypeVar("T")


class Bench:
    def __init__(
        self, context: Context, config: RunConfig, scenarios: Scenarios, run_id: str
    ) -> None:
        self.context, self.config, self.scenarios, self.run_id = context, config, scenarios, run_id
        self.prices = Prices(config, context.gateway.models)
        self._admission = Admission(context.ledger.budget)
        with reading() as db:
            sheet = sheets.sheet(db, run_id)
        self.contestants = {contestant.id: contestant for contestant in sheet.contestants}
        self.entrants = {stage.position: stage.entrants for stage in sheet.stages}
        self.answered = {
            (cell.scenario, cell.contestant) for cell in sheet.cells if not cell.failed
        }
        self.settled: dict[int, set[str]] = defaultdict(set)
        for cell in sheet.cells:
            if cell.verdict and not (cell.failed and context.retry_errors):
                self.settled[cell.scenario].add(cell.contestant)
        self.references = 0
        self._places: dict[str, int] = {}

    def enter(self, contestant: Contestant, **columns: Any) -> None:
        """Add a contestant to the run, or note that it left or was rejected."""
        if not columns.get("rejected"):
            self.contestants[contestant.id] = contestant
        place = self._places.setdefault(contestant.id, len(self._places))
        row = {"id": contestant.id, "position": place, "spec": contestant.wire(), **columns}
        self.context.writer.put(ContestantRow, run_id=self.run_id, **row)

    async def play(self, positions: Sequence[int], ids: Sequence[str], whole: bool = True) -> None:
        """Get the missing verdicts. `whole` starts only scenarios that the budget can finish."""
        todo = {at: [id for id in ids if id not in self.settled[at]] for at in positions}

        def estimate(position: int) -> float:
            field = [self.contestants[id] for id in todo[position]]
            return float(self.prices.scenario(self.scenarios.known.get(position), field).total[-1])

        async def step(position: int, ticket: Ticket) -> None:
            if scenario := await self.scenarios.get(position, ticket):
                await Stage(self, position, scenario, ticket).play(todo[position])

        await sweep(
            self.context,
            self.run_id,
            [position for position in todo if todo[position]],
            step,
            calls_each=len(ids) + 1,
            estimate=estimate if whole else None,
            admission=self._admission,
        )

    async def write_ahead(self, positions: Sequence[int]) -> None:
        """Generate scenarios before their turn, unless that could take what answers need."""
        if unwritten := [at for at in positions if at not in self.scenarios.known]:
            each = self.prices.scenario(None, list(self.contestants.values())).total[1]
            if 2 * len(unwritten) * each <= self.context.ledger.budget.left:
                await self.scenarios.pin(unwritten, self.run_id)

    async def results(self) -> Results:
        return await self.context.results(self.run_id)

    async def choose(self, name: str, decide: Callable[[Results], T]) -> T:
        """Steer by the results so far. A choice cannot be taken back, so it is never made on
        results that an outage has thinned: the job stops instead."""
        if name in self.context.choices:
            return cast(T, self.context.choices[name])
        results = await self.results()
        if not results.owed:
            raise self.context.stop_for_gaps("no_scenarios")
        unwritten = too_many_missing(self.scenarios.failed, len(self.scenarios.known))
        thinned = unwritten or too_many_missing(results.missing, results.owed)
        if (thinned and self.context.ledger.outages) or 2 * results.missing > results.owed:
            raise self.context.stop_for_gaps()
        return self.context.choose(name, partial(decide, results))
