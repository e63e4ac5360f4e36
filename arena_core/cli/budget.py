"""--budget, and the checks that stand between it and spending."""

import math
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from arena_core.cli import output
from arena_core.errors import UsageError
from arena_core.gateway.catalogue import needs_key
from arena_core.i18n import _

F = TypeVar("F", bound=Callable[..., Any])

NO_LIMIT = math.inf


def _parse(_context: click.Context, _flag: click.Parameter, text: str | None) -> float | None:
    if text is None or text.lower() == "none":
        return None if text is None else NO_LIMIT
    try:
        if 0 < (usd := float(text)) < math.inf:
            return usd
    except ValueError:
        pass
    raise click.BadParameter(_("give dollars, such as 2.50, or the word none"))


def budget_option(help: str) -> Callable[[F], F]:
    return click.option("--budget", metavar="USD|none", callback=_parse, help=help)


def require_budget(budget: float | None, model_ids: Iterable[str], yes: bool = False) -> None:
    """Real money is spent without --budget only if a person agrees."""
    if budget is not None or not needs_key(model_ids):
        return
    if not output.attended():
        raise UsageError(
            _("Nobody is watching, so say how much may be spent: --budget USD, or --budget none.")
        )
    if not yes:
        output.confirm(_("Start with no --budget?"))
