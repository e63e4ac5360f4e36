"""Getting a job's calls to one model to read from the provider's prompt cache.

It learns what is shared from the calls themselves, so every role gains alike and no ask changes.
"""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from arena_core.gateway.model_info import ModelInfo
from arena_core.gateway.prefixes import SHORTEST, Cut, cuts, marked
from arena_core.gateway.request import Request

LIFE = 240.0  # seconds; providers keep an opening for five minutes after its last use
GATHER = 0.05  # for calls that start together to show that they share an opening
PATIENCE = 5.0  # with a first call that says nothing, before another takes its place
LONGEST_HOLD = 10.0  # lost to first calls that failed, after which nobody waits for another
_LEAST_LOST = 1.0  # what a quick failure counts for
_MOST_WRITES = 2  # of the four markers allowed; one is for reading, and one for the next turn
_SEEN_BEFORE_A_BET = 3
_REMEMBERED = 20_000


@dataclass(eq=False, slots=True)
class _Opening:
    seen: int = 0  # calls that have had it
    unsent: int = 0  # those of them that are still to be told what to do
    warm_until: float = 0
    routed_until: float = 0  # its session has an endpoint
    writer: "_Turn | None" = None
    lost: float = 0  # seconds


Openings = dict[Cut, _Opening]  # a call's, shortest first


@dataclass(eq=False)
class _Turn:
    """A call on its way. The others wait for those openings that it is the first to send."""

    used: list[_Opening]
    written: list[_Opening]
    over: asyncio.Event = field(default_factory=asyncio.Event)
    _sent_at: float | None = None

    def sent(self) -> None:
        loop = asyncio.get_running_loop()
        self._sent_at = loop.time()
        if self.written:
            loop.call_later(PATIENCE, self.end)

    def heard(self) -> None:
        """An entry can be read once the reply that wrote it has begun."""
        for opening in self.used:
            opening.warm_until, opening.lost = _now() + LIFE, 0
        for opening in (*self.used, *self.written):
            opening.routed_until = _now() + LIFE
        self._sent_at = None
        self.end()

    def end(self) -> None:
        for opening in self.written:
            if opening.writer is self:
                opening.writer = None
                if self._sent_at is not None:
                    opening.lost += max(_now() - self._sent_at, _LEAST_LOST)
        self.over.set()


class PromptCache:
    def __init__(self, model: ModelInfo, salt: str) -> None:
        self._marks, self._salt = model.charges_for_cache_writes, salt
        self._known = OrderedDict[str, _Opening]()
        self._credit = 0  # reads, less the markers that were placed with no reader in sight

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[Request]:
        """The request as it is to be sent, once no other call is about to cache its opening."""
        body, ask = request.body, request.ask
        every = list(cuts(body, self._salt))
        openings = {cut: self._opening(cut) for cut in every if cut.chars >= SHORTEST}
        converses = ask.goes_on or any(one.role == "assistant" for one in ask.messages)
        if (openings or converses) and (session := _session(every, request)):
            body = body | {"session_id": session}
        await self._wait(openings)
        used, written = self._plan(openings, ask.goes_on)
        turn = _Turn([openings[cut] for cut in used], [openings[cut] for cut in written])
        for opening in turn.written:
            if opening.lost < LONGEST_HOLD:
                opening.writer = turn
        if self._marks:
            body = body | {"messages": marked(body["messages"], used)}
        try:
            yield replace(request, body=body, on_sent=turn.sent, on_first_word=turn.heard)
        finally:
            turn.end()

    def _opening(self, cut: Cut) -> _Opening:
        opening = self._known.setdefault(cut.name, _Opening())
        opening.seen += 1
        self._known.move_to_end(cut.name)
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return opening

    async def _wait(self, openings: Openings) -> None:
        for opening in openings.values():
            opening.unsent += 1
        try:
            if self._marks and _cold(openings):
                await asyncio.sleep(GATHER)
            while writers := [one.writer for one in _cold(openings).values() if one.writer]:
                await writers[-1].over.wait()
        finally:
            for opening in openings.values():
                opening.unsent -= 1

    def _plan(self, openings: Openings, goes_on: bool) -> tuple[list[Cut], list[Cut]]:
        """The openings that the call leaves in the cache, and those that others may wait for."""
        cold = _cold(openings)
        if not self._marks:
            return list(openings), list(cold)
        read = _warm(openings)[-1:]
        self._credit += len(read)
        written: list[Cut] = []
        for cut in _forks(cold):
            adds = cut.chars - (written[-1].chars if written else 0)
            if adds >= SHORTEST and len(written) < _MOST_WRITES and self._pays(cold[cut]):
                written.append(cut)
        whole = list(openings)[-1:] if goes_on else []
        # Marked or not, a session's first reply picks its endpoint. What another call wrote
        # meanwhile could be at another, where nobody would read it.
        unrouted = [cut for cut in list(cold)[:1] if not read and cold[cut].routed_until < _now()]
        return [*read, *written, *whole], [*unrouted, *written]

    def _pays(self, opening: _Opening) -> bool:
        """A write costs a quarter more, and one read repays over three. With no reader waiting
        it is a bet, which is made only while earlier ones have not been lost."""
        if opening.unsent:
            return True
        if bet := opening.seen >= _SEEN_BEFORE_A_BET and opening.seen + self._credit > 0:
            self._credit -= 1
        return bet


def _now() -> float:
    return asyncio.get_running_loop().time()


def _warm(openings: Openings) -> list[Cut]:
    now = _now()
    return [cut for cut, opening in openings.items() if opening.warm_until > now]


def _cold(openings: Openings) -> Openings:
    """Those that go far enough beyond what is cached to be worth a wait."""
    cached = max((cut.chars for cut in _warm(openings)), default=0)
    return {cut: one for cut, one in openings.items() if cut.chars - cached >= SHORTEST}


def _forks(openings: Openings) -> list[Cut]:
    """Where some of the calls that have agreed so far part ways."""
    further = [*(opening.seen for opening in openings.values()), 0][1:]
    return [cut for cut, seen in zip(openings, further, strict=True) if seen < openings[cut].seen]


def _session(every: list[Cut], request: Request) -> str:
    """Keeps calls at one endpoint if they share a long opening or are one conversation. It is a
    hash under the job's secret, so it tells nothing of the text."""
    messages = request.ask.messages
    settled = (c for c in every if c.chars >= SHORTEST or messages[c.message].role == "user")
    return next((cut.name for cut in settled), "")
