"""What the benchmarks share: the provider's process, timed commands and printed tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import httpx

from arena_core.demo.provider import complete
from arena_core.engine import replies
from arena_core.engine.authors.scenarios import ScenarioAsks
from arena_core.formats.config import RunConfig

ARENA = str(Path(sys.executable).with_name("arena"))
KEY = "sk-or-v1-" + "0" * 64
SPREAD = [f"m{percent}" for percent in range(90, 10, -10)]
BASE_PROMPT = "Atenda o paciente com base na política da clínica."

Json = dict[str, Any]


@contextmanager
def scratch() -> Iterator[Path]:
    """A data folder of its own, for this process and those that it starts."""
    with tempfile.TemporaryDirectory(prefix="arena-benchmark-") as folder:
        os.environ.update(ARENA_DATA_DIR=folder, ARENA_DEMO_PACE="0", ARENA_LANG="en")
        yield Path(folder)


@dataclass(frozen=True)
class Provider:
    url: str
    http: httpx.Client = field(default_factory=lambda: httpx.Client(trust_env=False, timeout=60))

    def set(self, **switches: object) -> None:
        self.http.post(self._at("settings"), json=switches).raise_for_status()

    def reset(self) -> None:
        self.http.post(self._at("reset")).raise_for_status()

    def stats(self) -> Json:
        return dict(self.http.get(self._at("stats")).json())

    def _at(self, path: str) -> str:
        return self.url.replace("api/v1", path)


@contextmanager
def provider(**switches: object) -> Iterator[Provider]:
    """The simulated provider in its own process, which keeps its own count."""
    command = [sys.executable, "-m", "arena_core.demo.server"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            served = Provider(next(process.stdout or iter(())).strip())
            served.set(**switches)
            os.environ.update(OPENROUTER_BASE_URL=served.url, OPENROUTER_API_KEY=KEY)
            yield served
        finally:
            process.terminate()


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    exit_code: int
    output: str

    @property
    def data(self) -> Json:
        return dict(json.loads(self.output)["data"])


def timed(
    command: Sequence[object], env: Mapping[str, str] = {}, cwd: Path | None = None
) -> Timing:
    """A command from its start to its exit, as a user waits for it."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **env},
            cwd=cwd,
        )
        _pid, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        cpu = used.ru_utime + used.ru_stime
        return Timing(seconds, cpu, used.ru_maxrss / 1024, process.returncode, output.read())


def run_command(config: Json, folder: Path) -> list[str]:
    file = folder / "config.json"
    file.write_text(json.dumps(config), "utf-8")
    return [ARENA, "compare", "--config", str(file), "--budget", "none", "--json"]


def job(seed: object, models: Iterable[str] = (), vendor: str = "sim", **fields: object) -> Json:
    """A config. Its theme is the simulation's seed. With no models it works on a prompt."""
    own: Json = {"contestantModelId": f"{vendor}/m50", "basePrompt": BASE_PROMPT}
    if ids := [f"{vendor}/{model}" for model in models]:
        own = {"competitorModelIds": ids}
    return {
        "theme": f"Atendimento da clínica de exames número {seed}",
        "datagenModelId": f"{vendor}/writer",
        "judgeModelIds": [f"{vendor}/judge"],
        "referenceJudging": True,
        "reuse": False,  # each job is measured whole, whatever ran before it
        **own,
        **fields,
    }


def scenarios(count: int, seed: object) -> list[Json]:
    """As a user would bring them: each with its context, rubric and reference."""
    experiment = RunConfig.parse(job(seed, SPREAD, stages=1)).experiment
    assert experiment.generation
    asks = ScenarioAsks(experiment, experiment.generation)
    found = []
    for slot in range(count):
        ask = asks.scenario(slot)
        messages = [message.wire() for message in ask.messages]
        body = {"model": ask.model, "messages": messages, "seed": Random(slot).random()}
        one = replies.scenario(complete(body).text, ())
        found.append({**one.wire(), "reference": one.product_context.split("\n")[1]})
    return found


def show(title: str, rows: Iterable[Mapping[str, object]]) -> None:
    """A Markdown table, each row printed as soon as it is measured."""
    print(f"\n### {title}\n")
    for i, row in enumerate(rows):
        if i == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        cells = (
            f"{v:.3g}"
            if isinstance(v, float) and v < 100
            else f"{v:.0f}"
            if isinstance(v, float)
            else str(v)
            for v in row.values()
        )
        print("| " + " | ".join(cells) + " |", flush=True)
