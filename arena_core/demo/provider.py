"""The simulated provider: OpenRouter-shaped replies that depend on the request alone."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from arena_core.demo import (
    criteria,
    explaining,
    judging,
    learning,
    shortening,
    talking,
    teaching,
    writing,
)
from arena_core.demo.caching import Caches, check_markers
from arena_core.demo.messages import SIGNATURE
from arena_core.demo.models import CHARS_PER_TOKEN, MODELS, PROVIDER_NAME, catalogue_rows
from arena_core.demo.request import Refused, Request, read
from arena_core.demo.world import expected_score, prompt_skill
from arena_core.domain.call import Role, ToolCall

__all__ = ["Completion", "catalogue_rows", "complete", "expected_score", "prompt_skill", "stream"]

Json = dict[str, Any]

FIRST_TOKEN_MEDIAN_S, FIRST_TOKEN_SIGMA = 0.82, 0.6
TOKENS_PER_S, SPEED_SIGMA = 80, 0.3
CHUNK_EVERY_S = 0.1
CALL_TOKENS = 40
THOUGHT = "Let me think this over."

# Each job's role, its author, and the tokens that a real model would typically write.
_JOBS: dict[str, tuple[Role, Callable[[Request], str], int]] = {
    "subtopics": ("datagen", writing.subtopics, 250),
    "scenario": ("datagen", writing.scenario, 310),
    "as_history": ("datagen", writing.as_history, 200),
    "as_script": ("datagen", writing.as_script, 120),
    "as_simulated": ("datagen", writing.as_simulated, 120),
    "categories": ("datagen", writing.categories, 30),
    "grounded": ("datagen", writing.grounded, 240),
    "unanswered": ("datagen", writing.unanswered, 120),
    "answered": ("datagen", writing.answered, 20),
    "reference": ("gabarito", writing.reference, 250),
    "answer": ("competitor", writing.answer, 250),
    "customer": ("customer", talking.customer, 40),
    "verdict": ("judge", judging.verdict, 80),
    "listwise": ("judge", judging.listwise, 50),  # for each answer
    "duel": ("duel", judging.duel, 50),
    "rewrite": ("rewriter", writing.rewrite, 250),
    "edit": ("rewriter", writing.edit, 150),
    "shorten": ("rewriter", shortening.shortened, 150),
    "draft": ("rewriter", writing.draft, 250),
    "standard": ("rewriter", criteria.drafted, 250),
    "guidance": ("rewriter", teaching.drafted, 150),
    "causes": ("rewriter", explaining.causes, 450),
    "assign": ("rewriter", explaining.assign, 200),
    "differences": ("rewriter", explaining.differences, 90),
    "promptfoo": ("judge", judging.promptfoo, 50),
    "inspect": ("judge", judging.inspect, 50),
    "gepa": ("rewriter", learning.gepa, 250),
}


@dataclass(frozen=True, slots=True)
class Completion:
    key: str
    role: Role
    model: str
    text: str
    finish: str
    usage: Json
    waiting_s: float  # until the first visible token
    writing_s: float
    in_blocks: bool = False
    calls: tuple[ToolCall, ...] = ()
    signed: bool = False  # its calls come with reasoning, which it wants back

    def whole(self) -> Json:
        """The reply to a request that does not stream."""
        message: Json = {"role": "assistant", "content": self._content(self.text)}
        if self.calls:
            message |= {"content": None, "tool_calls": [call.wire() for call in self.calls]}
        if self.signed:
            message |= _reasoning(text=THOUGHT, signature=SIGNATURE)
        choice = {"message": message, "finish_reason": self.finish}
        return {**self._envelope("chat.completion", choice), "usage": self.usage}

    async def chunks(self, pace: float) -> AsyncIterator[Json]:
        """The text in pieces, then the finish reason, then the usage."""
        count = max(1, min(math.ceil(pace * self.writing_s / CHUNK_EVERY_S), len(self.text)))
        clock = asyncio.get_running_loop().time
        first = clock() + pace * self.waiting_s
        for i in range(count):
            if pace:
                await asyncio.sleep(first + pace * self.writing_s * i / count - clock())
            piece = self.text[len(self.text) * i // count : len(self.text) * (i + 1) // count]
            yield self.chunk({"role": "assistant", "content": self._content(piece)}, None)
        if pace:
            await asyncio.sleep(first + pace * self.writing_s - clock())
        for delta in self._fragments():
            yield self.chunk(delta, None)
        yield self.chunk({}, self.finish)
        yield {**self.chunk({}, self.finish), "usage": self.usage}

    def chunk(self, delta: Json, finish: str | None) -> Json:
        return self._envelope("chat.completion.chunk", {"delta": delta, "finish_reason": finish})

    def _fragments(self) -> Iterator[Json]:
        """Parallel calls take turns, and only their first pieces have more than an index."""
        if self.signed:
            yield from (_reasoning(text=THOUGHT), _reasoning(signature=SIGNATURE))
        for index, call in enumerate(self.calls):
            first = replace(call, arguments=call.arguments[:5])
            yield {"tool_calls": [{"index": index, **first.wire()}]}
        for index, call in enumerate(self.calls):
            yield {"tool_calls": [{"index": index, "function": {"arguments": call.arguments[5:]}}]}

    def _content(self, text: str) -> str | list[Json]:
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}
        return [thinking, {"type": "text", "text": text}] if self.in_blocks else text

    def _envelope(self, kind: str, choice: Json) -> Json:
        return {
            "id": f"gen-{self.key}",
            "object": kind,
            "created": 0,
            "model": self.model,
            "provider": PROVIDER_NAME,
            "choices": [{"index": 0, **choice}],
        }


def _reasoning(**parts: str) -> Json:
    return {"reasoning_details": [{"type": "reasoning.text", "index": 0, **parts}]}


async def stream(body: Json, pace: float, caches: Caches | None = None) -> AsyncIterator[Json]:
    """The chunks of one call. `pace` scales the latency; at 0 nothing sleeps."""
    try:
        completion = complete(body)
    except Refused as refusal:
        yield refusal.body
        return
    if caches:
        completion = through_cache(completion, body, caches, pace)
    async for chunk in completion.chunks(pace):
        yield chunk


def through_cache(completion: Completion, body: Json, caches: Caches, pace: float) -> Completion:
    """The same reply, at the price that the calls before it have made."""
    model = MODELS[completion.model.rpartition("/")[2]]
    if not model.cache:
        return completion
    read, written = caches.use(body, model, pace * completion.waiting_s)
    if not (read or written):
        return completion
    tokens = {"input_cache_read": read, "input_cache_write": written}
    change = sum(tokens[part] * (usd - model.usd_in) for part, usd in model.cache_usd.items())
    usage = {
        "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
        "cost": completion.usage["cost"] + change / 1e6,
    }
    return replace(completion, usage=completion.usage | usage)


def complete(body: Json, fixed_tokens: bool = False) -> Completion:
    """Write and price a reply. `fixed_tokens` times it as a typical one, whatever its length."""
    request = read(body)
    model = request.model
    check_markers(body)
    _check_price(request, (body.get("provider") or {}).get("max_price") or {})
    role, write, typical = _JOBS[request.job]
    if calls := talking.calls(request):
        full, typical = "", CALL_TOKENS * len(calls)
    else:
        full = model.thought_in_text.format(thought=THOUGHT, answer=write(request))

    cap = body.get("max_tokens") or body.get("max_completion_tokens") or 1_000_000
    thought = min(model.thinking_tokens, cap) if _thinks(request, body) else 0
    text = full[: (cap - thought) * CHARS_PER_TOKEN]
    written = math.ceil(len(text) / CHARS_PER_TOKEN) + CALL_TOKENS * len(calls)
    tokens_in, tokens_out = request.chars // CHARS_PER_TOKEN, thought + written
    tokens_usd = (tokens_in * model.usd_in + tokens_out * model.usd_out) / 1e6

    if request.job == "listwise":
        typical *= sum(tag.startswith("answer-") for tag, _ in request.fenced)
    first_token = FIRST_TOKEN_MEDIAN_S * request.dice.lognormvariate(0, FIRST_TOKEN_SIGMA)
    speed = TOKENS_PER_S * request.dice.lognormvariate(0, SPEED_SIGMA)
    return Completion(
        key=request.key,
        role=role,
        model=body["model"],
        text=text,
        finish="tool_calls" if calls else "stop" if text == full else "length",
        usage={
            "prompt_tokens": tokens_in,
            "completion_tokens": tokens_out,
            "total_tokens": tokens_in + tokens_out,
            "completion_tokens_details": {"reasoning_tokens": thought},
            "cost": tokens_usd + model.search_usd,
        },
        waiting_s=first_token + thought / speed,
        writing_s=(typical if fixed_tokens else written) / speed,
        in_blocks=model.content == "blocks",
        calls=calls,
        signed=bool(calls and model.thinking_tokens),
    )


def _thinks(request: Request, body: Json) -> bool:
    reasoning = body.get("reasoning") or {}
    effort = reasoning.get("effort") or body.get("reasoning_effort")
    if reasoning.get("enabled") is False or effort == "none":
        return False
    return bool(reasoning) or request.model.thinks_unasked


def _check_price(request: Request, most: Json) -> None:
    prices = {"prompt": request.model.usd_in, "completion": request.model.usd_out}
    if any(price > float(most.get(side, price)) + 1e-9 for side, price in prices.items()):
        raise Refused(404, "No endpoints found that satisfy the max price for this request")
