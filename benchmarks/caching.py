"""The bill of 200 scenarios that share 6,000 tokens, with and without providers' prompt caches.

uv run python -m benchmarks.caching [SEEDS [SCENARIOS]]

The models are the same but for their cache. "Sent as they come" is the bill for the same requests
from a plain client: 400 at once, with no marker, session or wait.
"""

import asyncio
import math
import sys
from collections.abc import Callable, Iterator
from statistics import median

import aiohttp
import httpx

from benchmarks.harness import (
    Json,
    Provider,
    job,
    provider,
    run_command,
    scenarios,
    scratch,
    show,
    timed,
)

MODELS = ("m80", "m60", "m40", "m20")
PLAIN_AT_ONCE = 400
_RULE = "Regra {:03}: confirme o pedido médico e explique o preparo antes de agendar o exame."
MANUAL = "\n".join(map(_RULE.format, range(290)))  # 6,000 tokens, as the simulator counts


def _prompt(given: list[Json]) -> Json:
    return {"basePrompt": MANUAL, "customStages": given}


def _manual(given: list[Json]) -> Json:
    """With no references, so that their writer reads it too."""
    return {
        "customStages": [{"question": one["question"], "productContext": MANUAL} for one in given]
    }


def _conversations(given: list[Json]) -> Json:
    more = {"followUps": ["E o preço?", "Posso levar um acompanhante?", "Obrigado."]}
    return _prompt([one | more for one in given[: len(given) // 4]])


def _unshared(given: list[Json]) -> Json:
    """Only the judge reads a text twice: once for each contestant."""
    own = (one | {"productContext": f"{i}\n{MANUAL}"} for i, one in enumerate(given))
    return {"customStages": list(own)[: len(given) // 4]}


JOBS: dict[str, Callable[[list[Json]], Json]] = {
    "A shared prompt": _prompt,
    "A shared manual as context": _manual,
    "A shared prompt, a quarter as many conversations of 4 turns": _conversations,
    "A quarter as many scenarios, each with its own manual": _unshared,
}


async def _send_plainly(url: str, bodies: list[Json]) -> None:
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=PLAIN_AT_ONCE)) as http:

        async def send(body: Json) -> None:
            async with http.post(f"{url}/chat/completions", json=body) as response:
                response.raise_for_status()
                await response.read()

        await asyncio.gather(*map(send, bodies))


def _plain(body: Json) -> Json:
    messages = [
        one | {"content": "".join(part["text"] for part in one["content"])}
        if isinstance(one["content"], list)
        else one
        for one in body["messages"]
    ]
    return {"model": body["model"], "messages": messages}


def _run(served: Provider, fields: Json, kind: str, seed: int) -> tuple[float, float, float]:
    """Seconds, the bill, and the bill of a plain client."""
    judge = f"sim/judge{kind}"
    config = job(seed, [one + kind for one in MODELS], stages=1, duels=False, **fields)
    config |= {"judgeModelIds": [judge], "referenceModelId": judge}
    with scratch() as folder:
        served.reset()
        timing = timed(run_command(config, folder))
    bill = served.stats()["cost_usd"]
    if timing.exit_code or not math.isclose(timing.data["totalCostUsd"], bill):
        raise RuntimeError(f"It failed, or its cost is not the provider's bill: {timing.output}")
    if not kind:
        return timing.seconds, bill, bill
    sent = httpx.get(served.url.replace("api/v1", "requests"), trust_env=False, timeout=60).json()
    served.reset()
    asyncio.run(_send_plainly(served.url, list(map(_plain, sent))))
    return timing.seconds, bill, served.stats()["cost_usd"]


def table(served: Provider, seeds: int, count: int) -> Iterator[Json]:
    for name, fields in JOBS.items():
        uncached = 0.0
        for kind in ("", "-automatic", "-marker"):
            runs = [_run(served, fields(scenarios(count, at)), kind, at) for at in range(seeds)]
            seconds, bill, plain = map(median, zip(*runs, strict=True))
            uncached = uncached or bill
            yield {
                "Job": name,
                "Cache": kind.lstrip("-") or "none",
                "Seconds": seconds,
                "Bill US$": bill,
                "Of uncached": f"{bill / uncached:.0%}",
                "Sent as they come": f"{plain / uncached:.0%}",
            }


if __name__ == "__main__":
    seeds, count = (*map(int, sys.argv[1:]), *(3, 200)[len(sys.argv) - 1 :])
    with provider(pace=1, fixed_tokens=True, record=True) as served:
        show(f"{count} scenarios × {len(MODELS)} models, medians", table(served, seeds, count))
