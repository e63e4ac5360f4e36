"""The ways in which a prompt can be rewritten, from data/techniques.toml."""

import tomllib
from functools import cache
from typing import Literal

from arena_core.domain.base import Model
from arena_core.i18n import Language, language
from arena_core.resources import DATA


class Technique(Model):
    id: str
    confidence: Literal["alta", "media", "baixa"]
    name: dict[Language, str]
    good: dict[Language, str]
    bad: dict[Language, str]
    instruction: str

    def listed(self) -> dict[str, str]:
        """In the reader's language, and without the instruction."""
        texts = {field: getattr(self, field)[language()] for field in ("name", "good", "bad")}
        return {"id": self.id, **texts, "confidence": self.confidence}


@cache
def techniques() -> dict[str, Technique]:
    """By id, the most trusted first."""
    rows = tomllib.loads((DATA / "techniques.toml").read_text("utf-8"))
    return {id: Technique.parse({"id": id, **row}) for id, row in rows.items()}
