"""OpenRouter's public lists, kept in the data folder."""

import json
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from arena_core.domain.call import digest
from arena_core.errors import Unreachable
from arena_core.gateway.client import get_data
from arena_core.settings import data_dir, settings

Source = Literal["network", "cache", "stale"]


@dataclass(frozen=True)
class Listing:
    rows: list[dict[str, Any]]
    fetched_at: datetime
    source: Source


async def listing(path: str, key: str | None, max_age: timedelta, *, stale_ok: bool) -> Listing:
    """The list at `path`: from disk while it is young, or when `stale_ok` and nothing answers."""
    env = settings()
    file = data_dir() / "cache" / f"{digest(env.openrouter_base_url, path)}.json"
    kept, now = _read(file), datetime.now(UTC)
    if kept and timedelta(0) <= now - kept.fetched_at < max_age:
        return kept
    try:
        data = await get_data(env.openrouter_base_url, path, key, list)
    except Unreachable:
        if kept and stale_ok:
            return Listing(kept.rows, kept.fetched_at, "stale")
        raise
    rows = [row for row in data if isinstance(row, dict)]
    if rows:
        _write(file, json.dumps({"fetchedAt": now.isoformat(), "data": rows}))
    return Listing(rows, now, "network")


def _read(file: Path) -> Listing | None:
    try:
        kept = json.loads(file.read_bytes())
        return Listing(kept["data"], datetime.fromisoformat(kept["fetchedAt"]), "cache")
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _write(file: Path, text: str) -> None:
    draft = file.with_suffix(f".{secrets.token_hex(4)}.tmp")
    with suppress(OSError):  # Without a cache the list is only fetched more often.
        file.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.parent.mkdir(exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
