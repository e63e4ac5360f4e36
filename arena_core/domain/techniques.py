"""The ways in which a prompt can be rewritten, from data/techniques.toml."""

import tomllib
from functools import cache
from typing import Literal

from arena_core.domain.base import Model
from arena_core.i18n import Language
from arena_core.resources import DATA


class Technique(Model):
    id: str
    confidence: Literal["alta", "media", "baixa"]
    name: dict[Language, str]
    good: dict[Language, str]
    bad: dict[Language, str]
    instruction: str


@cache
def techniques() -> dict[str, Technique]:
    """By id, the most trusted first."""
    rows = tomllib.loads((DATA / "techniques.toml").read_text("utf-8"))
    return {id: Technique.parse({"id": id, **row}) for id, row in rows.items()}
