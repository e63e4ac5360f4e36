"""What a simulated model makes of a request body: the job asked of it, and the material."""

import json
import tomllib
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

from arena_core.demo.messages import flaw
from arena_core.demo.models import MODELS, SimulatedModel
from arena_core.domain.call import digest
from arena_core.domain.wording import fenced_in
from arena_core.resources import DATA

_OPENING_CHARS = 40


class Refused(Exception):
    def __init__(self, code: int, message: str, **metadata: object) -> None:
        super().__init__(message)
        self.code = code
        self.body = {"error": {"code": code, "message": message, "metadata": metadata}}


@dataclass(frozen=True, slots=True)
class Request:
    slug: str
    model: SimulatedModel
    job: str  # a name in instructions.toml, "answer", or another tool's request
    system: str
    user: str
    chars: int
    fenced: list[tuple[str, str]]
    key: str  # the same for two requests that must get the same reply
    dice: Random
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]  # each one's name, description and parameters

    def part(self, name: str) -> str:
        return next((text for tag, text in self.fenced if tag == name), "")


def read(body: dict[str, Any]) -> Request:
    slug = str(body.get("model")).rpartition("/")[2]
    if slug not in MODELS:
        raise Refused(404, f"No endpoints found for {body.get('model')}")
    try:
        messages = [(message["role"], _text(message)) for message in body["messages"]]
        user = [text for role, text in messages if role == "user"][-1]
        tools = [tool["function"] for tool in body.get("tools") or ()]
        problem = flaw(body["messages"], signed=bool(MODELS[slug].thinking_tokens))
    except (LookupError, TypeError):
        raise Refused(400, "messages must be well formed, and include one from the user") from None
    if problem:
        raise Refused(400, problem)
    if tools and MODELS[slug].with_tools == "cannot":
        raise Refused(404, "No endpoints found that support tool use")
    system = "\n\n".join(text for role, text in messages if role == "system")
    job = _job(system, user)
    key = digest(slug, messages, *(body.get(name) for name in ("temperature", "seed", "reasoning")))
    return Request(
        slug=slug,
        model=MODELS[slug],
        job=job,
        system=system,
        user=user,
        chars=sum(len(text) for _, text in messages) + (len(json.dumps(tools)) if tools else 0),
        fenced=[] if job == "answer" else fenced_in(user),
        key=key,
        dice=Random(int(key, 16)),
        messages=body["messages"],
        tools=tools,
    )


@cache
def instructions() -> dict[str, Any]:
    return tomllib.loads((DATA / "instructions.toml").read_text("utf-8"))


@cache
def _job_by_opening() -> dict[str, str]:
    return {text[:_OPENING_CHARS]: job for job, text in instructions()["system"].items()}


def _job(system: str, user: str) -> str:
    if job := _job_by_opening().get(system[:_OPENING_CHARS]):
        return job
    if "<Rubric>" in user and "<Output>" in user:
        return "promptfoo"
    if "Provide the new instructions within ``` blocks" in user:
        return "gepa"
    return "inspect" if "GRADE: $LETTER" in user else "answer"


def _text(message: dict[str, Any]) -> str:
    content, calls = message.get("content") or "", message.get("tool_calls") or ()
    said = content if isinstance(content, str) else "".join(part["text"] for part in content)
    return said + "".join(json.dumps(call["function"]) for call in calls)
