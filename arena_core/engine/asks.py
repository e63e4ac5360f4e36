"""Every request that is made of a model. The wording is in data/instructions.toml.

An Ask is its own key in the ledger, so none may depend on how many scenarios or contestants a
run has: an extended run must find its earlier calls.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from string import ascii_uppercase
from typing import Any

from arena_core.domain import template
from arena_core.domain.call import Ask
from arena_core.domain.config import RunConfig
from arena_core.domain.contestant import Contestant, Level
from arena_core.domain.limits import MAX_CONTESTANTS
from arena_core.domain.scenario import Scenario
from arena_core.domain.techniques import techniques
from arena_core.domain.verdict import VALUE, Verdict
from arena_core.privacy.masking import cut
from arena_core.resources import DATA

SUBTOPICS_PER_CALL = 20
LETTERS = (*ascii_uppercase, *(f"A{letter}" for letter in ascii_uppercase))[:MAX_CONTESTANTS]
MOST_LESSONS = 8

_OUR_TAG = re.compile(r"<(?=[\s/]*arena\s*:)", re.IGNORECASE)
_TEXT = {"type": "string"}
_GRADE = {"explanation": _TEXT, "verdict": {**_TEXT, "enum": list(VALUE)}}


def subtopics(config: RunConfig, page: int, known: Sequence[str]) -> Ask:
    user = _join(
        _theme(config),
        _fence("known", "\n".join(known)),
        _line("subtopics", count=SUBTOPICS_PER_CALL, page=page + 1, angle=_turn("angles", page)),
    )
    return Ask(
        "datagen",
        config.datagen_model_id or "",
        _system("subtopics"),
        user,
        max_tokens=50 * SUBTOPICS_PER_CALL,
        temperature=0.8,
        level=config.levels.datagen,
        schema=_object({"subtopics": _list(_TEXT)}, title="subtopics"),
        draw=str(page),
    )


def scenario(
    config: RunConfig, slot: int, attempt: int, subtopic: str | None, avoid: Sequence[str]
) -> Ask:
    names = config.variables
    fields: dict[str, Any] = {"question": _TEXT, "productContext": _TEXT, "rubric": _TEXT}
    if names:
        fields["vars"] = _object(dict.fromkeys(names, _TEXT))
    user = _join(
        _theme(config),
        names and _line("vars", names=", ".join(names)),
        _fence("subtopic", subtopic),
        _fence("avoid", "\n".join(_clip(question, 200) for question in avoid)),
        _line(
            "scenario",
            number=slot + 1,
            task=_turn("tasks", slot + 3 * attempt),
            persona=_turn("personas", slot + 5 * attempt),
            difficulty=_turn("difficulties", slot),  # a retry keeps the set's balance
        ),
        subtopic and _line("subtopic"),
        avoid and _line("avoid"),
    )
    return Ask(
        "datagen",
        config.datagen_model_id or "",
        _system("scenario"),
        user,
        max_tokens=1500 + 300 * len(names),
        temperature=0.8,
        level=config.levels.datagen,
        schema=_object({**fields, "maxTokens": {"type": "integer"}}, title="scenario"),
        draw=f"{slot}.{attempt}",
    )


def reference(config: RunConfig, scenario: Scenario) -> Ask:
    return Ask(
        "gabarito",
        config.reference_writer or "",
        _system("reference"),
        _case(scenario),
        max_tokens=max(1500, config.answer_cap(scenario)),
        temperature=0,
        level=config.levels.judge,
    )


def answer(config: RunConfig, contestant: Contestant, scenario: Scenario) -> Ask:
    context, prompt = scenario.product_context, contestant.system_prompt
    if prompt:
        filled = template.render(prompt, {**(scenario.vars or {}), template.CONTEXT: context})
        system = _join(filled, template.CONTEXT not in template.variables(prompt) and context)
    else:
        system = _join(context, _vars(scenario))
    return Ask(
        "competitor",
        contestant.model_id,
        system or None,
        scenario.question,
        max_tokens=config.answer_cap(scenario),
        temperature=contestant.temperature,
        level=contestant.reasoning_level,
    )


def verdict(config: RunConfig, judge: str, scenario: Scenario, answer: str) -> Ask:
    return Ask(
        "judge",
        judge,
        _system("verdict"),
        _shown_to_judge(scenario, {"answer": answer}),
        max_tokens=512,
        temperature=0,
        level=config.levels.judge,
        schema=_object(_GRADE, title="verdict"),
    )


def listwise(config: RunConfig, judge: str, scenario: Scenario, answers: Sequence[str]) -> Ask:
    label = {**_TEXT, "enum": list(LETTERS[: len(answers)])}
    fields = {"verdicts": _list(_object({"label": label, **_GRADE})), "ranking": _list(label)}
    return Ask(
        "judge",
        judge,
        _system("listwise"),
        _shown_to_judge(scenario, _lettered(answers)),
        max_tokens=400 + 150 * len(answers),
        temperature=0,
        level=config.levels.judge,
        schema=_object(fields, title="listwise"),
    )


def duel(config: RunConfig, scenario: Scenario, first: str, second: str) -> Ask:
    fields = {"explanation": _TEXT, "winner": {**_TEXT, "enum": ["A", "B", "tie"]}}
    return Ask(
        "duel",
        config.first_judge or "",
        _system("duel"),
        _shown_to_judge(scenario, _lettered([first, second])),
        max_tokens=512,
        temperature=0,
        level=config.levels.judge,
        schema=_object(fields, title="duel"),
    )


def rewrite(
    config: RunConfig,
    prompt: str,
    technique_id: str,
    lessons: str,
    draw: str,
    rejected: str | None = None,
) -> Ask:
    user = _join(
        _fence("theme", config.theme),
        _fence("prompt", prompt),
        _passages(config.keep_passages or ()),
        _fence("failures", lessons),
        lessons and _line("lessons"),
        _line("technique", instruction=techniques()[technique_id].instruction),
        config.max_prompt_chars and _line("length", most=config.max_prompt_chars),
        rejected and _line("rejected", reason=rejected),
    )
    return Ask(
        "rewriter",
        config.rewriter or "",
        _system("rewrite"),
        user,
        max_tokens=1200 + len(prompt) // 2,
        temperature=0.4,
        level=config.levels.rewriter,
        draw=draw,
    )


def lessons(failures: Sequence[tuple[str, Verdict, str]]) -> str:
    """What a rewriter is told of a prompt's failures: (question, verdict, reason) each."""
    return "\n".join(
        f"- {'Partly right' if grade == 'parcial' else 'Wrong'} on “{_clip(question, 160)}”: "
        + _clip(reason, 280)
        for question, grade, reason in failures[:MOST_LESSONS]
    )


