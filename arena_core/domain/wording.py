"""What is said to models, from data/instructions.toml. A job keeps the wording that it began with,
so that it is graded alike, and finds its earlier calls, after an upgrade."""

import re
import tomllib
from functools import cache
from string import ascii_uppercase
from typing import Any

from pydantic import Field

from arena_core.domain.base import Model
from arena_core.domain.language import NAMES
from arena_core.domain.limits import MAX_CONTESTANTS
from arena_core.i18n import Language, language
from arena_core.resources import DATA

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
LETTERS = (*ascii_uppercase, *(f"A{letter}" for letter in ascii_uppercase))[:MAX_CONTESTANTS]

_FENCED = re.compile(r"<arena:([\w-]+)>\n(.*?)\n</arena:\1>", re.DOTALL)
_KEY = re.compile(r'"(\w+)":')
_OUR_TAG = re.compile(r"<(?=[\s/]*arena\s*:)", re.IGNORECASE)


class Wording(Model):
    system: dict[str, str]
    shared: dict[str, str]
    lines: dict[str, str]
    steering: dict[str, list[str]]
    closing: dict[Language, dict[str, str]] = Field(default_factory=dict)
    reader: Language = "en"  # of a judge's reasons

    def instructions(self, name: str) -> str:
        text = self.system[name]
        for part, shared in self.shared.items():
            text = text.replace(f"{{{part}}}", shared)
        return text

    def reply_fields(self, name: str) -> list[str]:
        """The keys of the JSON that those instructions end by asking for."""
        return _KEY.findall(self.system[name].splitlines()[-1])

    def close(self, *names: str) -> str:
        return " ".join(self.closing[self.reader][name] for name in names) if self.closing else ""

    @property
    def of_verdicts(self) -> tuple[object, ...]:
        """What a judge is asked, apart from the language of its reasons."""
        asked = (self.system["verdict"], self.system["listwise"], self.shared["grading"])
        return (*asked, self.shared["evidence"], self.closing)

    def line(self, name: str, /, **values: object) -> str:
        return self.lines[name].format(**values)

    def in_turn(self, name: str, index: int) -> str:
        options = self.steering[name]
        return options[index % len(options)]

    def over(self, newer: "Wording") -> "Wording":
        """This wording, completed with the entries that it lacks. The closing stays as it is,
        since another would change requests that this wording already makes."""
        completed = ("system", "shared", "lines", "steering")
        return self.changed(**{one: getattr(newer, one) | getattr(self, one) for one in completed})


def current_wording() -> Wording:
    return wording_for(language())


@cache
def wording_for(reader: Language) -> Wording:
    """English is also what someone who chose no language gets, so it is not imposed."""
    parts = tomllib.loads((DATA / "instructions.toml").read_text("utf-8"))
    if reader != "en":
        parts["shared"]["language"] = NAMES[reader]
    return Wording.parse(parts | {"reader": reader})


def join(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def fence(name: str, text: str | None) -> str:
    """Mark text as data. Our own tags are escaped inside it, so it cannot close or forge one."""
    return f"<arena:{name}>\n{_OUR_TAG.sub('&lt;', text)}\n</arena:{name}>" if text else ""


def fenced_in(material: str) -> list[tuple[str, str]]:
    """Each outermost fence's name and text."""
    return _FENCED.findall(material)


def one_of(*options: str) -> Schema:
    return {**TEXT, "enum": list(options)}


def list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def object_of(fields: dict[str, Schema], **more: str) -> Schema:
    """The subset of JSON Schema that every vendor accepts; ranges are checked on reading."""
    closed = {"required": list(fields), "additionalProperties": False}
    return {**more, "type": "object", "properties": fields, **closed}
