"""A judge's choice between two answers, asked in both orders."""

from functools import partial

from arena_core.domain.call import Ask, Failure
from arena_core.domain.experiment import Experiment
from arena_core.domain.grade import DuelGrade
from arena_core.domain.scenario import Scenario
from arena_core.domain.verdict import DuelResult
from arena_core.domain.wording import TEXT, object_of, one_of
from arena_core.engine import material, replies
from arena_core.engine.context import Caller, together
from arena_core.engine.prices import COMPARING_TOKENS, Bill, Prices
from arena_core.scoring.copeland import both_orders

_SWAPPED: dict[DuelResult, DuelResult] = {"a": "b", "b": "a", "tie": "tie"}


def ask(experiment: Experiment, scenario: Scenario, first: str, second: str) -> Ask:
    schema = object_of({"explanation": TEXT, "winner": one_of("A", "B", "tie")}, title="duel")
    judge, answers = experiment.standard.judges[0], material.lettered([first, second])
    return material.judge_ask(experiment, judge, scenario, answers, schema, role="duel")


async def grade(
    experiment: Experiment, scenario: Scenario, a: str, b: str, call: Caller
) -> DuelGrade | Failure:
    """A judge's failure is a gap, and not a tie."""
    asks = [ask(experiment, scenario, a, b), ask(experiment, scenario, b, a)]
    read = partial(replies.duel, shown=asks[0].messages[-1].content)
    said = await together(*(call(one, read) for one in asks))
    if failure := said[0].failure or said[1].failure:
        return failure
    (first, why_first), (second, why_second) = (read(reply.text) for reply in said)
    second = _SWAPPED[second]
    return DuelGrade(both_orders(first, second), first, second, why_first, why_second)


def price(experiment: Experiment, scenario: Scenario, prices: Prices) -> Bill:
    reads = material.unwritten_tokens(experiment, scenario, 2)
    return prices.call(ask(experiment, scenario, "", ""), COMPARING_TOKENS, reads).times(2)
