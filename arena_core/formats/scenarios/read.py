"""The ways in: a file, pasted text, the rows of a grid, or a config's list."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from arena_core.domain.scenario import Scenario
from arena_core.errors import InvalidInput
from arena_core.formats.scenarios.build import (
    ScenarioFile,
    columns_of,
    opening_columns,
    to_file,
    to_scenarios,
)
from arena_core.formats.scenarios.columns import header_of
from arena_core.formats.scenarios.delimited import read_rows
from arena_core.formats.scenarios.json_file import from_document, read_json_scenarios, with_entries
from arena_core.formats.scenarios.records import BadRecord, Note, Source
from arena_core.formats.scenarios.table import find_header, header_score, to_source
from arena_core.formats.text import check_size, decode, is_office_file, plain_lines
from arena_core.i18n import _

SUFFIXES = ("xlsx", "csv", "tsv", "txt", "json", "jsonl", "ndjson", "yaml", "yml")

_JSON_START = re.compile(r'\s*+(\{\s*+"|\[\s*+[{"\]])')
_YAML_START = re.compile(
    r"(?:\s*+(?:#.*+|---)\n)*+\s*+"
    r"(- (vars|description|assert|question):|(tests|prompts|providers|defaultTest):\n)"
)


def read_scenarios(
    data: bytes,
    name: str,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    mapping: Mapping[str, str] | None = None,
) -> ScenarioFile:
    """`mapping` gives columns, by name, a key of FIELD_LABELS, a kind of check or answers.NAME.
    `header_row` is a line, or 0 for none. Raises only InvalidInput."""
    check_size(data)
    if is_office_file(data):
        from arena_core.formats.scenarios.workbook import read_workbook

        return to_file(read_workbook(data, sheet, header_row), mapping)
    text = plain_lines(decode(data))
    source = _objects(text, PurePath(name).suffix.lower())
    if source and header_row is not None:
        source.notes.append(Note(0, _("This file has no rows, so the header row was ignored.")))
    source = source or to_source(read_rows(text), header_row)
    if sheet:
        source.notes.append(Note(0, _("This file has no sheets, so the sheet was ignored.")))
    return to_file(source, mapping)


def _objects(text: str, suffix: str = "") -> Source | None:
    """None for text that is neither JSON nor YAML."""
    if suffix in (".yaml", ".yml") or _YAML_START.match(text):
        from arena_core.formats.scenarios.yaml_file import read_yaml

        return from_document(read_yaml(text))
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text):
        return read_json_scenarios(text)
    return None


def read_pasted(
    text: str, *, header_row: int | None = None, mapping: Mapping[str, str] | None = None
) -> ScenarioFile:
    """Like a file, but cells are often copied without their header."""
    data = text.encode(errors="replace")  # a clipboard can hold half a character
    check_size(data)
    text = plain_lines(data.decode("utf-8-sig"))
    if source := _objects(text):
        return to_file(source, mapping)
    rows = read_rows(text)
    if header_row or not rows or (header_row is None and header_score(find_header(rows))[1]):
        return to_file(to_source(rows, header_row), mapping)
    rows = read_rows(text, "\t;")  # without a header, commas are prose
    source = to_source(rows, 0)
    if header_row is None:
        message = _("No header was found, so this is a scenario too.")
        source.notes.append(Note(rows[0].line, message))
    return to_file(source, mapping)


def from_rows(rows: Iterable[Mapping[str, object]]) -> list[Scenario]:
    """The scenarios of an edited grid. Blank rows are skipped, and repeats are counted once."""
    entries = [(n, dict(row)) for n, row in enumerate(rows, 1)]
    source = with_entries(Source([], [], shown=header_of, editable=True), entries)
    columns = columns_of(source, {})
    for line, cells in source.records:
        if not any(map(cells.get, opening_columns(columns))):
            raise BadRecord(InvalidInput(_("The question is missing.")), line)
    return to_scenarios(source, columns, {})[0]


def from_config(items: list[Any], path: str) -> tuple[list[Scenario], list[Note]]:
    """A config's scenarios, as their preview shows them. Errors name their place under `path`."""
    try:
        source = from_document(items)
        columns = columns_of(source, {})
        opening = opening_columns(columns) or ["question"]
        for line, cells in source.records:
            if not any(map(cells.get, opening)):
                raise BadRecord(InvalidInput.at({opening[0]: _("is required")}), line)
        return to_scenarios(source, columns, {})
    except BadRecord as error:
        place = f"{path}.{error.line - 1}"
        fields = {f"{place}.{key}".rstrip("."): why for key, why in error.fields.items()}
        raise InvalidInput.at(fields or {place: error.problem}) from None
    except InvalidInput as error:
        raise InvalidInput.at({path: str(error)}) from None
