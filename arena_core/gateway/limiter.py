"""Slots for calls: wide open at first, then as many as the provider accepts, shared fairly."""

import asyncio
import heapq
import itertools
import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from arena_core.gateway.failures import Window
from arena_core.gateway.pace import Pace
from arena_core.workspace import workspace

FIRST_PAUSE = 0.1  # seconds from narrowing a gate to trying one call more
LONGEST_PAUSE = 3.0
MEMORY = 60.0  # seconds without a refusal, after which a gate is wide open again
_FEW = 16  # slots
_FILES_KEPT = 96  # for the database, pages and imports


class Gate:
    """How many calls of one key, or of one model, may run at once."""

    def __init__(self, widest: int, on_widen: Callable[[], None]) -> None:
        self.running = 0
        self.limit: float = math.inf
        self.ceiling: int | None = None  # how many were running when it last narrowed
        self.refused_at: int | None = None  # how many were running at its last refusal
        self.refusals = 0  # since a call last went through
        self._widest, self._on_widen = widest, on_widen
        self._pause = FIRST_PAUSE
        self._beat = FIRST_PAUSE  # between widenings: long enough for a refusal to come back
        self._narrowed_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def has_room(self) -> bool:
        return self.running < self.limit

    def narrow(self, least: int, round_trip: float) -> None:
        """Hold at what is running. The more often a ceiling is confirmed, the less it is tried."""
        self._beat = min(max(FIRST_PAUSE, 2 * round_trip), LONGEST_PAUSE)
        confirmed = self.running == self.ceiling
        self._pause = min(self._pause * 2, LONGEST_PAUSE) if confirmed else self._beat
        self.ceiling, self.limit = self.running, max(self.running, least)
        self._narrowed_at = asyncio.get_running_loop().time()
        self._widen_after(self._pause * random.uniform(0.7, 1.3), 1)

    def reopen(self) -> None:
        self.limit, self.ceiling = math.inf, None

    def _widen_after(self, seconds: float, step: int) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._widen, step)

    def _widen(self, step: int) -> None:
        if not self.has_room:  # Only a full gate can show that the provider takes more.
            self.limit, step = self.limit + step, step * 2
        age = asyncio.get_running_loop().time() - self._narrowed_at
        if self.limit >= self._widest or age > MEMORY:
            self.reopen()
        else:
            self._widen_after(self._beat, step)
        self._on_widen()


@dataclass(eq=False)
class Account:
    """The gates of one key."""

    gate: Gate
    models: defaultdict[str, Gate]
    paces: defaultdict[str, Pace]
    last_refusal: tuple[str, int] = ("", -1)  # the model, and the key's calls running then

    def shares_a_limit(self, refused: str) -> bool:
        """Whether refusals come at one total, whatever the model, and not at the model's own."""
        total, own = self.gate.running, self.models[refused]
        last_model, last_total = self.last_refusal
        same_total = total == self.gate.ceiling or (total == last_total and refused != last_model)
        return total > 0 and same_total and own.refused_at not in (None, own.running)


@dataclass(eq=False, slots=True)
class Slot:
    """One call's place among those that run at once: waited for, held, then released."""

    job: object
    account: Account
    model: str
    held: bool = False
    since: float = 0.0

    @property
    def pace(self) -> Pace:
        return self.account.paces[self.model]


Waiter = tuple[int, int, asyncio.Future[None], Slot]


@dataclass(eq=False)
class _Line:
    """One job's waiting calls: a heap for each model."""

    heaps: dict[str, list[Waiter]] = field(default_factory=dict)
    last_served: int = -1


