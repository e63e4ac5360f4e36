"""What the command line alone is timed on: a run's start and end, and files in and out."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks.harness import Provider, run_command
from benchmarks.interfaces.common import Figure, command
from benchmarks.interfaces.data import Data, given

REPEATS = 3


def start(data: Data, provider: Provider) -> Iterator[Figure]:
    done = command(data, "--help")
    yield Figure("`--help`", done.seconds, under=0.2, cpu=done.cpu_seconds)
    provider.set(pace=0)
    compare, found = run_command(given(50, "sim"), data.folder)[1:], []
    for _repeat in range(REPEATS):
        provider.reset()
        started = time.time()
        done = command(data, *compare)
        calls = provider.stats()
        ends = calls["first_call"] - started, started + done.seconds - calls["last_call"]
        found.append((*ends, done.cpu_seconds, done.peak_mb))
    before, after, cpu, memory = map(median, zip(*found, strict=True))
    yield Figure("50 × 8 with no latency, from its start to its first call", before)
    yield Figure("From its last call to its exit", after)
    yield Figure("Its CPU", cpu)
    yield Figure("Its peak memory", memory, "MB")


def files(data: Data, _provider: Provider) -> Iterator[Figure]:
    for kind in ("csv", "xlsx"):
        done = command(data, "scenarios", "save", kind, f"rows.{kind}")
        yield Figure(f"Import {kind}", done.seconds, under=2, cpu=done.cpu_seconds)
    for kind in ("xlsx", "json", "html", "pack"):
        done = command(data, "runs", "export", data.run, "-o", "export", "--format", kind)
        yield Figure(f"Export {kind}", done.seconds, under=10, cpu=done.cpu_seconds)
        yield Figure(f"Export {kind}, peak memory", done.peak_mb, "MB", under=500)
