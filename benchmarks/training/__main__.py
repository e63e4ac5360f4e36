"""Training beside GEPA, in the simulated world that hides rules.

uv run python -m benchmarks.training [ours] [gepa] [null] [--seeds 30] [--first 0] [--size 40]

To tune the trainer, use `ours --first 1000`: the figures in the docs are of the seeds from 0.
"""

import argparse
import json
from collections.abc import Iterator
from functools import cache
from itertools import product
from statistics import fmean

from benchmarks.conclusions import with_error
from benchmarks.harness import Json, scratch, show
from benchmarks.training import simulated
from benchmarks.training.peer import Settings

BUDGETS = (200, 400, 800, 1600)  # calls
STEP = 10  # calls, between the budgets at which GEPA's course is read
DEFAULTS = Settings(cached=False)
GRID = [
    DEFAULTS,
    *(Settings(*one) for one in product((0.5, 0.25, None), (3, 8, 15), ("pareto", "current_best"))),
]
OURS: dict[str, Json] = {
    "Defaults": {},
    "Thrifty": {"thrifty": True},
    "2 rounds": {"iterations": 2},
    "3 rounds": {"iterations": 3},
}


@cache
def ours(seeds: range, size: int, name: str) -> list[simulated.Trained]:
    return [simulated.arena(seed, size, **OURS[name]) for seed in seeds]


@cache
def courses(seeds: range, size: int, settings: Settings) -> list[list[tuple[int, float]]]:
    return [simulated.gepa(seed, size, settings, BUDGETS[-1]) for seed in seeds]


def gains_within(seeds: range, size: int, settings: Settings, calls: float) -> list[float]:
    """Had GEPA been stopped at the last point that is within so many calls."""
    within = (
        [0.0, *(gain for spent, gain in course if spent <= calls)]
        for course in courses(seeds, size, settings)
    )
    return [gains[-1] for gains in within]


def calls_to_reach(seeds: range, size: int, grid: list[Settings], gain: float) -> int | None:
    """The smallest budget with which any of these settings gains as much, on average."""
    for calls in range(STEP, BUDGETS[-1] + 1, STEP):
        if any(fmean(gains_within(seeds, size, one, calls)) >= gain for one in grid):
            return calls
    return None


def our_rows(seeds: range, size: int) -> Iterator[Json]:
    for name in OURS:
        done = ours(seeds, size, name)
        yield {
            "Prompt Arena": name,
            "True gain": with_error([one.gain for one in done]),
            "Calls": fmean(one.calls for one in done),
            "Without the holdout's": fmean(one.calls - one.holdout_calls for one in done),
            "Confirmed": f"{sum(one.confirmed for one in done)} of {len(done)}",
        }


def gepa_rows(seeds: range, size: int) -> Iterator[Json]:
    for settings in GRID:
        gains = {f"{n} calls": with_error(gains_within(seeds, size, settings, n)) for n in BUDGETS}
        yield {"GEPA": settings, **gains}


def at_our_calls(seeds: range, size: int) -> Iterator[Json]:
    for name in OURS:
        done = ours(seeds, size, name)
        gain, calls = fmean(one.gain for one in done), fmean(one.calls for one in done)
        best = max((gains_within(seeds, size, one, calls) for one in GRID), key=fmean)
        over = f"over {BUDGETS[-1]}"
        yield {
            "Prompt Arena": name,
            "Calls": calls,
            "True gain": gain,
            "GEPA's at equal calls, by default": fmean(gains_within(seeds, size, DEFAULTS, calls)),
            "At its best": fmean(best),
            "GEPA's calls for equal gain, by default": calls_to_reach(seeds, size, [DEFAULTS], gain)
            or over,
            "At its best ": calls_to_reach(seeds, size, GRID, gain) or over,
        }


def at_gepas_gain(seeds: range, size: int) -> Iterator[Json]:
    """Ours are the cheapest setting that was measured to gain as much: nothing is interpolated."""
    done = [ours(seeds, size, name) for name in OURS]
    for (tuning, grid), budget in product((("Defaults", [DEFAULTS]), ("Best", GRID)), BUDGETS):
        gain = max(fmean(gains_within(seeds, size, one, budget)) for one in grid)
        enough = [runs for runs in done if fmean(one.gain for one in runs) >= gain]
        held = [runs for runs in enough if any(one.holdout_calls for one in runs)]
        calls = (fmean(one.calls for one in runs) for runs in held)
        bare = (fmean(one.calls - one.holdout_calls for one in runs) for runs in enough)
        yield {
            "GEPA": f"{tuning}, {budget} calls",
            "True gain": gain,
            "GEPA first has it at": calls_to_reach(seeds, size, grid, gain),
            "Our calls, with a holdout": min(calls, default="not reached"),
            "Without": min(bare, default="not reached"),
        }


def null_rows(seeds: range, size: int) -> Iterator[Json]:
    done = [simulated.arena(seed, size, optimizerModelId="demo/learner-null") for seed in seeds]
    yield {
        "Confirmed": f"{sum(one.confirmed for one in done)} of {len(done)}",
        "Calls": fmean(one.calls for one in done),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["ours", "gepa", "null"])
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--null-seeds", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--size", type=int, default=40, help="scenarios")
    parser.add_argument("--only", type=json.loads, help="config fields: our one setting, as JSON")
    given = parser.parse_args()
    seeds, size = range(given.first, given.first + given.seeds), given.size
    if given.only is not None:
        OURS.clear()
        OURS[json.dumps(given.only)] = given.only
    with scratch():
        if "ours" in given.parts:
            show(f"{size} scenarios (± is a standard error)", our_rows(seeds, size))
        if "gepa" in given.parts:
            show("GEPA's true gain", gepa_rows(seeds, size))
        if {"ours", "gepa"} <= set(given.parts):
            show("At each of our settings", at_our_calls(seeds, size))
            show("Calls to reach GEPA's gain", at_gepas_gain(seeds, size))
        if "null" in given.parts:
            null = range(given.first, given.first + given.null_seeds)
            show("Where rewrites cannot help", null_rows(null, size))


if __name__ == "__main__":
    main()
