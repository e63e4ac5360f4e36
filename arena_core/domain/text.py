"""Comparing text as people do."""

import unicodedata


def folded(text: str | None) -> str:
    """Without case or accents, so that "saude" finds "Saúde"."""
    letters = unicodedata.normalize("NFKD", (text or "").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
