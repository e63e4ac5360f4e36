"""How far ahead a race should buy: the time and the share of a full run's calls, for each rule.

uv run python -m benchmarks.windows

The racing rules alone, on the simulator's verdicts and latencies, with a slot for every call.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from arena_core.demo import provider
from arena_core.scoring.decision import Grid
from arena_core.scoring.racing import clearly_beaten, looks
from arena_core.scoring.windows import front_runner, windows
from benchmarks.harness import Json, show
from benchmarks.rules import Verdicts, grid_of, rng, simulated

TRIALS = 100
TICK_SECONDS, SCORING_SECONDS = 0.25, 0.1
FIELDS = {
    "8 spread × 200": (range(90, 10, -10), 200),
    "8 spread × 50": (range(90, 10, -10), 50),
    "8, one far ahead × 200": ((85, 65, 60, 55, 50, 45, 40, 35), 200),
    "4 close × 200": ((70, 65, 60, 55), 200),
    "12 spread × 500": (range(90, 30, -5), 500),
}

# From the verdicts that are in, the scenarios looked at and their total, to each survivor's window.
Rule = Callable[[Grid, int, int], dict[str, int]]


def steered(grid: Grid, _looked: int, total: int) -> dict[str, int]:
    leader = front_runner(grid, list(grid))
    return windows(grid, leader, [id for id in grid if id != leader], total)


RULES: dict[str, Rule] = {
    "Nothing (thrifty)": lambda _grid, _looked, _total: {},
    "40, then 3 × the last look": lambda grid, looked, _total: dict.fromkeys(
        grid, max(40, 3 * looked)
    ),
    "By each one's standing": steered,
    "Everything": lambda grid, _looked, total: dict.fromkeys(grid, total),
}


@dataclass(frozen=True)
class World:
    verdicts: Verdicts
    answered: NDArray[np.float64]  # seconds from a trial's start
    graded: NDArray[np.float64]
    steps: list[tuple[int, list[str]]]  # each look, and who leaves at it


def _seconds(tokens: int, shape: tuple[int, ...]) -> NDArray[np.float64]:
    first = provider.FIRST_TOKEN_MEDIAN_S * rng.lognormal(0, provider.FIRST_TOKEN_SIGMA, shape)
    return first + tokens / (provider.TOKENS_PER_S * rng.lognormal(0, provider.SPEED_SIGMA, shape))


def drawn(percents: tuple[int, ...], count: int) -> World:
    verdicts = simulated([1.3 * NormalDist().inv_cdf(one / 100) for one in percents], count)
    alive, steps = [str(i) for i in range(len(percents))], []
    for look in [*looks(count), count]:
        beaten = clearly_beaten(grid_of(verdicts, look), alive)
        steps.append((look, beaten))
        if len(alive := [id for id in alive if id not in beaten]) == 1:
            break
    answered = _seconds(250, verdicts.shape)
    return World(verdicts, answered, answered + _seconds(50, verdicts.shape), steps)


def raced(world: World, rule: Rule) -> tuple[float, float]:
    """The seconds until the last call ends, and the share of a full run's calls."""
    started, left = np.full(world.verdicts.shape, np.inf), np.full(len(world.verdicts), np.inf)
    now, looked = 0.0, 0
    for look, beaten in world.steps:
        alive = np.flatnonzero(np.isinf(left))
        started[alive, :look] = np.minimum(started[alive, :look], now)
        decided = max(now, (started + world.graded)[alive, :look].max()) + SCORING_SECONDS
        while now < decided:
            known = {i: np.flatnonzero(started[i] + world.graded[i] <= now) for i in alive}
            grid = {
                str(i): dict(zip(at.tolist(), world.verdicts[i, at].tolist(), strict=True))
                for i, at in known.items()
            }
            for id, reach in rule(grid, looked, len(started[0])).items():
                started[int(id), :reach] = np.minimum(started[int(id), :reach], now)
            now = min(now + TICK_SECONDS, decided)
        left[[int(id) for id in beaten]], looked = now, look
    asked = np.isfinite(started)
    judged = started + world.answered < np.minimum(left, now)[:, None]
    ended = (started + np.where(judged, world.graded, world.answered))[asked].max()
    return max(now, ended), (asked.mean() + judged.mean()) / 2


def rows() -> Iterator[Json]:
    worlds = {
        name: [drawn(tuple(percents), count) for _ in range(TRIALS)]
        for name, (percents, count) in FIELDS.items()
    }
    for title, rule in RULES.items():
        means = {name: np.mean([raced(w, rule) for w in all], 0) for name, all in worlds.items()}
        yield {"Bought ahead": title} | {
            name: f"{seconds:.0f} s, {share:.0%}" for name, (seconds, share) in means.items()
        }


if __name__ == "__main__":
    show("Time, and share of a full run's calls", rows())
