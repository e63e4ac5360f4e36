"""One model of a catalogue: its prices, its limits and how it thinks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from arena_core.domain.contestant import LEVELS, Level

# Tokens added to the output cap of a model that thinks, by effort.
ALLOWANCE = {
    "minimal": 1024,
    "low": 2048,
    "medium": 4096,
    "high": 8192,
    "xhigh": 16384,
    "max": 32768,
}

DEEP_SEARCHES = 40  # for estimates: research models search dozens of times, with no limit
# An effort sets these models' thinking budget, though the catalogue lists no efforts for them.
_BUDGETED = ("anthropic/", "google/gemini")


def amount(value: Any) -> float | None:
    """A price or count from the wire, where it may be text, null, or -1 for unknown."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf else None


@dataclass(frozen=True, slots=True)
class ModelInfo:
    id: str
    name: str
    created: int
    context_length: int | None
    max_completion_tokens: int | None
    pricing: dict[str, Any]
    supported_parameters: tuple[str, ...]
    reasoning: dict[str, Any] | None
    raw: dict[str, Any]

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "ModelInfo":
        top = row.get("top_provider") or {}
        return cls(
            id=row["id"],
            name=row.get("name") or row["id"],
            created=int(amount(row.get("created")) or 0),
            context_length=int(amount(row.get("context_length")) or 0) or None,
            max_completion_tokens=int(amount(top.get("max_completion_tokens")) or 0) or None,
            pricing=row.get("pricing") or {},
            supported_parameters=tuple(row.get("supported_parameters") or ()),
            reasoning=row.get("reasoning"),
            raw=row,
        )

    @property
    def priced(self) -> bool:
        return all(amount(self.pricing.get(part)) is not None for part in ("prompt", "completion"))

    @property
    def bounded(self) -> bool:
        """Whether the size of a call limits its cost."""
        return self.searches <= 1

    @property
    def searches(self) -> int:
        """Paid web searches in each call. Other makers list the fee, but search only if asked."""
        if "deep-research" in self.id:
            return DEEP_SEARCHES
        return int(self.id.startswith("perplexity/"))

    @property
    def prompt_price(self) -> float:
        """USD per token; 0 when the model is not priced."""
        return amount(self.pricing.get("prompt")) or 0.0

    @property
    def completion_price(self) -> float:
        return amount(self.pricing.get("completion")) or 0.0

    def cost(self, tokens_in: float, tokens_out: float, at: datetime | None = None) -> float:
        """The list price of a call, at the tier of its size and of the hour (now by default)."""
        prices = self._prices(tokens_in, at)
        units = {"prompt": tokens_in, "completion": tokens_out, "request": 1}
        units["web_search"] = self.searches
        return sum(count * (amount(prices.get(part)) or 0.0) for part, count in units.items())

    @property
    def caches(self) -> bool:
        """Whether it reads an opening that it has seen for less."""
        read = amount(self.pricing.get("input_cache_read"))
        return read is not None and read < self.prompt_price

    @property
    def charges_for_cache_writes(self) -> bool:
        """Those that do are the ones that take markers. Gemini lists only a fee for storage."""
        return (amount(self.pricing.get("input_cache_write")) or 0) > self.prompt_price

    def cache_saving(
        self, billed: float, tokens_in: int, tokens_out: int, *, read: int, written: int
    ) -> float:
        """How much more a call would have cost with no cache; less, if it paid for a write."""
        prices = self._prices(tokens_in, None)
        prompt, to_read, to_write = (
            amount(prices.get(part)) or 0.0
            for part in ("prompt", "input_cache_read", "input_cache_write")
        )
        surcharge = min(written * max(to_write - prompt, 0), billed)
        # The endpoint that served it may give less of a discount than the listed one does.
        under_list = self.cost(tokens_in, tokens_out) - (billed - surcharge)
        return max(min(read * (prompt - to_read), under_list), 0) - surcharge

    def _prices(self, tokens_in: float, at: datetime | None) -> dict[str, Any]:
        prices = self.pricing
        for tier in self._tiers(tokens_in):
            if _in_hours(tier, at or datetime.now(UTC)):
                prices = prices | tier
        return prices

    def highest_price(self, tokens_in: int, *parts: str) -> float:
        """The most that any of `parts` costs, at any hour, for a prompt up to this size."""
        tiers = (self.pricing, *self._tiers(tokens_in))
        return max(amount(tier.get(part)) or 0.0 for tier in tiers for part in parts)

    def _tiers(self, tokens_in: float) -> list[dict[str, Any]]:
        tiers = self.pricing.get("overrides") or ()
        return [tier for tier in tiers if tokens_in > (tier.get("min_prompt_tokens") or -1)]

    def takes(self, parameter: str) -> bool:
        """A model that lists no parameters is sent them all."""
        return parameter in self.supported_parameters or not self.supported_parameters

    @property
    def can_think(self) -> bool:
        return self.reasoning is not None or "reasoning" in self.supported_parameters

    @property
    def must_think(self) -> bool:
        return bool((self.reasoning or {}).get("mandatory"))

    def thinks(self, level: Level | None) -> bool:
        if self.must_think or not self.can_think:
            return self.must_think
        # When the catalogue is silent, room to think is cheaper than an empty answer.
        return self._thinks_unasked is not False if level is None else level != "off"

    @property
    def _thinks_unasked(self) -> bool | None:
        reasoning = self.reasoning or {}
        if self.must_think or reasoning.get("default_effort") == "none":
            return self.must_think
        silent = False if self.id.lstrip("~").startswith("anthropic/") else None
        default: bool | None = reasoning.get("default_enabled", silent)
        return default

    @property
    def _has_efforts(self) -> bool:
        """If not, thinking is only on or off."""
        return (
            self.reasoning is None
            or "supported_efforts" in self.reasoning
            or bool(self.reasoning.get("supports_max_tokens"))
            or self.id.lstrip("~").startswith(_BUDGETED)
        )

    def effort(self, level: Level) -> Level:
        """The supported effort nearest to `level`; the lower one on a tie."""
        if not self._has_efforts:
            return "medium"
        listed = (self.reasoning or {}).get("supported_efforts") or ()
        offered = [effort for effort in LEVELS if effort in listed]
        wanted = LEVELS.index(level)
        return min(offered, key=lambda effort: abs(LEVELS.index(effort) - wanted), default=level)

    @property
    def levels(self) -> list[Level]:
        """The think levels that it takes as they are."""
        return [level for level in LEVELS if self.level_sent(level) == level]

    def level_sent(self, level: Level | None) -> Level | None:
        """What a think level becomes; None when nothing is sent for it."""
        if level is None or not self.can_think:
            return None
        if not (self._has_efforts or self.takes("reasoning")):
            return None
        if level == "off":
            return None if self.must_think else level
        return None if self._thinks_unasked and not self._has_efforts else self.effort(level)

    def reasoning_sent(self, level: Level | None) -> dict[str, Any] | None:
        """The request's `reasoning` field for a level, or None to leave it out."""
        if not (sent := self.level_sent(level)):
            return None
        return {"enabled": False} if sent == "off" else {"effort": sent}

    def thinking_allowance(self, level: Level | None) -> int:
        if not self.thinks(level):
            return 0
        default = (self.reasoning or {}).get("default_effort", "")
        return ALLOWANCE.get(self.level_sent(level) or default, ALLOWANCE["medium"])


def by_id(rows: Iterable[dict[str, Any]]) -> dict[str, ModelInfo]:
    return {row["id"]: ModelInfo.from_row(row) for row in rows}


def _in_hours(tier: dict[str, Any], at: datetime) -> bool:
    start, end = tier.get("utc_start"), tier.get("utc_end")
    if start is None or end is None:
        return True
    clock = at.hour * 100 + at.minute
    return bool(start <= clock < end if start < end else clock >= start or clock < end)
