"""Rows of cells into named records: finds the header, and checks each row against it."""

from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import median_high
from typing import NamedTuple

from arena_core.errors import InvalidInput
from arena_core.formats.scenarios.columns import check_width, field_of, is_braced
from arena_core.formats.scenarios.records import MAX_ROWS, Note, Source, clean, too_many
from arena_core.i18n import _

HEADER_ROWS = 30  # how far down the header may be


class Row(NamedTuple):
    """A row that holds some text."""

    line: int
    cells: dict[int, str]  # by column, from 0
    width: int | None = None  # cells as typed; a sheet has no such count

    @property
    def filled(self) -> list[int]:
        return [index for index, text in self.cells.items() if text]


def header_score(row: Row) -> tuple[bool, int, bool]:
    """Higher for a likelier header. A plural counts for less: "Perguntas" may be a title."""
    names = list(islice(row.cells.values(), 1000))
    fields = {field_of(name) for name in names} - {None, "ignore", "variable"}
    singular = any(field_of(name, plurals=False) == "question" for name in names)
    return "question" in fields, len(fields), singular


def find_header(rows: Sequence[Row]) -> Row:
    """The row that names the question, or else the first that is as full as most."""
    top = rows[:HEADER_ROWS]
    best = max(top, key=header_score)
    if header_score(best)[0]:
        return best
    usual = median_high(len(row.filled) for row in top)
    return next(row for row in top if len(row.filled) >= min(usual, 3))


def gather(rows: Iterable[Row]) -> list[Row]:
    found = list(islice(rows, MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise too_many()
    return found


def to_source(rows: list[Row], header: Row | None = None) -> Source:
    if not rows:
        raise InvalidInput(_("The file is empty."))
    header = header or find_header(rows)
    body = [row for row in rows if row.line > header.line]
    last = max(header.filled)
    used = {index for row in body for index in row.filled if index <= last}
    names = _names(header, sorted({*header.filled, *used}))
    source = Source(list(names.values()), [], header_line=header.line)
    source.unused = {names[i] for i in names if i not in used or not header.cells.get(i)}
    source.notes = [
        Note(row.line, _("Above the header; left out.")) for row in rows if row.line < header.line
    ] + [
        Note(header.line, _('"{name}" has no header and was ignored.', name=names[index]))
        for index in sorted(used - set(header.filled))
    ]
    # A blank cell fills its variable with nothing, rather than leave {{name}} in the prompt.
    blanks = {name: "" for name in names.values() if not is_braced(name)}
    ragged = len({row.width for row in body}) > 1 or len(body) == 1
    for row in body:
        if max(row.filled) > last:
            raise InvalidInput(str(Note(row.line, _too_wide(row))))
        if row.cells == header.cells:
            source.notes.append(Note(row.line, _("The header again; left out.")))
            continue
        if row.width and row.width <= last:
            message = _(
                "Fewer cells than the header. If text runs on from the line above, put it in"
                " quotes."
            )
            source.notes.append(Note(row.line, message))
        elif row.width and header.width and row.width > header.width and ragged:
            source.notes.append(Note(row.line, _too_wide(row)))
        cells = {names[index]: text for index, text in row.cells.items() if index in names}
        source.records.append((row.line, blanks | cells))
    return source


def _too_wide(row: Row) -> str:
    if row.width is None:
        return _("More cells than the header. Give every column a name.")
    return _("More cells than the header. Put text that holds the separator in quotes.")


def _names(header: Row, indexes: list[int]) -> dict[int, str]:
    """A different name for each column, so that a mapping can point at any of them."""
    check_width(len(indexes))
    names: dict[int, str] = {}
    for index in indexes:
        name = clean(header.cells.get(index, "")) or column_name(index)
        while name in names.values():
            name = f"{name} ({index + 1})"
        names[index] = name
    return names


def column_name(index: int) -> str:
    return _("Column {n}", n=index + 1)
