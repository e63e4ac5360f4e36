"""The ways in: a file, pasted text, or the rows of a grid."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from arena_core.domain.scenario import Scenario
from arena_core.errors import InvalidInput
from arena_core.formats.scenarios.columns import field_of
from arena_core.formats.scenarios.delimited import read_rows
from arena_core.formats.scenarios.json_file import read_json_scenarios, with_entries
from arena_core.formats.scenarios.records import (
    Note,
    ScenarioFile,
    Source,
    to_scenarios,
    unsupported_remark,
)
from arena_core.formats.scenarios.table import (
    Row,
    column_name,
    find_header,
    header_score,
    to_source,
)
from arena_core.formats.text import check_size, decode, plain_lines
from arena_core.i18n import _

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(r'\s*+(\{\s*+"|\[\s*+[{"\]])')


def read_scenarios(
    data: bytes, name: str, *, sheet: str | None = None, mapping: Mapping[str, str] | None = None
) -> ScenarioFile:
    """`mapping` gives columns, by name, a key of FIELD_LABELS. Raises only InvalidInput."""
    check_size(data)
    if data.startswith((_ZIP, _OLD_OFFICE)):
        from arena_core.formats.scenarios.workbook import read_workbook

        return to_scenarios(read_workbook(data, sheet), mapping)
    text = plain_lines(decode(data))
    if PurePath(name).suffix.lower() in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        return to_scenarios(read_json_scenarios(text), mapping)
    return to_scenarios(to_source(read_rows(text)), mapping)


def read_pasted(text: str, *, mapping: Mapping[str, str] | None = None) -> ScenarioFile:
    """Like a file, but cells are often copied without their header."""
    data = text.encode(errors="replace")  # a clipboard can hold half a character
    check_size(data)
    text = plain_lines(data.decode("utf-8-sig"))
    if _JSON_START.match(text):
        return to_scenarios(read_json_scenarios(text), mapping)
    rows = read_rows(text)
    if not rows or header_score(find_header(rows))[1]:
        return to_scenarios(to_source(rows), mapping)
    rows = read_rows(text, "\t;")  # without a header, commas are prose
    width = max(max(row.filled) for row in rows) + 1
    names = [column_name(index) for index in range(width)] if width > 1 else ["question"]
    source = to_source(rows, Row(0, dict(enumerate(names))))
    source.header_line = rows[0].line
    source.notes.append(Note(rows[0].line, _("No header was found, so this is a scenario too.")))
    return to_scenarios(source, mapping)


def from_rows(rows: Iterable[Mapping[str, object]]) -> list[Scenario]:
    """The scenarios of an edited grid. Blank rows are skipped, and repeats are counted once."""
    source = with_entries(Source([], []), [(n, dict(row)) for n, row in enumerate(rows, 1)])
    for line, cells in source.records:
        if not cells.get("question"):
            raise InvalidInput(str(Note(line, _("The question is missing."))))
        for name, text in cells.items():
            if field_of(name) == "check" and (remark := unsupported_remark(text)):
                raise InvalidInput(str(Note(line, remark)))
    return to_scenarios(source, None).scenarios if source.records else []
