import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest

from arena_core.domain.contestant import CompetitorConfig
from arena_core.engine import runner
from arena_core.errors import Conflict, NoCredit
from arena_core.services import extending, jobs, results, runs
from arena_core.store import database
from tests.demo_jobs import bought, config, finished, given, resumed, started


def verdicts(job):
    return results.run(job.id).results.verdicts


def until(condition):
    while not condition():
        time.sleep(0.005)


@pytest.mark.parametrize("referenced", [True, False])
@pytest.mark.parametrize("fault", ["down", "prose"])
def test_a_failing_judge_gives_no_verdict_and_a_resume_fills_the_gaps(provider, fault, referenced):
    provider.set(model_faults={"sim/judge": fault})
    wanted = config(prefix="sim", referenceModelId="sim/writer", referenceJudging=referenced)
    job = finished(wanted, provider.key)
    assert (job.outcome, jobs.can_resume(job)) == ("inconclusive", True)
    assert not any(verdicts(job).values())

    provider.set(model_faults={})
    provider.reset()
    job = resumed(job, provider.key)
    assert (results.run(job.id).results.missing, jobs.can_resume(job)) == (0, False)
    assert set(provider.stats()["by_role"]) <= {"judge", "duel"}


def test_a_large_run_stops_buying_answers_that_nobody_can_judge(provider):
    provider.set(model_faults={"sim/judge": "down"})
    job = finished(config(prefix="sim", customStages=given(1000, reference="Sim.")), provider.key)
    assert (job.status, job.stopped_reason) == ("error", "service")
    assert provider.stats()["by_role"]["competitor"] < 1000


def test_a_model_that_is_down_is_not_scored_for_it(provider):
    provider.set(model_faults={"sim/premium": "down"})
    report = results.run(finished(config(prefix="sim"), provider.key).id)
    assert report.decision.outcome == "inconclusive"
    assert "sim/premium" not in report.results.scores


@pytest.mark.parametrize(("fault", "attempts"), [("moderation", 1), ("cut", 3)])
def test_a_contestants_own_failure_is_final_until_errors_are_retried(provider, fault, attempts):
    provider.set(model_faults={"sim/premium": fault})
    job = finished(config(prefix="sim", stages=1, duels=False), provider.key)
    answer = next(a for a in results.scenario(job.id, 0).answers if "premium" in a.contestant_id)
    assert (answer.status, answer.failure, answer.verdict, answer.text) == (
        "error",
        fault,
        "nao",
        "",
    )
    assert provider.stats()["faults"] == {fault: attempts}
    assert provider.stats()["by_role"]["judge"] == 2
    assert (results.run(job.id).costs.uncertain_usd > 0) == (fault == "cut")

    provider.set(model_faults={})
    provider.reset()
    resumed(job, provider.key)
    assert provider.stats()["received"] == 0
    resumed(job, provider.key, retry_errors=True)
    assert provider.stats()["by_role"] == {"competitor": 1, "judge": 1}
    assert not any(entry.errors for entry in results.run(job.id).results.leaderboard)