def draft(model: str, task: str, level: Level | None = None, keep: Sequence[str] = ()) -> Ask:
    return Ask(
        "rewriter",
        model,
        _system("draft"),
        _join(_fence("task", task), _passages(keep)),
        max_tokens=1200 + sum(map(len, keep)) // 2,
        temperature=0.4,
        level=level,
    )


@cache
def _wording() -> dict[str, Any]:
    return tomllib.loads((DATA / "instructions.toml").read_text("utf-8"))


@cache
def _system(name: str) -> str:
    text: str = _wording()["system"][name]
    for part, shared in _wording()["shared"].items():
        text = text.replace(f"{{{part}}}", shared)
    return text


def _line(name: str, /, **values: object) -> str:
    return str(_wording()["lines"][name].format(**values))


def _turn(name: str, index: int) -> str:
    options: list[str] = _wording()["steering"][name]
    return options[index % len(options)]


def _join(*parts: object) -> str:
    return "\n\n".join(str(part) for part in parts if part)


def _clip(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else cut(line, most - 1) + "…"


def _fence(name: str, text: str | None) -> str:
    """Mark text as data. Our own tags are escaped inside it, so it cannot close or forge one."""
    return f"<arena:{name}>\n{_OUR_TAG.sub('&lt;', text)}\n</arena:{name}>" if text else ""


def _theme(config: RunConfig) -> str:
    return _join(_fence("theme", config.theme), _fence("brief", config.scenario_brief))


def _passages(keep: Sequence[str]) -> str:
    return _join(*(_fence("keep", passage) for passage in keep), keep and _line("keep"))


def _vars(scenario: Scenario) -> str:
    # Sorted, so that the key survives storage that reorders an object.
    return "\n".join(f"{name}: {value}" for name, value in sorted((scenario.vars or {}).items()))


def _case(scenario: Scenario) -> str:
    return _join(
        _fence("context", scenario.product_context),
        _fence("variables", _vars(scenario)),
        _fence("question", scenario.question),
        _fence("rubric", scenario.rubric),
    )


def _lettered(answers: Sequence[str]) -> dict[str, str]:
    return {f"answer-{LETTERS[i]}": text for i, text in enumerate(answers)}


def _shown_to_judge(scenario: Scenario, answers: dict[str, str]) -> str:
    """The answers go last, so that providers can cache what comes before."""
    fenced = (_fence(name, text or " ") for name, text in answers.items())
    return _join(_case(scenario), _fence("reference", scenario.reference), *fenced)


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _object(fields: dict[str, Any], **more: str) -> dict[str, Any]:
    """The subset of JSON Schema that every vendor accepts; ranges are checked on reading."""
    closed = {"required": list(fields), "additionalProperties": False}
    return {**more, "type": "object", "properties": fields, **closed}
