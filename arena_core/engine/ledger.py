"""Every model call of a job: looked up first, else reserved, recorded, sent and settled."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from arena_core.domain.call import (
    LASTING_FAILURES,
    SERVICE_FAILURES,
    Ask,
    Failure,
    Reply,
    Role,
)
from arena_core.domain.job import Job
from arena_core.domain.stops import Phase
from arena_core.engine.attempts import Attempts
from arena_core.engine.budget import Budget, CallGroup, Stop
from arena_core.engine.replies import Unreadable
from arena_core.engine.reuse import Found, Reuse
from arena_core.engine.tally import Tally
from arena_core.errors import StorageError
from arena_core.gateway.gateway import Gateway, Request
from arena_core.gateway.retries import with_more_room, with_retries
from arena_core.store import calls, costs
from arena_core.store.calls import ABANDONED, NOT_SENT, PROBE
from arena_core.store.database import reading
from arena_core.store.job_writer import Attempt, JobWriter
from arena_core.store.tables import CallRow
from arena_core.store.usage import USED
from arena_core.store.writer import Writer

Reader = Callable[[str], object]  # raises Unreadable for a reply that must be asked for again
Watcher = Callable[[], Callable[[str], None]]  # called as each attempt starts; gets its text

_PHASES: dict[Role, Phase] = {
    "datagen": "datagen",
    "gabarito": "gabarito",
    "competitor": "competitors",
    "customer": "competitors",
    "judge": "judging",
    "duel": "finals",
    "rewriter": "variants",
}
# Verdicts are short. Letting them trail the answers by some scenarios leaves short calls for
# the end of a run, when a few long ones would keep most slots idle.
_VERDICT_LAG = 20


class Ledger:
    def __init__(self, job: Job, gateway: Gateway, writer: Writer, retry_errors: bool) -> None:
        self._job_id, self._gateway, self._writer = job.id, gateway, writer
        self._rows = JobWriter(writer, job.id)
        self._halted: Stop | None = None
        self.reuse: Reuse | None = None  # only runs and trainings have it
        self.in_flight = 0
        self.waiting = Counter[str]()  # calls that are yet to be sent, by model
        self.outages = 0  # calls that the service failed, retries and all
        self.paid: dict[str, list[float]] = defaultdict(list)  # each good call's cost, by role
        self.largest = 0.0  # reservation
        self._final: dict[str, int] = {}
        self._attempts = Attempts()
        self._buying: dict[str, asyncio.Task[Reply]] = {}
        self._unclaimed: dict[str, Reply] = {}  # bought ahead, failures included
        self._failed_ahead: dict[str, tuple[Attempt, Reply]] = {}  # and not asked for since
        self._seq = 0
        with reading() as db:
            self.budget = Budget(job.budget_usd, costs.committed(db, job.id))
            self.billed = costs.billed(db, job)
            self.tally = Tally(gateway.models, USED.of(db, job.id) or ())
            for row in calls.in_brief(db, job.id):
                self._seq, key = row.seq, row.key
                usd = row.cost_usd + row.saved_usd
                self._attempts.add(key, usd, row.accuracy, row.cache_saved_usd)
                if row.status == "ok" or (row.status == "error" and not retry_errors):
                    self._final[key] = row.seq
                if row.status == "ok" and not (row.reused_from or key.startswith(PROBE)):
                    self.paid[row.role].append(row.cost_usd)

    @property
    def stopped(self) -> Stop | None:
        return self._halted or self.budget.ran_out

    @property
    def uncertain(self) -> float:
        """What calls with no report hold of the budget, such as those that a crash cut off."""
        return self.budget.spent - self.billed

    def stop(self, stop: Stop) -> Stop:
        """Send nothing more. Calls under way still settle, and the first reason stands."""
        if stop.reason == "budget":
            self.budget.ran_out = self.budget.ran_out or stop
        else:
            self._halted = self._halted or stop
        return self.stopped or stop

    async def commit(self) -> None:
        try:
            await self._writer.flush()
        except StorageError as error:
            raise self.stop(Stop("storage", str(error))) from error

    async def ask(
        self, ask: Ask, group: CallGroup, read: Reader | None = None, watch: Watcher | None = None
    ) -> Reply:
        """The reply to `ask`, bought only if there is no final one yet and none to reuse. Its
        cost is that of all the attempts. It may raise Stop."""
        reply = await self._reply(ask, group, read, watch)
        if group.ahead:
            return reply
        self._disclose_failure(ask.key)
        if (failure := reply.failure) and failure.kind in SERVICE_FAILURES:
            # A contestant that cannot be called at all is set aside; the service is up.
            set_aside = ask.role == "competitor" and failure.kind in LASTING_FAILURES
            self.outages += not set_aside
        return reply

    def _disclose_failure(self, key: str) -> None:
        """One that came ahead of its turn is stored as abandoned, since the turn may never come."""
        if failed := self._failed_ahead.pop(key, None):
            self._rows.settled(*failed)

    async def _reply(
        self, ask: Ask, group: CallGroup, read: Reader | None, watch: Watcher | None
    ) -> Reply:
        key = ask.key
        # If it is withdrawn, whoever else waited for it buys it.
        while purchase := self._buying.get(key):
            await asyncio.wait([purchase])
            if not purchase.cancelled():
                break
        if purchase or key in self._unclaimed:
            reply = purchase.result() if purchase else self._unclaimed[key]
            if not group.ahead:
                self._unclaimed.pop(key, None)
        elif key in self._final:
            reply = await self._replay(self._final[key])
        elif ask.conversation and key in self._attempts.inexact:
            # Only a turn that never left has an exact cost, so this one may have arrived.
            return Reply(failure=Failure("in_doubt"))
        elif found := self.reuse and self.reuse.find(ask, read):
            reply = self._copy(ask, key, group, found)
            if watch:
                watch()(reply.text)
        else:
            self._buying[key] = asyncio.create_task(self._buy(ask, key, group, read, watch))
            try:
                return await self._buying[key]
            finally:
                del self._buying[key]
        group.cost += reply.cost_usd
        return reply

    async def probe(self, ask: Ask, group: CallGroup) -> Failure | None:
        """One attempt, billed like any other, only to see whether it is refused."""
        key = PROBE + ask.key
        if key in self._final:
            return None
        _sent, reply = await self._attempt(ask, key, group, None, None)
        self._stop_for_account(ask, reply.failure)
        return reply.failure

    async def once(self, ask: Ask, group: CallGroup) -> Reply:
        """One attempt, whatever comes of it."""
        return (await self._attempt(ask, ask.key, group, None, None))[1]

    async def _replay(self, seq: int) -> Reply:
        await self.commit()
        with reading() as db:
            row = db.get_one(CallRow, (self._job_id, seq))
        return self._attempts.charged_to(row.key, calls.reply(row))

    def _copy(self, ask: Ask, key: str, group: CallGroup, found: Found) -> Reply:
        """Into a row of this job's own, so that deleting the other job takes nothing from it."""
        self._seq += 1
        self._final[key] = self._seq
        self._attempts.add(key, found.reply.cost_usd, "exact")
        attempt = Attempt(self._seq, group.run_id, key, ask.role, ask.model, reserved_usd=0)
        self._rows.reused(attempt, found.reply, found.job_id)
        return self._attempts.charged_to(key, found.reply)

    async def _buy(
        self, ask: Ask, key: str, group: CallGroup, read: Reader | None, watch: Watcher | None
    ) -> Reply:
        tries: list[tuple[Attempt, Reply]] = []

        async def attempt(this: Ask) -> Reply:
            sent, reply = await self._attempt(this, key, group, read, watch)
            tries.append((sent, reply))
            grown = this.max_tokens > ask.max_tokens
            if grown and reply.failure and reply.failure.kind == "bad_request":
                # It took this input before, so what it refuses is the room that we added.
                return replace(reply, failure=Failure("rejected", reply.failure.detail))
            return reply

        reply = await with_retries(ask, attempt)
        self._stop_for_account(ask, reply.failure)
        own_failure = reply.failure and reply.failure.kind not in SERVICE_FAILURES
        if own_failure and ask.role == "competitor":  # it is the contestant's result
            last, failed = tries[-1]
            self._final[key] = last.seq
            self._failed_ahead.pop(key, None)
            self._rows.settled(last, failed, final=True)
        offer = self.reuse and self.reuse.offered_as(ask, reply)
        reply = self._attempts.charged_to(key, reply)
        if offer:
            self._rows.reusable(offer, self._final[key], reply.price_usd)
        if group.ahead:
            self._unclaimed[key] = reply
        return reply

    def _stop_for_account(self, ask: Ask, failure: Failure | None) -> None:
        if failure and failure.kind in ("key", "credit"):
            raise self.stop(Stop(failure.kind, failure.detail, _PHASES[ask.role]))

    async def _attempt(
        self, ask: Ask, key: str, group: CallGroup, read: Reader | None, watch: Watcher | None
    ) -> tuple[Attempt, Reply]:
        self._raise_if_stopped()
        request = await self._gateway.prepare_aside(ask)
        worst = request.worst_usd
        group.largest, self.largest = max(group.largest, worst), max(self.largest, worst)
        async with self._turn(request, group) as request:
            self._raise_if_stopped()
            self._seq += 1
            attempt = Attempt(self._seq, group.run_id, key, ask.role, ask.model, worst)
            self._rows.sent(attempt)
            self._disclose_failure(key)  # this attempt now has the last word
            self.in_flight += 1
            if tallied := not key.startswith(PROBE):
                self.tally.sent(ask)
            reply = Reply(failure=Failure("unavailable", NOT_SENT))
            try:
                await self.commit()
                self._raise_if_stopped()
                reply = Reply(failure=Failure("cut", ABANDONED), accuracy="unknown")
                reply = await self._gateway.send(request, watch() if watch else None)
                reply = self._checked(request, reply, read)
            finally:
                self._settle(attempt, reply, group)
                if tallied:
                    self.tally.settled(ask, reply)
        await self.commit()
        return attempt, reply

    @asynccontextmanager
    async def _turn(self, request: Request, group: CallGroup) -> AsyncIterator[Request]:
        """Wait for the prompt cache, for room in the budget and for a slot, and hold them."""
        ask, worst, task = request.ask, request.worst_usd, asyncio.current_task()
        assert task
        priority = group.priority + (_VERDICT_LAG if ask.role == "judge" else 0)
        group.raise_if_withdrawn()
        async with AsyncExitStack() as held:
            self.waiting[ask.model] += 1
            group.unsent.add(task)
            try:
                request = await held.enter_async_context(self._gateway.turn(request))
                if not await held.enter_async_context(self.budget.hold(worst, group.priority)):
                    if group.ahead:  # it may never be needed, so it stops nothing
                        raise asyncio.CancelledError
                    raise self.stop(Stop("budget", phase=_PHASES[ask.role], needed_usd=worst))
                await held.enter_async_context(self._gateway.slot(request, priority))
            finally:
                self.waiting[ask.model] -= 1
                group.unsent.remove(task)
            yield request

    def _checked(self, request: Request, reply: Reply, read: Reader | None) -> Reply:
        """A reply that must be asked for again is a failure, so that a resume does not keep it."""
        if reply.failure:
            return reply
        if reply.truncated and request.ask.grow_to and self._can_grow(request):
            return replace(reply, failure=Failure("capped"))
        try:
            if read:
                read(reply.text)
        except Unreadable as problem:
            return replace(reply, failure=Failure("unreadable", str(problem)))
        return reply

    def _can_grow(self, request: Request) -> bool:
        """Whether the ask allows more room, and the model has it."""
        wanted = with_more_room(request.ask).max_tokens
        return self._gateway.room(request, wanted) > request.max_tokens

    def _settle(self, attempt: Attempt, reply: Reply, group: CallGroup) -> None:
        self.in_flight -= 1
        spent = attempt.reserved_usd if reply.accuracy == "unknown" else reply.cost_usd
        self.budget.spent += spent
        self.billed += reply.cost_usd
        group.cost += spent
        self._attempts.add(attempt.key, reply.cost_usd, reply.accuracy, reply.cache_saved_usd)
        if not reply.failure:
            self._final[attempt.key] = attempt.seq
            if not attempt.key.startswith(PROBE):
                self.paid[attempt.role].append(reply.cost_usd)
        elif group.ahead:
            self._failed_ahead[attempt.key] = attempt, reply
            reply = replace(reply, failure=Failure(reply.failure.kind, ABANDONED))
        self._rows.settled(attempt, reply)

    def _raise_if_stopped(self) -> None:
        if stop := self.stopped:
            raise Stop(stop.reason, stop.detail, stop.phase)
