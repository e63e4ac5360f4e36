"""Which failures are worth another attempt, how often, and what changes in it."""

import random
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace

from tenacity import AsyncRetrying, retry_if_result

from arena_core.domain.call import Ask, Reply
from arena_core.gateway.failures import Refusal

FIRST_WAIT = 1.0  # seconds; it doubles with each retry
LONGEST_WAIT = 16.0
SHORT_WAIT = 0.2  # when the service is not at fault, or the limiter does the waiting
LONGEST_RETRY_AFTER = 120.0  # a longer one is a quota, which a job does not wait for
EXTRA_THINKING_TOKENS = 8192

RETRIES = {"service": 6, "crowded": 20, "timeout": 1, "cut": 2, "unreadable": 2, "thinking": 1}
_JSON_REMINDER = "\n\nReply with one complete JSON object in the form asked for, and nothing else."
_TEXT_REMINDER = "\n\nReply in exactly the form asked for, and nothing else."


async def with_retries(ask: Ask, attempt: Callable[[Ask], Awaitable[Reply]]) -> Reply:
    """The first good reply, or the last failure. What `attempt` raises goes through."""
    first = await attempt(ask)
    if not first.failure:
        return first
    plan, replies = _Plan(ask), [first]

    async def next_reply() -> Reply:
        return replies.pop() if replies else await attempt(plan.ask)

    retrying = AsyncRetrying(retry=retry_if_result(plan.retry), wait=lambda _state: plan.wait)
    reply: Reply = await retrying(next_reply)
    return reply


class _Plan:
    """One call's retries so far, and its next attempt."""

    def __init__(self, ask: Ask) -> None:
        self.ask, self.wait = ask, 0.0
        self._first = ask
        self._used = Counter[str]()

    def retry(self, reply: Reply) -> bool:
        cause = self._cause(reply)
        if not reply.failure or self._used[cause] >= RETRIES.get(cause, 0):
            return False
        asked_wait = reply.failure.retry_after or 0.0
        if asked_wait > LONGEST_RETRY_AFTER:
            return False
        backoff = min(FIRST_WAIT * 2 ** self._used[cause], LONGEST_WAIT)
        pause = backoff if cause == "service" else min(SHORT_WAIT, FIRST_WAIT)
        self.wait = max(asked_wait, pause * random.uniform(0.75, 1.25))
        self._used[cause] += 1
        self._change(cause, reply)
        return True

    def _cause(self, reply: Reply) -> str:
        failure = reply.failure
        if not failure:
            return ""
        crowded = isinstance(failure, Refusal) and failure.crowded
        if crowded and self._used["crowded"] < RETRIES["crowded"]:
            return "crowded"
        if failure.kind in ("rate_limit", "unavailable"):
            return "service"
        return "thinking" if failure.kind == "empty" and reply.truncated else failure.kind

    def _change(self, cause: str, reply: Reply) -> None:
        first, cap = self._first, self.ask.max_tokens
        if cause == "thinking":
            self.ask = replace(self.ask, max_tokens=cap * 2 + EXTRA_THINKING_TOKENS)
        elif cause == "unreadable":
            self.ask = replace(
                first,
                user=first.user + (_JSON_REMINDER if first.schema else _TEXT_REMINDER),
                draw=f"{first.draw}/retry{self._used[cause]}",
                max_tokens=cap * 2 if reply.truncated else cap,
            )
