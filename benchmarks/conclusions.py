"""Do the conclusions hold? Seeded trials of the real engine, where the truth is known.

uv run python -m benchmarks.conclusions [TRIALS [TABLE …]]
"""

import sys
from collections.abc import Iterator
from statistics import fmean, stdev

from arena_core.demo.provider import expected_score, prompt_skill
from arena_core.domain.contestant import CompetitorConfig
from arena_core.domain.costs import Costs
from arena_core.engine.estimating import history
from arena_core.errors import Conflict
from arena_core.formats.config import RunConfig
from arena_core.services import extending, jobs, planning, results, runs
from arena_core.store.database import reading
from arena_core.store.usage import QUOTE
from benchmarks.harness import SPREAD, Json, job, scenarios, scratch, show

SETTLE = "settle"
EQUALS = [f"m50-{letter}" for letter in "abcd"]


def finished(config: Json) -> str:
    return _waited_for(runs.start(planning.plan(RunConfig.parse(config))).id)


def extended(id: str, addition: str) -> bool:
    """By a model, or by the scenarios that would settle it, if they are offered."""
    try:
        if addition == SETTLE:
            offer = extending.settling(id)
        else:
            offer = extending.adding(id, CompetitorConfig(model_id=addition))
    except Conflict:
        return False
    _waited_for(offer.start(offer.plan).id)
    return True


def _waited_for(id: str) -> str:
    ended = jobs.wait(id)
    if ended.status != "finished":
        raise RuntimeError(jobs.why_stopped(ended))
    return ended.id


def _calls(spent: Costs) -> int:
    return sum(role.calls for role in spent.by_role.values())


def with_error(values: list[float]) -> str:
    return f"{fmean(values):.1f} ± {stdev(values) / len(values) ** 0.5:.1f}"


def _in_estimate(id: str, spent: Costs) -> bool:
    """As it was priced before it started: a new estimate would learn from the job itself."""
    with reading() as db:
        quote = QUOTE.of(db, id)
    low, _likely, high = history.cost(quote.lines if quote else ())
    return bool(low <= spent.total_usd <= high)


def training(trials: int) -> Iterator[Json]:
    worlds = {
        "Rewrites can help": ("writer", False),
        "The same, thrifty": ("writer", True),
        "They cannot": ("writer-null", False),
    }
    for world, (rewriter, thrifty) in worlds.items():
        gains, calls, bias, confirmed, estimated = [], [], [], 0, 0
        for seed in range(trials):
            config = job(seed, vendor="demo", mode="training", stages=40, thrifty=thrifty)
            config["optimizerModelId"] = f"demo/{rewriter}"
            done, spent = results.training(id := finished(config))

            def true_gain(prompt: str | None) -> float:
                return expected_score(prompt_skill(prompt or "")) - expected_score(0)

            gains.append(true_gain(done.champion_prompt))
            calls.append(_calls(spent))
            confirmed += done.outcome == "confirmed"
            estimated += _in_estimate(id, spent)
            if done.holdout:
                bias.append(done.holdout.gap.mean - true_gain(done.best_prompt))
        yield {
            "World": world,
            "True gain": with_error(gains),
            "Calls": fmean(calls),
            "Confirmed": f"{confirmed} of {trials}",
            "Reported − true": with_error(bias),
            "Bill inside the estimate": f"{estimated} of {trials}",
        }


def comparisons(trials: int) -> Iterator[Json]:
    cases = {
        "8 spread × 200, raced": (SPREAD, 200, "race"),
        "4 close × 200, raced": (["m70", "m65", "m60", "m55"], 200, "race"),
        "8 spread × 20, raced": (SPREAD, 20, "race"),
        "4 equal × 10": (EQUALS, 10, "full"),
    }
    for name, (models, count, strategy) in cases.items():
        bought, dropped, winners, wrong, estimated = [], 0, 0, 0, 0
        for seed in range(trials):
            config = job(seed, models, "demo", stages=count, strategy=strategy, thrifty=True)
            report = results.run(finished(config))
            best = None if models is EQUALS else f"demo/{models[0]}"
            winner = report.results.decision.winner
            bought.append(report.costs.by_role["competitor"].calls / (count * len(models)))
            dropped += best in report.results.gradebook.left_after
            winners += winner is not None
            wrong += winner not in (None, best)
            estimated += _in_estimate(report.job.id, report.costs)
        yield {
            "Field": name,
            "Answers bought": f"{fmean(bought):.1%}",
            "Best dropped": f"{dropped} of {trials}",
            "Winner named": winners,
            "Wrong winner": wrong,
            "Bill inside the estimate": estimated,
        }


def combinations(trials: int) -> Iterator[Json]:
    """Fast races of two-turn conversations with two repeats, extended whenever that is offered."""
    cases = {
        "2 equal × 20, then settled": (EQUALS[:2], SETTLE, None),
        "2 equal × 20, then a third": (EQUALS[:2], "demo/m50-c", None),
        "3 close × 20, then settled": (["m70", "m60", "m50"], SETTLE, "demo/m70"),
        "2 apart × 20, then a better one": (["m60", "m30"], "demo/m80", "demo/m80"),
    }
    for name, (models, addition, best) in cases.items():
        grown, dropped, winners, wrong = 0, 0, 0, 0
        for seed in range(trials):
            given = [{**one, "followUps": ["E depois?"]} for one in scenarios(20, seed)]
            fields: Json = {"strategy": "race", "repeats": 2, "duels": False}
            id = finished(job(seed, models, "demo", stages=1, customStages=given, **fields))
            grown += extended(id, addition)
            found = results.run(id).results
            dropped += best in found.gradebook.left_after
            winners += found.decision.winner is not None
            wrong += found.decision.winner not in (None, best)
        yield {
            "Field": name,
            "Extended": f"{grown} of {trials}",
            "Best dropped": dropped if best else "",
            "Winner named": winners,
            "Wrong winner": wrong,
        }


TABLES = {
    "training": ("Training: 40 scenarios, up to 5 rounds (± is a standard error)", training),
    "comparisons": ("Comparisons", comparisons),
    "combinations": ("Races with conversations, repeats and an extension", combinations),
}

if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    with scratch():
        for title, rows in (TABLES[name] for name in sys.argv[2:] or TABLES):
            show(title, rows(trials))
