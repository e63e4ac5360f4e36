"""Is "switch" said only when it should be? Many trials of the rules, then a few of the engine.

uv run python -m benchmarks.replacing [--trials N] [--jobs N] [--grades GRADES.csv]

GRADES.csv has an id column, then one column of 1-to-10 grades for each model.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd

from arena_core.demo import world
from arena_core.demo.models import MODELS
from arena_core.formats.config import RunConfig
from arena_core.scoring.decision import MOST_TO_SETTLE
from arena_core.scoring.racing import cannot_replace, looks
from arena_core.scoring.replacement import Replacing
from arena_core.scoring.results import Results
from arena_core.services import jobs, planning, results, runs
from benchmarks.harness import Json, job, scenarios, scratch, show
from benchmarks.rules import Verdicts, decided, grid_of, rng, simulated

MARGIN, SCENARIOS, REPEATS = 10, 200, 3
CLOSE = 0.05  # between two real models' mean verdicts
World = Callable[[int, bool], Verdicts]  # the current one, then candidates, behind or equal


@cache
def _skill(score: float) -> float:
    skills = np.linspace(-3, 3, 601)
    return float(np.interp(score, [world.expected_score(one) for one in skills], skills))


def _simulated(candidates: int, behind: bool) -> Verdicts:
    score = world.expected_score(0) - MARGIN * behind
    return simulated([0, *[_skill(score)] * candidates], SCENARIOS)


def _real(grades: Verdicts, candidates: int, behind: bool) -> Verdicts:
    """Real models, made equal by shuffling each item's grades among them. To put a candidate one
    margin behind, it then fails outright on that share of its points."""
    chosen = grades[rng.choice(len(grades), candidates + 1, replace=False)]
    verdicts = rng.permuted(chosen[:, rng.integers(chosen.shape[1], size=SCENARIOS)], axis=0)
    verdicts[1:] *= rng.random(verdicts[1:].shape) >= behind * MARGIN / 100 / chosen.mean()
    return verdicts


def _real_pair(grades: Verdicts) -> Verdicts:
    """Made equal in the same way, from two models that were close already. Shuffling far-apart
    ones turns the gap between them into noise."""
    means = grades.mean(axis=1)
    pairs = [
        two for two in combinations(range(len(grades)), 2) if np.ptp(means[list(two)]) <= CLOSE
    ]
    return _real(grades[list(pairs[rng.integers(len(pairs))])], 1, behind=False)


def close_pairs(grades: Verdicts, trials: int) -> Iterator[Json]:
    for name, draw in (
        ("Any", partial(_real, grades, 1, False)),
        ("Close", partial(_real_pair, grades)),
    ):
        drawn = [draw() for _ in range(trials)]
        yield {
            "Pairs": name,
            "Spread of a difference": 100 * float(np.mean([np.std(b - a) for a, b in drawn])),
            "Switch": f"{np.mean([_switches(one, raced=False) for one in drawn]):.1%}",
        }


def _switches(verdicts: Verdicts, raced: bool) -> bool:
    """Every candidate is cheaper, so any that is safe is recommended."""
    grid = grid_of(verdicts, SCENARIOS)
    dropped: list[str] = []
    for look in looks(SCENARIOS) if raced else ():
        alive = [id for id in grid if id not in dropped]
        dropped += cannot_replace(Replacing(grid_of(verdicts, look), "0", MARGIN), alive)
    costs = {id: dict.fromkeys(grid[id], 2.0 if id == "0" else 1.0) for id in grid}
    found = Replacing(grid, "0", MARGIN).decide(list(grid), costs, dropped=dropped)
    return found.outcome == "switch"


def _share(trial: Callable[[], bool], trials: int) -> str:
    return f"{sum(trial() for _ in range(trials)) / trials:.1%}"


def replacing(worlds: dict[str, World], trials: int) -> Iterator[Json]:
    for name, draw in worlds.items():
        for behind, candidates in ((False, 1), (True, 1), (True, 3), (True, 7)):
            drawn = (draw(candidates, behind) for _ in range(trials))
            full = [one for one in drawn if _switches(one, raced=False)]
            # A race only removes candidates, so it can switch only where a full run does.
            raced = sum(_switches(one, raced=True) for one in full)
            yield {
                "Grades": name,
                "Candidates": f"{candidates} " + ("one margin behind" if behind else "equal"),
                "Switch, full": f"{len(full) / trials:.1%}",
                "Switch, raced": f"{raced / trials:.1%}",
            }


def _simulated_repeats(count: int) -> Verdicts:
    fixed = rng.normal(0, world.SCENARIO_SD, (count, 1)) + rng.normal(
        0, world.PAIR_SD, (2, count, 1)
    )
    latent = fixed + rng.normal(0, world.CALL_SD, (2, count, REPEATS))
    verdicts = 0.5 * (latent >= world.RESOLVES_FROM) + 0.5 * (latent >= world.PARTIAL_FROM)
    return np.asarray(verdicts.mean(axis=2))


def _real_repeats(grades: Verdicts, count: int) -> Verdicts:
    """The grades have no repeats, so three models stand for one contestant's three tries."""
    chosen = grades[rng.choice(len(grades), 2 * REPEATS, replace=False)]
    pair = chosen[:, rng.integers(chosen.shape[1], size=count)].reshape(2, REPEATS, count)
    return rng.permuted(pair.mean(axis=1), axis=0)


