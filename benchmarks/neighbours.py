"""One job must not slow another: a small run alone, and beside a heavy job in the same server.

uv run python -m benchmarks.neighbours [REPEATS]
"""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from threading import Event
from typing import NamedTuple

from validate_docbr import CPF

from benchmarks.harness import SPREAD, Json, job, provider, scenarios, scratch, show
from benchmarks.interfaces.common import RUNS, Server, served

REPEATS = int(sys.argv[1]) if sys.argv[1:] else 3
CONTEXT_CHARS = 100_000
HEAVY_SCENARIOS = 150  # with their contexts, near the most that one request may hold
BUDGET_USD = 1000


def long_context(area: str) -> Json:
    """A register of patients, in which every line holds identifiers, shared by all scenarios."""
    lines = (
        f"Paciente {n}: CPF {CPF().generate(mask=True)}, (11) 9{7000 + n}-{1000 + n}, R$ {n},90."
        for n in range(CONTEXT_CHARS // 50)
    )
    context = "\n".join(lines)[:CONTEXT_CHARS]
    given = [
        {"question": f"Qual é o telefone do paciente {n}?", "productContext": context}
        for n in range(HEAVY_SCENARIOS)
    ]
    config = job("heavy", SPREAD[:2], stages=1, duels=False, budgetUsd=BUDGET_USD)
    return config | {"customStages": given, "compliance": {"area": area}, "referenceJudging": False}


def slow_pattern() -> Json:
    """A check that backtracks on every answer until its time is up."""
    config = job("heavy", SPREAD[:2], "demo", stages=1, duels=False, budgetUsd=BUDGET_USD)
    return config | {"customStages": scenarios(50, 0), "checks": [r"regex:(.*?){25}\d{40}"]}


# The job that runs beside the small one.
HEAVY: dict[str, Callable[[], Json]] = {
    "A long context, not masked": lambda: long_context("livre"),
    "A long context, masked": lambda: long_context("saude"),
    "A slow pattern": slow_pattern,
}


def _ended(server: Server, id: str) -> None:
    # Its stream of events ends when it does, and costs the server less than polling.
    server.http.get(f"{RUNS}/{id}/events")


class Figures(NamedTuple):
    seconds: float
    latency_ms: float  # the median of its answers
    estimate_seconds: float  # the slowest `POST /estimate` while it ran


def _slowest_estimate(server: Server, config: Json, done: Event) -> float:
    slowest = 0.0
    while not done.wait(1):
        started = time.perf_counter()
        server.http.post("/v1/benchmark/estimate", json=config)
        slowest = max(slowest, time.perf_counter() - started)
    return slowest


def _small_run(server: Server, heavy: Json | None, seed: int) -> Figures:
    """The heavy job is sent as soon as it starts."""
    given = scenarios(10, seed)
    config = job(seed, SPREAD[:2], stages=1, customStages=given, budgetUsd=BUDGET_USD)
    started = time.perf_counter()
    id = server.start(config)
    with ThreadPoolExecutor() as pool:
        beside = pool.submit(server.start, heavy) if heavy else None
        done = Event()
        estimates = pool.submit(_slowest_estimate, server, config, done)
        try:
            _ended(server, id)
        finally:
            done.set()
        seconds = time.perf_counter() - started
    if beside:
        beside.result()
    record = server.http.get(f"{RUNS}/{id}").json()
    if record["status"] != "finished":
        raise RuntimeError(f"The small run ended as {record['status']}.")
    answers = (one for stage in record["stages"] for one in stage["responses"])
    return Figures(seconds, median(one["latencyMs"] for one in answers), estimates.result())


def _in_a_new_server(heavy: Json | None, seed: int) -> Figures:
    with scratch() as folder, served(folder) as server:
        _ended(server, server.start(job(0, SPREAD[:2], "demo", stages=1)))  # loads the engine
        return _small_run(server, heavy, seed)


def _measured(heavy: Json | None) -> Figures:
    runs = [_in_a_new_server(heavy, seed) for seed in range(REPEATS)]
    return Figures(*map(median, zip(*runs, strict=True)))


def _row(beside: str, found: Figures, alone: Figures) -> Json:
    return {
        "Beside": beside,
        "Seconds": found.seconds,
        "× alone": found.seconds / alone.seconds,
        "Latency ms": found.latency_ms,
        "Slowest estimate s": found.estimate_seconds,
    }


def rows() -> Iterator[Json]:
    alone = _measured(None)
    yield _row("Nothing", alone, alone)
    for name, heavy in HEAVY.items():
        yield _row(name, _measured(heavy()), alone)


if __name__ == "__main__":
    with provider(pace=1, fixed_tokens=True):
        show("A run of 10 scenarios × 2, medians", rows())
