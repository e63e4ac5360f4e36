"""A workbook cell as its user sees it: 01310-100, R$ 19,90, 15/03/2024, never 42.0."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache

from babel import Locale
from babel.dates import format_datetime
from babel.numbers import format_decimal

from arena_core.i18n import language, locale

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|am/pm|y+|m+|d+|h+|s+|.', re.IGNORECASE)
_DIGITS = ("0", "#", "?")
# Excel shows these in the reader's own order of day and month, whatever the file says.
_LOCAL_DATES = {"mm-dd-yy": "", "m/d/yy h:mm": " hh:mm"}
_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
_rules = lru_cache(Locale.parse)  # babel would look the locale up again for each cell


def cell_text(value: object, pattern: str) -> str:
    pattern = pattern[:255]  # Excel's own limit
    if isinstance(value, bool):
        words = ("FALSO", "VERDADEIRO") if language() == "pt" else ("FALSE", "TRUE")
        return words[value]
    if isinstance(value, int | float):
        return _number(value, pattern)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in pattern)
    if isinstance(value, date | time):
        return _moment(value, pattern)
    return _CONTROL.sub(lambda found: chr(int(found[1], 16)), str(value))


@lru_cache(maxsize=256)
def _sections(pattern: str) -> list[list[str]]:
    """The tokens for positive numbers, then for negative ones and zero if they have their own."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token[0] == "[":  # a currency as in [$R$-416], or a colour
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return "" if token[0] in "_*" else token.strip('"').removeprefix("\\")


def _number(value: float, pattern: str) -> str:
    amount = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    sections = _sections(pattern)
    own_sign = value < 0 and len(sections) > 1
    tokens = sections[own_sign]
    places = [i for i, token in enumerate(tokens) if token in _DIGITS]
    if not places or {"E", "e"} & set(tokens) or {"?", "/"} <= set(tokens):
        return f"{amount:f}".replace(".", "," if language() == "pt" else ".")
    before, body = tokens[: places[0]], tokens[places[0] : places[-1] + 1]
    amount = abs(amount) * (100 if "%" in tokens else 1)
    if set(body) <= {*_DIGITS, ",", "."} and body.count(".") <= 1:
        with localcontext(rounding=ROUND_HALF_UP, prec=600):
            digits = format_decimal(amount, "".join(body).replace("?", "#"), _rules(locale()))
    else:
        digits = _masked(f"{amount:.0f}", body)
    sign = "-" if value < 0 and not own_sign else ""
    after = tokens[places[-1] + 1 :]
    return "".join([sign, *map(_literal, before), digits, *map(_literal, after)])


def _masked(digits: str, mask: list[str]) -> str:
    """Digits laid into a mask from the right, as for a CEP, a CPF or a phone."""
    left, shown = list(digits), []
    for token in reversed(mask):
        if token in _DIGITS:
            shown.append(left.pop() if left else "0" * (token == "0"))
        else:
            shown.append(_literal(token))
    return "".join([*left, *reversed(shown)])


def _moment(value: date | time, pattern: str) -> str:
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    if pattern in _LOCAL_DATES:
        pattern = ("dd/mm/yyyy" if language() == "pt" else "yyyy-mm-dd") + _LOCAL_DATES[pattern]
    tokens = _sections(pattern)[0]
    parts = [(i, token.lower()) for i, token in enumerate(tokens) if token[0].lower() in "ymdhsa"]
    if not parts or pattern == "General":
        return value.isoformat()
    shown = [_literal(token) for token in tokens]
    kinds = ["", *(part[0] for _index, part in parts), ""]
    for n, (index, part) in enumerate(parts):
        is_minute = part[0] == "m" and (kinds[n] == "h" or kinds[n + 2] == "s")
        size = min(len(part), 4)
        code = {
            "y": "yy" if size <= 2 else "yyyy",
            "m": part[:2] if is_minute else "M" * size,
            "d": part if size <= 2 else "E" * size,
            "h": part[:2] if "a" in kinds else part[:2].upper(),
            "s": part[:2],
            "a": "a",
        }[part[0]]
        shown[index] = format_datetime(value, code, locale=_rules(locale())).rstrip(".")
    return "".join(shown)
