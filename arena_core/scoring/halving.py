"""A training round's rules: successive halving against the champion."""

import math
from collections.abc import Mapping, Sequence

from arena_core.domain.experiment import Training
from arena_core.scoring.bootstrap import Scores, differences, mean_points
from arena_core.scoring.decision import Grid

MIN_HOLDOUT = 10
MOST_EDITS = 4  # in a round
_PER_ROUND = MOST_EDITS + 1  # with a technique
_CUTS = (0.2, 0.4, 0.6)  # of the champion's length
_SLACK = 0.25  # of the margin; the holdout needs the rest to allow for luck
_MOST_TELLING = 0.4  # scenarios that everyone solves, or no one, cannot tell rewrites apart
_EPSILON = 1e-9


def holdout_size(scenarios: int, ratio: float) -> int:
    """Too small a holdout proves nothing, so then everything is used for training."""
    size = math.floor(scenarios * ratio + _EPSILON)
    return size if size >= MIN_HOLDOUT else 0


def proposals(plan: Training, number: int, failures: int) -> list[str]:
    """For each rewrite of a round, its technique, or "" for an edit that mends failures.
    Techniques rotate. If the user named some, every rewrite applies one, and each gets a turn."""
    pool, named = plan.rewriting.techniques, plan.rewriting.techniques_chosen
    edits = min(MOST_EDITS, failures) if pool and plan.reads_failures and not named else 0
    turns = math.ceil(len(pool) / plan.rounds) if named else 0
    count = min(len(pool), max(_PER_ROUND - edits, turns))
    return [*[""] * edits, *(pool[(number * count + i) % len(pool)] for i in range(count))]


def lengths_to_try(plan: Training, length: int, misses: int = 0) -> list[int]:
    """For each shortening of a round, its characters. Each round that fails makes cuts gentler."""
    most = plan.rewriting.max_chars or length
    return sorted({min(most, math.ceil(length * (1 - cut / (1 + misses)))) for cut in _CUTS})


def least_gain(margin: float, gained: float) -> float:
    """What a shorter prompt needs over a champion that has `gained` so much over the original.
    Small losses must not add up from round to round."""
    return -_SLACK * margin - gained


def telling_first(scenarios: Sequence[int], history: Mapping[int, Sequence[float]]) -> list[int]:
    def distance(scenario: int) -> float:
        values = history.get(scenario)
        return abs(sum(values) / len(values) - _MOST_TELLING) if values else 1

    return sorted(scenarios, key=distance)


def steps(plan: Training, total: int, rivals: int) -> list[tuple[int, int]]:
    """For each step, how many rivals stay, besides a merge, and how many scenarios they reach.
    The shortest of several cuts is also the likeliest to fail, so another stays beside it."""
    stay = (rivals, 2 if plan.shortens else 1, 1, 1)
    reach = (total / (5 if rivals >= _PER_ROUND else 4), total / 2, total * 3 / 4, total)
    return list(zip(stay, map(math.ceil, reach), strict=True))


def gain(rewrite: Scores, champion: Scores) -> float:
    return mean_points(differences(rewrite, champion))


def clearly_ahead(one: Scores, other: Scores) -> bool:
    """By a whole verdict, as between a right answer and a wrong one, on the scenarios of both."""
    return sum(differences(one, other)) >= 1 - _EPSILON


def enough(points: float, min_gain: float) -> bool:
    return points > _EPSILON and reaches(points, min_gain)


def reaches(points: float, least: float) -> bool:
    return points >= least - _EPSILON


def best_hopes(
    grid: Grid, lengths: Mapping[str, int], champion: Scores, min_gain: float, keep: int
) -> list[str]:
    """The best `keep` of the rewrites that could still be promoted. Ties: the shorter prompt."""
    perfect = dict.fromkeys(champion, 1.0)
    hopeful = [id for id in lengths if enough(gain({**perfect, **grid[id]}, champion), min_gain)]
    return sorted(hopeful, key=lambda id: (-round(gain(grid[id], champion), 6), lengths[id]))[:keep]


def shortest_hopes(
    grid: Grid, lengths: Mapping[str, int], champion: Scores, least: float, keep: int
) -> list[str]:
    """Of the rewrites that could still gain `least`, the shortest that do so far, then the
    nearest."""
    perfect = dict.fromkeys(champion, 1.0)
    hopeful = [id for id in lengths if reaches(gain({**perfect, **grid[id]}, champion), least)]
    lacking = {id: max(0, round(least - gain(grid[id], champion), 6)) for id in hopeful}
    return sorted(hopeful, key=lambda id: (lacking[id], lengths[id]))[:keep]
