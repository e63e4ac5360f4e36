"""What each part of a job costs: a low, a likely and a high figure, from its real requests."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from arena_core.domain.call import Ask
from arena_core.domain.config import RunConfig
from arena_core.domain.contestant import Contestant
from arena_core.domain.scenario import Scenario
from arena_core.engine import asks
from arena_core.gateway.catalogue import ModelInfo

Range = NDArray[np.float64]  # low, likely, high


def spread(low: float, likely: float, high: float) -> Range:
    return np.array([low, likely, high], dtype=float)


NONE = spread(0, 0, 0)
CHARS_PER_TOKEN = spread(4.8, 3.9, 3.0)
# Tokens that a model typically writes.
_ANSWER = spread(40, 250, 1000)
_REFERENCE = spread(40, 200, 450)
_SCENARIO = spread(120, 310, 550)
_VERDICT = spread(20, 55, 130)
_PROMPT_GROWTH = spread(20, 150, 500)
_THINKING_SHARE = spread(0, 0.1, 0.3)  # of the allowance
_DUELS_JUDGED = spread(0.15, 0.6, 1)  # the rest are decided by their verdicts
_GENERATIONS = spread(1, 1.1, 1.5)  # duplicates are written again
TYPICAL = Scenario(question="q" * 120, product_context="c" * 500, rubric="r" * 150)
_SAMPLE = 40
UNWRITTEN = "unwritten"  # the id of a stand-in for a prompt that is yet to be written


class Bill(dict[str, Range]):
    """Ranges by role."""

    def add(self, other: Mapping[str, Range], times: float | Range = 1) -> "Bill":
        for role, cost in other.items():
            self[role] = self.get(role, NONE) + cost * times
        return self

    @property
    def total(self) -> Range:
        return sum(self.values(), NONE)


class Prices:
    """The cost of each part of one config's work."""

    def __init__(self, config: RunConfig, models: Mapping[str, ModelInfo]) -> None:
        self.config, self.models = config, models

    def call(self, ask: Ask, written: Range, more_in: Range = NONE) -> Range:
        model = self.models[ask.model]
        tokens_in = (len(ask.system or "") + len(ask.user)) / CHARS_PER_TOKEN + more_in
        thinking = _THINKING_SHARE * model.thinking_allowance(ask.level)
        tokens_out = np.minimum(written, ask.max_tokens) + thinking
        return spread(*map(model.cost, tokens_in, tokens_out))

    def _judge_reads(self, scenario: Scenario, answers: int) -> Range:
        unwritten = not scenario.reference and self.config.reference_writer
        answer: Range = np.minimum(_ANSWER, self.config.answer_cap(scenario))
        return answers * answer + (_REFERENCE if unwritten else NONE)

    def scenario(self, scenario: Scenario | None, field: Sequence[Contestant]) -> Bill:
        """One scenario (None: yet to be generated), answered by `field` and judged."""
        config, bill = self.config, Bill()
        if scenario is None:
            scenario = TYPICAL
            bill["datagen"] = _GENERATIONS * self.call(
                asks.scenario(config, 0, 0, None, ()), _SCENARIO
            )
        if config.reference_writer and not scenario.reference:
            bill["gabarito"] = self.call(asks.reference(config, scenario), _REFERENCE)
        for contestant in field:
            growth = _PROMPT_GROWTH if contestant.id == UNWRITTEN else NONE
            ask = asks.answer(config, contestant, scenario)
            bill.add({"competitor": self.call(ask, _ANSWER, growth)})
        n = len(field)
        for judge in config.judge_model_ids if field else ():
            if config.ranks(scenario):
                ask = asks.listwise(config, judge, scenario, [""] * n)
                cost = self.call(ask, n * _VERDICT, self._judge_reads(scenario, n))
                bill.add({"judge": cost}, config.judge_passes)
            else:
                ask = asks.verdict(config, judge, scenario, "")
                bill.add({"judge": self.call(ask, _VERDICT, self._judge_reads(scenario, 1))}, n)
        return bill

    def duel(self, scenario: Scenario) -> Range:
        """One pair, in both orders."""
        ask = asks.duel(self.config, scenario, "", "")
        return 2 * self.call(ask, _VERDICT, self._judge_reads(scenario, 2))

    def average(self, field: Sequence[Contestant], finalists: int = 0) -> Bill:
        """Per scenario, over the given ones and those to be generated."""
        config, given = self.config, self.config.given
        sample = sorted(given, key=lambda one: len(one.question) + len(one.product_context))
        size = math.ceil(len(sample) / _SAMPLE) or 1
        # The longest of each group stands for it: a few long scenarios can be most of a bill.
        groups = [sample[i : i + size] for i in range(0, len(sample), size)]
        weighted: list[tuple[Scenario | None, int]] = [(g[-1], len(g)) for g in groups]
        weighted += [(None, config.to_generate)] if config.to_generate else []
        bill, pairs = Bill(), math.comb(finalists, 2)
        for scenario, count in weighted:
            share, sized = count / config.scenario_count, scenario or TYPICAL
            bill.add(self.scenario(scenario, field), share)
            if pairs and (sized.reference or config.reference_writer):
                judged = _DUELS_JUDGED if config.duel_shortcut else 1
                bill.add({"duel": self.duel(sized) * judged}, share * pairs)
        return bill

    def rewrites(self, count: int) -> Bill:
        config, bill = self.config, Bill()
        if count:
            base = config.base or TYPICAL.product_context
            ask = asks.rewrite(config, base, config.techniques[0], "", "")
            lessons = spread(0, 400, 900) if config.mode == "training" else NONE
            cost = self.call(ask, len(base) / CHARS_PER_TOKEN + _PROMPT_GROWTH, lessons)
            bill["rewriter"] = count * cost * spread(1, 1.1, 1.5)
        return bill
