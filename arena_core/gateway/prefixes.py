"""The openings of a request that a provider could cache, and the markers that ask it to."""

import hashlib
import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]

# About 1,024 tokens, the least that any provider caches. Some need four times that, and ignore
# a marker on less at no charge.
SHORTEST = 4000
_STEPS = 32  # a cut is at least this share of the text further than the last, so they stay few
# A change in any of these makes a provider read the whole prompt again.
_SETTINGS = ("model", "tools", "response_format", "reasoning")


class Cut(NamedTuple):
    """Where an opening ends. Two requests have the same `name` if they agree up to there."""

    name: str
    chars: int
    message: int
    offset: int


def cuts(body: Json, salt: str) -> Iterator[Cut]:
    """At the ends of messages and of lines."""
    settings = json.dumps([body.get(name) for name in _SETTINGS])
    so_far = hashlib.blake2b((salt + settings).encode(), digest_size=16)
    before = len(json.dumps(body["tools"])) if "tools" in body else 0
    for index, message in enumerate(body["messages"]):
        text = message["content"] or ""
        markable = message["role"] != "assistant" and text.strip()
        so_far.update(json.dumps(message | {"content": None} if markable else message).encode())
        start = 0
        for end in _line_ends(text, before) if markable else ():
            so_far.update(text[start:end].encode(errors="replace"))
            start = end
            yield Cut(so_far.hexdigest(), before + end, index, end)
        before += len(text)


def _line_ends(text: str, before: int) -> Iterator[int]:
    """No piece between two of them is blank, which providers refuse."""
    start, last = 0, len(text.rstrip())
    end = text.find("\n", max(SHORTEST - before, 1), last)
    while end > 0:
        if not text[start:end].isspace():
            yield (start := end)
        end = text.find("\n", end + (before + end) // _STEPS, last)
    yield len(text)


def marked(messages: list[Json], at: Collection[Cut]) -> list[Json]:
    """The same text, in parts, with a marker on each part that ends at one of the cuts."""
    messages = list(messages)
    for index in {cut.message for cut in at}:
        text = messages[index]["content"]
        ends = sorted({cut.offset for cut in at if cut.message == index})
        parts = [
            {"type": "text", "text": text[start:end], "cache_control": {"type": "ephemeral"}}
            for start, end in zip([0, *ends], ends, strict=False)
        ]
        if rest := text[ends[-1] :]:
            parts.append({"type": "text", "text": rest})
        messages[index] = messages[index] | {"content": parts}
    return messages
