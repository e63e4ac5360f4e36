import asyncio
import random

import pytest
from hypothesis import given as given_any
from hypothesis import strategies as st

from arena_core.engine.budget import Budget
from arena_core.errors import UsageError
from arena_core.services import planning, results
from tests.demo_jobs import config, finished, given, resumed

calls = st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.integers(0, 5)), max_size=40)


@given_any(st.floats(0, 10), calls)
def test_no_order_of_calls_overspends_or_hangs(cap, wanted):
    budget, refused = Budget(cap), []

    async def call(worst, share, turns):
        async with budget.hold(worst, turns) as fits:
            for _ in range(turns):
                await asyncio.sleep(0)
            if fits:
                budget.spent += worst * share
            else:
                refused.append(worst)

    async def run():
        await asyncio.gather(*(call(*one) for one in wanted))

    asyncio.run(run())
    assert budget.spent <= cap + 1e-9
    assert all(budget.spent + worst > cap - 1e-9 for worst in refused)


@pytest.mark.parametrize("referenced", [True, False])
def test_a_quarter_of_the_cost_buys_whole_scenarios_and_is_mostly_used(provider, referenced):
    wanted = config(prefix="sim", stages=80, duels=False, referenceJudging=referenced)
    finished(wanted, provider.key)
    budget = provider.stats()["cost_usd"] / 4
    provider.reset()
    job = finished(wanted.changed(budget_usd=budget), provider.key)
    assert (job.status, job.stopped_reason) == ("aborted", "budget")
    assert 0.7 * budget < provider.stats()["cost_usd"] <= budget
    assert results.run(job.id).results.missing == 0

    with pytest.raises(UsageError, match="larger total"):
        resumed(job, provider.key)
    assert resumed(job, provider.key, no_budget=True).status == "finished"
    assert len(results.run(job.id).results.verdicts) == 80
    assert provider.stats()["repeated"] == 0


def test_a_budget_that_ends_in_the_finals_leaves_a_finished_run():
    wanted = config(customStages=given(30), duelShortcut=False)
    spent = results.run(finished(wanted).id).costs
    job = finished(wanted.changed(budget_usd=spent.total_usd - spent.by_role["duel"].usd / 2))
    assert (job.status, job.stopped_reason, job.stopped_phase) == ("finished", "budget", "finals")
    assert results.run(job.id).decision.winner == "demo/premium"


@pytest.mark.parametrize("seed", range(12))
def test_a_random_budget_is_never_overspent(seed):
    dice = random.Random(seed)
    mode = dice.choice(["compare", "variation", "training"])
    budget = 10 ** dice.uniform(-3.5, -1)
    job = finished(config(mode, budgetUsd=budget, strategy=dice.choice(["full", "race"])))
    assert job.status != "error"
    assert results.result(job.id)["totalCostUsd"] <= budget


@pytest.mark.parametrize("mode", ["compare", "variation", "training"])
def test_the_bill_falls_inside_the_estimate_and_the_suggested_budget_is_enough(mode):
    estimate = planning.plan(config(mode)).estimate
    job = finished(config(mode, budgetUsd=estimate.suggested_budget))
    assert (job.status, job.stopped_reason) == ("finished", None)
    assert estimate.low <= results.result(job.id)["totalCostUsd"] <= estimate.high
