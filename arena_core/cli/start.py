"""The commands that start a job, and what is checked before anything is spent."""

from functools import partial
from typing import Any

import click

from arena_core.cli import flags, output, parsing, views
from arena_core.cli.budget import NO_LIMIT, budget_option, require_budget
from arena_core.cli.follow import follow
from arena_core.cli.output import options
from arena_core.domain.config import Mode, RunConfig
from arena_core.errors import UsageError
from arena_core.formats.config_file import read_config
from arena_core.gateway.catalogue import needs_key
from arena_core.i18n import _, money
from arena_core.services import key_file, models, planning, runs
from arena_core.services.gates import Gate
from arena_core.services.planning import Plan

COMMAND_OF = {"compare": "compare", "variation": "variation", "training": "train"}


def _plan(config: RunConfig, key: str | None) -> Plan:
    if options.refresh_models and needs_key(config.models):
        models.catalogue(key, refresh=True)
    plan = planning.plan(config, key)
    for warning in plan.warnings:
        output.warn(warning)
    return plan


def _check_budget(plan: Plan, yes: bool, force: bool) -> None:
    budget, high = plan.config.budget_usd, plan.estimate.high
    if force or budget is None:
        return
    try:
        planning.check_budget(plan)
    except UsageError as error:
        raise UsageError(_("{problem} Raise it, or add --force.", problem=error)) from None
    if budget < high:
        risk = _(
            "The budget of {budget} is under the highest estimate, {high}, so the run may stop "
            "early.",
            budget=money(budget),
            high=money(high),
        )
        if not yes and not output.attended():
            raise UsageError(_("{problem} Raise it, or add --yes.", problem=risk))
        output.warn(risk)


def _start(
    mode: Mode,
    *,
    budget: float | None,
    yes: bool,
    force: bool,
    dry_run: bool,
    name: str | None,
    fail_under: float | None,
    fail_on_regression: bool,
    **setup: Any,
) -> int:
    options.command = COMMAND_OF[mode]
    config, key = flags.config_from(mode, setup), key_file.find(options.key)
    if budget is not None:
        config = config.changed(budget_usd=None if budget == NO_LIMIT else budget)
    budget = budget or config.budget_usd
    if dry_run:
        options.command = f"{config.mode}.dry-run"
        plan = _plan(config, key)
        data = {"config": config.wire(), "estimate": plan.estimate.wire()}
        output.result(data, partial(views.estimate, plan.estimate))
        return 0
    options.command = COMMAND_OF[config.mode]
    if not output.attended():  # refuse before any network call; a person sees the price first
        require_budget(budget, config.models)
    plan = _plan(config, key)
    output.note(views.price_range(plan.estimate))
    try:
        _check_budget(plan, yes, force)
    except UsageError:
        # A refused key or an empty balance comes first: raising the budget would not help.
        planning.open_gateway(config.models, key, planning.policy_of(config), plan.estimate.low)
        raise
    require_budget(budget, config.models, yes or not key)
    return follow(runs.start(config, key, name=name), Gate(fail_under, fail_on_regression))


def _command(mode: Mode, *examples: str) -> click.Command:
    @click.command(params=flags.setup_options(mode), epilog=parsing.examples(*examples))
    @click.option("--name", help=_("A name for the list of runs."))
    @budget_option(_("The most that may be spent."))
    @click.option("--dry-run", is_flag=True, help=_("Show the price and spend nothing."))
    @click.option("-y", "--yes", is_flag=True, help=_("Accept a budget that may run out."))
    @click.option("--force", is_flag=True, help=_("Accept a budget that will run out."))
    @click.option("--on-budget", hidden=True, expose_value=False)
    @click.option(
        "--fail-under",
        type=click.FloatRange(0, 100),
        metavar="SCORE",
        help=_("Exit 9 if the best score is lower."),
    )
    @click.option(
        "--fail-on-regression",
        is_flag=True,
        help=_("Exit 9 if a contestant is proven worse than the control."),
    )
    def start(**given: Any) -> int:
        return _start(mode, **given)

    return start


compare = _command(
    "compare",
    'arena compare --theme "SAC" --models demo/premium,demo/tiny --judge demo/judge',
    "arena compare --scenarios cases.xlsx --models a/one,b/two --judge c/three --budget 2",
    "arena compare -c arena.json --dry-run",
)
vary = _command(
    "variation",
    'arena vary --theme "SAC" --model demo/budget --judge demo/judge --techniques cot,format',
    "arena vary -c arena.json --variant-file new.txt --fail-on-regression --budget 1",
)
train = _command(
    "training",
    'arena train --theme "SAC" --model demo/budget --judge demo/judge',
    "arena train -c arena.json --budget 5 --output-format ndjson",
)


@click.command(epilog=parsing.examples("arena estimate -c arena.json"))
@click.option("-c", "--config", required=True, metavar="FILE", help=_("A config file."))
def estimate(config: str) -> None:
    plan = _plan(read_config(output.read_file(config)), key_file.find(options.key))
    output.result({"estimate": plan.estimate.wire()}, partial(views.estimate, plan.estimate))
