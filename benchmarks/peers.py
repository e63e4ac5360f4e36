"""Prompt Arena beside promptfoo and Inspect AI, on one simulated provider. Linux only.

uv run python -m benchmarks.peers [SEEDS [TABLE …]]

It runs in a network namespace that has only loopback, because promptfoo calls home even with
telemetry off. Each seed has its own scenarios and latencies, which are the same for every tool.
A figure is the median over the seeds, with their range.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median

from benchmarks import rivals
from benchmarks.harness import Json, Provider, Timing, provider, scenarios, scratch, show

LIMIT = 64
Tool = Callable[[rivals.Job], Timing]


@dataclass(frozen=True)
class Entry:
    name: str
    tool: Tool
    concurrency: int | None = None
    scenarios: int = 50


OURS = Entry("Prompt Arena, defaults", rivals.arena)
FAST_RACE = Entry("Prompt Arena, fast race", partial(rivals.arena, strategy="race"))
THRIFTY_RACE = Entry(
    "Prompt Arena, thrifty race", partial(rivals.arena, strategy="race", thrifty=True)
)


def peers_at(concurrency: int) -> list[Entry]:
    return [
        Entry(f"promptfoo, {concurrency} at once", rivals.promptfoo, concurrency),
        Entry(f"Inspect, {concurrency} at once", rivals.inspect, concurrency),
    ]


def _once(served: Provider, entry: Entry, seed: int) -> dict[str, float]:
    with scratch() as folder:
        # An untimed first use, so that nobody is charged for creating a database or a cache.
        served.set(latency_draw=None)
        entry.tool(rivals.Job(scenarios(1, "warm-up"), folder, LIMIT))
        served.reset()
        served.set(latency_draw=seed)
        timing = entry.tool(rivals.Job(scenarios(entry.scenarios, seed), folder, entry.concurrency))
    stats = served.stats()
    return {
        "Seconds": timing.seconds,
        "CPU s": timing.cpu_seconds,
        "MB": timing.peak_mb,
        "Bill US$": stats["cost_usd"],
        "Calls": stats["calls"],
        "Span ÷ ideal": (stats["last_call"] - stats["first_call"]) / (stats["busy_s"] / LIMIT),
    }


def _with_range(figures: list[float]) -> str:
    return f"{median(figures):.3g} ({min(figures):.3g} to {max(figures):.3g})"


def table(served: Provider, entries: list[Entry], columns: list[str], seeds: int) -> Iterator[Json]:
    """The ratio is of the first column, seed by seed, against the first entry, which is ours."""
    ours: list[float] = []
    for entry in entries:
        runs = [_once(served, entry, seed) for seed in range(seeds)]
        first = [run[columns[0]] for run in runs]
        ours = ours or first
        yield {
            "Tool": entry.name,
            **{column: _with_range([run[column] for run in runs]) for column in columns},
            "Ratio": _with_range([its / our for its, our in zip(first, ours, strict=True)]),
            "Fewest calls served": min(run["Calls"] for run in runs),
        }


@dataclass(frozen=True)
class Table:
    title: str
    entries: list[Entry]
    columns: list[str]
    switches: Json = field(default_factory=dict)


TABLES = {
    "defaults": Table(
        "50 scenarios × 8 models, everyone at their defaults",
        [
            OURS,
            Entry("Inspect, defaults", rivals.inspect),
            Entry("promptfoo, defaults", rivals.promptfoo),
        ],
        ["Seconds", "Bill US$"],
    ),
    "tuned": Table(
        "The same, with the peers’ concurrency raised",
        [OURS, *peers_at(400)],
        ["Seconds", "Bill US$"],
    ),
    "limited": Table(
        f"The provider takes {LIMIT} calls at once",
        [OURS, *peers_at(400), *peers_at(LIMIT)],
        ["Span ÷ ideal"],
        {"limit": LIMIT},
    ),
    "instant": Table("An instant provider", [OURS, *peers_at(LIMIT)], ["CPU s", "MB"], {"pace": 0}),
    "decision": Table(
        "The price of a decision on 200 scenarios × 8 models",
        [
            replace(entry, scenarios=200)
            for entry in (
                FAST_RACE,
                THRIFTY_RACE,
                replace(OURS, name="Prompt Arena, in full"),
                *peers_at(400),
            )
        ],
        ["Bill US$", "Seconds"],
    ),
}

if __name__ == "__main__":
    rivals.isolate("benchmarks.peers", rivals.install)
    seeds, *names = sys.argv[1:-1] or ["5"]
    for chosen in map(TABLES.__getitem__, names or TABLES):
        with provider(**{"pace": 1, "fixed_tokens": True, **chosen.switches}) as served:
            show(chosen.title, table(served, chosen.entries, chosen.columns, int(seeds)))
