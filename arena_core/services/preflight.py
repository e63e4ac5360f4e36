"""What a job may spend. Every door asks here; they differ only in how they get a yes."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Literal

from arena_core.errors import UsageError
from arena_core.gateway.catalogue import spends
from arena_core.i18n import _, money
from arena_core.services import planning
from arena_core.services.planning import Config, Priced

# unstated: no budget was given, so the suggested one is the cap
# costly:   the same, for a job that is too dear to start on a suggestion
# raised:   an addition does not fit in the run's budget, which would have to grow
# short:    the budget is sure to run out
# tight:    it may run out
Concern = Literal["unstated", "costly", "raised", "short", "tight"]

COSTLY_USD = 5.0
# A program cannot be asked. It is told of these, and refused on the others.
PROGRAMS: tuple[Concern, ...] = ("unstated", "short", "tight")


class Unagreed(UsageError):
    """The job would spend in a way that nobody has said yes to."""

    def __init__(self, concern: Concern, message: str) -> None:
        super().__init__(message)
        self.concern = concern


def lacks_budget(config: Config) -> bool:
    """Whether it would spend real money with no cap. This needs no network."""
    return config.budget_usd is None and spends(planning.models_of(config))


def clear(
    plan: Priced[Config],
    accepted: Collection[Concern] = PROGRAMS,
    *,
    no_budget: bool = False,
    ask: Callable[[Unagreed], None] | None = None,
) -> Priced[Config]:
    """The plan with the cap that it will run under, and with what was accepted as warnings.

    Any other concern is raised, or put to `ask`, which raises unless the answer is yes.
    """
    found = {} if no_budget and plan.config.budget_usd is None else concerns(plan)
    for concern, message in found.items():
        if concern not in accepted:
            if not ask:
                raise Unagreed(concern, message)
            ask(Unagreed(concern, message))
    told = [message for concern, message in found.items() if concern in accepted]
    plan = replace(plan, warnings=[*plan.warnings, *told])
    if found.keys() & {"unstated", "costly", "raised"}:
        return replace(plan.allowing(plan.estimate.suggested_budget), budget_stated=False)
    return plan


def concerns(plan: Priced[Config]) -> dict[Concern, str]:
    return dict(_unbudgeted(plan) if plan.config.budget_usd is None else _budgeted(plan))


def _unbudgeted(plan: Priced[Config]) -> Iterator[tuple[Concern, str]]:
    if not spends(plan.gateway.models):
        return
    likely, cap = plan.estimate.point, money(plan.spent_usd + plan.estimate.suggested_budget)
    if likely > COSTLY_USD:
        said = _(
            "It has no budget and will probably cost {likely}. A budget of {cap} should cover it.",
            likely=money(likely),
            cap=cap,
        )
        yield "costly", said
    else:
        yield "unstated", _("With no budget given, it is capped at {cap}.", cap=cap)


def _budgeted(plan: Priced[Config]) -> Iterator[tuple[Concern, str]]:
    budget, estimate = plan.config.budget_usd or 0, plan.estimate
    room = budget - plan.spent_usd
    if room >= (estimate.high if plan.budget_stated else estimate.most):
        return
    if not plan.budget_stated:
        said = _(
            "This needs {extra}, and the run has {room} left. Its budget would go from {budget} "
            "to {cap}.",
            extra=money(estimate.suggested_budget),
            room=money(max(0, room)),
            budget=money(budget),
            cap=money(plan.spent_usd + estimate.suggested_budget),
        )
        yield "raised", said
    elif room < estimate.low:
        said = _(
            "The budget of {budget} is under the lowest estimate, {low}, so the run would "
            "stop early.",
            budget=money(room),
            low=money(estimate.low),
        )
        yield "short", said
    else:
        said = _(
            "The budget of {budget} is under the highest estimate, {high}, so the run may stop "
            "early.",
            budget=money(room),
            high=money(estimate.high),
        )
        yield "tight", said
