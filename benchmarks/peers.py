"""Prompt Arena beside promptfoo and Inspect AI, on one simulated provider. Linux only.

uv run python -m benchmarks.peers [REPEATS]

It runs in a network namespace that has only loopback, because promptfoo calls home even with
telemetry off. Each figure is the median over the repeats, each on other scenarios.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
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
    most_repeats: int = 99
    scenarios: int = 50


OURS = Entry("Prompt Arena, defaults", rivals.arena)
DEFAULTS = [
    OURS,
    Entry("promptfoo, defaults", rivals.promptfoo, most_repeats=1),  # ten minutes each
    Entry("Inspect, defaults", rivals.inspect),
]


def by_hand(concurrency: int) -> list[Entry]:
    return [
        Entry(f"promptfoo, {concurrency} at once", rivals.promptfoo, concurrency),
        Entry(f"Inspect, {concurrency} at once", rivals.inspect, concurrency),
    ]


def _once(served: Provider, entry: Entry, seed: int) -> dict[str, float]:
    with scratch() as folder:
        # An untimed first use, so that nobody is charged for creating a database or a cache.
        entry.tool(rivals.Job(scenarios(1, "warm-up"), folder, LIMIT))
        served.reset()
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


def table(
    served: Provider, entries: list[Entry], columns: list[str], repeats: int
) -> Iterator[Json]:
    """The ratio is of the first column, against Prompt Arena, which comes first."""
    ours = 0.0
    for entry in entries:
        runs = [_once(served, entry, seed) for seed in range(min(repeats, entry.most_repeats))]
        row = {column: median(run[column] for run in runs) for column in columns}
        ours = ours or row[columns[0]]
        fewest = min(run["Calls"] for run in runs)
        yield {
            "Tool": entry.name,
            **row,
            "Ratio": row[columns[0]] / ours,
            "Fewest calls served": fewest,
        }


def main(repeats: int) -> None:
    with provider(pace=1, fixed_tokens=True) as served:
        entries = [*DEFAULTS, *by_hand(400)]
        show("50 scenarios × 8 models", table(served, entries, ["Seconds", "Bill US$"], repeats))
        entries = [OURS, Entry("Prompt Arena, racing", rivals.arena_racing), *by_hand(400)]
        entries = [replace(entry, scenarios=200) for entry in entries]
        show("200 × 8, to a decision", table(served, entries, ["Bill US$", "Seconds"], repeats))
        served.set(limit=LIMIT)
        entries = [OURS, *by_hand(LIMIT), *by_hand(400)]
        show(
            f"The provider takes {LIMIT} at once", table(served, entries, ["Span ÷ ideal"], repeats)
        )
        served.set(limit=None, pace=0)
        entries = [OURS, *by_hand(LIMIT)]
        show("An instant provider", table(served, entries, ["CPU s", "MB"], repeats))


if __name__ == "__main__":
    if "--isolated" not in sys.argv:
        rivals.install()
        again = [sys.executable, "-m", "benchmarks.peers", *sys.argv[1:], "--isolated"]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *again])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    main(int(sys.argv[1]) if sys.argv[1].isdigit() else 3)
