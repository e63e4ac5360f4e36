"""Reading what models reply. Wrapping is forgiven; meaning is never guessed."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from arena_core.domain.scenario import Scenario
from arena_core.domain.text import folded
from arena_core.domain.verdict import VALUE, DuelResult, Verdict
from arena_core.engine.asks import LETTERS
from arena_core.errors import InvalidInput

T = TypeVar("T")
Fields = dict[str, Any]

FEWEST_TOKENS, MOST_TOKENS = 300, 16_000

_VERDICTS: dict[str, Verdict] = {**{name: name for name in VALUE}, "partial": "parcial"}
_WINNERS: dict[str, DuelResult] = {"a": "a", "b": "b", "tie": "tie", "empate": "tie"}
_THOUGHT = re.compile(r"<think(?:ing)?>")
_THOUGHT_END = re.compile(r"</think(?:ing)?>")
_LANDMARK = re.compile(rf'(?P<object>\{{\s*")|(?P<end>{_THOUGHT_END.pattern})|{_THOUGHT.pattern}')
_OUR_FENCE = re.compile(r"<(arena:[\w-]+)>(.*)</\1>", re.DOTALL)
_CODE_FENCE = re.compile(r"(`{3,}+)([\w-]*+)[ \t\r]*+\n(.*)\n\1", re.DOTALL)


class Unreadable(ValueError):
    """The reply is not in the form that was asked for."""


def subtopics(text: str) -> list[str]:
    def read(fields: Fields) -> list[str]:
        return list(dict.fromkeys(filter(None, map(_text, _items(fields["subtopics"])))))

    if found := _agreed(text, "subtopics", read):
        return found
    raise Unreadable("no subtopics")


def scenario(text: str, variables: Sequence[str]) -> Scenario:
    def read(fields: Fields) -> Scenario:
        values = {name: _value(_fields(fields.get("vars")).get(name)) for name in variables}
        try:
            return Scenario.parse(
                {
                    "question": _text(fields["question"]),
                    "productContext": _prose(fields.get("productContext")),
                    "rubric": _prose(fields.get("rubric")) or None,
                    "maxTokens": _cap(fields.get("maxTokens")),
                    "vars": values or None,
                    "origin": "ai",
                }
            )
        except InvalidInput as error:
            raise Unreadable(str(error)) from None

    return _agreed(text, "question", read)


def verdict(text: str) -> tuple[Verdict, str]:
    return _agreed(text, "verdict", _graded, lambda found: found[0])


def listwise(text: str, count: int) -> tuple[list[int], list[tuple[Verdict, str]]]:
    """The answers' indexes, best first, and their verdicts by index."""
    index_of = {letter.lower(): i for i, letter in enumerate(LETTERS[:count])}

    def indexes(labels: Sequence[object]) -> list[int]:
        found = [_choice(label, index_of) for label in labels]
        if sorted(found) != list(range(count)):
            raise Unreadable("not every answer exactly once")
        return found

    def read(fields: Fields) -> tuple[list[int], list[tuple[Verdict, str]]]:
        rows = [_fields(row) for row in _items(fields.get("verdicts"))]
        by_index = dict(zip(indexes([row.get("label") for row in rows]), rows, strict=True))
        return indexes(_items(fields["ranking"])), [_graded(by_index[i]) for i in range(count)]

    return _agreed(text, "ranking", read, lambda found: (found[0], [v for v, _ in found[1]]))


def duel(text: str) -> tuple[DuelResult, str]:
    """Who won, "a" being the answer shown first, and why."""

    def read(fields: Fields) -> tuple[DuelResult, str]:
        return _choice(fields["winner"], _WINNERS), _text(fields.get("explanation"))

    return _agreed(text, "winner", read, lambda found: found[0])


def prompt(text: str) -> str:
    """A written prompt without its wrapping; empty if the model never stopped thinking."""
    text = _text(text)
    if _THOUGHT.match(text):
        end = _THOUGHT_END.search(text)
        text = text[end.end() :].strip() if end else ""
    text = _without_code_fence(text)
    if (ours := _OUR_FENCE.fullmatch(text)) and f"</{ours[1]}>" not in ours[2]:
        return _without_code_fence(ours[2].strip())
    return text


def _without_code_fence(text: str) -> str:
    if not (found := _CODE_FENCE.fullmatch(text)):
        return text
    ticks, kind, inside = found.groups()
    # A prompt may itself begin with one code block and end with another.
    inner = next((line.strip() for line in inside.split("\n") if line.startswith(ticks)), None)
    return text if inner == ticks and kind not in ("markdown", "md") else inside.strip()


def _agreed(
    text: str,
    key: str,
    read: Callable[[Fields], T],
    meaning: Callable[[T], object] = lambda found: found,
) -> T:
    """What the objects that hold `key` say, provided that they all say the same."""
    readings = [read(fields) for fields in _objects(text) if key in fields]
    if not readings:
        raise Unreadable(f"no JSON object with {key}")
    if any(meaning(other) != meaning(readings[0]) for other in readings):
        raise Unreadable("JSON objects that disagree")
    return readings[-1]


def _objects(text: str) -> list[Fields]:
    """The outermost JSON objects outside thinking. A broken one may have been the real reply."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_unambiguous)
    found: list[Fields] = []
    at = 0
    while mark := _LANDMARK.search(text, at):
        if mark["object"]:
            try:
                fields, at = decoder.raw_decode(text, mark.start())
            except (ValueError, RecursionError):
                raise Unreadable("broken JSON") from None
            found.append(fields)
        elif mark["end"]:  # some chat templates open the thought themselves
            found, at = [], mark.end()
        elif end := _THOUGHT_END.search(text, mark.end()):
            at = end.end()
        else:
            raise Unreadable("thinking that never ends")
    return found


def _unambiguous(pairs: list[tuple[str, Any]]) -> Fields:
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[key] != value for key, value in pairs):
        raise Unreadable("a field with two values")
    return fields


def _graded(fields: Fields) -> tuple[Verdict, str]:
    return _choice(fields.get("verdict"), _VERDICTS), _text(fields.get("explanation"))


def _choice(value: object, options: Mapping[str, T]) -> T:
    """One of the options, whatever its case and accents."""
    word = folded(_text(value)[:20])
    if word not in options:
        raise Unreadable(f"not one of {', '.join(options)}")
    return options[word]


def _text(value: object) -> str:
    """Text that can be stored: a JSON escape can spell half a character."""
    return value.encode("utf-8", "replace").decode().strip() if isinstance(value, str) else ""


def _prose(value: object) -> str:
    """Text, which a model with no schema may give as a list of points."""
    points: list[Any] = value if isinstance(value, list) else [value or ""]
    if not all(isinstance(point, str) for point in points):
        raise Unreadable("a field that is not text")
    return _text("\n".join(points))


def _value(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise Unreadable("a variable is missing")
    return _text(str(value))


def _cap(value: object) -> int | None:
    if not isinstance(value, int | float):
        return None
    return int(max(FEWEST_TOKENS, min(MOST_TOKENS, value)))


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _fields(value: object) -> Fields:
    return value if isinstance(value, dict) else {}
