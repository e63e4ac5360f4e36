"""What REST may spend, and what it says first."""

import pytest

from arena_core.domain.contestant import CompetitorConfig
from arena_core.engine.prices import LIKELY
from arena_core.services import extending, jobs
from arena_core.store.database import writing
from arena_core.store.tables import CallRow, now
from tests.demo_jobs import config, finished


@pytest.fixture
def paying(start_rest, provider):
    return start_rest(OPENROUTER_API_KEY=provider.key)


def body(**fields):
    return config(prefix="sim", duels=False, **{"stages": 2} | fields).wire()


def test_a_job_with_no_budget_gets_the_suggested_one(paying):
    suggested = paying.post("/estimate", json=body()).json()["suggestedBudgetUsd"]
    once = {"Idempotency-Key": "a"}
    reply = paying.post("/runs", json=body() | {"colour": "red"}, headers=once).json()
    assert reply["budgetUsd"] == jobs.wait(reply["runId"]).budget_usd == suggested
    assert "colour" in reply["warnings"][0] and "capped at" in reply["warnings"][-1]
    assert paying.post("/runs", json=body(), headers=once).json()["runId"] == reply["runId"]
    free = paying.post("/runs", json=body() | {"noBudget": True}).json()
    assert jobs.wait(free["runId"]).budget_usd is None


def test_a_costly_job_with_no_budget_and_a_misspelt_budget_are_refused(paying, provider):
    costly = paying.post("/runs", json=body(stages=5000))
    assert costly.status_code == 400 and "budgetUsd, noBudget" in costly.json()["error"]
    misspelt = paying.post("/runs", json=body() | {"budgetUSD": 1}).json()
    assert misspelt["details"]["fieldErrors"] == {"budgetUSD": ["is not read; write budgetUsd"]}
    assert (provider.requests, paying.get("/runs").json()["total"]) == ([], 0)


def test_an_extension_keeps_the_cap_or_is_told_the_new_one(rest):
    job = finished(config(stages=6, duels=False, budgetUsd=0.1))
    path, dear = f"/runs/{job.id}/extend", {"competitor": {"modelId": "demo/thinker"}}
    assert rest.post(path, json={"competitor": {"modelId": "demo/m50"}}).json()["budgetUsd"] == 0.1
    jobs.wait(job.id)
    refused = rest.post(path, json=dear | {"noBudget": True}).json()["error"]
    assert "would go from US$ 0.10 to" in refused and "extraBudgetUsd" in refused
    assert "write extraBudgetUsd" in rest.post(path, json=dear | {"budgetUsd": 1}).json()["error"]
    spent = rest.get(f"/runs/{job.id}").json()["totalCostUsd"]
    agreed = rest.post(path, json=dear | {"extraBudgetUsd": 1}).json()
    assert agreed["budgetUsd"] == pytest.approx(spent + 1)


def test_calls_that_were_under_way_are_named_as_holding_the_budget(rest):
    job = finished(config(stages=12, budgetUsd=0.02))
    with writing() as db:  # as a backup holds a call that had not been answered yet
        call = {"key": "k", "role": "judge", "model": "demo/judge", "started_at": now()}
        ids = {"job_id": job.id, "run_id": job.id, "seq": 10_000}
        db.add(CallRow(**ids, **call, status="sent", accuracy="unknown", reserved_usd=1))
    resumed = rest.post(f"/runs/{job.id}/resume", json={"budgetUsd": 1}).json()
    assert resumed["warnings"][0].startswith("US$ 1.00 of its budget is held for calls")
    assert "US$ 1.00 of its budget is held" in jobs.why_stopped(jobs.wait(job.id))


def test_a_running_job_that_holds_the_month_is_named(start_rest, provider, monkeypatch):
    monkeypatch.setattr("arena_core.engine.runner.GRACE_SECONDS", 0)
    rest = start_rest(OPENROUTER_API_KEY=provider.key, ARENA_MAX_MONTH_USD="10")
    provider.set(pace=30)
    first = rest.post("/runs", json=body(budgetUsd=9)).json()["runId"]
    second = rest.post("/runs", json=body(budgetUsd=5)).json()
    assert second["budgetUsd"] == pytest.approx(1, abs=0.01) and first[:8] in second["warnings"][-1]
    refused = rest.post("/runs", json=body(budgetUsd=1))
    assert refused.status_code == 402
    assert f"is held by the budgets of running jobs ({first[:8]}, " in refused.json()["error"]


def test_a_newcomer_to_a_listwise_run_is_priced_with_everyones_new_verdicts(rest):
    def price(**fields):
        job = finished(config(stages=4, duels=False, referenceJudging=False, **fields))
        plan = extending.adding(job.id, CompetitorConfig(model_id="demo/m50")).plan
        offer = plan.estimate
        before = rest.get(f"/runs/{job.id}").json()["totalCostUsd"]
        asked = {"competitor": {"modelId": "demo/m50"}, "extraBudgetUsd": 1}
        assert rest.post(f"/runs/{job.id}/extend", json=asked).status_code == 202
        jobs.wait(job.id)
        assert offer.low < rest.get(f"/runs/{job.id}").json()["totalCostUsd"] - before < offer.high
        return plan.bill.only(["judge"]).total[LIKELY]

    assert price() > 1.5 * price(competitorModelIds=["demo/tiny"]) > 0
