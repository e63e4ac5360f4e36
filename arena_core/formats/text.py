"""Bytes into text and text into JSON, with errors that name the limit or the line."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from arena_core.domain.limits import file_limit
from arena_core.errors import InvalidInput
from arena_core.i18n import _

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_SPACE = re.compile(r"\s*")


def check_size(data: bytes, most: int | None = None) -> None:
    most = most or file_limit(data)
    if len(data) > most:
        raise InvalidInput(_("The file is over the limit of {mb} MB.", mb=most >> 20))


def is_office_file(data: bytes) -> bool:
    """A zip, as XLSX is, or the older container."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def decode(data: bytes, most: int | None = None) -> str:
    import chardet

    check_size(data, most)
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)
    try:
        return data.decode(found["encoding"] or "")
    except (LookupError, UnicodeError):
        message = _("The file is not readable text. Save it as UTF-8 and try again.")
        raise InvalidInput(message) from None


def plain_lines(text: str) -> str:
    """One kind of line end, and no code fence from a chat. Lines keep their numbers."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    opening = re.match(r"(\s*+)```\w*+(?=\n)", text)
    if opening and text.rstrip().endswith("\n```"):
        return opening[1] + text.rstrip()[opening.end() : -3]
    return text


def json_values(text: str, *, exact: bool = False) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its line. `exact` keeps 1.50 as written, as a Decimal."""
    decoder = json.JSONDecoder(parse_float=Decimal if exact else float, strict=False)
    line, counted, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _not_json(error.lineno, error.colno) from None
        except (RecursionError, ValueError, ArithmeticError):
            message = _("Line {line}: a number is too long, or the JSON too deep.", line=line)
            raise InvalidInput(message) from None
        yield line, value


def read_json(data: bytes) -> Any:
    """The one JSON value that a file holds."""
    values = json_values(plain_lines(decode(data)))
    first = next(values, None)
    if first is None:
        raise InvalidInput(_("The file is empty."))
    if second := next(values, None):
        raise _not_json(second[0], 1)
    return first[1]


def _not_json(line: int, column: int) -> InvalidInput:
    return InvalidInput(
        _(
            "Not valid JSON at line {line}, column {column}. Look just before it for a missing or"
            " extra comma, quote or bracket, or a comment.",
            line=line,
            column=column,
        )
    )
