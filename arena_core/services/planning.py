"""Before anything is spent: is the job possible, what will it cost, and can it be paid?"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar, cast

from arena_core.domain import template
from arena_core.domain.contestant import is_bot
from arena_core.domain.experiment import Experiment
from arena_core.domain.limits import DEFAULT_TIMEOUT_MS
from arena_core.domain.makers import maker
from arena_core.domain.paces import Pace, Paces
from arena_core.domain.restrictions import Compliance
from arena_core.domain.side_job import SideJob
from arena_core.domain.text import folded
from arena_core.domain.usage import CHECKED, Quote
from arena_core.engine import material, runner
from arena_core.engine.contestants import responder
from arena_core.engine.contestants.bot import with_bot_variables
from arena_core.engine.estimating import reuse_estimate
from arena_core.engine.estimating.durations import likely_seconds
from arena_core.engine.estimating.estimate import Estimate, estimate, roles_by_model, second_looks
from arena_core.engine.prices import Bill
from arena_core.errors import InvalidInput, NoCredit
from arena_core.formats import replacing, reuse
from arena_core.formats.config import RunConfig, usage
from arena_core.formats.order import FullOrder
from arena_core.gateway.catalogue import is_demo, is_remote, lacks_price, needs_key
from arena_core.gateway.gateway import Gateway, Policy
from arena_core.gateway.keys import check_key
from arena_core.i18n import _, money, ngettext
from arena_core.scoring.bootstrap import MIN_PAIRS
from arena_core.scoring.halving import MIN_HOLDOUT, holdout_size
from arena_core.services import (
    effects,
    goals,
    gradable,
    pricing,
    prompt_names,
    standards,
    tested_judges,
    tool_use,
)
from arena_core.settings import settings

_COLUMNS_SHOWN = 20


Spending = RunConfig | FullOrder | SideJob
Config = TypeVar("Config", bound=Spending)


@dataclass(frozen=True)
class Priced(Generic[Config]):
    """A job as it was priced. Exactly this is run, on the models that were looked up."""

    config: Config
    estimate: Estimate
    warnings: list[str]
    gateway: Gateway = field(repr=False)
    key: str | None = field(repr=False)
    quote: Quote = field(repr=False)
    bill: Bill = field(repr=False, compare=False)  # before history and reuse
    spared: Bill = field(repr=False, compare=False)
    spent_usd: float = 0  # by the run that this extends
    budget_stated: bool = True  # else it is our suggestion, or was set for less work
    prompt: tuple[str, int] | None = None  # the id and version of the library's, if it is the base

    @property
    def experiment(self) -> Experiment:
        return self.config.experiment

    @property
    def simulated(self) -> bool:
        return any(map(is_demo, self.gateway.models))

    @property
    def needs_key(self) -> bool:
        return needs_key(self.gateway.models)

    @property
    def unbudgetable(self) -> list[str]:
        """The models that a budget would refuse for lack of a price."""
        return [id for id, model in self.gateway.models.items() if lacks_price(model)]

    def allowing(self, usd: float | None) -> Self:
        """With a budget that leaves this much to spend. None changes nothing."""
        if usd is None:
            return self
        config = cast(Config, self.config.changed(budget_usd=self.spent_usd + usd))
        return replace(self, config=config, budget_stated=True)

    def noting(self, notices: Iterable[str]) -> Self:
        """With what reading the request had to say, ahead of its other warnings."""
        return replace(self, warnings=[*notices, *self.warnings])

    def price(self) -> dict[str, Any]:
        return {
            "estimate": self.estimate.wire(),
            "suggestedBudgetUsd": self.estimate.suggested_budget,
            "warnings": self.warnings,
            "simulated": self.simulated,
        }


Plan = Priced[RunConfig]


def models_of(config: Spending) -> list[str]:
    """Every model that the job may call."""
    return list(roles_by_model(config.experiment))


def usable_key(key: str | None) -> str | None:
    """The caller's own key, else the one that the operator gave the server."""
    shared = settings().openrouter_api_key
    return key or (shared.get_secret_value() if shared else None)


def policy_without_config(compliance: Compliance | None) -> Policy:
    """For a job of a call or two, which has no config."""
    env = settings()
    capped = bool(env.arena_max_run_usd or env.arena_max_month_usd)
    return Policy(DEFAULT_TIMEOUT_MS, capped, compliance=compliance)


def policy_of(config: Spending, salt: str = "") -> Policy:
    limits = config.experiment.limits
    capped = limits.budget_usd is not None or policy_without_config(None).capped
    return Policy(limits.timeout_ms, capped, limits.price_cap, limits.compliance, salt)


