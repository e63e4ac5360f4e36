"""When to give up on a call: after a silence, and never for being slow or for waiting its turn."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from arena_core.domain.call import Failure

# The slowest that still count as working, in tokens a second.
THINKING_SPEED = 30  # a model may think without sending a word
READING_SPEED = 5  # of a local server, which reads the whole prompt before its first byte
WRITING_SPEED = 1
_CHARS_PER_TOKEN = 3


@dataclass
class Queue:
    """Our calls to a server that takes them all and serves a few at a time, as Ollama does."""

    unread: dict["Deadline", int] = field(default_factory=dict)  # prompt sizes, by waiting call
    heard_at: float = 0  # when it last sent a word, to any of them
    freed_at: float = 0  # when it last ended a reply


@cache
def queue_of(_address: str) -> Queue:
    return Queue()


class Deadline:
    def __init__(
        self,
        patience: float,
        *,
        prompt_chars: int,
        thinking_tokens: int,
        max_tokens: int,
        queue: Queue | None,
        on_first_word: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_first_word = on_first_word
        self._silence = patience + thinking_tokens / THINKING_SPEED
        self._longest = self._silence + max_tokens / WRITING_SPEED  # from the first word on
        self._prompt_chars = prompt_chars if queue else 0
        self._queue = queue or Queue()
        self._loop = asyncio.get_running_loop()
        self._timeout = asyncio.timeout(None)
        self._heard_at = self._served_from = self._loop.time()
        self._began_at: float | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Raises TimeoutError when it passes."""
        async with self._timeout:
            self._queue.unread[self] = self._prompt_chars
            self._timer = self._loop.call_later(self._silence, self._check)
            try:
                yield
            finally:
                self._timer.cancel()
                self._queue.unread.pop(self, None)
                if self._began_at is not None:
                    self._queue.freed_at = self._loop.time()

    def hear(self, chunk: dict[str, Any]) -> None:
        """Text and thinking show progress. A chunk that only keeps the line open does not."""
        delta = (chunk.get("choices") or [{}])[0].get("delta") or {}
        if not any(value for name, value in delta.items() if name != "role"):
            return
        self._heard_at = self._queue.heard_at = self._loop.time()
        if self._began_at is None:
            self._began_at = self._heard_at
            self._served_from = max(self._served_from, self._queue.freed_at)
            del self._queue.unread[self]
            self._timer.cancel()
            self._check()
            self._on_first_word()

    def end_in(self, seconds: float) -> None:
        if not self._timeout.expired():
            self._timeout.reschedule(self._loop.time() + seconds)

    @property
    def failure(self) -> Failure:
        """A reply that began and never ended is the model's failure. No word at all is not."""
        return Failure("stalled" if self._began_at is None else "timeout")

    @property
    def latency_ms(self) -> int:
        """Without the time spent queued behind our other calls."""
        return round((self._loop.time() - self._served_from) * 1000)

    def _check(self) -> None:
        if (due := self._due()) > self._loop.time():
            self._timer = self._loop.call_at(due, self._check)
        else:
            self.end_in(0)

    def _due(self) -> float:
        # A server that reads another call's prompt may fall silent on this one too.
        unread_tokens = sum(self._queue.unread.values()) / _CHARS_PER_TOKEN
        silence = self._silence + unread_tokens / READING_SPEED
        if self._began_at is None:
            return max(self._heard_at, self._queue.heard_at) + silence
        return min(self._heard_at + silence, self._began_at + self._longest)
