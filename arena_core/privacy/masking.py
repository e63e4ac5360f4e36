"""Finds personal data, swaps it for stand-ins, and puts it back."""

import hmac
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

from arena_core.privacy.known import BREAK, Known, key_of
from arena_core.privacy.pieces import pieces
from arena_core.privacy.shapes import KIND_LABEL, Identifier, Kind, by_shape

_LONGEST = 260  # an e-mail address
_PIECES_KEPT = 1024  # over a million characters
_STAND_IN = re.compile(rf"(?i)(\[)?((?:{'|'.join(KIND_LABEL)})\\{{0,2}}_[0-9a-f]{{8}})(?(1)\])")
_LAST_WORD = re.compile(r"[\d\W]*\d$|\w{1,40}$")


@dataclass(frozen=True, slots=True)
class _Piece:
    found: list[Identifier]
    masked: str
    hidden: dict[str, str]
    end: int  # later than was asked, if a value runs over


class Masker:
    """For many texts: it remembers what it has read, so a passage that they share is read once.

    Without `shapes`, it hides the known values and nothing else.
    """

    def __init__(self, salt: str = "", known: Known | None = None, *, shapes: bool = True) -> None:
        known = known or Known()
        self._margin = max(_LONGEST, 2 * known.longest)
        self._read = lru_cache(_PIECES_KEPT)(partial(_read, salt, known, shapes))

    def find(self, text: str) -> list[Identifier]:
        """All that would be hidden, in order."""
        return [
            Identifier(item.kind, item.value, offset + item.start)
            for offset, piece in self._pieces(text)
            for item in piece.found
        ]

    def mask(self, text: str) -> tuple[str, dict[str, str]]:
        """The text with stand-ins, and the values that `restore` needs."""
        read = [piece for _offset, piece in self._pieces(text)]
        hidden: dict[str, str] = {}
        for piece in reversed(read):  # so that a value comes back as it was first spelled
            hidden |= piece.hidden
        return "".join(piece.masked for piece in read) if hidden else text, hidden

    def _pieces(self, text: str) -> Iterator[tuple[int, _Piece]]:
        done = 0
        for start, end in pieces(text):
            # The margins hold the word before a number, and the rest of a value that was cut.
            offset = max(start - self._margin, 0)
            window = text[offset : end + self._margin]
            piece = self._read(window, start - offset, end - offset, done - offset)
            done = offset + piece.end
            yield offset, piece


def _read(
    salt: str, known: Known, shapes: bool, text: str, start: int, end: int, done: int
) -> _Piece:
    """What starts between `start` and `end`, less what earlier pieces have `done`."""
    time.sleep(0)  # hands the interpreter to the threads that time and serve calls
    items = [*known.find(text), *(by_shape(text) if shapes else ())]
    parts = (part for item in items if start <= item.start < end for part in _unbroken(item))
    found, masked = [], []
    hidden: dict[str, str] = {}
    for item in sorted(parts, key=lambda item: (item.start, -item.end)):
        if item.end > done:
            begin = max(item.start, done)  # of two that overlap, the second keeps its rest
            rest = Identifier(item.kind, text[begin : item.end], begin)
            name = stand_in(rest, salt)
            hidden.setdefault(name.lower(), rest.value)
            found.append(rest)
            masked += [text[done:begin], f"[{name}]"]
            done = item.end
    return _Piece(found, "".join([*masked, text[done:end]]), hidden, max(done, end))


def _unbroken(item: Identifier) -> Iterator[Identifier]:
    """A value's quotes, backslashes and line breaks stay in the text, between stand-ins. So
    neither masking nor restoring can make JSON invalid."""
    blanked = BREAK.sub(lambda match: "\0" * len(match[0]), item.value)
    for part in re.finditer(r"[^\0 ](?:[^\0]*[^\0 ])?", blanked):
        if any(map(str.isalnum, part[0])):
            yield Identifier(item.kind, part[0], item.start + part.start())


def identifiers_in(texts: Iterable[str]) -> list[tuple[Kind, str]]:
    """Each distinct one, to be made `Known`: a model may repeat a number without the word that
    gave it away, and the next call must still hide it."""
    reader = Masker()
    return list({(item.kind, item.value): None for text in texts for item in reader.find(text)})


def find(text: str, known: Known | None = None) -> list[Identifier]:
    return Masker(known=known).find(text)


def mask(text: str, salt: str, known: Known | None = None) -> tuple[str, dict[str, str]]:
    return Masker(salt, known).mask(text)


def cut(text: str, most: int, known: Known | None = None) -> str:
    """The start of the text, ending outside any identifier, word or number: a part of one would
    not be masked."""
    found = find(text[: most + _LONGEST], known)
    split = (one.start for one in found if one.start < most < one.end)
    kept = text[: next(split, most)]
    return _LAST_WORD.sub("", kept) if text[len(kept) : len(kept) + 1].strip() else kept


def stand_in(item: Identifier, salt: str) -> str:
    """The same for one value however it is punctuated, and meaningless without the salt."""
    plain = item.value.lower() if item.kind == "EMAIL" else key_of(item.value)
    code = hmac.digest(salt.encode(), plain.encode(errors="replace"), "sha256").hex()[:8]
    return f"{item.kind}_{code}"


def restore(text: str, hidden: Mapping[str, str]) -> str:
    return _STAND_IN.sub(lambda m: hidden.get(m[2].replace("\\", "").lower(), m[0]), text)


def clipped(text: str, most: int) -> str:
    """Its start on one line, fit to be sent."""
    line = " ".join(text.split())
    return line if len(line) <= most else cut(line, most - 1) + "…"
