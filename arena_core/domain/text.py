"""Comparing and shortening text as people do."""

import re
import unicodedata
from collections.abc import Iterator

_ACCENT = re.compile("[\u0300-\u036f]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SPLIT_ACCENT = re.compile(r"\w[\u0300-\u036f]{1,3}")


def join_accents(text: str) -> str:
    """Accents stored apart, as on a Mac. Normalizing a whole text can take quadratic time."""
    if text.isascii():
        return text
    return _SPLIT_ACCENT.sub(lambda found: unicodedata.normalize("NFC", found[0]), text)


def unaccented(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def folded(text: str | None) -> str:
    """Without case or accents, so that "saude" finds "Saúde"."""
    return unaccented((text or "").casefold())


def plain_words(text: str) -> str:
    """Its words alone, so that two ways of typing them compare equal."""
    return " ".join(re.findall(r"[^\W_]+", folded(text)))


def word_runs(words: tuple[str, ...], size: int) -> Iterator[tuple[str, ...]]:
    """Every stretch of so many words in a row."""
    return (words[at : at + size] for at in range(len(words) - size + 1))


def printable(text: str) -> str:
    """Text that cannot move the cursor, retitle the window or hide other text."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def excerpt(text: str, most: int) -> str:
    """Its start, on one line."""
    return " ".join(text[:most].split()) + "…" * (len(text) > most)