class Limiter:
    def __init__(self, cap: int) -> None:
        self._cap, self._running = cap, 0
        self._accounts: dict[str, Account] = {}
        self._lines: dict[object, _Line] = {}
        self._held: Counter[object] = Counter()
        self._turns = itertools.count()

    def slot(self, job: object, account: str, model: str) -> Slot:
        if account not in self._accounts:
            paces = defaultdict[str, Pace](lambda: Pace(self._admit))
            self._accounts[account] = Account(self._gate(), defaultdict(self._gate), paces)
        return Slot(job, self._accounts[account], model)

    def is_tight(self, slot: Slot) -> bool:
        """Whether such calls get few slots, or so many a minute: each then delays another."""
        gates = (slot.account.gate, slot.account.models[slot.model])
        return bool(slot.pace.per_minute) or min(self._cap, *(one.limit for one in gates)) < _FEW

    async def take(self, slot: Slot, priority: int) -> None:
        """Wait for a slot. The caller must `release` the slot, also if this is cancelled."""
        # Whoever is waiting has no room, so a call that has room passes nobody.
        if self._running < self._cap and _has_room(slot):
            self._hold(slot)
            return
        turn = asyncio.get_running_loop().create_future()
        heap = self._lines.setdefault(slot.job, _Line()).heaps.setdefault(slot.model, [])
        heapq.heappush(heap, (priority, next(self._turns), turn, slot))
        await turn

    def release(self, slot: Slot, *, served: bool = False) -> None:
        if not slot.held:
            return
        self._leave(slot)
        if served:
            slot.account.gate.refusals = slot.account.models[slot.model].refusals = 0
        self._admit()

    def refuse(self, slot: Slot, *, upstream: bool) -> bool:
        """Release a refused call's slot. True if other running calls explain the refusal."""
        if not slot.held:
            return False
        self._leave(slot)
        account, total = slot.account, slot.account.gate.running
        round_trip = asyncio.get_running_loop().time() - slot.since
        if upstream and account.shares_a_limit(slot.model):
            account.gate.narrow(1, round_trip)
            for gate in account.models.values():
                gate.reopen()
        else:
            gate = account.models[slot.model] if upstream else account.gate
            gate.refusals += 1
            # One stray refusal says nothing of the limit.
            if gate.refusals > 1 or gate.running == gate.ceiling:
                gate.narrow(0 if total else 1, round_trip)
        account.last_refusal = (slot.model, total)
        account.models[slot.model].refused_at = account.models[slot.model].running
        self._admit()
        return total > 0

    def hold_back(self, slot: Slot, window: Window) -> None:
        """Release the slot of a call that was one too many for this minute."""
        slot.pace.used_up(window)
        self.release(slot)

    def _gate(self) -> Gate:
        return Gate(self._cap, self._admit)

    def _hold(self, slot: Slot) -> None:
        slot.held, slot.since = True, asyncio.get_running_loop().time()
        slot.pace.count()
        self._count(slot, 1)

    def _leave(self, slot: Slot) -> None:
        slot.held = False
        self._count(slot, -1)
        if not self._held[slot.job]:
            del self._held[slot.job]

    def _count(self, slot: Slot, change: int) -> None:
        self._running += change
        self._held[slot.job] += change
        slot.account.gate.running += change
        slot.account.models[slot.model].running += change

    def _admit(self) -> None:
        while self._running < self._cap and (first := self._next()):
            _priority, _order, turn, slot = first
            line = self._lines[slot.job]
            line.last_served = next(self._turns)
            heapq.heappop(line.heaps[slot.model])
            if not line.heaps[slot.model]:
                del line.heaps[slot.model]
            if not line.heaps:
                del self._lines[slot.job]
            if not turn.cancelled():
                self._hold(slot)
                turn.set_result(None)

    def _next(self) -> Waiter | None:
        """The most urgent call that has room, of the job that holds the fewest slots."""
        lines = self._lines
        for job in sorted(lines, key=lambda job: (self._held[job], lines[job].last_served)):
            if ready := [heap[0] for heap in lines[job].heaps.values() if _has_room(heap[0][3])]:
                return min(ready)
        return None


def _has_room(slot: Slot) -> bool:
    account = slot.account
    return account.gate.has_room and account.models[slot.model].has_room and slot.pace.has_room


class _Limiters(dict[str, Limiter]):
    """By server."""


def limiter(address: str, cap: int) -> Limiter:
    """The limiter that every job of a workspace shares for one server."""
    shared = workspace().part(_Limiters)
    if address not in shared:
        shared[address] = Limiter(_within_open_files(cap))
    return shared[address]


def _within_open_files(cap: int) -> int:
    if sys.platform != "win32":
        import resource

        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        if files != resource.RLIM_INFINITY:
            cap = min(cap, max(files - _FILES_KEPT, 1))
    return cap
