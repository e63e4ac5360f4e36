"""Builds one Reply from the chunks of a stream, or from a whole JSON reply."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from arena_core.domain.call import Accuracy, Failure, Reply
from arena_core.domain.thinking import without_thinking
from arena_core.gateway.client import scrub
from arena_core.gateway.failures import failure_of
from arena_core.gateway.model_info import ModelInfo, amount
from arena_core.gateway.room import Thought
from arena_core.gateway.tool_calls import Fragments

LONGEST_DETAIL = 500
_THINKING = ("reasoning", "reasoning_content")


class Assembler:
    def __init__(
        self, model: ModelInfo, key: str | None, on_text: Callable[[str], None] | None
    ) -> None:
        self._model, self._key, self._on_text = model, key, on_text
        self._parts: list[str] = []
        self._fragments = Fragments()
        self._thought_chars = 0  # sent apart from the text
        self._refusal = ""
        self._finish: str | None = None
        self._usage: dict[str, Any] = {}
        self._names: dict[str, Any] = {}
        self._error: Failure | None = None
        self._broken: Failure | None = None
        self._shown_later = ""

    def add(self, chunk: Any) -> None:
        """Take one chunk; ValueError if it does not have a chunk's shape."""
        try:
            choice = (chunk.get("choices") or [{}])[0]
            delta = choice.get("delta") or choice.get("message") or {}
            text = _text_of(delta.get("content") or "")
            self._thought_chars += len(str(next(filter(None, map(delta.get, _THINKING)), "")))
            self._refusal += delta.get("refusal") or ""
            self._fragments.add(delta)
            self._usage |= chunk.get("usage") or {}
        except (AttributeError, TypeError, KeyError) as error:
            raise ValueError("not a completion") from error
        for name in ("id", "model", "provider"):
            if name in chunk:
                self._names[name] = chunk[name]
        whole = "stop" if "message" in choice else None
        self._finish = choice.get("finish_reason") or self._finish or whole
        if error_sent := chunk.get("error") or choice.get("error"):
            self._error = failure_of(error_sent)
        if text:
            self._parts.append(text)
            self._show(text)

    def refused(self, failure: Failure) -> None:
        """The call never started, so nothing was billed."""
        self._error = failure

    def broke(self, failure: Failure) -> None:
        """The deadline passed or the connection failed, perhaps after the answer was whole."""
        self._broken = self._broken or failure

    def reply(self, latency_ms: int) -> Reply:
        self._show("", last=True)
        text = without_thinking(self._clean("".join(self._parts)))
        if failure := self._failure(text):
            failure = replace(failure, detail=scrub(failure.detail, self._key)[:LONGEST_DETAIL])
        tokens_in, tokens_out = (
            int(amount(self._usage.get(name)) or 0)
            for name in ("prompt_tokens", "completion_tokens")
        )
        cost, upstream, accuracy = self._bill(tokens_in, tokens_out)
        read, written = (
            self._detail("prompt_tokens_details", name)
            for name in ("cached_tokens", "cache_write_tokens")
        )
        saved = 0.0
        if (read or written) and accuracy == "exact":
            saved = self._model.cache_saving(
                cost + upstream, tokens_in, tokens_out, read=read, written=written
            )
        return Reply(
            text=text,
            failure=failure,
            truncated=self._finish == "length",
            tokens_in=tokens_in,
            tokens_out=tokens_out,
            cost_usd=cost + upstream,
            accuracy=accuracy,
            upstream_usd=upstream,
            cached_tokens=read,
            cache_write_tokens=written,
            cache_saved_usd=saved,
            latency_ms=latency_ms,
            provider=self._name("provider"),
            served_model=self._name("model"),
            generation_id=self._name("id"),
            calls=self._fragments.calls(self._clean),
            reasoning=self._fragments.reasoning(self._clean),
        )

    def _clean(self, text: str) -> str:
        # A character outside the basic plane may arrive as two halves, in two chunks.
        return scrub(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"), self._key)

    def thought(self, reply: Reply) -> Thought:
        """How much was written besides the reply's text."""
        counted = self._detail("completion_tokens_details", "reasoning_tokens")
        in_text = sum(map(len, self._parts)) - len(reply.text)
        return Thought(counted, self._thought_chars + max(in_text, 0))

    def _detail(self, group: str, name: str) -> int:
        details = self._usage.get(group)
        return int(amount(details.get(name)) or 0) if isinstance(details, dict) else 0

    def _show(self, text: str, last: bool = False) -> None:
        """Pass text on, holding back an ending that may be the start of the key."""
        if not self._on_text:
            return
        text, key = scrub(self._shown_later + text, self._key), self._key or ""
        cut = len(text)
        if key and not last:
            start = text.find(key[0], max(len(text) - len(key), 0))
            while start >= 0 and not key.startswith(text[start:]):
                start = text.find(key[0], start + 1)
            cut = start if start >= 0 else cut
        self._shown_later = text[cut:]
        if cut:
            self._on_text(text[:cut])

    def _failure(self, text: str) -> Failure | None:
        has_text = bool(text.strip() or self._fragments)
        if self._finish == "content_filter" or (self._refusal and not has_text):
            return Failure("moderation", self._refusal)
        # Some providers follow `length` with an error that only repeats it.
        if self._finish == "length" or (self._finish not in (None, "error") and not self._error):
            return None if has_text else Failure("empty")
        failure = self._error or self._broken or Failure("unavailable")
        if has_text and failure.kind in ("unavailable", "rate_limit", "bad_request"):
            return Failure("cut", failure.detail)
        return failure

    def _bill(self, tokens_in: int, tokens_out: int) -> tuple[float, float, Accuracy]:
        usage, model = self._usage, self._model
        if (cost := amount(usage.get("cost"))) is not None:
            details = usage.get("cost_details")
            own_key = usage.get("is_byok") and isinstance(details, dict)
            upstream = (
                amount(usage["cost_details"].get("upstream_inference_cost")) if own_key else 0
            )
            return cost, upstream or 0.0, "exact"
        began = self._parts or self._fragments
        if (self._error and not began) or (model.priced and not model.cost(1, 1)):
            return 0.0, 0.0, "exact"
        if model.priced and (tokens_in or tokens_out):
            return model.cost(tokens_in, tokens_out), 0.0, "estimated"
        return 0.0, 0.0, "unknown"

    def _name(self, field: str) -> str | None:
        value = self._names.get(field)
        return scrub(value, self._key)[:200] if isinstance(value, str) else None


def _text_of(content: Any) -> str:
    """Content is text, or a list of blocks among which thinking has a type of its own."""
    blocks = content if isinstance(content, list) else [{"text": content}]
    return "".join(block["text"] for block in blocks if block.get("type", "text") == "text")
