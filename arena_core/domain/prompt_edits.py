"""Changing a prompt by code: applying a rewriter's edits, and merging rewrites."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# A line or a sentence, with the space before it. "Dr." and "1." end no sentence.
_PIECE = re.compile(r"\s*+\S.*?(?:(?<=[a-zà-ÿ]{3}[.!?])(?= )|$)", re.MULTILINE)
_QUOTES = "\"'“”‘’`"
_FEWEST_WORDS = 3  # shorter pieces, such as a closing brace, are meant to repeat


class Edit(NamedTuple):
    old: str  # empty to add at the end
    new: str


def squeezed(prompt: str | None) -> str:
    return " ".join((prompt or "").split()).casefold()


def edited(prompt: str, edits: Sequence[Edit]) -> str:
    """Weak models misquote. A new text that has no sure place goes at the end, and erases
    nothing."""
    for old, new in edits:
        if place := _place(prompt, old):
            prompt = prompt[: place[0]] + new + prompt[place[1] :]
        else:
            known = {squeezed(piece) for piece in _pieces(prompt)}
            if added := "".join(_unknown(_pieces(new), known)).strip():
                prompt = f"{prompt.rstrip()}\n{added}"
    return prompt.strip()


def _place(prompt: str, old: str) -> tuple[int, int] | None:
    """Where the text is, whatever its case, spacing and quotes, if it is there just once."""
    for quoted in (old, old.strip(_QUOTES)):
        if words := quoted.split():
            start, end = (r"\b" * char.isalnum() for char in (words[0][0], words[-1][-1]))
            pattern = start + r"\s+".join(map(re.escape, words)) + end
            for flags in (re.NOFLAG, re.IGNORECASE):
                if found := [one.span() for one in re.finditer(pattern, prompt, flags)]:
                    return found[0] if len(found) == 1 else None
    return None


class _Change(NamedTuple):
    """Pieces that take the place of the parent's, from `start` to before `end`."""

    start: int
    end: int
    pieces: list[str]


def merged(parent: str, rewrites: Sequence[str]) -> str:
    """The parent with the changes of each rewrite. Where two change the same sentence, the wider
    change stands, or else the earlier, and of the other only what it adds."""
    base = _pieces(parent)
    changes = [change for text in rewrites for change in _changes(base, _pieces(text))]
    slots = [[piece] for piece in base]
    inserted: list[list[str]] = [[] for _ in range(len(base) + 1)]  # before each slot
    changed: set[int] = set()
    known: set[str] = set()  # what the changes so far have written
    for start, end, pieces in sorted(changes, key=lambda one: one.start - one.end):
        span = range(start, end)
        if span and changed.isdisjoint(span):
            changed.update(span)
            slots[start:end] = [_unknown(pieces, known), *([] for _ in span[1:])]
        else:
            inserted[end] += _unknown(_additions(base[start:end], pieces), known)
        known.update(map(squeezed, pieces))
    rows = zip(inserted, [*slots, []], strict=True)
    pieces = [piece for before, slot in rows for piece in (*before, *slot)]
    # A piece that began its text has no space before it.
    return "".join(piece if piece[0].isspace() else f"\n{piece}" for piece in pieces).strip()


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(text.rstrip())


def _changes(base: list[str], pieces: list[str]) -> Iterator[_Change]:
    matcher = SequenceMatcher(None, list(map(str.strip, base)), list(map(str.strip, pieces)))
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind != "equal":
            yield _Change(start, end, pieces[first:last])


def _additions(replaced: list[str], pieces: list[str]) -> list[str]:
    """Without the pieces most like those replaced, which are taken for their rewordings."""
    words = set(squeezed(" ".join(replaced)).split())
    by_likeness = sorted(pieces, key=lambda one: -len(words.intersection(squeezed(one).split())))
    reworded = set(by_likeness[: len(replaced)])
    return [piece for piece in pieces if piece not in reworded]


def _unknown(pieces: list[str], known: set[str]) -> list[str]:
    return [one for one in pieces if len(one.split()) < _FEWEST_WORDS or squeezed(one) not in known]
