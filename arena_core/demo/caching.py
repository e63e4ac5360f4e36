"""A provider's prompt caches, charged as OpenRouter's documentation describes them.

A model that caches has several endpoints, each with a cache of its own. Where the documentation is
silent, it assumes that an automatic entry is also readable only once its reply has begun, and that
a session sticks from that same moment.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from arena_core.demo.models import CHARS_PER_TOKEN, SimulatedModel
from arena_core.demo.request import Refused
from arena_core.demo.world import dice

Json = dict[str, Any]

ENDPOINTS = 3
LIFE_S = 300.0  # from its last use; a session lasts twice as long
MOST_MARKERS = 4
_BLOCK_CHARS = 128 * CHARS_PER_TOKEN  # an automatic cache matches whole blocks


@dataclass(slots=True)
class _Entry:
    readable_at: float
    expires_at: float
    endpoint: int


@dataclass(frozen=True, slots=True)
class _Opening:
    name: str
    tokens: int
    marked: bool


@dataclass
class Caches:
    _entries: dict[object, _Entry] = field(default_factory=dict)

    def use(self, body: Json, model: SimulatedModel, begins_in: float) -> tuple[int, int]:
        """The tokens that this call reads from a cache, and those that it pays to write."""
        now, messages = monotonic(), body["messages"]
        first_user = next(i for i, one in enumerate(messages) if one["role"] == "user")
        session = (body["model"], body.get("session_id") or json.dumps(messages[: first_user + 1]))
        stuck = self._live(session, now)
        endpoint = stuck.endpoint if stuck else dice(body).randrange(ENDPOINTS)

        openings = [one for one in _openings(body, model) if one.tokens >= model.cache_from]
        kept = [one for one in openings if one.marked or model.cache == "automatic"]
        reach = kept[-1].tokens if kept else 0
        found = (one for one in openings if self._live((endpoint, one.name), now))
        hits = [one for one in found if one.tokens <= reach]
        read = hits[-1].tokens if hits else 0

        for one in (*hits, *kept):
            self._keep((endpoint, one.name), _Entry(now + begins_in, now + LIFE_S, endpoint), now)
        if read or "session_id" in body:
            self._keep(session, _Entry(now + begins_in, now + 2 * LIFE_S, endpoint), now)
        return read, reach - read if model.cache == "marker" else 0

    def _live(self, name: object, now: float) -> _Entry | None:
        entry = self._entries.get(name)
        return entry if entry and entry.readable_at <= now < entry.expires_at else None

    def _keep(self, name: object, new: _Entry, now: float) -> None:
        old = self._entries.get(name)
        if old and now < old.expires_at and old.readable_at < new.readable_at:
            old.expires_at = new.expires_at
        else:
            self._entries[name] = new


def check_markers(body: Json) -> None:
    parts = [part for one in body["messages"] for part in _parts(one)]
    markers = sum("cache_control" in one for one in (body, *parts))
    if markers > MOST_MARKERS:
        raise Refused(400, f"At most {MOST_MARKERS} blocks may have cache_control")
    if markers and any(part["text"].isspace() for part in parts):
        raise Refused(400, "Text blocks must not be blank")


def _parts(message: Json) -> list[Json]:
    content = message.get("content") or ""
    return [{"text": content}] if isinstance(content, str) else content


def _openings(body: Json, model: SimulatedModel) -> Iterator[_Opening]:
    """A marker's cache matches at the ends of parts, and an automatic one at the ends of blocks."""
    tools = json.dumps([one["function"] for one in body["tools"]]) if body.get("tools") else ""
    so_far, chars = hashlib.blake2b((body["model"] + tools).encode()), len(tools)
    for message in body["messages"]:
        calls = "".join(json.dumps(one["function"]) for one in message.get("tool_calls") or ())
        so_far.update((message["role"] + calls).encode())
        chars += len(calls)
        for part in _parts(message):
            text = part["text"]
            size = _BLOCK_CHARS if model.cache == "automatic" else len(text) or 1
            # A marker on the request itself stands for one at its end.
            at_end = "cache_control" in body and message is body["messages"][-1]
            for start in range(0, len(text), size):
                piece = text[start : start + size]
                so_far.update(piece.encode(errors="replace"))
                chars += len(piece)
                marked = at_end or "cache_control" in part
                yield _Opening(so_far.hexdigest(), chars // CHARS_PER_TOKEN, marked)
