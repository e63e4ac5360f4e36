"""What providers' prompt caches did to a bill, in words and as JSON."""

from arena_core.domain.costs import Costs
from arena_core.i18n import _, money, number


def in_the_bill(costs: Costs) -> str | None:
    if not (cache := costs.cache) or not cache.saved_usd:
        return None
    if cache.saved_usd < 0:
        return _(
            "Providers' prompt caches added {usd}, for text that was not read again. "
            "Contestants' prices are without them.",
            usd=money(-cache.saved_usd),
        )
    return _(
        "Providers' prompt caches saved {usd}, on {tokens} tokens. "
        "Contestants' prices are without them.",
        usd=money(cache.saved_usd),
        tokens=number(cache.read_tokens),
    )


def wire(costs: Costs) -> dict[str, float] | None:
    if not (cache := costs.cache):
        return None
    return {
        "readTokens": cache.read_tokens,
        "writtenTokens": cache.written_tokens,
        "savedUsd": cache.saved_usd,
    }
