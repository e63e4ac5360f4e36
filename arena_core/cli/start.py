"""The commands that start a job, and what is checked before anything is spent."""

from typing import Any

import click

from arena_core.cli import flags, output, parsing, views
from arena_core.cli.budget import (
    NO_LIMIT,
    budget_option,
    cleared,
    require_budget,
    show_price,
    warned,
)
from arena_core.cli.follow import follow
from arena_core.cli.output import options
from arena_core.formats import estimates
from arena_core.formats.config import RunConfig
from arena_core.formats.config.fields import Mode
from arena_core.formats.config_file import take_config
from arena_core.formats.text import read_json
from arena_core.i18n import _
from arena_core.services import key_file, models, planning
from arena_core.services.gates import Gate
from arena_core.services.models import needs_key
from arena_core.services.planning import Plan

COMMAND_OF = {"compare": "compare", "variation": "variation", "training": "train"}


def _plan(config: RunConfig, key: str | None, notices: list[str]) -> Plan:
    if options.refresh_models and needs_key(planning.models_of(config)):
        models.catalogue(key, refresh=True)
    plan = planning.plan(config, key, notices)
    return warned(plan)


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
    (config, notices), key = flags.config_from(mode, setup), key_file.find(options.key)
    if budget is not None:
        config = config.changed(budget_usd=None if budget == NO_LIMIT else budget)
    gate = Gate(fail_under, fail_on_regression)
    config, afresh = gate.fitted(config)
    notices += afresh
    if dry_run:
        options.command = f"{config.mode}.dry-run"
        plan = gate.priced(_plan(config, key, notices))
        show_price(plan, config=plan.config.wire())
        return 0
    options.command = COMMAND_OF[config.mode]
    require_budget(budget, config)
    plan = gate.priced(_plan(config, key, notices))
    gate.require_fit(plan.experiment.planned_contestants)
    output.note(views.price_range(plan.estimate))
    if paces := plan.estimate.paces:
        output.note(estimates.both_paces(paces))
    agreed = cleared(plan, budget == NO_LIMIT, yes, force)
    job = gate.start(agreed, name)
    return follow(job, gate, warnings=agreed.warnings, shown=plan.warnings)


def _command(mode: Mode, *examples: str) -> click.Command:
    @click.command(params=flags.setup_options(mode), epilog=parsing.examples(*examples))
    @click.option("--name", help=_("A name for the list of runs."))
    @budget_option(_("The most that may be spent."))
    @click.option("--dry-run", is_flag=True, help=_("Show the price and spend nothing."))
    @click.option("-y", "--yes", is_flag=True, help=_("Accept a budget that may run out."))
    @click.option("--force", is_flag=True, help=_("Accept a budget that will run out."))
    @click.option("--on-budget", hidden=True)
    @click.option(
        "--fail-under",
        type=click.FloatRange(0, 100),
        metavar="SCORE",
        help=_("Exit 9 if the best score is lower."),
    )
    @click.option(
        "--fail-on-regression",
        is_flag=True,
        help=_("Exit 9 if a contestant is proven worse than the control, or breaks a scenario."),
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
    parsed, notices = take_config(read_json(output.read_file(config)))
    show_price(_plan(parsed, key_file.find(options.key), notices))
