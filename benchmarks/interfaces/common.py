"""What the parts share: the app's server, timing and the rows of a table."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from benchmarks.harness import ARENA, Json, Timing, timed
from benchmarks.interfaces.data import Data

RUNS = "/v1/benchmark/runs"

Times = tuple[float, float]  # seconds, and seconds of CPU


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = "s"
    under: float | None = None  # the target
    cpu: float | None = None  # seconds, which a busy machine distorts less


def rows(columns: Mapping[str, Sequence[Figure]]) -> Iterator[Json]:
    """The same figures side by side, a column for each database."""
    for figures in zip(*columns.values(), strict=True):
        first, worst = figures[0], max(one.value for one in figures)
        row: Json = {"What": f"{first.name} ({first.unit})"}
        for title, one in zip(columns, figures, strict=True):
            row[title.capitalize()] = float(one.value)
        row["CPU s, large"] = "" if figures[-1].cpu is None else figures[-1].cpu
        met = first.under and ("met" if worst < first.under else "**missed**")
        yield row | {"Target": f"under {first.under:g}: {met}" if met else ""}


def cpu_of(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))


def clocked(step: Callable[[], object], worker: psutil.Process) -> Times:
    started, used = time.perf_counter(), cpu_of(worker)
    step()
    return time.perf_counter() - started, cpu_of(worker) - used


def command(data: Data, *arguments: object) -> Timing:
    timing = timed([ARENA, *arguments], {"ARENA_DATA_DIR": str(data.folder)}, data.folder)
    if timing.exit_code:
        raise RuntimeError(f"arena {arguments} ended with {timing.exit_code}")
    return timing


@contextmanager
def child(folder: Path, *arguments: str, **env: str) -> Iterator[psutil.Popen]:
    """An `arena` command, with pipes to it, that is stopped on leaving."""
    env = {**os.environ, "ARENA_DATA_DIR": str(folder), **env}
    pipe = subprocess.PIPE
    with psutil.Popen([ARENA, *arguments, "--quiet"], stdin=pipe, stdout=pipe, env=env) as process:
        try:
            yield process
        finally:
            process.terminate()


@dataclass(frozen=True)
class Server:
    folder: Path
    url: str
    process: psutil.Process
    http: httpx.Client

    def start(self, config: Json) -> str:
        return str(self.http.post(RUNS, json=config).json()["runId"])


@contextmanager
def served(folder: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, hooks = f"http://127.0.0.1:{port}", {"response": [httpx.Response.raise_for_status]}
    with (
        child(folder, "serve", f"--port={port}") as process,
        httpx.Client(base_url=url, timeout=120, trust_env=False, event_hooks=hooks) as http,
    ):
        while not any(one.status == "LISTEN" for one in process.net_connections()):
            if process.poll() is not None:
                raise RuntimeError("The server ended before it served.")
            time.sleep(0.1)
        while process.cpu_percent(0.5) > 5:  # it is still importing what the pages need
            pass
        yield Server(folder, url, process, http)