def repeating(worlds: dict[str, Callable[[int], Verdicts]], trials: int) -> Iterator[Json]:
    def wins(draw: Callable[[int], Verdicts], count: int, raced: bool) -> bool:
        return decided(draw(count), raced).winner is not None

    for name, draw in worlds.items():
        for count, raced in ((50, False), (200, False), (50, True)):
            yield {
                "Grades": name,
                "Scenarios": f"{count}" + ", raced" * raced,
                "False winner": _share(partial(wins, draw, count, raced), trials),
            }


def settling(worlds: dict[str, Callable[[int], Verdicts]], trials: int) -> Iterator[Json]:
    """A race, and then the scenarios that are offered to settle it: one more look."""

    def wins(draw: Callable[[int], Verdicts], count: int) -> bool:
        verdicts = draw(count + MOST_TO_SETTLE)
        decision = decided(verdicts[:, :count], raced=True)
        if more := decision.more_scenarios:
            decision = decided(verdicts[:, : count + more], raced=False)
        return decision.winner is not None

    for name, draw in worlds.items():
        for count in (20, 50):
            share = _share(partial(wins, draw, count), trials)
            yield {"Grades": name, "Scenarios": count, "False winner": share}


def _ran(seed: int, models: list[str], count: int, **fields: object) -> Results:
    given = {"stages": count, "customStages": scenarios(count, seed), "duels": False}
    config = RunConfig.parse(job(seed, models, "demo", **given, **fields))
    return results.run(jobs.wait(runs.start(planning.plan(config)).id).id).results


def engine(count: int) -> Iterator[Json]:
    """These demo models have one price, so it counts "safe", which every switch needs."""
    behind = world.expected_score(MODELS["m50"].skill) - world.expected_score(MODELS["m35"].skill)
    for name, candidate, margin, strategy in (
        (f"One margin ({behind:.1f}) behind, raced: safe", "m35", behind, "race"),
        ("Equal, margin 10: safe", "m50-a", MARGIN, "full"),
    ):
        asked = {"current": "demo/m50", "margin": margin, "strategy": strategy}
        ran = (_ran(seed, ["m50", candidate], SCENARIOS, **asked) for seed in range(count))
        found = filter(None, (one.decision.replacement for one in ran))
        safe = sum(one.candidates[0].outcome == "safe" for one in found)
        yield {"Case": name, "Jobs": f"{safe} of {count}"}
    ran = (_ran(seed, ["m50-a", "m50-b"], 30, repeats=REPEATS) for seed in range(count))
    winners = sum(one.decision.winner is not None for one in ran)
    yield {"Case": "2 equals, 30 scenarios, 3 repeats: a winner", "Jobs": f"{winners} of {count}"}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--trials", type=int, default=400, help="of the rules, for each figure")
    parser.add_argument("--jobs", type=int, default=12, help="of the engine, for each figure")
    parser.add_argument("--grades")
    asked = parser.parse_args()
    worlds: dict[str, World] = {"Simulated": _simulated}
    repeated: dict[str, Callable[[int], Verdicts]] = {"Simulated": _simulated_repeats}
    if asked.grades:
        marks = pd.read_csv(asked.grades, index_col=0).dropna().to_numpy().T
        grades = 0.5 * (marks >= 8) + 0.5 * (marks >= 5)
        worlds["Real"], repeated["Real"] = partial(_real, grades), partial(_real_repeats, grades)
    if asked.trials:
        show("The rules: margin 10, 200 scenarios", replacing(worlds, asked.trials))
        show("The rules: two equals, 3 repeats", repeating(repeated, asked.trials))
        show("The same, raced and then settled", settling(repeated, asked.trials))
    if asked.trials and asked.grades:
        show("The rules: an equal, from real pairs", close_pairs(grades, asked.trials))
    if asked.jobs:
        with scratch():
            show("The engine", engine(asked.jobs))


if __name__ == "__main__":
    main()