def plan(config: RunConfig, key: str | None = None, notices: Iterable[str] = ()) -> Plan:
    """A new job. `notices` are what reading its config had to say."""
    saved = prompt_names.named(config.library_prompt) if config.library_prompt else None
    if saved:
        config = config.changed(library_prompt=None, base_prompt=saved.body)
    config, unused = usage.trim(standards.written_out(config))
    gradable.require(config)
    found = _with_paces(with_reuse(priced(config, key)))
    effects.refuse_twins(config, found.gateway.models)
    prompt = (saved.id, saved.version) if saved and config.base else None
    return replace(found.noting([*notices, *unused]), prompt=prompt)


def _with_paces(found: Plan) -> Plan:
    """What it would take to run fast, and to run thriftily, if there is such a choice."""
    config = found.config
    if config.mode != "training" and config.strategy != "race":
        return found
    held_back = runner.call(_may_be_held_back(found))

    def pace(thrifty: bool) -> Pace:
        experiment, usd = config.changed(thrifty=thrifty).experiment, found.estimate.point
        if thrifty != config.thrifty:
            bill = estimate(experiment, found.gateway.models)
            other = pricing.estimated(experiment, found.gateway, bill, found.spared, "")[0].point
            # Each pace learns from its own jobs, but waiting never costs more.
            usd = min(usd, other) if thrifty else max(usd, other)
        waiting = config.changed(thrifty=thrifty or held_back).experiment
        return Pace(usd=usd, seconds=likely_seconds(waiting))

    paces = Paces(fast=pace(thrifty=False), thrifty=pace(thrifty=True))
    return replace(found, estimate=found.estimate.changed(paces=paces))


async def _may_be_held_back(found: Plan) -> bool:
    """From buying ahead, by its budget or by few slots. Those are the engine thread's to read."""
    caps = filter(None, (found.config.budget_usd, settings().arena_max_run_usd))
    tight = map(found.gateway.is_tight, found.gateway.models)
    return any(cap < found.estimate.most for cap in caps) or any(tight)


def with_reuse(found: Plan, experiment: Experiment | None = None) -> Plan:
    """Less what a run of its given scenarios will reuse. `experiment` has its frozen wording."""
    rehearsal = reuse_estimate.spared(experiment or found.experiment, found.gateway)
    spared = runner.call(rehearsal)
    return repriced(found, found.bill, found.quote.work.course, spared) if spared else found


def repriced(
    plan: Priced[Config], bill: Bill, course: str = "", spared: Bill | None = None
) -> Priced[Config]:
    """For other calls than a plain run of its config. `course` names what decides how many, and
    `spared` is those of them that will be reused."""
    spared = plan.spared if spared is None else spared
    price, quote = pricing.estimated(plan.experiment, plan.gateway, bill, spared, course)
    warnings = [*plan.warnings]
    if spared and not plan.spared:
        warnings.append(reuse.foreseen(spared.roles, price.reused_usd or 0))
    return replace(plan, estimate=price, bill=bill, spared=spared, quote=quote, warnings=warnings)


def with_second_looks(plan: Plan) -> Plan:
    more = second_looks(plan.experiment, plan.gateway.models)
    checked = repriced(plan, more.add(plan.bill), f"{CHECKED} {plan.quote.work.course}")
    if not (paces := plan.estimate.paces):
        return checked
    added = checked.estimate.point - plan.estimate.point
    return replace(checked, estimate=checked.estimate.changed(paces=paces.plus(added)))


def priced(config: RunConfig, key: str | None = None) -> Plan:
    found = quoted(config, key)
    tool_use.require(config.experiment, found.gateway.models)
    models = found.gateway.models
    of_goal = goals.notices(config.experiment, models)
    return replace(
        found, warnings=[*_warnings(config), *of_goal, *effects.warnings(config, models)]
    )


def quoted(config: Config, key: str | None = None) -> Priced[Config]:
    """Raises InvalidInput for a job that could not start. It needs no key and spends nothing."""
    if bot := next(filter(is_bot, config.experiment.staff), None):
        raise InvalidInput(_("{name} can only be a contestant.", name=bot))
    key = usable_key(key)
    gateway = runner.call(Gateway.inspect(models_of(config), key, policy_of(config)))
    bill = estimate(config.experiment, gateway.models)
    price, quote = pricing.estimated(config.experiment, gateway, bill, Bill(), "")
    return Priced(config, price, [], gateway, key, quote, bill, Bill())


def open_gateway(models: Iterable[str], key: str | None, policy: Policy) -> Gateway:
    """For a job with no plan: a gateway whose key was accepted."""
    key = usable_key(key)
    gateway = runner.call(Gateway.open(models, key, policy))
    _check_balance(gateway, key, 0)
    return gateway


