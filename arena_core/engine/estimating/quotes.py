"""What an experiment's scenarios will cost, from the prices that its parts give for themselves."""

import math
from collections import Counter
from collections.abc import Sequence

from arena_core.domain.contestant import Contestant
from arena_core.domain.experiment import Experiment
from arena_core.domain.scenario import Scenario
from arena_core.engine import material
from arena_core.engine.authors import conversations, references, scenario_author
from arena_core.engine.contestants import responder
from arena_core.engine.graders import duel, graders
from arena_core.engine.prices import Bill, Prices, spread

_DUELS_JUDGED = spread(0.15, 0.6, 1)  # the rest are decided by their verdicts
_SAMPLE = 40


class Quotes:
    def __init__(self, experiment: Experiment, prices: Prices) -> None:
        self.experiment, self.prices = experiment, prices
        self._graders = graders(experiment)

    def scenario(
        self, scenario: Scenario | None, field: Sequence[Contestant], graded_before: int = 0
    ) -> Bill:
        """One scenario (None: yet to be generated), answered by `field` and graded.
        `graded_before` counts the earlier answers, which a listwise judge reads again."""
        experiment, prices, bill = self.experiment, self.prices, Bill()
        if scenario is None:
            if experiment.generation:
                bill.add(scenario_author.price(experiment, experiment.generation, prices))
            for one in (kinds := conversations.typical(experiment)):
                bill.add(self.scenario(one, field, graded_before), 1 / len(kinds))
            return bill
        used = material.in_use(experiment, scenario)
        bill.add(references.price(experiment, used, prices))
        for contestant in field:
            bill.add(responder(experiment, contestant).trial_price(used, prices), contestant.tries)
        # Each repeat is graded apart, among those that are asked that often.
        sizes = Counter(Counter(n for one in field for n in range(one.tries)).values())
        for grader in self._graders if field else ():
            if grader.applies(used):
                beside = graded_before if grader.side_by_side else 0
                for size, repeats in sizes.items():
                    bill.add(grader.price(used, size + beside, prices), repeats)
                if grader.judges:  # it gives every trial a verdict, so no later grader is asked
                    break
        return bill

    def average(
        self, field: Sequence[Contestant], finalists: int = 0, graded_before: int = 0
    ) -> Bill:
        """Per scenario, over the given ones and those to be generated."""
        bill = Bill()
        for scenario, count in self._sample():
            share = count / self.experiment.scenario_count
            bill.add(self.scenario(scenario, field, graded_before), share)
            bill.add(
                self._finals(scenario or conversations.typical(self.experiment)[-1], finalists),
                share,
            )
        return bill

    def _finals(self, scenario: Scenario, finalists: int) -> Bill:
        standard = self.experiment.standard
        referenced = scenario.reference or standard.reference_writer
        if not (standard.finals and referenced and finalists > 1):
            return Bill()
        each = duel.price(self.experiment, material.in_use(self.experiment, scenario), self.prices)
        judged = _DUELS_JUDGED if standard.finals.shortcut else 1
        return each.times(judged * math.comb(finalists, 2))

    def _sample(self) -> list[tuple[Scenario | None, int]]:
        """Scenarios, each with how many it stands for. The longest of a group stands for it: a few
        long scenarios can be most of a bill."""
        given, to_generate = self.experiment.given, self.experiment.to_generate
        ordered = sorted(given, key=_weight)
        size = math.ceil(len(ordered) / _SAMPLE) or 1
        groups = [ordered[i : i + size] for i in range(0, len(ordered), size)]
        sample: list[tuple[Scenario | None, int]] = [(group[-1], len(group)) for group in groups]
        return [*sample, (None, to_generate)] if to_generate else sample


def _weight(scenario: Scenario) -> tuple[int, int]:
    history = sum(len(message.content) for message in scenario.history or ())
    return scenario.most_turns, len(scenario.question) + len(scenario.product_context) + history
