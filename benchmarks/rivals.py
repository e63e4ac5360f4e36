"""The same job for Prompt Arena, promptfoo and Inspect AI: every model answers every scenario,
and one judge call grades each answer. Every judge reads the same context, question, rubric and
reference, under its own tool's instructions."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.harness import KEY, SPREAD, Json, Timing, job, run_command, timed

HOME = user_cache_path("prompt-arena-peers")
PROMPTFOO = HOME / "node_modules" / ".bin" / "promptfoo"
INSPECT = HOME / "inspect" / "bin" / "inspect"

_PROMPTFOO_RUBRIC = (
    "Context: {{productContext}}\nQuestion: {{question}}\n"
    "Rubric: {{rubric}}\nReference: {{reference}}"
)
_INSPECT_TASK = """
import json
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import model_graded_qa

# Its judge is shown the question already.
TARGET = "Context: {productContext}\\nRubric: {rubric}\\nReference: {reference}"

@task
def clinic():
    samples = [
        Sample(
            input=[
                ChatMessageSystem(content=one["productContext"]),
                ChatMessageUser(content=one["question"]),
            ],
            target=TARGET.format(**one),
        )
        for one in json.load(open("scenarios.json"))
    ]
    judge = model_graded_qa(model="openai-api/sim/sim/judge", partial_credit=True)
    return Task(dataset=samples, scorer=judge)
"""


def isolate(module: str, prepare: Callable[[], None]) -> None:
    """Start the module again with only loopback, and --isolated as its last argument."""
    if "--isolated" not in sys.argv:
        prepare()
        again = [sys.executable, "-m", module, *sys.argv[1:], "--isolated"]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *again])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def install_promptfoo() -> None:
    """It needs Node 22 or later on the PATH."""
    if not PROMPTFOO.exists():
        subprocess.run(["npm", "install", "--prefix", HOME, "promptfoo@0.126"], check=True)


def install() -> None:
    """From their registries, once."""
    install_promptfoo()
    if not INSPECT.exists():
        subprocess.run([sys.executable, "-m", "venv", HOME / "inspect"], check=True)
        pip = INSPECT.with_name("pip")
        subprocess.run([pip, "install", "inspect-ai==0.3.299", "openai"], check=True)


@dataclass(frozen=True)
class Job:
    scenarios: list[Json]
    folder: Path
    concurrency: int | None = None  # for the peers


def arena(work: Job, **settings: object) -> Timing:
    config = job(0, SPREAD, stages=1, customStages=work.scenarios, duels=False) | settings
    return timed(run_command(config, work.folder))


def promptfoo(work: Job) -> Timing:
    def model(name: str) -> Json:
        settings = {"apiBaseUrl": os.environ["OPENROUTER_BASE_URL"], "apiKey": KEY}
        return {"id": f"openai:chat:sim/{name}", "config": settings}

    messages = [
        {"role": "system", "content": "{{productContext}}"},
        {"role": "user", "content": "{{question}}"},
    ]
    config = {
        "prompts": [json.dumps(messages)],
        "providers": [model(name) for name in SPREAD],
        "defaultTest": {
            "options": {"provider": model("judge")},
            "assert": [{"type": "llm-rubric", "value": _PROMPTFOO_RUBRIC}],
        },
        "tests": [{"vars": one} for one in work.scenarios],
    }
    return promptfoo_on(config, work.folder, work.concurrency)


def promptfoo_on(
    config: Json, folder: Path, concurrency: int | None, within: Sequence[str] = ()
) -> Timing:
    (folder / "promptfoo.json").write_text(json.dumps(config))
    command = [*within, PROMPTFOO, "eval", "-c", "promptfoo.json", "--no-cache", "--no-table"]
    env = {f"PROMPTFOO_DISABLE_{what}": "1" for what in ("TELEMETRY", "UPDATE", "SHARING")}
    env["PROMPTFOO_CONFIG_DIR"] = str(folder / "promptfoo")
    return timed(command + ["-j", concurrency] * bool(concurrency), env, folder)


def inspect(work: Job) -> Timing:
    (work.folder / "scenarios.json").write_text(json.dumps(work.scenarios))
    (work.folder / "task.py").write_text(_INSPECT_TASK)
    models = ",".join(f"openai-api/sim/sim/{name}" for name in SPREAD)
    command: list[object] = [INSPECT, "eval", "task.py", "--model", models, "--display", "none"]
    if work.concurrency:
        command += ["--max-connections", work.concurrency, "--max-tasks", len(SPREAD)]
    env = {"SIM_BASE_URL": os.environ["OPENROUTER_BASE_URL"], "SIM_API_KEY": KEY}
    return timed(command, env, work.folder)
