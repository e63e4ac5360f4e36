"""--budget, and putting the preflight's concerns to whoever is at the terminal."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import click

from arena_core.cli import output, views
from arena_core.errors import InvalidInput, UsageError
from arena_core.i18n import _

if TYPE_CHECKING:
    from arena_core.services.planning import Config, Priced
    from arena_core.services.preflight import Concern, Unagreed

F = TypeVar("F", bound=Callable[..., Any])

NO_LIMIT = math.inf


def dollars(text: str) -> float:
    """The type of a flag that takes an amount."""
    from arena_core.services.preferences import typed_usd

    try:
        return typed_usd(text)
    except InvalidInput as error:
        raise click.BadParameter(str(error)) from None


def _budget(text: str) -> float:
    return NO_LIMIT if text.lower() == "none" else dollars(text)


def budget_option(help: str) -> Callable[[F], F]:
    return click.option("--budget", metavar="USD|none", type=_budget, help=help)


def spending(command: F) -> F:
    """The flags of a command that starts a job other than a run."""
    for option in (
        click.option("--force", is_flag=True, help=_("Accept a budget that will run out.")),
        click.option("-y", "--yes", is_flag=True, help=_("Accept a budget that may run out.")),
        click.option("--dry-run", is_flag=True, help=_("Show the price and spend nothing.")),
        budget_option(_("The most that may be spent.")),
    ):
        command = option(command)
    return command


def require_budget(budget: float | None, config: "Config") -> None:
    """With nobody there to agree to a cap, refuse before any network call."""
    from arena_core.services.preflight import lacks_budget

    if budget is None and lacks_budget(config) and not output.attended():
        raise UsageError(
            _("Nobody is watching, so say how much may be spent: --budget USD, or --budget none.")
        )


def ask(doubt: "Unagreed", *, forcible: bool = False) -> None:
    if doubt.concern == "short" and not forcible:
        raise UsageError(_("{problem} Raise it.", problem=doubt))
    if doubt.concern == "short":
        raise UsageError(_("{problem} Raise it, or add --force.", problem=doubt))
    if output.attended():
        output.confirm(_("{problem} Go on?", problem=doubt))
    elif doubt.concern == "tight":
        raise UsageError(_("{problem} Raise it, or add --yes.", problem=doubt))
    else:
        raise UsageError(_("{problem} To agree, give the amount with --budget.", problem=doubt))


def cleared(
    plan: "Priced[Config]",
    no_budget: bool,
    yes: bool,
    force: bool | None = None,
    also: "Sequence[Concern]" = (),
) -> "Priced[Config]":
    """`force` is None for a command that has no such flag."""
    from arena_core.services import planning, preflight

    accepted: list[Concern] = [*also, "short"] if force else [*also]
    if yes or force or output.attended():
        accepted.append("tight")
    if yes or not plan.key:  # with no key there is nothing to agree to: it will be refused
        accepted += ["unstated", "costly"]
    asking = partial(ask, forcible=force is not None)
    try:
        return preflight.clear(plan, accepted, no_budget=no_budget, ask=asking)
    except UsageError:
        # A refused key or an empty balance comes first: raising the budget would not help.
        planning.gateway_of(plan, plan.gateway.policy, plan.estimate.low)
        raise


def warned(plan: "Priced[Config]") -> "Priced[Config]":
    for warning in plan.warnings:
        output.warn(warning)
    return plan


def show_price(plan: "Priced[Config]", **more: object) -> None:
    """End a command that spends nothing."""
    data = {**more, "estimate": plan.estimate.wire()}
    if plan.warnings:
        data["warnings"] = plan.warnings
    output.result(data, partial(views.estimate, plan.estimate))
