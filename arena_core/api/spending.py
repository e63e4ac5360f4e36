"""From a priced job to the reply that says it has started."""

from collections.abc import Callable

from arena_core.api.replies import Reply
from arena_core.errors import UsageError
from arena_core.i18n import _
from arena_core.services import caps, preflight
from arena_core.services.jobs import Job
from arena_core.services.planning import Config, Priced


def cleared(plan: Priced[Config], no_budget: bool, field: str = "budgetUsd") -> Priced[Config]:
    """`field` is where the request gives its budget."""
    try:
        return preflight.clear(plan, no_budget=no_budget)
    except preflight.Unagreed as doubt:
        keys = field if doubt.concern == "raised" else f"{field}, noBudget"
        raise UsageError(_("{problem} To agree, send: {keys}.", problem=doubt, keys=keys)) from None


def started(
    id_field: str,
    plan: Priced[Config],
    start: Callable[[Priced[Config]], Job],
    no_budget: bool,
    field: str = "budgetUsd",
) -> Reply:
    job = start(plan := cleared(plan, no_budget, field))
    return Reply({id_field: job.id, **caps.terms(job, plan.warnings)}, 202)
