"""Checks on an answer that cost no call, written as in promptfoo's spreadsheets."""

import json
from collections.abc import Callable, Iterable
from typing import Annotated

import regex
from pydantic import AfterValidator

from arena_core.domain.base import Filled
from arena_core.i18n import _

REGEX_SECONDS = 0.25


def _refuse_constant(name: str) -> None:
    raise ValueError(name)


def _is_json(answer: str, _value: str) -> bool:
    try:
        json.loads(answer, parse_constant=_refuse_constant)
    except (ValueError, RecursionError):
        return False
    return True


_KINDS: dict[str, Callable[[str, str], bool]] = {
    "equals": lambda answer, value: answer.strip() == value,
    "contains": lambda answer, value: value in answer,
    "icontains": lambda answer, value: value.casefold() in answer.casefold(),
    "regex": lambda answer, value: bool(regex.search(value, answer, timeout=REGEX_SECONDS)),
    "is-json": _is_json,
}


def _split(check: str) -> tuple[bool, str, str]:
    """Whether it is negated, its kind and its value. A bare value means equals."""
    head, colon, value = check.partition(":")
    head = head.strip().lower()
    kind = head.removeprefix("not-")
    if kind in _KINDS and (colon or kind == "is-json"):
        return kind != head, kind, value.strip()
    return False, "equals", check


def _usable(check: str) -> str:
    _negated, kind, value = _split(check)
    if kind == "regex":
        try:
            regex.compile(value)
        except regex.error as error:
            raise ValueError(_("is not a valid regex: {error}", error=error)) from None
    return check


Check = Annotated[Filled, AfterValidator(_usable)]


def first_failed(checks: Iterable[str], answer: str) -> str | None:
    """The first check that the answer fails. A regex past its time raises TimeoutError."""
    for check in checks:
        negated, kind, value = _split(check)
        if _KINDS[kind](answer, value) == negated:
            return check
    return None
