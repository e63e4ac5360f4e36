"""Before anything is spent: is the job possible, what will it cost, and can it be paid?"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from arena_core.domain.config import DEFAULT_TIMEOUT_MS, Compliance, RunConfig
from arena_core.domain.makers import maker
from arena_core.engine import runner
from arena_core.engine.estimate import Estimate, estimate
from arena_core.errors import InvalidInput, NoCredit, UsageError
from arena_core.gateway.catalogue import ModelInfo, is_demo, needs_key
from arena_core.gateway.gateway import Gateway, Policy
from arena_core.gateway.keys import check_key
from arena_core.i18n import _, money, ngettext
from arena_core.scoring.bootstrap import MIN_PAIRS
from arena_core.scoring.halving import MIN_HOLDOUT, holdout_size
from arena_core.settings import settings


@dataclass(frozen=True)
class Plan:
    config: RunConfig
    estimate: Estimate
    warnings: list[str]
    simulated: bool
    needs_key: bool


def usable_key(key: str | None) -> str | None:
    """The caller's own key, else the one that the operator gave the server."""
    shared = settings().openrouter_api_key
    return key or (shared.get_secret_value() if shared else None)


def errand_policy(compliance: Compliance | None) -> Policy:
    """For a job of a call or two, which has no config."""
    env = settings()
    capped = bool(env.arena_max_run_usd or env.arena_max_month_usd)
    return Policy(DEFAULT_TIMEOUT_MS, capped, compliance=compliance)


def policy_of(config: RunConfig, salt: str = "") -> Policy:
    capped = config.budget_usd is not None or errand_policy(None).capped
    return Policy(config.timeout_ms, capped, config.max_price_per_m_tok, config.compliance, salt)


def models_of(config: RunConfig, key: str | None = None) -> dict[str, ModelInfo]:
    """Its models, with the prices that it would pay."""
    return runner.call(Gateway.inspect(config.models, usable_key(key), policy_of(config))).models


def plan(config: RunConfig, key: str | None = None) -> Plan:
    """Raises InvalidInput for a job that could not start. It needs no key and spends nothing."""
    return Plan(
        config=config,
        estimate=estimate(config, models_of(config, key)),
        warnings=list(_warnings(config)),
        simulated=any(map(is_demo, config.models)),
        needs_key=needs_key(config.models),
    )


def open_gateway(
    models: Iterable[str], key: str | None, policy: Policy, need: float = 0
) -> Gateway:
    """A gateway whose key was accepted and has at least `need` dollars left."""
    key, models = usable_key(key), list(models)
    gateway = runner.call(Gateway.open(models, key, policy))
    if key and needs_key(models):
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
    return gateway


def check_budget(plan: Plan) -> None:
    """Refuse a budget that is sure to run out. Doors let the user insist."""
    budget, low = plan.config.budget_usd, plan.estimate.low
    if budget is not None and budget < low:
        raise UsageError(
            _(
                "The budget of {budget} is under the lowest estimate, {low}, so the run would "
                "stop early.",
                budget=money(budget),
                low=money(low),
            )
        )


def require_mode(config: RunConfig, training: bool) -> None:
    if (config.mode == "training") != training:
        problem = _("must be training here") if training else _("cannot be training here")
        raise InvalidInput.at({"mode": problem})


def _warnings(config: RunConfig) -> Iterator[str]:
    families = {maker(model) for model in config.contestant_models} - {"demo", "local"}
    for judge in config.judge_model_ids:
        if maker(judge) in families:
            yield _(
                "The judge {judge} is of the same family as a contestant, and may favour it.",
                judge=judge,
            )
    if config.to_generate and config.datagen_model_id in config.judge_model_ids:
        yield _("One model both writes the scenarios and judges, so its blind spots count twice.")
    if config.scenario_count < MIN_PAIRS:
        yield _("Under {n} scenarios, no winner can be proven.", n=MIN_PAIRS)
    if config.mode == "training" and not holdout_size(config.scenario_count, config.holdout_ratio):
        yield _(
            "Fewer than {n} scenarios would be held out, so a gain cannot be confirmed.",
            n=MIN_HOLDOUT,
        )
    unfilled = Counter(
        name for name in config.variables for one in config.given if name not in (one.vars or {})
    )
    for name, count in unfilled.items():
        yield ngettext(
            "{n} scenario has no value for the variable {name}, which is sent as typed.",
            "{n} scenarios have no value for the variable {name}, which is sent as typed.",
            count,
            name=name,
        )
    if repeats := len(config.given) - len({one.fingerprint for one in config.given}):
        yield ngettext(
            "{n} scenario repeats another, and counts once.",
            "{n} scenarios repeat others, and count once.",
            repeats,
        )
