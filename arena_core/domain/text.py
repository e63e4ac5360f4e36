"""Comparing and shortening text as people do."""

import re
import unicodedata

_ACCENT = re.compile("[\u0300-\u036f]")


def unaccented(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text))


def folded(text: str | None) -> str:
    """Without case or accents, so that "saude" finds "Saúde"."""
    return unaccented((text or "").casefold())


def excerpt(text: str, most: int) -> str:
    """Its start, on one line."""
    return " ".join(text[:most].split()) + "…" * (len(text) > most)
