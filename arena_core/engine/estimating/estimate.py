"""The bill of a whole job, before it starts. `services/pricing.py` makes an estimate of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import Field

from arena_core.domain.base import Model
from arena_core.domain.call import Role
from arena_core.domain.contestant import Contestant
from arena_core.domain.experiment import Comparison, Experiment, Generation, Rewriting, Training
from arena_core.domain.paces import Paces
from arena_core.domain.usage import Basis, Line
from arena_core.engine import material
from arena_core.engine.authors import conversations
from arena_core.engine.authors.rewriter import MOST_TRIALS, Brief, Rewriter
from arena_core.engine.authors.scenarios import TYPICAL
from arena_core.engine.contestants import responder
from arena_core.engine.estimating.quotes import Quotes
from arena_core.engine.prices import (
    ANSWERING,
    CHARS_PER_TOKEN,
    LIKELY,
    NONE,
    Bill,
    Prices,
    Range,
    spread,
)
from arena_core.gateway.catalogue import ModelInfo
from arena_core.scoring import halving
from arena_core.scoring.racing import FIRST_LOOK
from arena_core.scoring.windows import FIRST_WINDOW

_BUDGET_MARGIN = 1.25  # over the high figure, for the reservations of calls under way
_SMALLEST_BUDGET = 0.05
# Each is a low, a likely and a high figure.
_PROMPT_GROWTH_TOKENS = spread(20, 150, 500)  # that a rewrite adds
_FAILED_TRIAL_TOKENS = spread(40, 350, 750)  # of each one that a rewriter is shown
_REWRITE_TRIES = spread(1, 1.1, 1.5)
_HALVING_SHARE = spread(0.4, 0.85, 1)  # of a round's planned trials: hopeless rivals leave early
_MERGES = spread(0, 0.4, 1)  # in a round
_AHEAD_SHARE = spread(0, 1, 1)
_HOLDOUT_READ = spread(0, 1, 1)  # only if some rewrite was promoted
_FAST_SHARE = 0.55  # of a race's scenarios, with those bought ahead
_LIKELY_SHARE_OF_ROUNDS = 0.9
_SECOND_LOOKS = spread(0, 0.15, 0.5)  # for each trial, from noise
_BREAKS_CONFIRMED = spread(0, 0, 22)  # trials: two scenarios that really changed
WRITTEN_ONCE: tuple[Role, ...] = ("datagen", "gabarito")


class Estimate(Model):
    low: float
    point: float
    high: float
    by_role: dict[str, float]
    per_iteration: float
    unpriced_model_ids: list[str]
    assumptions: dict[str, int | float]
    reused_usd: float | None = None  # what reuse took off the likely figure
    basis: Basis = Basis()
    paces: Paces | None = None  # of a race or a training
    most: float = Field(0, exclude=True)  # the high figure, were history and reuse no guide

    @property
    def suggested_budget(self) -> float:
        """In whole cents."""
        return max(_SMALLEST_BUDGET, math.ceil(100 * _BUDGET_MARGIN * self.most) / 100)


def roles_by_model(experiment: Experiment) -> dict[str, Role]:
    """Every model that the job may call, with the first of its roles."""
    standard, rewriting = experiment.standard, experiment.strategy.rewriting
    scenarios = [
        *experiment.given,
        *(conversations.typical(experiment) if experiment.generation else ()),
    ]
    writes_references = any(material.lacks_reference(experiment, one) for one in scenarios)
    called: dict[Role, Sequence[str | None]] = {
        "competitor": [id for one in experiment.tested for id in responder(experiment, one).models],
        "judge": standard.judges,
        "customer": [experiment.customer_model] if any(one.user for one in scenarios) else [],
        "datagen": [experiment.generation.model] if experiment.generation else [],
        "gabarito": [standard.reference_writer] if writes_references else [],
        "rewriter": [rewriting.model] if rewriting and experiment.unwritten_prompts else [],
    }
    roles: dict[str, Role] = {}
    for role, models in called.items():
        for model in filter(None, models):
            roles.setdefault(model, role)
    return roles


def estimate(experiment: Experiment, models: Mapping[str, ModelInfo]) -> Bill:
    quotes, plan = Quotes(experiment, Prices(models)), experiment.strategy
    return _training(quotes, plan) if isinstance(plan, Training) else _comparison(quotes, plan)


def estimate_extension(
    experiment: Experiment,
    models: Mapping[str, ModelInfo],
    field: Sequence[Contestant],
    newcomers: Sequence[Contestant],
    more_scenarios: int,
    played: int,
) -> Bill:
    """The `played` scenarios for the newcomers. For the whole field, more scenarios and those
    that the run ended without, as a race does."""
    prices, everyone, bill = Prices(models), [*field, *newcomers], Bill()
    finalists = _finalists(experiment, len(everyone))
    if more_scenarios:
        fresh = Quotes(replace(experiment, given=()), prices)
        bill.add(fresh.average(everyone, finalists), more_scenarios)
    quotes = Quotes(experiment, prices)
    if unplayed := experiment.scenario_count - more_scenarios - played:
        bill.add(quotes.average(everyone, finalists), unplayed)
    if newcomers:
        each = quotes.average(newcomers, finalists, graded_before=len(field))
        bill.add(_parts(each)[1], played)
    return bill


def estimate_regrading(
    experiment: Experiment, models: Mapping[str, ModelInfo], field: Sequence[Contestant]
) -> Bill:
    """Grading answers that are already there."""
    each = Quotes(experiment, Prices(models)).average(field, _finalists(experiment, len(field)))
    each = each.without(ANSWERING)
    return each.times(experiment.scenario_count)


def estimate_trials(
    experiment: Experiment,
    models: Mapping[str, ModelInfo],
    samples: int,
    answered: float = 0,
    graded: float = 0,
) -> Bill:
    """So many samples of each scenario, of which these many already have an answer, or a grade."""
    once, trial = _parts(Quotes(experiment, Prices(models)).average(experiment.contestants))
    each = once.add(trial, samples - answered).add(trial.without(ANSWERING), answered - graded)
    return each.times(experiment.scenario_count)


def second_looks(experiment: Experiment, models: Mapping[str, ModelInfo]) -> Bill:
    """Asking again where a scenario seems to have changed."""
    once = [one.changed(repeats=None) for one in experiment.tested]
    trial = Quotes(experiment, Prices(models)).average(once).without(WRITTEN_ONCE)
    each = experiment.scenario_count * _SECOND_LOOKS + _BREAKS_CONFIRMED
    return trial.times(each * max(1, experiment.planned_contestants / len(once)))


def scenario_bill(
    experiment: Experiment, models: Mapping[str, ModelInfo], field: Sequence[Contestant]
) -> Bill:
    """Of one more scenario. With no writer, the first judge is priced."""
    judges = experiment.standard.judges
    writing = experiment.generation or (Generation(1, judges[0]) if judges else None)
    fresh = replace(experiment, given=(), generation=writing) if writing else experiment
    if (writer := fresh.standard.reference_writer) and writer not in models:  # none was needed yet
        fresh = replace(fresh, standard=replace(fresh.standard, reference_writer=judges[0]))
    return Quotes(fresh, Prices(models)).average(field, _finalists(experiment, len(field)))


def _comparison(quotes: Quotes, plan: Comparison) -> Bill:
    experiment, count = quotes.experiment, quotes.experiment.scenario_count
    played = spread(count, count, count)
    if plan.raced:
        least, likely = FIRST_LOOK, FIRST_LOOK + count / 2
        if not plan.thrifty:
            least, likely = FIRST_WINDOW, max(FIRST_WINDOW, 2 * FIRST_LOOK + _FAST_SHARE * count)
        played = spread(min(count, least), min(count, likely), count)
    field = list(experiment.contestants)
    if plan.rewriting:
        field += [_unwritten(plan.rewriting)] * experiment.unwritten_prompts
    bill = quotes.average(field, _finalists(experiment, len(field))).times(played)
    if plan.rewriting:
        brief = Brief(_unwritten(plan.rewriting).system_prompt or "", plan.rewriting.techniques[0])
        rewrite = _rewrite(quotes, plan.rewriting, brief, NONE)
        bill.add(rewrite, experiment.unwritten_prompts)
        bill.add(_growth(quotes, plan.rewriting), played * experiment.unwritten_prompts)
    return bill


def _training(quotes: Quotes, plan: Training) -> Bill:
    experiment, rewriting = quotes.experiment, plan.rewriting
    holdout = halving.holdout_size(experiment.scenario_count, plan.holdout_ratio)
    training = experiment.scenario_count - holdout
    briefs = _briefs(plan, training)
    rewrites = len(briefs)
    own = sum(one.id != rewriting.current.id for one in experiment.contestants)
    most = plan.rounds if rewrites else 1
    # A prompt that fails nowhere is not rewritten.
    rounds = spread(0, _LIKELY_SHARE_OF_ROUNDS * most, most)
    trials = training + rounds * _round_trials(plan, training, rewrites + own)

    written, trial = _parts(quotes.average([_unwritten(rewriting)], _finalists(experiment, 2)))
    bill = written.times(experiment.scenario_count)
    if not plan.shortens:
        trial.add(_growth(quotes, rewriting))
    bill.add(trial, trials)
    if plan.goal and plan.goal.aim == "cheaper" and experiment.current:
        bill.add(trial, holdout).add(_parts(quotes.average([experiment.current]))[1], holdout)
    else:
        bill.add(trial, 2 * holdout * _HOLDOUT_READ)
    shown = min(training, MOST_TRIALS) * _FAILED_TRIAL_TOKENS
    shown = shown + len(experiment.standard.house_rules) / CHARS_PER_TOKEN
    reads = shown if plan.reads_failures and not plan.shortens else NONE
    for brief in briefs:
        bill.add(_rewrite(quotes, rewriting, brief, reads), rounds)
    if briefs:
        bill.add(_rewrite(quotes, rewriting, briefs[-1], NONE), rewriting.drafts)
    return bill


def _briefs(plan: Training, failures: int) -> list[Brief]:
    """Of a typical round."""
    prompt = _unwritten(plan.rewriting).system_prompt or ""
    if plan.shortens and plan.rewriting.techniques:
        return [
            Brief(prompt, shorten_to=most) for most in halving.lengths_to_try(plan, len(prompt))
        ]
    return [Brief(prompt, way) for way in halving.proposals(plan, 0, failures)]


def _round_trials(plan: Training, scenarios: int, rivals: int) -> Range:
    steps, trials, reached = halving.steps(plan, scenarios, rivals), 0, 0
    for keep, reach in steps:
        trials += min(keep, rivals) * (reach - reached)
        reached = reach
    planned = trials * _HALVING_SHARE
    if rivals < 2:
        return planned
    _kept, half = steps[1]
    bought_ahead = 0 if plan.thrifty else scenarios - half  # for the runner-up
    if plan.shortens:
        return planned + bought_ahead * _AHEAD_SHARE
    return planned + (half + bought_ahead) * _MERGES


def _parts(bill: Bill) -> tuple[Bill, Bill]:
    """What a scenario costs once, and what its trials cost."""
    return bill.only(WRITTEN_ONCE), bill.without(WRITTEN_ONCE)


def _finalists(experiment: Experiment, contestants: int) -> int:
    finals = experiment.standard.finals
    return min(finals.size, contestants) if finals else 0


def _unwritten(rewriting: Rewriting) -> Contestant:
    """It stands for a prompt that is yet to be written."""
    prompt = rewriting.current.system_prompt or TYPICAL.product_context
    return rewriting.contestant("", "", prompt)


def _growth(quotes: Quotes, rewriting: Rewriting) -> Bill:
    """What one answer costs more under a rewrite, which is longer than its parent."""
    line = Line("competitor", rewriting.current.model_id, rewriting.current.reasoning_level)
    return quotes.prices.reading(line, _PROMPT_GROWTH_TOKENS)


def _rewrite(quotes: Quotes, rewriting: Rewriting, brief: Brief, failures: Range) -> Bill:
    ask = Rewriter(quotes.experiment, rewriting).ask(brief)
    kept = 0 if brief.edits else brief.shorten_to or len(brief.prompt)
    writes = kept / CHARS_PER_TOKEN + (NONE if brief.shorten_to else _PROMPT_GROWTH_TOKENS)
    return quotes.prices.call(ask, writes, failures).times(_REWRITE_TRIES)


def assumptions(experiment: Experiment, bill: Bill) -> dict[str, int | float]:
    rounds = experiment.strategy.rounds if isinstance(experiment.strategy, Training) else 1
    sample = experiment.given[0] if experiment.given else TYPICAL
    finalists = _finalists(experiment, experiment.planned_contestants)
    return {
        "ctxInTokens": round(len(sample.product_context) / CHARS_PER_TOKEN[LIKELY]),
        "maxOutputTokens": experiment.limits.answer_cap(sample),
        "stages": experiment.scenario_count,
        "iterations": rounds,
        "contestants": experiment.planned_contestants,
        "judges": len(experiment.standard.judges),
        "datagenBatches": experiment.to_generate,
        "duelPairs": math.comb(finalists, 2) if "duel" in bill.roles else 0,
    }
