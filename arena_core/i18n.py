"""Portuguese and English. Source strings are English; data/locales holds the translations."""

import os
from contextvars import ContextVar
from functools import cache
from typing import Literal

from arena_core.resources import DATA

Language = Literal["pt", "en"]

_chosen: ContextVar[Language | None] = ContextVar("language", default=None)


def language_of(tag: str | None) -> Language:
    """The language for a locale tag such as pt-BR or en_US.UTF-8."""
    return "pt" if (tag or "").lower().startswith("pt") else "en"


def set_language(language: Language | None) -> None:
    """Choose the language for this thread or task; None goes back to the environment's."""
    _chosen.set(language)


def language() -> Language:
    tags = (os.environ.get(name) for name in ("ARENA_LANG", "LC_ALL", "LC_MESSAGES", "LANG"))
    return _chosen.get() or language_of(next(filter(None, tags), None))


@cache
def portuguese() -> dict[str, str]:
    import polib

    catalogue = polib.pofile(str(DATA / "locales" / "pt_BR.po"), encoding="utf-8")
    return {entry.msgid: entry.msgstr for entry in catalogue}


def _(message: str, /, **values: object) -> str:
    """Translate a message and fill its {placeholders}."""
    text = portuguese().get(message, message) if language() == "pt" else message
    return text.format(**values) if values else text


def N_(message: str) -> str:
    """Mark a constant for translation; pass it through _() where it is shown."""
    return message


def ngettext(one: str, many: str, n: int, /, **values: object) -> str:
    """Like _(), choosing by n, which fills {n}. Each form is its own catalogue entry."""
    return _(one if n == 1 else many, n=number(n), **values)


def locale() -> str:
    return "pt_BR" if language() == "pt" else "en_US"


def number(value: float, decimals: int = 0) -> str:
    from babel.numbers import format_decimal

    return format_decimal(value, "#,##0" + ("." + "0" * decimals) * (decimals > 0), locale())


def money(value: float, symbol: str = "US$") -> str:
    """An amount with enough decimals that a cheap call does not read as free."""
    size = abs(value)
    decimals = 2 if size == 0 or size >= 0.1 else 4 if size >= 0.001 else 6
    return f"{symbol} {number(value, decimals)}"
