"""A Python function of the caller's. It lives in that process, so only its name is stored."""

import asyncio
import concurrent.futures
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from arena_core.domain.call import Failure, Message, Reply
from arena_core.domain.contestant import FUNCTION
from arena_core.domain.limits import MAX_FIELD_CHARS
from arena_core.domain.scenario import Scenario
from arena_core.engine.contestants.base import Responder
from arena_core.engine.context import Caller
from arena_core.engine.thread import EngineThread
from arena_core.errors import InvalidInput
from arena_core.gateway.client import scrub
from arena_core.i18n import _
from arena_core.workspace import workspace

Function = Callable[..., str | Awaitable[str]]
Functions = Mapping[str, Function]  # by name

AT_ONCE = 8
_DETAIL_CHARS = 300


@dataclass(frozen=True)
class _Offer:
    function: Function
    key: str | None = field(repr=False)  # to be kept out of what is stored
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))

    def arguments(self, context: str = "", earlier: Sequence[Message] = ()) -> dict[str, object]:
        """What it asks for besides the question."""
        offered = {"context": context, "history": [message.wire() for message in earlier]}
        wanted = inspect.signature(self.function).parameters
        return {name: value for name, value in offered.items() if name in wanted}


_offers: ContextVar[Mapping[str, _Offer]] = ContextVar("functions")


@contextmanager
def offering(functions: Functions, key: str | None) -> Iterator[None]:
    """Jobs that are planned and launched in here can call these."""
    token = _offers.set({FUNCTION + name: _Offer(one, key) for name, one in functions.items()})
    try:
        yield
    finally:
        _offers.reset(token)


class FunctionResponder(Responder):
    answers_ahead = False  # its calls are in no ledger

    @property
    def _offer(self) -> _Offer:
        id = self.contestant.model_id
        if offer := _offers.get({}).get(id):
            return offer
        raise InvalidInput(
            _(
                "{name} is a Python function, which only the script or notebook that has it can "
                "call. Run or resume it there, with {argument}.",
                name=id,
                argument=f"functions={{{id.removeprefix(FUNCTION)!r}: …}}",
            )
        )

    def notices(self) -> Iterator[str]:
        name, offer, experiment = self.contestant.model_id, self._offer, self.experiment
        try:
            inspect.signature(offer.function).bind("", **offer.arguments())
        except (TypeError, ValueError):
            problem = _("{name} must take (question) or (question, context).", name=name)
            raise InvalidInput(problem) from None
        yield _("What {name} spends is unknown: no cost or budget here counts it.", name=name)
        has_context = experiment.to_generate or any(one.product_context for one in experiment.given)
        if has_context and "context" not in offer.arguments():
            yield _("{name} has no context parameter, so it sees only the question.", name=name)
        has_turns = any(one.history or one.most_turns > 1 for one in experiment.given)
        if has_turns and "history" not in offer.arguments():
            yield _("{name} has no history parameter, so it sees only the last message.", name=name)
        if experiment.tools or any(one.tools for one in experiment.given):
            yield _("{name} is not given the tools, and no call of its own is seen.", name=name)

    async def turn(self, scenario: Scenario, messages: Sequence[Message], call: Caller) -> Reply:
        offer, seconds = self._offer, self.experiment.limits.timeout_ms / 1000
        async with offer.slots:
            began = time.monotonic()
            try:
                said = await asyncio.wait_for(_call(offer, scenario, messages), seconds)
            except TimeoutError:
                said = Failure("stalled")
            latency = round(1000 * (time.monotonic() - began))
        text, failure = ("", said) if isinstance(said, Failure) else (said, None)
        return Reply(text, failure, accuracy="unknown", latency_ms=latency)


def _start_loop() -> EngineThread:
    """Async functions share one loop, as their clients expect, and cannot hold up the engine's."""
    thread = EngineThread("functions")
    workspace().on_close(thread.close)
    return thread


async def _call(offer: _Offer, scenario: Scenario, messages: Sequence[Message]) -> str | Failure:
    *earlier, last = messages
    outcome = concurrent.futures.Future[object]()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                said = offer.function(
                    last.content, **offer.arguments(scenario.product_context, earlier)
                )
                outcome.set_result(said)
            except BaseException as error:  # even sys.exit() ends only this call
                outcome.set_result(error)

    # Not a pool's thread: the process would wait at its end for a function that hangs.
    threading.Thread(target=work, name="function", daemon=True).start()
    said = await asyncio.wrap_future(outcome)
    if inspect.isawaitable(said):
        said = await asyncio.wrap_future(workspace().part(_start_loop).submit(_awaited(said)))
    return _read(said, offer.key)


async def _awaited(step: Awaitable[object]) -> object:
    try:
        return await step
    except BaseException as error:
        return error


def _read(said: object, key: str | None) -> str | Failure:
    """An exception is a gap: it may come from the network or an account, not from the answer."""
    if isinstance(said, str) and len(said) <= MAX_FIELD_CHARS:
        return scrub(said, key) if said.strip() else Failure("empty")
    if isinstance(said, str):
        said = ValueError(
            _("is over the limit of {max_length} characters", max_length=MAX_FIELD_CHARS)
        )
    elif not isinstance(said, BaseException):
        said = TypeError(_("It returned {type}, not text.", type=type(said).__name__))
    return Failure("raised", scrub(f"{type(said).__name__}: {said}", key)[:_DETAIL_CHARS])


RESPONDER = FunctionResponder
