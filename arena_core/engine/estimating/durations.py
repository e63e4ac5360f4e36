"""About how long a race or a training takes, with models of typical speed and no rate limit.

Calls go out together, so the time is the number of times that the job waits for the slowest of a
group. The counts follow `benchmarks.windows`.
"""

import math
from statistics import fmean

from arena_core.domain.experiment import Experiment, Training
from arena_core.engine.authors.scenarios import TYPICAL
from arena_core.engine.contestants import responder
from arena_core.engine.graders import graders
from arena_core.scoring.racing import FIRST_LOOK, looks

_WAIT_SECONDS = 9
_SHARE_HELD = 0.9  # of the looks or rounds that there could be
_THRIFTY_ROUND, _FAST_ROUND = 5, 3.5  # waits: for the rewrites, then for the steps
_VERDICT_WAIT = 0.5  # for verdicts alone


def likely_seconds(experiment: Experiment) -> int:
    plan, sample = experiment.strategy, experiment.given[:20] or (TYPICAL,)
    if isinstance(plan, Training):
        a_round = _THRIFTY_ROUND if plan.thrifty else _FAST_ROUND
        waits = 2 + _SHARE_HELD * plan.rounds * a_round  # with the first answers and the holdout
    else:
        waits = _race_waits(experiment) + bool(plan.rewriting) + bool(experiment.standard.finals)
    turns = fmean((1 + one.most_turns) / 2 if one.user else one.most_turns for one in sample)
    return round(_WAIT_SECONDS * (waits * turns + bool(experiment.generation)))


def _race_waits(experiment: Experiment) -> float:
    count, scenario = experiment.scenario_count, next(iter(experiment.given), TYPICAL)
    later_looks = _SHARE_HELD * len(list(looks(count)))
    ahead = all(responder(experiment, one).answers_ahead for one in experiment.tested)
    if experiment.strategy.thrifty or not ahead:
        return 1 + later_looks
    if any(one.side_by_side and one.applies(scenario) for one in graders(experiment)):
        return 1 + _VERDICT_WAIT * later_looks
    return 1 + math.log10(max(1, count / FIRST_LOOK))
