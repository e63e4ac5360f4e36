"""Each judge reads the same material once, at temperature 0, with its reply's schema enforced."""

import json
import subprocess
import tomllib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import httpx

from arena_core.domain.scenario import Scenario
from arena_core.domain.wording import TEXT, Wording, current_wording, object_of
from arena_core.engine import replies
from arena_core.engine.graders.judge import Judge
from arena_core.formats.config import RunConfig
from arena_core.i18n import set_language
from arena_core.resources import DATA
from benchmarks import rivals
from benchmarks.harness import SPREAD, Json, job
from benchmarks.judge.cases import Case

AT_ONCE = 32
_SECONDS, _ROOM = 3000, 512
_RUBRIC = (
    "The output answers the question correctly and completely, in agreement with the reference.\n"
    "Context: {{context}}\nQuestion: {{question}}\nReference: {{reference}}"
)


@dataclass(frozen=True)
class Model:
    url: str
    name: str


@dataclass(frozen=True)
class Said:
    verdict: str | None  # None if the reply could not be read
    reason: str
    tokens_in: int
    tokens_out: int


def arena(
    wording: Callable[[], Wording], model: Model, cases: Sequence[Case], _folder: Path
) -> list[Said]:
    experiment = RunConfig.parse(job(0, SPREAD, stages=1)).experiment

    def grade(case: Case) -> Said:
        set_language(case.language)
        scenario = Scenario(
            question=case.question, product_context=case.context, reference=case.reference
        )
        ask = Judge(replace(experiment, wording=wording())).ask(model.name, scenario, case.answer)
        body = {
            "model": model.name,
            "messages": [message.wire() for message in ask.messages],
            **_settings(ask.schema or {}),
        }
        reply = httpx.post(f"{model.url}/chat/completions", json=body, timeout=_SECONDS).json()
        text, used = reply["choices"][0]["message"]["content"], reply["usage"]
        tokens = used["prompt_tokens"], used["completion_tokens"]
        try:
            return Said(*replies.verdict(text, ask.messages[-1].content), *tokens)
        except replies.Unreadable:
            return Said(None, text, *tokens)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(grade, cases))


def promptfoo(model: Model, cases: Sequence[Case], folder: Path) -> list[Said]:
    """It runs with no network but a relay to the model's port."""
    schema = object_of({"reason": TEXT, "pass": {"type": "boolean"}, "score": {"type": "number"}})
    address, relay, results = httpx.URL(model.url), folder / "relay", folder / "results.json"
    inside = str(address.copy_with(host="127.0.0.1"))
    settings = {"apiBaseUrl": inside, "apiKey": "none", **_settings(schema)}
    config = {
        "prompts": ["{{answer}}"],
        "providers": ["echo"],
        "defaultTest": {
            "options": {"provider": {"id": f"openai:chat:{model.name}", "config": settings}},
            "assert": [{"type": "llm-rubric", "value": _RUBRIC}],
        },
        "tests": [{"vars": vars(case)} for case in cases],
        "outputPath": str(results),
    }
    listen = f"socat TCP-LISTEN:{address.port},bind=127.0.0.1,fork,backlog=64 UNIX:relay"
    script = f'ip link set lo up; {listen} & REQUEST_TIMEOUT_MS={_SECONDS}000 "$@"'
    within = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "sh", "-c", script, "sh"]
    outside = [f"UNIX-LISTEN:{relay},fork,backlog=64", f"TCP:{address.host}:{address.port}"]
    rivals.install_promptfoo()
    with subprocess.Popen(["socat", *outside]) as process:
        try:
            rivals.promptfoo_on(config, folder, AT_ONCE, within)
        finally:
            process.terminate()
    rows = sorted(json.loads(results.read_text())["results"]["results"], key=lambda r: r["testIdx"])
    return [_of_promptfoo(row["gradingResult"]) for row in rows]


def _of_promptfoo(result: Json) -> Said:
    used, reason = result["tokensUsed"], result["componentResults"][0]["reason"]
    return Said("resolve" if result["pass"] else "nao", reason, used["prompt"], used["completion"])


def _settings(schema: Json) -> Json:
    named = {"name": "verdict", "strict": True, "schema": schema}
    form = {"type": "json_schema", "json_schema": named}
    return {"temperature": 0, "max_tokens": _ROOM, "response_format": form}


def _first_wording() -> Wording:
    text = (DATA.parent / "migrations" / "wording-0001.toml").read_text("utf-8")
    return Wording.parse(tomllib.loads(text)).over(current_wording())


JUDGES: dict[str, Callable[[Model, Sequence[Case], Path], list[Said]]] = {
    "arena": partial(arena, current_wording),
    "arena-0.1.0": partial(arena, _first_wording),
    "promptfoo": promptfoo,
}
