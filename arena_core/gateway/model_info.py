"""One model of a catalogue: its prices, its limits and how it thinks."""

import math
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
    def prompt_price(self) -> float:
        """USD per token; 0 when the model is not priced."""
        return amount(self.pricing.get("prompt")) or 0.0

    @property
    def completion_price(self) -> float:
        return amount(self.pricing.get("completion")) or 0.0

    def cost(self, tokens_in: float, tokens_out: float, at: datetime | None = None) -> float:
        """The list price of a call, at the tier of its size and of the hour (now by default)."""
        prices = self.pricing
        for tier in self._tiers(tokens_in):
            if _in_hours(tier, at or datetime.now(UTC)):
                prices = prices | tier
        units = {"prompt": tokens_in, "completion": tokens_out, "request": 1}
        return sum(count * (amount(prices.get(part)) or 0.0) for part, count in units.items())

    def highest_price(self, tokens_in: int, *parts: str) -> float:
        """The most that any of `parts` costs, at any hour, for a prompt up to this size."""
        tiers = (self.pricing, *self._tiers(tokens_in))
        return max(amount(tier.get(part)) or 0.0 for tier in tiers for part in parts)

    def _tiers(self, tokens_in: float) -> list[dict[str, Any]]:
        tiers = self.pricing.get("overrides") or ()
        return [tier for tier in tiers if tokens_in > (tier.get("min_prompt_tokens") or -1)]

    @property
    def can_think(self) -> bool:
        return self.reasoning is not None or "reasoning" in self.supported_parameters

    @property
    def must_think(self) -> bool:
        return bool((self.reasoning or {}).get("mandatory"))

    def thinks(self, level: Level | None) -> bool:
        if self.must_think or not self.can_think:
            return self.must_think
        if level is None:
            # When the catalogue is silent, room to think is cheaper than an empty answer.
            return (self.reasoning or {}).get("default_enabled") is not False
        return level != "off"

    def effort(self, level: Level) -> Level:
        """The supported effort nearest to `level`; the lower one on a tie."""
        listed = (self.reasoning or {}).get("supported_efforts") or ()
        offered = [effort for effort in LEVELS if effort in listed]
        wanted = LEVELS.index(level)
        return min(offered, key=lambda effort: abs(LEVELS.index(effort) - wanted), default=level)

    @property
    def levels(self) -> list[Level]:
        """The think levels that it takes as they are."""
        off: list[Level] = [] if self.must_think else ["off"]
        exact = [level for level in LEVELS[1:] if self.effort(level) == level]
        return off + exact if self.can_think else []

    def reasoning_sent(self, level: Level | None) -> dict[str, Any] | None:
        """The request's `reasoning` field for a level, or None to leave it out."""
        if level is None or not self.can_think:
            return None
        if level == "off":
            return None if self.must_think else {"enabled": False}
        return {"effort": self.effort(level)}

    def thinking_allowance(self, level: Level | None) -> int:
        if not self.thinks(level):
            return 0
        default = (self.reasoning or {}).get("default_effort", "")
        effort = (self.reasoning_sent(level) or {}).get("effort", default)
        return ALLOWANCE.get(effort, ALLOWANCE["medium"])


def _in_hours(tier: dict[str, Any], at: datetime) -> bool:
    start, end = tier.get("utc_start"), tier.get("utc_end")
    if start is None or end is None:
        return True
    clock = at.hour * 100 + at.minute
    return bool(start <= clock < end if start < end else clock >= start or clock < end)
