"""What a job has spent."""

from collections import Counter
from dataclasses import dataclass, field

from arena_core.domain.call import ROLES


@dataclass
class RoleCost:
    calls: int = 0
    usd: float = 0
    tokens_in: int = 0
    tokens_out: int = 0


@dataclass(frozen=True)
class CacheUse:
    """What providers' prompt caches did."""

    read_tokens: int
    written_tokens: int
    saved_usd: float  # after the price of the writes, so it may be negative


@dataclass
class Costs:
    by_role: dict[str, RoleCost] = field(default_factory=lambda: {r: RoleCost() for r in ROLES})
    accuracy: Counter[str] = field(default_factory=Counter)  # calls: exact, estimated, unknown
    total_usd: float = 0  # billed
    uncertain_usd: float = 0  # at most this much more, on calls whose cost never arrived
    upstream_usd: float = 0
    providers: Counter[str] = field(default_factory=Counter)  # calls by serving provider
    reused: dict[str, int] = field(default_factory=dict)  # replies of earlier jobs, by role
    saved_usd: float = 0  # what those jobs paid for them
    cache: CacheUse | None = None