def gateway_of(plan: Priced[Config], policy: Policy, need: float = 0) -> Gateway:
    """The plan's models, with a key that was accepted and has at least `need` dollars left."""
    gateway = runner.call(plan.gateway.under(policy))
    _check_balance(gateway, plan.key, need)
    return gateway


def _check_balance(gateway: Gateway, key: str | None, need: float) -> None:
    if not (key and needs_key(gateway.models)):
        return
    left = runner.call(check_key(key)).remaining_usd
    if left is not None and left < need:
        raise NoCredit(
            _(
                "The key has {left} left, and this needs at least {need}. Add credit or "
                "raise the key's limit.",
                left=money(left),
                need=money(need),
            )
        )


def require_mode(config: RunConfig, training: bool) -> None:
    if (config.mode == "training") != training:
        problem = _("must be training here") if training else _("cannot be training here")
        raise InvalidInput.at({"mode": problem})


def _warnings(config: RunConfig) -> Iterator[str]:
    experiment = config.experiment
    for one in experiment.contestants:
        yield from responder(experiment, one).notices()
    families = {maker(model) for model in config.experiment.tested_models if is_remote(model)}
    for judge in config.judge_model_ids:
        if maker(judge) in families:
            yield _(
                "The judge {judge} is of the same family as a contestant, and may favour it.",
                judge=judge,
            )
    yield from tested_judges.warnings(config)
    if config.to_generate and config.datagen_model_id in config.judge_model_ids:
        yield _("One model both writes the scenarios and judges, so its blind spots count twice.")
    if config.experiment.standard.reference_writer in config.experiment.tested_models and (
        config.to_generate or any(material.lacks_reference(experiment, one) for one in config.given)
    ):
        yield _(
            "{model} is a contestant and also writes the references, so it is judged against its "
            "own answers. Choose another model to write them.",
            model=config.experiment.standard.reference_writer,
        )
    if unnamed := _unnamed_columns(config):
        yield _(
            "No template names these columns, so they are sent to nobody: {names}. To send one, "
            "write {example} in the prompt, question or context.",
            names=", ".join(unnamed[:_COLUMNS_SHOWN]) + "…" * (len(unnamed) > _COLUMNS_SHOWN),
            example="{{" + unnamed[0] + "}}",
        )
    if any(one.repeats and one.temperature == 0 for one in experiment.tested):
        yield _("At temperature 0, repeats vary little. Set the temperature that you use.")
    if not experiment.goal and (current := experiment.current):
        sizes = (config.scenario_count, current.margin or 0, experiment.planned_contestants - 1)
        yield from filter(None, [replacing.size_notice(*sizes)])
    elif config.scenario_count < MIN_PAIRS and experiment.planned_contestants > 1:
        yield _("Under {n} scenarios, no winner can be proven.", n=MIN_PAIRS)
    held_out = holdout_size(config.scenario_count, config.holdout_ratio)
    if config.mode == "training" and not (held_out or experiment.goal):
        yield _(
            "Fewer than {n} scenarios would be held out, so a gain cannot be confirmed.",
            n=MIN_HOLDOUT,
        )
    names = dict.fromkeys([*config.experiment.variables, *gradable.columns_named(config)])
    wanted = " ".join("{{" + name + "}}" for name in names)
    unfilled = Counter(
        name for one in config.given for name in template.missing(wanted, one.vars or {})
    )
    for name, count in unfilled.items():
        yield ngettext(
            "{n} scenario has no value for the variable {name}, which is sent as typed.",
            "{n} scenarios have no value for the variable {name}, which is sent as typed.",
            count,
            name=name,
        )
    if repeats := len(config.given) - len({one.identity for one in config.given}):
        yield ngettext(
            "{n} scenario repeats another, and counts once.",
            "{n} scenarios repeat others, and count once.",
            repeats,
        )


def _unnamed_columns(config: RunConfig) -> list[str]:
    columns = dict.fromkeys(name for one in config.given for name in one.vars or ())
    if not columns:
        return []
    texts = {config.base, *(config.checks or ())}
    for one in config.given:
        texts |= {one.question, one.product_context, one.reference, one.rubric}
        texts.update(one.checks or (), one.follow_ups or ())
        texts.update(message.content for message in one.history or ())
        texts.update((one.user.goal, one.user.persona, one.user.facts) if one.user else ())
    names = [name for text in texts for name in template.variables(text or "")]
    variables = with_bot_variables(config.experiment).variables
    named = set(map(folded, [*names, *gradable.columns_named(config), *variables]))
    return [name for name in columns if folded(name) not in named]
