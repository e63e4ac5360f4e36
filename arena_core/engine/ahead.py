"""Buying trials before their turn, while a race or a training waits for its next look.

Such a trial is played with no record: it leaves only calls in the ledger. When its turn comes it
is played as any other, and finds them there. So no result can depend on what was bought ahead.
"""

import asyncio
import heapq
from collections.abc import Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from arena_core.engine.budget import CallGroup, Stop
from arena_core.engine.context import Context
from arena_core.engine.scenarios import Scenarios
from arena_core.engine.sweep import has_memory_for_more

Entry = tuple[int, str]  # a scenario's position, and a contestant

_LAST = 10**6  # a priority below that of any call whose turn has come
_STRIDE = 100  # between scenarios, so that one's verdicts go before the next one's answers
_POLL_SECONDS = 0.05


@dataclass
class _Buying:
    group: CallGroup
    calls: int
    chars: int


class Ahead:
    def __init__(
        self,
        context: Context,
        scenarios: Scenarios,
        run_id: str,
        play: Callable[[int, str, CallGroup], Coroutine[Any, Any, None]],
        size: Callable[[int, str], tuple[int, int]],  # a trial's calls, and their characters
    ) -> None:
        self._context, self._scenarios, self._run_id = context, scenarios, run_id
        self._play, self._size = play, size
        self._ranks: dict[int, int] = {}  # positions, in the order first wanted
        self._seen: set[Entry] = set()
        self._line: list[tuple[int, Entry]] = []
        self._wanted: set[Entry] = set()  # those of the line that are still to be started
        self._buying: dict[Entry, _Buying] = {}
        self._writing: set[CallGroup] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._calls = self._chars = 0
        self._held = False
        self._fault: BaseException | None = None
        context.endings.push_async_callback(self._close)

    def want(self, entries: Iterable[Entry]) -> None:
        """Earlier ones go first. Each is bought at most once."""
        for entry in entries:
            rank = self._ranks.setdefault(entry[0], len(self._ranks))
            if entry not in self._seen:
                self._seen.add(entry)
                self._wanted.add(entry)
                heapq.heappush(self._line, (rank, entry))
        self._start_more()

    def give_way(self, entries: Iterable[Entry]) -> None:
        """Their turn has come. Nothing more is started until `go_on`, so that they start first."""
        self._held = True
        for entry in entries:
            self._seen.add(entry)
            self._wanted.discard(entry)
            if buying := self._buying.get(entry):
                buying.group.ahead = False

    def go_on(self) -> None:
        self._held = False
        self._start_more()

    def withdraw(self, ids: Sequence[str] | None = None) -> None:
        """Send nothing more for these contestants, or for any. Calls under way still settle."""
        self._wanted = {one for one in self._wanted if ids is not None and one[1] not in ids}
        for (_position, id), buying in self._buying.items():
            if buying.group.ahead and (ids is None or id in ids):
                buying.group.withdraw()

    def _start_more(self) -> None:
        while self._line and not self._held and has_memory_for_more(self._calls, self._chars):
            rank, entry = heapq.heappop(self._line)
            if entry in self._wanted:
                self._wanted.remove(entry)
                group = CallGroup(self._run_id, _LAST + _STRIDE * rank, ahead=True)
                buying = self._buying[entry] = _Buying(group, *self._size(*entry))
                self._calls += buying.calls
                self._chars += buying.chars
                task = asyncio.create_task(self._buy(*entry, group))
                self._tasks.add(task)
                task.add_done_callback(partial(self._done, entry))

    async def _buy(self, position: int, id: str, group: CallGroup) -> None:
        with suppress(Stop):  # the trials whose turn it is meet it too
            if await self._written(position, group.priority) and not group.withdrawn:
                await self._play(position, id, group)

    async def _written(self, position: int, priority: int) -> bool:
        """A scenario is for everyone, so it is not left half written when one of them leaves."""
        group = CallGroup(self._run_id, priority, ahead=True)
        self._writing.add(group)
        try:
            return await self._scenarios.ready(position, group)
        finally:
            self._writing.remove(group)

    def _done(self, entry: Entry, task: asyncio.Task[None]) -> None:
        buying = self._buying.pop(entry)
        self._calls -= buying.calls
        self._chars -= buying.chars
        self._tasks.remove(task)
        if not task.cancelled():
            self._fault = task.exception() or self._fault
        self._start_more()

    async def _close(self) -> None:
        """Calls under way are waited for, so that the bill is exact. Retries are not."""
        self.withdraw()
        for group in self._writing:
            group.withdraw()
        job = asyncio.current_task()
        try:
            while self._tasks and not (job and job.cancelling()):
                await asyncio.wait(self._tasks, timeout=_POLL_SECONDS)
                if not self._context.ledger.in_flight:
                    break
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._fault:
            raise self._fault
