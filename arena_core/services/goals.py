"""What to know, before spending, of a training whose goal is "as good"."""

from collections.abc import Iterator, Mapping

from arena_core.domain.experiment import Experiment, Training
from arena_core.domain.goal import Goal
from arena_core.formats import replacing
from arena_core.gateway.model_info import ModelInfo
from arena_core.i18n import _, number
from arena_core.scoring.halving import holdout_size


def notices(experiment: Experiment, models: Mapping[str, ModelInfo]) -> Iterator[str]:
    plan, total = experiment.strategy, experiment.scenario_count
    if not (isinstance(plan, Training) and plan.goal):
        return
    held = holdout_size(total, plan.holdout_ratio)
    if said := replacing.size_notice(held, plan.goal.margin, 1):
        only = _(
            "Only held-out scenarios can show that the result is as good: {n} of the {total}.",
            n=number(held),
            total=number(total),
        )
        yield f"{only} {said}"
    if plan.goal.aim == "cheaper":
        yield from _of_prices(plan.goal, models)


def _of_prices(goal: Goal, models: Mapping[str, ModelInfo]) -> Iterator[str]:
    old, new = models[goal.current_model], models[goal.model]
    lower = new.prompt_price < old.prompt_price or new.completion_price < old.completion_price
    if not (old.priced and new.priced and lower):
        yield _(
            "{model} has no lower list price than {current}, and only a saving can be confirmed.",
            model=goal.model,
            current=goal.current_model,
        )
