"""Finds Brazilian personal identifiers, swaps them for stand-ins, and puts them back."""

import hashlib
import hmac
import re
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from arena_core.i18n import N_

Kind = Literal["EMAIL", "CNPJ", "CNS", "CPF", "PHONE", "CEP"]
KIND_LABEL: dict[str, str] = {
    "EMAIL": N_("E-mail address"),
    "CNPJ": "CNPJ",
    "CNS": "CNS",
    "CPF": "CPF",
    "PHONE": N_("Phone number"),
    "CEP": "CEP",
}

_SPACE = " \u00a0"
_DASH = "\\-\u2010-\u2013"
_SEP = f"[{_SPACE}.{_DASH}]"
_AREA = "(?:1[1-9]|2[12478]|3[1-578]|4[1-9]|5[1345]|6[1-9]|7[134579]|8[1-9]|9[1-9])"
_COUNTRY = rf"(?:\+?55{_SEP}?)"
_MOBILE = rf"9{_SEP}?\d{{4}}{_SEP}?\d{{4}}"
_LINE = rf"(?:{_MOBILE}|[2-9]\d{{3}}{_SEP}?\d{{4}})"
_LONGEST = 254  # an e-mail address
_CUE_REACH = 32  # characters before a number in which a word says what it is
_PHONE_CUE = re.compile(
    r"(?i)(?:\b(?:tel|cel|lig(?:ue|ar|a)|call|contato|zap|fax)\b|fone|phone|celular|whats)\D*$"
)
_CEP_CUE = re.compile(r"(?i)\bcep\b\D{0,12}$")
_OTHER_CUE = re.compile(
    r"(?i)(?:\b(?:protocolo?|pedido|order|guia|lote|nota fiscal)\b|R\$)"
    r"(?:\W|n[º°o]|número|number|é|is)*$"
)
_STAND_IN = re.compile(r"(?i)(\[)?((?:EMAIL|CNPJ|CNS|CPF|PHONE|CEP)\\{0,2}_[0-9a-f]{8})(?(1)\])")


@dataclass(frozen=True, slots=True)
class Identifier:
    kind: Kind
    value: str
    start: int


Known = tuple[Kind, str]  # a value without its punctuation
_Test = Callable[[str, str], object]  # of the value, and of the text just before it


def _plain(value: str) -> str:
    return "".join(filter(str.isalnum, value)).upper()


def _number(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\d)(?:{pattern})(?!\d)", re.ASCII)


@cache
def _rules() -> list[tuple[Kind, re.Pattern[str], _Test]]:
    """The surest kinds come first. A shape that other numbers share needs a cue word."""
    from validate_docbr import CNPJ, CNS, CPF

    def checked(document: CNPJ | CNS | CPF) -> _Test:
        return lambda value, _before: document.validate(_plain(value))

    def uncued(_value: str, before: str) -> bool:
        return not _OTHER_CUE.search(before)

    def cued(cue: re.Pattern[str]) -> _Test:
        return lambda value, before: cue.search(before) and uncued(value, before)

    email = r"(?<![\w.%+-])[\w.%+-]+@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}"
    cnpj = rf"#{{2}}{_SEP}?#{{3}}{_SEP}?#{{3}}[/{_SPACE}.]?#{{4}}{_SEP}?\d\d"
    lettered = cnpj.replace(_SPACE, "").replace("#", "[0-9A-Za-z]")
    phone = (
        rf"{_COUNTRY}?(?:\(0?\d\d\){_SEP}?|0?{_AREA}{_SEP}){_LINE}|\+55{_SEP}?\d\d{_LINE}"
        rf"|{_COUNTRY}?0?{_AREA}{_MOBILE}|9{_SEP}?\d{{4}}[{_DASH}]\d{{4}}"
    )
    return [
        ("EMAIL", re.compile(email), lambda _value, _before: True),
        ("CNPJ", _number(cnpj.replace("#", r"\d")), checked(CNPJ())),
        ("CNS", _number(rf"[12789]\d\d(?:{_SEP}?\d{{4}}){{3}}"), checked(CNS())),
        ("CPF", _number(rf"(?:\d{{3}}{_SEP}?){{3}}/?\d\d"), checked(CPF())),
        ("CNPJ", _number(rf"(?<![A-Za-z]){lettered}(?![A-Za-z])"), checked(CNPJ())),
        ("PHONE", _number(phone), uncued),
        ("PHONE", _number(rf"{_COUNTRY}?(?:0?{_AREA})?{_LINE}"), cued(_PHONE_CUE)),
        ("CEP", _number(rf"(?<!\d[./-])\d\d\.?\d{{3}}[{_DASH}]\d{{3}}"), uncued),
        ("CEP", _number(rf"\d\d\.?\d{{3}}{_SEP}?\d{{3}}"), cued(_CEP_CUE)),
    ]


def find(text: str, known: Container[Known] = ()) -> list[Identifier]:
    """Every identifier in the text, in order. One that is `known` needs no cue word."""
    found, taken = [], bytearray(len(text))
    for kind, pattern, test in _rules():
        position = 0
        while match := pattern.search(text, position):
            start, end = match.span()
            position = start + 1  # a false match may overlap a true one
            before = text[max(start - _CUE_REACH, 0) : start]
            if not any(taken[start:end]) and (
                test(match[0], before) or (kind, _plain(match[0])) in known
            ):
                taken[start:end] = b"\1" * (end - start)
                found.append(Identifier(kind, match[0], start))
                position = end
    return sorted(found, key=lambda item: item.start)


def known_in(texts: Iterable[str]) -> frozenset[Known]:
    """A model may repeat a number without the word that gave it away, and the next call must
    still hide it."""
    return frozenset((item.kind, _plain(item.value)) for text in texts for item in find(text))


def cut(text: str, most: int) -> str:
    """The start of the text, ending outside any identifier: a part of one would not be masked."""
    found = find(text[: most + _LONGEST])
    split = (one.start for one in found if one.start < most < one.start + len(one.value))
    return text[: next(split, most)]


def stand_in(item: Identifier, salt: str) -> str:
    """The same for one value however it is punctuated, and meaningless without the salt."""
    value = item.value.lower() if item.kind == "EMAIL" else _plain(item.value)
    code = hmac.new(salt.encode(), value.encode(), hashlib.sha256).hexdigest()[:8]
    return f"{item.kind}_{code}"


def mask(text: str, salt: str, known: Container[Known] = ()) -> tuple[str, dict[str, str]]:
    """The text with stand-ins, and the values that `restore` needs."""
    parts, position = [], 0
    hidden: dict[str, str] = {}
    for item in find(text, known):
        name = stand_in(item, salt)
        hidden.setdefault(name.lower(), item.value)
        parts += [text[position : item.start], f"[{name}]"]
        position = item.start + len(item.value)
    return "".join([*parts, text[position:]]), hidden


def restore(text: str, hidden: Mapping[str, str]) -> str:
    """Put the values back. None holds a quote, backslash or line break, so JSON stays valid."""
    return _STAND_IN.sub(lambda m: hidden.get(m[2].replace("\\", "").lower(), m[0]), text)
