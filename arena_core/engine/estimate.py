"""What a whole job will cost, before it starts."""

import math
from collections.abc import Mapping

from arena_core.domain.base import Model
from arena_core.domain.call import ROLES
from arena_core.domain.config import RunConfig
from arena_core.domain.contestant import Contestant
from arena_core.engine.prices import CHARS_PER_TOKEN, NONE, TYPICAL, UNWRITTEN, Bill, Prices, spread
from arena_core.gateway.catalogue import ModelInfo
from arena_core.scoring import halving
from arena_core.scoring.racing import FIRST_LOOK


class Estimate(Model):
    low: float
    point: float
    high: float
    by_role: dict[str, float]
    per_iteration: float
    unpriced_model_ids: list[str]
    assumptions: dict[str, int | float]

    @property
    def suggested_budget(self) -> float:
        """Room for the high figure and for the reservations of calls under way, in cents."""
        return max(0.05, math.ceil(self.high * 125) / 100)


def _comparison(prices: Prices, unwritten: Contestant) -> Bill:
    config, count = prices.config, prices.config.scenario_count
    field = config.fixed_contestants()
    field += [unwritten] * (config.planned_contestants - len(field))
    finalists = min(config.finalists, len(field)) if config.holds_finals else 0
    played = spread(count, count, count)
    if config.strategy == "race":
        played = spread(min(count, FIRST_LOOK), min(count, FIRST_LOOK + count / 2), count)
    return prices.rewrites(len(config.techniques) + config.drafts_base).add(
        prices.average(field, finalists), played
    )


def _training(prices: Prices, unwritten: Contestant) -> Bill:
    config = prices.config
    holdout = halving.holdout_size(config.scenario_count, config.holdout_ratio)
    training = config.scenario_count - holdout
    named = config.technique_ids is not None
    rewrites = len(halving.round_techniques(config.techniques, 0, config.iterations, named))
    manual = len(config.manual_variants or ())
    steps = halving.steps(training, rewrites + manual)
    reached = [0, *(reach for _keep, reach in steps)]
    answers = sum(keep * (reach - reached[i]) for i, (keep, reach) in enumerate(steps))
    planned = config.iterations if rewrites else 1
    rounds = spread(min(planned, config.patience) / 2, 0.9 * planned, planned)

    each = prices.average([unwritten], 2 if config.holds_finals else 0)
    written = {role: each.pop(role) for role in ("datagen", "gabarito") if role in each}
    judged = training + rounds * answers * spread(0.5, 0.85, 1) + 2 * holdout * spread(0, 1, 1)
    bill = Bill().add(written, config.scenario_count).add(each, judged)
    return bill.add(prices.rewrites(rewrites), rounds + config.drafts_base / max(rewrites, 1))


def estimate(config: RunConfig, models: Mapping[str, ModelInfo]) -> Estimate:
    prices = Prices(config, models)
    unwritten = config.prompt_contestant(UNWRITTEN, "", config.base or TYPICAL.product_context)
    bill = (_training if config.mode == "training" else _comparison)(prices, unwritten)
    return _summary(config, models, bill)


def estimate_extension(
    config: RunConfig,
    models: Mapping[str, ModelInfo],
    field: list[Contestant],
    newcomers: list[Contestant],
    more_scenarios: int,
) -> Estimate:
    """More scenarios for the whole field, and the earlier ones for the newcomers."""
    prices = Prices(config, models)
    finalists = min(config.finalists, len(field + newcomers)) if config.holds_finals else 0
    fresh = (
        Prices(config.changed(scenario_seed=None, custom_stages=None), models)
        if more_scenarios
        else None
    )
    bill = (
        Bill().add(fresh.average(field + newcomers, finalists), more_scenarios) if fresh else Bill()
    )
    if newcomers:
        earlier = prices.average(newcomers, finalists)
        bought = {
            role: earlier[role] for role in ("competitor", "judge", "duel") if role in earlier
        }
        bill.add(bought, config.scenario_count - more_scenarios)
    return _summary(config, models, bill)


def _summary(config: RunConfig, models: Mapping[str, ModelInfo], bill: Bill) -> Estimate:
    low, point, high = map(float, bill.total)
    iterations = config.iterations if config.mode == "training" else 1
    sample = config.given[0] if config.given else TYPICAL
    finalists = min(config.finalists, config.planned_contestants) if "duel" in bill else 0
    return Estimate(
        low=low,
        point=point,
        high=high,
        by_role={role: float(bill.get(role, NONE)[1]) for role in ROLES},
        per_iteration=point / iterations,
        unpriced_model_ids=[id for id in config.models if not models[id].priced],
        assumptions={
            "ctxInTokens": round(len(sample.product_context) / CHARS_PER_TOKEN[1]),
            "maxOutputTokens": config.answer_cap(sample),
            "stages": config.scenario_count,
            "iterations": iterations,
            "contestants": config.planned_contestants,
            "judges": len(config.judge_model_ids),
            "datagenBatches": config.to_generate,
            "duelPairs": math.comb(finalists, 2),
            "lowFactor": round(low / high, 2) if high else 1,
        },
    )