@pytest.mark.parametrize(
    "wanted",
    [
        {"customStages": given(20)},
        {"customStages": given(40), "strategy": "race"},
        {"customStages": given(8), "mode": "variation"},
        {"customStages": given(20), "mode": "training", "iterations": 3},
    ],
    ids=["compare", "race", "variation", "training"],
)
def test_credit_that_keeps_ending_changes_neither_the_result_nor_the_bill(provider, wanted):
    def outcome(job):
        found = results.result(job.id)
        return {
            name: found.get(name) for name in ("decision", "standings", "championPrompt", "holdout")
        }

    wanted = config(prefix="sim", **wanted)
    undisturbed, calls = outcome(finished(wanted, provider.key)), provider.stats()["calls"]
    provider.reset()
    provider.set(credit_calls=calls // 5)
    job = finished(wanted, provider.key)
    for fifth in (2, 3, 4, None):
        assert isinstance(jobs.error_of(job), NoCredit)
        provider.set(credit_calls=fifth and calls * fifth // 5)
        job = resumed(job, provider.key)
    assert (job.status, outcome(job)) == ("finished", undisturbed)
    assert (provider.stats()["calls"], provider.stats()["repeated"]) == (calls, 0)


def test_a_third_of_calls_failing_ends_in_the_same_verdicts(provider):
    wanted = config(prefix="sim", customStages=given(10))
    undisturbed = verdicts(finished(wanted, provider.key))
    provider.reset()
    provider.set(fault_rate=0.3, fault_mix=["429", "5xx", "reset", "cut", "bad_json"])
    job = finished(wanted, provider.key)
    assert sum(provider.stats()["faults"].values()) > 20
    provider.set(fault_rate=0)
    assert verdicts(resumed(job, provider.key, retry_errors=True)) == undisturbed
    assert provider.stats()["repeated"] == 0


def test_a_revoked_key_stops_the_run_and_is_stored_nowhere(provider, home):
    provider.set(pace=0.02)
    job = started(config(prefix="sim", stages=20), provider.key)
    provider.set(revoked=True)
    job = jobs.wait(job.id)
    assert (job.stopped_reason, jobs.error_of(job).exit_code) == ("key", 4)
    assert "Invalid API key" in job.error
    assert not [
        f for f in home.rglob("*") if f.is_file() and provider.key.encode() in f.read_bytes()
    ]


def test_a_cancelled_run_shows_abandoned_calls_as_uncertain_and_resumes(provider):
    provider.set(model_faults={"sim/premium": "stall"})
    job = started(config(prefix="sim", duels=False), provider.key)
    until(lambda: provider.stats()["by_role"].get("judge") == 12)
    with pytest.raises(Conflict):
        runs.resume(job.id, provider.key)
    job = jobs.wait(jobs.cancel(job.id).id)
    spent = results.run(job.id).costs
    assert (job.status, job.stopped_reason, spent.accuracy["unknown"]) == (
        "aborted",
        "cancelled",
        6,
    )
    assert spent.total_usd == pytest.approx(provider.stats()["cost_usd"])
    provider.set(model_faults={})
    assert resumed(job, provider.key).status == "finished"
    assert provider.stats()["repeated"] == 0


def test_a_locked_database_stops_the_spending_and_loses_nothing(provider, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.1)
    provider.set(pace=0.05)
    job = started(config(prefix="sim", stages=10), provider.key)
    until(lambda: provider.stats()["received"])
    with closing(sqlite3.connect(database.database_path(), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        until(lambda: job.id in runner.unsaved())
        assert "database is locked" in jobs.why_stopped(jobs.get(job.id))
        assert provider.stats()["received"] < 50
    job = jobs.wait(job.id)
    assert job.stopped_reason == "storage"
    assert results.run(job.id).costs.total_usd == pytest.approx(provider.stats()["cost_usd"])
    provider.set(pace=0)
    assert resumed(job, provider.key).status == "finished"
    assert provider.stats()["repeated"] == 0


def test_a_judge_that_fails_on_a_newcomer_leaves_earlier_rankings_standing(provider):
    job = finished(config(prefix="sim", referenceJudging=False), provider.key)
    before = verdicts(job)
    provider.set(model_faults={"sim/judge": "down"})
    bought(extending.adding(job.id, CompetitorConfig(model_id="sim/budget"), provider.key))
    assert verdicts(job) == before
    assert results.run(job.id).results.awaited == ["sim/budget"]


def test_replies_outlive_a_process_that_ends_while_the_database_is_locked(provider, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.1)
    provider.set(pace=0.1)
    job = started(config(prefix="sim", customStages=given(5)), provider.key)
    until(lambda: provider.stats()["received"])
    with closing(sqlite3.connect(database.database_path(), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        until(lambda: job.id in runner.unsaved())
        jobs.shutdown()
        until(lambda: job.id not in runner.running())
    assert results.run(job.id).costs.total_usd == pytest.approx(provider.stats()["cost_usd"])
    provider.set(pace=0)
    assert resumed(job, provider.key).status == "finished"
    assert provider.stats()["repeated"] == 0


def test_a_stop_for_the_database_names_its_cause_and_not_the_earlier_gaps(provider):
    provider.set(model_faults={"sim/premium": "down"})
    job = finished(config(prefix="sim"), provider.key)
    assert "sim/premium" in jobs.why_stopped(job)
    locked = replace(job, status="error", stopped_reason="storage", error="database is locked")
    assert "database is locked" in jobs.why_stopped(locked)
