"""What spreadsheets need of a cell, and CSV that they cannot take for formulas."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from types import SimpleNamespace

from arena_core.i18n import _, language, number

EXCEL_CELL_CHARS = 32_767  # in UTF-16 units

_FORMULA = re.compile(r"[\t\r]|\s*+[=+\-@]")


def _csv_cell(value: object, decimal_mark: str) -> object:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    if isinstance(value, float):
        return format(Decimal(str(value)), "f").replace(".", decimal_mark)
    return value


def csv_bytes(
    columns: Sequence[str], rows: Iterable[Iterable[object]], *, excel: bool = False
) -> bytes:
    """UTF-8 with commas and LF or, with `excel`, as Excel expects it in the reader's language."""
    delimiter, mark = (";", ",") if excel and language() == "pt" else (",", ".")
    # With its own CRLF, which is what makes the library quote a cell that holds a lone CR.
    as_line = csv.writer(SimpleNamespace(write=str), delimiter=delimiter).writerow
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8 if excel else b"")
    for row in chain([columns], rows):
        line = as_line([_csv_cell(value, mark) for value in row])
        file.write((line if excel else line.removesuffix("\r\n") + "\n").encode())
    return file.getvalue()


def fits_excel(text: str) -> bool:
    return len(text) < EXCEL_CELL_CHARS // 2 or len(_units(_unmarked(text))) <= 2 * EXCEL_CELL_CHARS


def excel_text(text: str) -> str:
    """Text for XlsxWriter's write_string. What a cell cannot hold is cut, and says so first."""
    if not fits_excel(text):
        mark = _("[CUT: {n} characters; the JSON export has them all]", n=number(len(text)))
        text = _units(f"{mark} {text}")[: 2 * EXCEL_CELL_CHARS - 2].decode("utf-16-le", "ignore")
    return _unmarked(text)


def _units(text: str) -> bytes:
    return text.encode("utf-16-le")


def _unmarked(text: str) -> str:
    """XlsxWriter takes <r>…</r> for its own markup, unless something follows it."""
    return text + " " if text.endswith("</r>") else text
