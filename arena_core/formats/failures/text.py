"""A breakdown's record as lines, for a terminal or a notebook."""

from collections.abc import Iterator
from typing import Any

from arena_core.domain.causes import REMEDY_LABEL, UNEXPLAINED_LABEL
from arena_core.domain.text import excerpt
from arena_core.i18n import _, number

Line = tuple[str, bool]  # its text, and whether it is a heading

_QUESTION_CHARS = 70
_SCENARIOS_SHOWN = 10


def lines(record: dict[str, Any]) -> Iterator[Line]:
    yield record["headline"], True
    for cause in record["causes"]:
        yield from _section(
            f"{cause['number']}. {cause['name']}: {number(cause['count'])}",
            [cause["description"], f"{_(REMEDY_LABEL[cause['remedy']])}: {cause['advice']}"],
            cause["examples"],
        )
    for kind, group in record["unexplained"].items():
        title = f"{_(UNEXPLAINED_LABEL[kind])}: {number(group['count'])}"
        yield from _section(title, [], group["examples"])
    if contrast := record["contrast"]:
        yield from _section(contrast["note"], contrast["differences"], contrast["scenarios"][:3])
    suspects = record["failedByAll"]
    yield from _section(suspects["note"], [], suspects["scenarios"][:_SCENARIOS_SHOWN])
    for note in record["notes"]:
        yield f"\n{note}", False


def _section(title: str, sentences: list[str], scenarios: list[dict[str, Any]]) -> Iterator[Line]:
    yield f"\n{title}", True
    for sentence in sentences:
        yield f"   {sentence}", False
    for one in scenarios:
        name = _("Scenario {n}", n=number(one["stageIndex"] + 1))
        yield f"   · {name}: {excerpt(one['question'], _QUESTION_CHARS)}", False
