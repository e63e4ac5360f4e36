"""The body of a call, and the most that it can cost."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from arena_core.domain.call import Ask, digest
from arena_core.domain.contestant import Level
from arena_core.domain.restrictions import PriceCap
from arena_core.gateway.limiter import Slot
from arena_core.gateway.model_info import ModelInfo

MILLION = 1_000_000
FRAMING_TOKENS = 128  # roles and the chat template
MESSAGE_TOKENS = 8  # the same, for each message after the first two
TOOLS_TOKENS = 600  # what providers add to tell a model how to call tools
DEFAULT_SEED = 1234


@dataclass(frozen=True, slots=True)
class Request:
    ask: Ask
    body: Any
    max_tokens: int  # as sent, with the room to think
    prompt_bytes: int
    worst_usd: float
    hidden: dict[str, str] = field(repr=False)  # the personal data behind each stand-in
    slot: Slot = field(repr=False)
    on_sent: Callable[[], None] = lambda: None
    on_first_word: Callable[[], None] = lambda: None


@dataclass(frozen=True, slots=True)
class Bound:
    max_tokens: int
    worst_usd: float
    max_price: dict[str, float]  # USD per million tokens


def prompt_size(ask: Ask) -> int:
    """In bytes, and so no less than in tokens."""
    prompt = ask.text + (json.dumps(ask.schema) if ask.schema else "")
    added = MESSAGE_TOKENS * len(ask.messages[2:]) + TOOLS_TOKENS * bool(ask.tools)
    return len(prompt.encode(errors="replace")) + added


def bound(
    model: ModelInfo,
    prompt_bytes: int,
    max_tokens: int,
    level: Level | None,
    *,
    capped: bool,
    price_margin: float,
    price_cap: PriceCap | None,
) -> Bound:
    """A call's limits. No tokenizer makes more than one token of a byte, in any script."""
    tokens_in = prompt_bytes + FRAMING_TOKENS
    tokens_out = max_tokens + model.thinking_allowance(level)
    if model.context_length:
        # A provider refuses a cap that cannot fit; prose takes about three bytes a token.
        room = model.context_length - prompt_bytes // 3 - FRAMING_TOKENS
        tokens_out = min(tokens_out, room if room > 0 else max_tokens)
    tokens_out = min(tokens_out, model.max_completion_tokens or tokens_out)
    obeys_cap = model.takes("max_tokens") or model.takes("max_completion_tokens")
    billable = tokens_out if obeys_cap else model.max_completion_tokens or tokens_out
    margin = price_margin if capped else 1.0
    worst = margin * (
        tokens_in * model.highest_price(tokens_in, "prompt", "input_cache_write")
        + billable * model.highest_price(tokens_in, "completion", "internal_reasoning")
        + model.highest_price(tokens_in, "request")
        + model.searches * model.highest_price(tokens_in, "web_search")
    )
    max_price = {part: usd for part, usd in price_cap or () if usd}
    if capped:
        for part in ("prompt", "completion"):
            reserved = round(margin * model.highest_price(tokens_in, part) * MILLION, 9)
            max_price[part] = min(reserved, max_price.get(part, reserved))
    return Bound(tokens_out, worst, max_price)


def body_of(ask: Ask, model: ModelInfo, limits: Bound) -> dict[str, Any]:
    """A chat completion in OpenRouter's dialect, which each provider adapts."""
    body: dict[str, Any] = {
        "model": model.id,
        "messages": [message.wire() for message in ask.messages],
        "max_tokens": limits.max_tokens,
        "stream": True,
    }
    supported = model.supported_parameters
    seed = int(digest(ask.draw)[:7], 16) if ask.draw else DEFAULT_SEED
    for name, value in (("temperature", ask.temperature), ("seed", seed)):
        if value is not None and model.takes(name):
            body[name] = value
    if reasoning := model.reasoning_sent(ask.level):
        body["reasoning"] = reasoning
    if ask.tools:
        body["tools"] = list(ask.tools)
    if ask.schema and "structured_outputs" in supported:
        named = {"name": ask.schema.get("title", "reply"), "strict": True, "schema": ask.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    elif ask.schema and "response_format" in supported:
        body["response_format"] = {"type": "json_object"}
    return body
