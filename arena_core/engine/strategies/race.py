"""A race: at each look, those who are clearly beaten stop being asked.

No elimination is stored as a choice. Each look is worked out from the grades of the scenarios
before it, so a resume repeats it, unless those grades have changed. Unless the race is thrifty,
later scenarios are bought while a look is waited for, which changes nothing but time and money.
"""

import asyncio
import random
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise

from arena_core.engine.context import together
from arena_core.engine.run import Run
from arena_core.scoring.decision import Grid
from arena_core.scoring.racing import cannot_replace, clearly_beaten, looks
from arena_core.scoring.windows import front_runner, windows
from arena_core.store import choices

_STEER_EVERY_SECONDS = 0.25


class Race:
    def __init__(self, run: Run) -> None:
        self._run, experiment = run, run.experiment
        everything = range(experiment.scenario_count)
        planned = run.context.choose(
            choices.RACE_ORDER,
            lambda: random.Random(experiment.theme).sample(everything, len(everything)),
        )
        # Scenarios added later, to settle it, come after the last look.
        self.order = [*planned, *everything[len(planned) :]]
        self._stops = [*looks(len(planned)), len(planned)]
        self._played = 0
        self._reached: dict[str, int] = {}  # how far along the order each one has been asked
        self._windows: dict[str, int] = defaultdict(int)  # and how far it is bought ahead
        self._barred: Collection[str] = ()  # by a veto, at the last look
        self._vetoes = any(one.veto for one in experiment.standard.criteria)

    async def hold(self) -> None:
        run = self._run
        # A contestant added later is asked everything: it neither drops others nor is dropped.
        racers = run.context.choose(choices.RACERS, lambda: list(run.contestants))
        alive = run.field
        for look, following in pairwise(self._stops):
            playing = asyncio.ensure_future(self._play(alive, look))
            steering = self._buy_ahead_during(playing, alive, racers)
            await together(playing, steering, run.write_ahead(self.order[look:following]))
            for id in await self._beaten([id for id in alive if id in racers]):
                alive.remove(id)
                run.drop(id)
            # The last one left must still keep the vetoes on every scenario.
            if len(alive) == 1 < len(run.field) and not self._vetoes:
                run.stop_buying_ahead()
                break
        else:
            await self._play(alive, len(self.order))
        for id in alive:
            run.take_back(id)
        await self._fill_later_gaps()
        await self._prove_eliminations(alive)

    async def _play(self, ids: list[str], until: int) -> None:
        await self._run.play(self.order[self._played : until], ids)
        self._played = until
        self._reached |= dict.fromkeys(ids, until)

    async def _buy_ahead_during(
        self, playing: asyncio.Future[None], alive: list[str], racers: list[str]
    ) -> None:
        run = self._run
        # A resume goes through its old looks again, with contestants that are known to leave.
        staying = [id for id in alive if id not in run.left_after]
        while staying and not playing.done():
            if not await run.may_buy_ahead():
                run.stop_buying_ahead()
                return
            grid = {id: dict(run.foreseen[id]) for id in staying}
            wider = await asyncio.to_thread(self._windows_by, grid, racers)
            await run.buy_ahead({id: self.order[self._windows[id] : n] for id, n in wider.items()})
            self._windows |= {id: max(n, self._windows[id]) for id, n in wider.items()}
            await asyncio.wait([playing], timeout=_STEER_EVERY_SECONDS)

    def _windows_by(self, grid: Grid, racers: list[str]) -> dict[str, int]:
        racing, current = [id for id in grid if id in racers], self._run.experiment.current
        sure = [id for id in grid if id not in racers]  # to meet every scenario
        found: dict[str, int] = {}
        if racing:
            eligible = [id for id in racing if id not in self._barred] or racing
            leader, margin = front_runner(grid, eligible), 0.0
            if current and current.id in racing:
                leader, margin = current.id, current.margin or 0
            rivals = [id for id in racing if id != leader]
            found = windows(grid, leader, rivals, len(self.order), margin)
            if len(racing) == 1 and (sure or self._vetoes or len(self._run.field) == 1):
                sure.append(leader)
        return found | dict.fromkeys(sure, len(self.order))

    async def _fill_later_gaps(self) -> None:
        """With its gaps filled, a resumed race may decide sooner than it first did. Whoever was
        entered for scenarios past that look is still owed their grades."""
        place = {position: n for n, position in enumerate(self.order)}
        owed: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for played in (await self._run.results()).gradebook.scenarios:
            passed = [id for id, n in self._reached.items() if n <= place[played.position]]
            if ids := tuple(id for id in passed if id in played.entrants):
                owed[ids].append(played.position)
        for ids, positions in owed.items():
            await self._run.play(positions, ids)

    async def _beaten(self, racers: list[str]) -> list[str]:
        """Whoever lacks grades waits for them: it is not dropped, and drops nobody."""
        context, results = self._run.context, await self._run.results(self.order[: self._played])
        if not results.owed:
            raise context.stop_for_gaps("no_scenarios")
        graded = [id for id in racers if id not in results.lacking]
        if racers and not graded:
            raise context.stop_for_gaps()
        self._barred = results.criteria.barred
        if results.replacing:
            return cannot_replace(results.replacing, graded, results.vetoed)
        return clearly_beaten(results.grid, graded, results.criteria.barred)

    async def _prove_eliminations(self, alive: list[str]) -> None:
        """An early leader may have dropped someone whom the final leader is not proven to beat.
        That one goes on, a look at a time, until it is beaten or has met every scenario."""
        run = self._run
        until = 0
        while undone := sorted((await run.results()).undone):
            reached = max(until, *(run.left_after[id] for id in undone))
            until = next((stop for stop in self._stops if stop > reached), len(self.order))
            await self._play(alive, max(until, self._played))
            await run.play(self.order[:until], undone)
            for id in undone:
                if until < len(self.order):
                    run.drop(id)
                else:
                    run.take_back(id)
