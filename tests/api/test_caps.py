"""A server that pays for everyone."""

import pytest

from arena_core.services import jobs
from tests.demo_jobs import config


def start(rest, **fields):
    return rest.post("/runs", json=config(**{"prefix": "sim", "stages": 12, **fields}).wire())


def test_the_servers_key_pays_up_to_the_cap_and_is_never_shown(start_rest, provider, home):
    rest = start_rest(OPENROUTER_API_KEY=provider.key, ARENA_MAX_RUN_USD="0.03")
    id = start(rest, budgetUsd=100).json()["runId"]
    assert jobs.wait(id).stopped_reason == "budget"
    assert rest.post(f"/runs/{id}/resume", json={"noBudget": True}).status_code == 202
    assert (jobs.wait(id).stopped_reason, jobs.get(id).budget_usd) == ("budget", 0.03)
    assert 0 < rest.get(f"/runs/{id}").json()["totalCostUsd"] <= 0.03
    assert {one["authorization"] for one in provider.headers} == {f"Bearer {provider.key}"}

    own = ("", "/result", "/export.csv", "/export.json", "/export.html", "/events")
    replies = [rest.get(path) for path in ("/runs", "/models", *(f"/runs/{id}{p}" for p in own))]
    replies.append(rest.get(f"/runs/{id}/events", headers={"Last-Event-ID": "0"}))
    for reply in replies:
        assert provider.key[9:] not in f"{reply.raise_for_status().headers.raw}{reply.text}"
    assert not any(provider.key.encode() in file.read_bytes() for file in home.glob("arena.db*"))
    assert rest.post("/validate-key").status_code == 400


def test_the_months_cap_counts_running_and_deleted_runs(start_rest, provider, monkeypatch):
    monkeypatch.setattr("arena_core.engine.runner.GRACE_SECONDS", 0)
    rest = start_rest(OPENROUTER_API_KEY=provider.key, ARENA_MAX_MONTH_USD="1")
    first = jobs.wait(start(rest, stages=2).json()["runId"])
    spent = rest.get(f"/runs/{first.id}").json()["totalCostUsd"]
    assert first.status == "finished" and 0 < spent < first.budget_usd < 1
    rest.delete(f"/runs/{first.id}").raise_for_status()

    provider.set(pace=30)
    second = jobs.get(start(rest, budgetUsd=100).json()["runId"])
    assert second.budget_usd == pytest.approx(1 - spent)
    refused = start(rest)
    assert refused.status_code == 402 and "month" in refused.json()["error"]
    assert start(rest, prefix="demo", stages=1).status_code == 202
