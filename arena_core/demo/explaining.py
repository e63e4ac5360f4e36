"""A simulated model that groups failures. It goes by what each trial shows: a broken criterion, a
failed check, a hidden rule's wrong answer, or else the grade and whether the facts were given."""

import json
import re
import tomllib
from collections import Counter
from functools import cache
from typing import Any, NamedTuple

from arena_core.demo import hidden, phrases
from arena_core.demo.request import Request
from arena_core.domain.wording import fenced_in
from arena_core.resources import DATA

_NUMBER = re.compile(r"\d+")
_LISTED = re.compile(r"^([A-Z])\. (.*)$", re.MULTILINE)
_LANGUAGES = ("pt", "en")


@cache
def _kinds() -> dict[str, Any]:
    return tomllib.loads((DATA / "demo" / "causes.toml").read_text("utf-8"))


class _Finding(NamedTuple):
    kind: str
    subject: str = ""

    def said(self, language: str, *fields: str) -> dict[str, str]:
        texts = _kinds()[self.kind][language]
        return {name: texts[name].format(subject=self.subject) for name in fields}


def causes(request: Request) -> str:
    most = int(_NUMBER.findall(request.user)[-1])
    listed = [
        one.said(_language(request), "description", "name", "advice")
        | {"remedy": _kinds()[one.kind]["remedy"]}
        for one in _commonest(request, most)
    ]
    return json.dumps({"causes": listed}, ensure_ascii=False)


def assign(request: Request) -> str:
    listed, assigned = _LISTED.findall(request.part("causes")), {}
    for trial in _trials(request):
        finding = _finding(trial)
        names = tuple(finding.said(language, "name")["name"] + ":" for language in _LANGUAGES)
        fitting = (id for id, text in listed if text.startswith(names))
        said = {"mistake": finding.said("en", "name")["name"], "cause": next(fitting, "none")}
        assigned[trial.partition("\n")[0]] = said
    return json.dumps({"assigned": assigned})


def differences(request: Request) -> str:
    said = [one.said(_language(request), "instead")["instead"] for one in _commonest(request, 3)]
    return json.dumps({"differences": said}, ensure_ascii=False)


def _language(request: Request) -> str:
    return "pt" if "Portuguese" in request.user.rpartition("\n")[2] else "en"


def _trials(request: Request) -> list[str]:
    return [text for tag, text in request.fenced if tag == "trial"]


def _commonest(request: Request, most: int) -> list[_Finding]:
    return [one for one, _count in Counter(map(_finding, _trials(request))).most_common(most)]


def _finding(trial: str) -> _Finding:
    parts = dict(fenced_in(trial))
    answer = parts.get("answer", "")
    asked = parts.get("question", answer)  # a conversation holds its question
    if broken := parts.get("broken-criteria"):
        return _Finding("criterion", broken.partition(":")[0])
    if check := parts.get("failed-check"):
        return _Finding("call" if "call the tool" in check else "check")
    for rule in hidden.rules_of(asked):
        if rule.wrong in answer:
            return _Finding("rule", rule.name)
    book, topic = phrases.look_up(asked)
    if book["prescription"] in answer:
        return _Finding("prescribes")
    if trial.endswith("partly right"):
        return _Finding("incomplete")
    if not (parts.get("context") or parts.get("tools")):
        return _Finding("uninformed")
    return _Finding("contradicts" if topic else "deflects")
