"""Comparing text as people do."""

import re
import unicodedata

_ACCENT = re.compile("[\u0300-\u036f]")


def folded(text: str | None) -> str:
    """Without case or accents, so that "saude" finds "Saúde"."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", (text or "").casefold()))
