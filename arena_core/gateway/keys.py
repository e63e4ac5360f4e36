"""Whether OpenRouter accepts a key, and what it may still spend."""

from typing import Any

from arena_core.domain.base import Model
from arena_core.gateway.client import clean_key, get_data, scrub
from arena_core.gateway.model_info import amount
from arena_core.settings import settings


class KeyInfo(Model):
    label: str = ""
    usage_usd: float = 0.0
    limit_usd: float | None = None
    limit_remaining_usd: float | None = None
    is_free_tier: bool = False
    remaining_usd: float | None = None  # the least of the known limits; not the account's balance


async def check_key(key: str) -> KeyInfo:
    key = clean_key(key)
    data = await get_data(settings().openrouter_base_url, "/key", key, dict)
    of_key = _left(data.get("limit_remaining"))
    of_budget = _left((data.get("effective_budget") or {}).get("remaining_usd"))
    return KeyInfo(
        label=scrub(str(data.get("label") or ""), key),
        usage_usd=amount(data.get("usage")) or 0.0,
        limit_usd=amount(data.get("limit")),
        limit_remaining_usd=of_key,
        is_free_tier=bool(data.get("is_free_tier")),
        remaining_usd=min((usd for usd in (of_key, of_budget) if usd is not None), default=None),
    )


def _left(value: Any) -> float | None:
    """An overdrawn limit is negative on the wire: nothing is left of it."""
    return None if value is None else amount(value) or 0.0
