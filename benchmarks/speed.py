"""Whole jobs through the command line, from its start to its exit.

uv run python -m benchmarks.speed
"""

from collections.abc import Callable, Iterator
from statistics import median

from benchmarks.harness import (
    SPREAD,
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

# Each job, by its seed, and how many seeds it is run on.
PACED: dict[str, tuple[Callable[[int], Json], int]] = {
    "Theme → 10 scenarios × 4 models, finals": (lambda seed: job(seed, SPREAD[::2], stages=10), 15),
    "Training, 30 scenarios, 3 rounds": (
        lambda seed: job(seed, mode="training", stages=30, iterations=3),
        5,
    ),
    "The same, thrifty": (
        lambda seed: job(seed, mode="training", stages=30, iterations=3, thrifty=True),
        5,
    ),
}


def _run(served: Provider, config: Json) -> dict[str, float]:
    with scratch() as folder:
        timed(run_command(job(0, SPREAD[:2], "demo", stages=1), folder))  # creates the database
        served.reset()
        timing = timed(run_command(config, folder))
    bill = served.stats()
    if timing.exit_code or abs(timing.data["totalCostUsd"] - bill["cost_usd"]) > 1e-9:
        raise RuntimeError(f"It failed, or its cost is not the provider's bill: {timing.output}")
    return {
        "Seconds": timing.seconds,
        "CPU s": timing.cpu_seconds,
        "MB": timing.peak_mb,
        "Calls": bill["calls"],
        "Bill US$": bill["cost_usd"],
    }


def paced(served: Provider) -> Iterator[Json]:
    for name, (config, repeats) in PACED.items():
        runs = [_run(served, config(seed)) for seed in range(repeats)]
        middle = {key: median(run[key] for run in runs) for key in ("Seconds", "Calls", "Bill US$")}
        yield {"Job": name, **middle, "Slowest": max(run["Seconds"] for run in runs)}


def at_scale(served: Provider) -> Iterator[Json]:
    for count in (50, 500, 5000):
        config = job(0, SPREAD, stages=1, customStages=scenarios(count, 0), duels=False)
        run = _run(served, config)
        yield {"Scenarios × 8": count, **run, "ms a call": 1000 * run["Seconds"] / run["Calls"]}


if __name__ == "__main__":
    with provider(pace=1, fixed_tokens=True) as served:
        show("Realistic latency, medians", paced(served))
        served.set(pace=0)
        show("An instant provider", at_scale(served))
