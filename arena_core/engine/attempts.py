"""What all the attempts at an ask came to."""

from collections import defaultdict
from dataclasses import replace

from arena_core.domain.call import Reply


class Attempts:
    """Summed by the ask's key."""

    def __init__(self) -> None:
        self._cost: dict[str, float] = defaultdict(float)
        self._cache_saved: dict[str, float] = defaultdict(float)
        self.inexact: set[str] = set()  # keys with an attempt whose cost was not reported

    def add(self, key: str, usd: float, accuracy: str, cache_saved_usd: float = 0) -> None:
        self._cost[key] += usd
        self._cache_saved[key] += cache_saved_usd
        if accuracy != "exact":
            self.inexact.add(key)

    def charged_to(self, key: str, reply: Reply) -> Reply:
        """The last attempt's reply, at the cost of them all."""
        doubted = reply.accuracy == "exact" and key in self.inexact
        return replace(
            reply,
            cost_usd=self._cost[key],
            cache_saved_usd=self._cache_saved[key],
            accuracy="estimated" if doubted else reply.accuracy,
        )
