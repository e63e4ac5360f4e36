"""The hard cap on a job's spending."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from arena_core.domain.stops import Phase, StopReason

# The first scenarios to finish tend to be the short, cheap ones.
_CAUTION = 1.1


class Stop(Exception):
    """The job can go no further."""

    def __init__(
        self,
        reason: StopReason,
        detail: str | None = None,
        phase: Phase | None = None,
        needed_usd: float | None = None,  # what did not fit in the budget
    ) -> None:
        super().__init__(reason)
        self.reason, self.detail, self.phase, self.needed_usd = reason, detail, phase, needed_usd


@dataclass(eq=False)
class CallGroup:
    """The calls of one scenario, or a few that belong to none. Lower priorities go first."""

    run_id: str
    priority: int = 0
    estimate: float = 0  # on the high side
    cost: float = 0  # so far, replayed calls included
    largest: float = 0  # its largest reservation
    failed: bool = False  # it ended with a gap
    ahead: bool = False  # bought before its turn, so nobody waits for it yet
    withdrawn: bool = False
    unsent: set[asyncio.Task[Any]] = field(default_factory=set)  # each waits to send a call

    def withdraw(self) -> None:
        """Cancel its calls that are yet to be sent, now or later."""
        self.withdrawn = True
        for task in self.unsent:
            task.cancel()

    def raise_if_withdrawn(self) -> None:
        if self.withdrawn:
            raise asyncio.CancelledError


class Budget:
    """A call is sent only if its worst case fits beside everything spent or under way."""

    def __init__(self, cap: float | None, spent: float = 0) -> None:
        self.cap, self.spent = cap, spent
        self.aside = 0.0  # kept for later: a training's holdout
        self.ran_out: Stop | None = None
        self._held = 0.0
        self._holders = 0
        self._waiting: list[tuple[int, int, float, asyncio.Future[bool]]] = []
        self._arrivals = itertools.count()

    @property
    def left(self) -> float:
        return float("inf") if self.cap is None else self.cap - self.aside - self.spent

    def release(self) -> None:
        """Free what was kept for later, which lets a job that ran out of the rest go on."""
        self.aside, self.ran_out = 0.0, None

    @asynccontextmanager
    async def hold(self, worst: float, priority: int) -> AsyncIterator[bool]:
        """Reserve a call's worst case. False if it does not fit even with nothing under way."""
        if self.cap is None:
            yield True
            return
        turn: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), worst, turn))
        self._grant()
        try:
            yield await turn
        finally:
            if not turn.cancelled() and turn.result():
                self._holders -= 1
                self._held = self._held - worst if self._holders else 0
            self._grant()

    def _grant(self) -> None:
        while self._waiting:
            _priority, _arrival, worst, turn = self._waiting[0]
            fits = self._held + worst <= self.left
            if not fits and self._holders and not turn.cancelled():
                return  # running calls will cost less than they hold
            heapq.heappop(self._waiting)
            if not turn.cancelled():
                if fits:
                    self._holders += 1
                    self._held += worst
                turn.set_result(fits)


class Admission:
    """Lets a scenario start only if it can be finished, learning what one really costs."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.active: set[CallGroup] = set()
        self._estimated = self._cost = self._largest = 0.0

    @property
    def ratio(self) -> float:
        """What scenarios cost, with some caution, as a share of their estimates."""
        return _CAUTION * self._cost / self._estimated if self._cost and self._estimated else 1

    def fits(self, group: CallGroup) -> bool:
        if self._budget.cap is None:
            return True
        if not self._cost and not self.active:
            return True  # only a first scenario can show the real cost; each call is still capped
        ratio = self.ratio
        owed = sum(max(0, one.estimate * ratio - one.cost) for one in (*self.active, group))
        # The last call must still find room for its worst case.
        return owed + (self._largest or group.estimate) <= self._budget.left

    def finish(self, group: CallGroup) -> None:
        self.active.remove(group)
        self._largest = max(self._largest, group.largest)
        if group.cost:
            self._estimated += group.estimate
            self._cost += group.cost
