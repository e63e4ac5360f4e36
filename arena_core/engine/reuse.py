"""Which replies one job may copy from another, in place of buying them."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from arena_core.domain.call import Ask, Failure, Reply, digest
from arena_core.domain.contestant import Contestant, is_model
from arena_core.domain.experiment import Experiment
from arena_core.domain.times import stamp
from arena_core.domain.transcript import Transcript
from arena_core.engine.replies import Unreadable
from arena_core.gateway.gateway import Gateway
from arena_core.gateway.routing import areas_in_force
from arena_core.store import calls, reusable
from arena_core.store.database import reading

Call = Callable[..., Coroutine[Any, Any, Reply]]  # a context's Caller

DAYS = 30
_GRADING = ("gabarito", "judge", "duel")


class Found(NamedTuple):
    job_id: str
    reply: Reply  # at its first price, without a prompt cache


class Reuse:
    def __init__(self, experiment: Experiment, gateway: Gateway, job_id: str = "") -> None:
        self._experiment, limits = experiment, experiment.limits
        self._gateway, self._timeout_ms = gateway, limits.timeout_ms
        # They change what a model is shown, or who serves it, and are not in an ask.
        self._conditions = digest(
            [rule.wire() for rule in areas_in_force(limits.compliance)],
            sorted({name for one in experiment.given for name in one.personal or ()}),
            limits.price_cap and limits.price_cap.wire(),
        )
        with reading() as db:
            self.takes = limits.reuse and reusable.any_besides(db, job_id)

    def offered_as(self, ask: Ask, reply: Reply) -> str | None:
        """The key under which later jobs may find this reply. Any model's answer is offered, since
        today's rival may be tomorrow's current contestant."""
        # Half a reference is an error, and signed reasoning holds only where it was made.
        unfit = reply.reasoning or (reply.truncated and ask.role != "competitor")
        if reply.failure or reply.accuracy == "unknown" or unfit:
            return None
        return self._key(ask) if ask.role in (*_GRADING, "competitor") else None

    def find(self, ask: Ask, read: Callable[[str], object] | None = None) -> Found | None:
        if not (self.takes and (ask.role in _GRADING or ask.current) and (key := self._key(ask))):
            return None
        with reading() as db:
            found = reusable.newest(db, key, stamp(datetime.now(UTC) - timedelta(days=DAYS)))
        if not found:
            return None
        row, price = found
        if ask.current and row.latency_ms > self._timeout_ms:  # here it might have scored 0
            return None
        try:
            if read:
                read(row.text)
        except Unreadable:
            return None
        first = replace(calls.reply(row), cost_usd=price, accuracy="exact", reused=True)
        uncached = replace(first, cached_tokens=0, cache_write_tokens=0, cache_saved_usd=0)
        return Found(row.job_id, uncached)

    async def rehearse(self, ask: Ask, read: Callable[[str], object] | None = None) -> Reply:
        """A caller that buys nothing and writes nothing."""
        found = self.find(ask, read)
        return found.reply if found else Reply(failure=Failure("unavailable"))

    async def whole_or_none(
        self, contestant: Contestant, converse: Callable[[Call], Awaitable[Transcript]], call: Call
    ) -> Call:
        """The caller for a conversation, which is reused whole, and only if it ended well."""

        async def afresh(ask: Ask, read: Callable[[str], object] | None = None) -> Reply:
            return await call(replace(ask, current=False), read)

        if not (self.takes and self._experiment.reuses_answers_of(contestant)):
            return call
        return afresh if (await converse(self.rehearse)).failure else call

    def _key(self, ask: Ask) -> str | None:
        """None for a repeat or a confirmation, which is there to be a new sample, and for a bot,
        which changes without a word."""
        if ask.draw or not is_model(ask.model):
            return None
        caps, address = (ask.grow_to, ask.user_cap), self._gateway.address(ask.model)
        return digest(ask.key, ask.schema, caps, address, self._conditions)
