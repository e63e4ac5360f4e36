"""From a price to an exit code, for a job that is not a run. Its flags are `budget.spending`'s."""

from collections.abc import Callable, Mapping
from typing import Any

from arena_core.cli import output, views
from arena_core.cli.budget import NO_LIMIT, cleared, require_budget, show_price, warned
from arena_core.cli.follow import EXIT_OF_STOP, stay_with, told_terms
from arena_core.services import jobs
from arena_core.services.jobs import Job
from arena_core.services.planning import Config, Priced


def agreed(plan: Priced[Config], flags: Mapping[str, Any]) -> Priced[Config] | None:
    """The plan as the preflight left it. None after a dry run."""
    budget = flags["budget"]
    plan = warned(plan.allowing(None if budget == NO_LIMIT else budget))
    if flags["dry_run"]:
        show_price(plan)
        return None
    require_budget(budget, plan.config)
    output.note(views.price_range(plan.estimate))
    return cleared(plan, budget == NO_LIMIT, flags["yes"], flags["force"])


def carry_out(
    plan: Priced[Config], start: Callable[[Priced[Config]], Job], flags: Mapping[str, Any]
) -> tuple[Job, dict[str, Any]] | None:
    """The job once it has ended, with its cap and warnings. None after a dry run."""
    if not (allowed := agreed(plan, flags)):
        return None
    job = start(allowed)
    terms = told_terms(job, allowed.warnings, plan.warnings)
    return stay_with(job), terms


def conclude(
    job: Job, data: Mapping[str, Any], show: Callable[[], object] | str, trouble: str = ""
) -> int:
    """`trouble` is said in place of its error's own words."""
    if error := jobs.error_of(job):
        output.failure(error.code, trouble or str(error), data)
        return error.exit_code
    output.result(data, show)
    return EXIT_OF_STOP.get(job.stopped_reason or "", 0)
