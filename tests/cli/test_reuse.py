import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from arena_core.services import runs
from tests.demo_jobs import config, finished, given
from tests.provider import Provider


@pytest.fixture
def run(arena, provider, monkeypatch, tmp_path):
    """It gives the result, with `sent`: the calls that reached the provider, by model."""
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)
    usual = {
        "customStages": given(2),
        "competitorModelIds": ["sim/premium", "sim/tiny"],
        "current": "sim/premium",
        "referenceModelId": "sim/writer",
        "duels": False,
        "budgetUsd": 1,
        "reuse": True,
    }

    def call(*flags, command="compare", **fields):
        file = tmp_path / "config.json"
        file.write_text(json.dumps(config(prefix="sim", **usual | fields).wire()))
        provider.reset()
        done = arena(f"{command} --json -c", file, *flags)
        sent = Counter(one["model"].removeprefix("sim/") for one in provider.requests)
        return done.data | {"sent": dict(sent)}

    return call


def rows(home, query, *values):
    with closing(sqlite3.connect(home / "arena.db")) as db, db:
        return db.execute(query, values).fetchall()


def test_a_second_run_buys_only_the_rival_and_outlives_the_first(run, arena, home):
    first = run()
    whole = run(command="estimate", reuse=False)["estimate"]
    foreseen = run(command="estimate")["estimate"]
    assert foreseen["byRole"]["gabarito"] == pytest.approx(0, abs=whole["byRole"]["gabarito"] / 50)
    assert foreseen["point"] + foreseen["reusedUsd"] == pytest.approx(whole["point"])
    assert foreseen["high"] < whole["high"]

    second = run()
    id = second["runId"]
    assert second["sent"] == {"tiny": 2}
    assert second["reusedByRole"]["competitor"] == second["reusedByRole"]["gabarito"] == 2
    assert second["totalCostUsd"] + second["reusedUsd"] == pytest.approx(first["totalCostUsd"])
    assert rows(home, "SELECT DISTINCT model FROM v_calls WHERE job_id = ?", id) == [("sim/tiny",)]
    answers = """SELECT answer, verdict, latency_ms, cost_usd FROM v_answers
        WHERE run_id = ? AND contestant_id = 'sim/premium' AND reused = ? ORDER BY scenario"""
    bought = rows(home, answers, first["runId"], False)
    assert len(bought) == 2 and rows(home, answers, id, True) == bought

    assert arena(f"runs delete {first['runId']} --yes").code == 0
    assert rows(home, answers, id, True) == bought
    assert "Reused from earlier runs" in arena(f"runs show {id}").out
    assert run()["sent"] == first["sent"]  # a copy of deleted text is not passed on


def test_what_is_asked_afresh(run, home, monkeypatch):
    everything = run()["sent"]
    assert run("--no-reuse")["sent"] == run("--fail-under", 0)["sent"] == everything
    assert run(current=None)["sent"] == {"premium": 2, "tiny": 2}
    assert run(repeats=2)["sent"]["premium"] == 2
    assert run(maxOutputTokens=1000)["sent"]["premium"] == 2
    marked = given(2, vars={"name": "Regra"}, personal=["name"])
    assert "reusedUsd" not in run(customStages=marked)
    with closing(Provider()) as elsewhere, monkeypatch.context() as changed:
        changed.setenv("OPENROUTER_BASE_URL", elsewhere.url)
        assert "reusedUsd" not in run()
    rows(home, "UPDATE call SET started_at = date('now', '-31 days') WHERE reused_from IS NULL")
    assert run()["sent"] == everything


def test_a_check_asks_its_contestant_again(run, arena, provider):
    arena(f"suites create Clinic --from {run()['runId']} --contestant sim/premium --budget 1")
    provider.reset()
    assert arena("check Clinic --budget 1 --json").data["outcome"] == "passed"
    assert [one["model"] for one in provider.requests] == ["sim/premium"] * 2


def test_grading_again_by_the_same_judge_is_free_unless_reuse_is_off(run, arena):
    again = f"runs regrade {run()['runId']} --judge sim/judge --budget 1 --json"
    assert arena(again).data["totalCostUsd"] == 0
    assert arena(again, "--no-reuse").data["totalCostUsd"] > 0


def test_a_conversation_is_reused_whole_or_not_at_all(run):
    talk = given(1, followUps=["E depois?"])
    run(customStages=talk)
    assert "premium" not in run(customStages=talk)["sent"]
    assert run(customStages=given(1, followUps=["E hoje?"]))["sent"]["premium"] == 2


def test_run_again_has_the_same_scenarios_and_reuses_their_references(home):
    first = finished(config(stages=2, reuse=True))
    again = finished(runs.config_to_repeat(first.id))
    asked = "SELECT question, context, reference FROM v_scenarios WHERE run_id = ?"
    assert rows(home, asked, first.id) == rows(home, asked, again.id)
    roles = rows(home, "SELECT DISTINCT role FROM v_calls WHERE job_id = ?", again.id)
    assert roles == [("competitor",)]
