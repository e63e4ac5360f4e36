"""What a job will not have to buy, found by playing a sample of it on reusable replies alone."""

import math
from collections.abc import Callable, Mapping, Sequence

from arena_core.domain.call import Failure
from arena_core.domain.contestant import RECORDED, Contestant
from arena_core.domain.experiment import Experiment
from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Transcript
from arena_core.engine import material
from arena_core.engine.authors import references
from arena_core.engine.contestants import responder
from arena_core.engine.graders import graders
from arena_core.engine.prices import Bill, Prices
from arena_core.engine.reuse import Reuse
from arena_core.gateway.gateway import Gateway

Answers = Mapping[str, Transcript]  # by contestant

_SAMPLE = 40


async def spared(
    experiment: Experiment,
    gateway: Gateway,
    positions: Sequence[int] | None = None,
    field: Sequence[Contestant] | None = None,
    stored: Callable[[int], Answers] = lambda _position: {},
) -> Bill:
    """Empty if nothing would be reused. By default, everyone is to answer every given scenario.
    `stored` gives a scenario's answers that are already there, and only lack their grades."""
    reuse, bill, given = Reuse(experiment, gateway), Bill(), experiment.given
    positions = range(len(given)) if positions is None else positions
    if reuse.takes and positions:
        field = experiment.contestants if field is None else field
        rehearsal = _Rehearsal(experiment, field, reuse, Prices(gateway.models))
        sample = positions[:: math.ceil(len(positions) / _SAMPLE)]
        for at in sample:
            bill.add(await rehearsal.spared(given[at], stored(at)), len(positions) / len(sample))
    return bill


class _Rehearsal:
    def __init__(
        self, experiment: Experiment, field: Sequence[Contestant], reuse: Reuse, prices: Prices
    ) -> None:
        self._experiment, self._call, self._prices = experiment, reuse.rehearse, prices
        self._graders = graders(experiment)
        self._known = [
            responder(experiment, one)
            for one in field
            if experiment.reuses_answers_of(one) or one.model_id.startswith(RECORDED)
        ]

    async def spared(self, written: Scenario, stored: Answers) -> Bill:
        experiment, prices, bill = self._experiment, self._prices, Bill()
        asked = judged = material.in_use(experiment, written)
        if material.lacks_reference(experiment, asked):
            text = await references.write(experiment, asked, self._call)
            if not isinstance(text, Failure):
                bill.add(references.price(experiment, asked, prices))
                judged = asked.model_copy(update={"reference": text})
        answers = dict(stored)
        for one in self._known:
            if not (transcript := await one.respond(asked, self._call)).failure:
                bill.add(one.trial_price(asked, prices))
                answers[one.contestant.id] = transcript
        judge = next((one for one in self._graders if one.judges and one.applies(asked)), None)
        if judge and not (judge.side_by_side or material.lacks_reference(experiment, judged)):
            found = await judge.for_scenario(written).grade(judged, answers, self._call)
            if graded := sum(not isinstance(one, Failure) for one in found.grades.values()):
                bill.add(judge.price(asked, graded, prices))
        return bill
