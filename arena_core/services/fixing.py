"""Trying a fix: drafting the change of prompt that a cause calls for, and testing it in a new run.

The run that showed the failures stays as it is. The fix was fitted to its scenarios, so it would
have an unfair lead there, and it can win only on others.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import Field

from arena_core.domain.base import Filled, Name
from arena_core.domain.contestant import CompetitorConfig, Contestant, is_model
from arena_core.domain.experiment import Rewriting
from arena_core.domain.prompt_edits import squeezed
from arena_core.domain.scenario import Scenario
from arena_core.domain.stops import REJECTIONS
from arena_core.domain.text import excerpt
from arena_core.engine import material
from arena_core.engine.authors.rewriter import MOST_TRIALS, Brief, Rewriter
from arena_core.engine.prices import Bill, Prices, spread
from arena_core.engine.side_jobs.explaining import drawn
from arena_core.errors import ArenaError, Conflict, InvalidInput
from arena_core.formats import sentences
from arena_core.formats.config import RunConfig
from arena_core.formats.failures.breakdown import Group
from arena_core.i18n import _, ngettext
from arena_core.services import (
    baselines,
    drafting,
    errands,
    explaining,
    failures,
    field,
    planning,
    runs,
    scenario_sets,
    watching,
)
from arena_core.services.explaining import Wanted
from arena_core.services.failures import Breakdown
from arena_core.services.jobs import Job
from arena_core.services.planning import Plan
from arena_core.services.results import RunReport
from arena_core.store import run_rows
from arena_core.store.database import reading

_EDIT_TOKENS = spread(40, 200, 700)
_TRIES = spread(1, 1.1, 2)
_NAME_CHARS = 170
_PASSAGE_CHARS = 80


class Drafting(Wanted):
    cause: int = Field(ge=1, description="Its number among the causes.")
    model: Name | None = Field(None, description="By default, the one that explained.")


class Trying(Wanted):
    prompt: Filled | None = Field(None, description="Leave it out for a run that tested a fix.")
    set: Name | None = Field(None, description="A saved set, to test on fresh scenarios.")


@dataclass(frozen=True)
class Fix:
    before: str
    prompt: str
    cost_usd: float

    def wire(self) -> dict[str, Any]:
        return {"before": self.before, "prompt": self.prompt, "totalCostUsd": self.cost_usd}


@dataclass(frozen=True)
class Offer:
    plan: errands.Plan
    buy: Callable[[errands.Plan], Fix]  # takes the plan as the preflight left it, and waits


def why_not(run: Job, contestant: Contestant) -> str | None:
    """Why no fix can be tried on this contestant, if so."""
    if not (is_model(contestant.model_id) and contestant.system_prompt):
        return _("{name} has no prompt here to change.", name=contestant.label)
    if run.part == "holdout":
        return _("A prompt written from the held-out scenarios would spoil them as a test.")
    if not explaining.has_ended(run):
        return _("It is still running. Its failures can be explained when it ends.")
    return None


def suits(found: Breakdown, group: Group) -> bool:
    return group.cause.remedy == "prompt" and not why_not(found.report.job, found.contestant)


def _require_prompt(run: Job, contestant: Contestant) -> str:
    if reason := why_not(run, contestant):
        raise Conflict(reason)
    return contestant.system_prompt or ""


def _group(found: Breakdown, number: int) -> Group:
    if number > len(found.groups):
        problem = _("is not one of its {n} causes", n=len(found.groups))
        raise InvalidInput.at({"cause": problem})
    if not suits(found, group := found.groups[number - 1]):
        raise Conflict(_("The remedy for that cause is not a change of prompt."))
    return group


def offer_draft(found: Breakdown, wanted: Drafting, key: str | None = None) -> Offer:
    run, contestant = found.report.job, found.contestant
    prompt, group = _require_prompt(run, contestant), _group(found, wanted.cause)
    config = runs.config_of(run.id)
    model = explaining.model_for(found, config, wanted.model)
    kept = tuple(passage for passage in config.keep_passages or () if passage in prompt)
    rewriting = Rewriting(contestant, model, keep_passages=kept, max_chars=config.max_prompt_chars)
    experiment = config.experiment
    used = [material.in_use(experiment, one) for one in _played(found.report)]
    rewriter = Rewriter(experiment, rewriting, used)
    cases = failures.cases(found.report, config, drawn(group.trials, MOST_TRIALS))
    cause = f"{group.cause.name}: {group.cause.description} {group.cause.advice}"
    brief = Brief(prompt, causes=[cases], cause=cause)
    ask = rewriter.ask(brief)

    def price(prices: Prices) -> Bill:
        return prices.call(ask, _EDIT_TOKENS).times(_TRIES)

    def buy(cleared: errands.Plan) -> Fix:
        (written,), usd = drafting.bought(
            partial(errands.start, run, cleared, kind="draft"),
            lambda context: rewriter.rewrites(context, context.job.id, [brief], set()),
        )
        if rejection := written.rejection:
            why = ": ".join(filter(None, (_(REJECTIONS[rejection.reason]), rejection.detail)))
            raise ArenaError(_("The draft was refused. {why}. Try another model.", why=why))
        return Fix(prompt, written.prompt, usd)

    plan = errands.with_room_for(errands.priced(config, model, key, price), ask)
    return Offer(plan.allowing(wanted.budget_usd), buy)


def plan_test(id: str, wanted: Trying, key: str | None = None) -> Plan:
    """A new run of a contestant against itself with another prompt, for the preflight and
    `runs.start`. With no prompt, that of a run which tested a fix, again on fresh scenarios."""
    report = watching.report(failures.run_named(id))
    config, scenarios, results = runs.config_of(report.job.id), _played(report), report.results
    if wanted.prompt:
        first = field.chosen(results, wanted.contestant)
        _require_change(report.job, first, wanted.prompt)
        own = _entry(config, first, scenarios)
        pair = [own, _with_fix(own, wanted.prompt, scenarios)]
        notices = _lost_passages(config, first.system_prompt or "", wanted.prompt)
    elif wanted.set and results.fitted:
        tested = [one for one in results.contestants.values() if one.id in results.field]
        first, pair, notices = tested[0], [_entry(config, one, scenarios) for one in tested], []
    else:
        raise InvalidInput(_("Give the new prompt or, for a run that tested a fix, a saved set."))
    if wanted.set:
        seen = {one.mark for one in scenarios}.union(*map(_marks, pair))
        scenarios, left_out = _fresh(wanted.set, seen)
        notices += left_out
    config = _between(config, first, pair, scenarios)
    name = _("{name}, on fresh scenarios") if wanted.set else _("{name}, with a fix")
    config = config.changed(name=name.format(name=report.job.name[:_NAME_CHARS]))
    plan = planning.plan(config, key, notices).allowing(wanted.budget_usd)
    return plan if wanted.set else replace(plan, warnings=[*plan.warnings, sentences.fitted()])


def _require_change(run: Job, contestant: Contestant, prompt: str) -> None:
    if squeezed(prompt) == squeezed(_require_prompt(run, contestant)):
        raise InvalidInput.at({"prompt": _("is the same as the one that was tested")})


def _entry(config: RunConfig, one: Contestant, played: list[Scenario]) -> CompetitorConfig:
    """As it answered, with the scenarios that its prompt was written from, if any."""
    fitted = next((own.fitted for own in config.competitor_configs or () if own.id == one.id), None)
    entry = CompetitorConfig.parse(one.model_dump(include=set(CompetitorConfig.model_fields)))
    return entry.changed(fitted=[each.mark for each in played] if fitted is True else fitted)


def _marks(entry: CompetitorConfig) -> list[str]:
    return entry.fitted if isinstance(entry.fitted, list) else []


def _with_fix(entry: CompetitorConfig, prompt: str, played: list[Scenario]) -> CompetitorConfig:
    """A fix of a fix was written from the scenarios of both."""
    label = _("{name} (with a fix)", name=entry.name[:_NAME_CHARS])
    fitted = sorted({*_marks(entry), *(one.mark for one in played)})
    return entry.changed(label=label, system_prompt=prompt, fitted=fitted)


def _lost_passages(config: RunConfig, before: str, after: str) -> list[str]:
    """A draft that loses one is refused. A person may mean to, so they are only told."""
    return [
        _("The new prompt lacks a kept passage: {text}", text=excerpt(passage, _PASSAGE_CHARS))
        for passage in config.keep_passages or ()
        if passage in before and passage not in after
    ]


def _played(report: RunReport) -> list[Scenario]:
    with reading() as db:
        written = run_rows.scenarios(db, report.job.id)
    return [written[one.position] for one in report.results.distinct]


def _fresh(set_name: str, seen: set[str]) -> tuple[list[Scenario], list[str]]:
    """The set without what the fix was written from, and a notice of that."""
    given = scenario_sets.get(set_name).scenarios
    if not (fresh := [one for one in given if one.mark not in seen]):
        raise InvalidInput.at({"set": _("has only scenarios that this run already had")})
    notice = ngettext(
        "{n} scenario of the set is left out, since this run already had it.",
        "{n} scenarios of the set are left out, since this run already had them.",
        len(given) - len(fresh),
    )
    return fresh, [notice] if len(fresh) < len(given) else []


def _between(
    config: RunConfig, first: Contestant, pair: list[CompetitorConfig], scenarios: list[Scenario]
) -> RunConfig:
    """Each as it answered, under the config's standard and limits."""
    unrecorded = [one.changed(answers=None) for one in scenarios]
    return baselines.alone(config, first, unrecorded).changed(
        competitor_model_ids=None,
        competitor_configs=pair,
        base_prompt=None,
        repeats=first.tries,
        keep_passages=config.keep_passages,
        max_prompt_chars=config.max_prompt_chars,
    )
