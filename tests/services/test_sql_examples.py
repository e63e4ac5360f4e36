"""Each example query, against figures worked out without SQL."""

import tomllib
from collections import defaultdict
from statistics import fmean

import pytest
from pytest import approx
from sqlmodel import select

from arena_core.domain.verdict import VALUE
from arena_core.resources import DATA
from arena_core.services import results, review, sql
from arena_core.store.database import reading, writing
from arena_core.store.tables import CallRow, GradeRow, JobRow, TrialRow
from tests.demo_jobs import config, finished

EXAMPLES = tomllib.loads((DATA / "sql" / "examples.toml").read_text("utf-8"))


def rows(name):
    found = sql.query(EXAMPLES[name]["sql"])
    return [dict(zip(found.columns, row, strict=True)) for row in found.rows]


def stored(table):
    with reading() as db:
        return db.exec(select(table)).all()


@pytest.fixture
def run():
    """Categorised, with one verdict missing."""
    scenarios = [{"question": f"Pergunta {n}?", "category": "ab"[n % 2]} for n in range(8)]
    job = finished(config(customStages=scenarios))
    with writing() as db:
        db.get_one(GradeRow, (job.id, 0, "demo/premium", 0, "")).verdict = None
    return job


def test_the_latest_runs_examples_agree_with_its_page(run):
    finished(config("training", iterations=2, techniqueIds=["persona"]))  # later, but not a run
    shown = results.run(run.id).results
    board = rows("leaderboard")
    assert {row["contestant"]: row["score"] for row in board} == approx(shown.scores, abs=0.051)
    assert [(row["contestant"], row["verdicts"]) for row in board if row["missing"]] == [
        ("demo/premium", 7)
    ]
    categories = rows("categories")
    assert len(categories) == 6
    for row in categories:
        expected = shown.by_category[row["category"]][row["contestant"]]
        assert (row["score"], row["verdicts"]) == approx(expected, abs=0.051)
    wrong = rows("wrong_answers")
    assert len(wrong) == sum(cell.verdict == "nao" for cell in shown.gradebook.trials) > 0
    assert all(row["reason"] for row in wrong)


def test_examples_across_runs_skip_missing_verdicts_and_keep_simulated_runs_apart(run):
    real = finished(config(stages=2))
    with writing() as db:
        db.get_one(JobRow, real.id).simulated = False
    cells = [cell for cell in results.run(run.id).results.gradebook.trials if cell.verdict]
    hardest = {row["question"]: row["score"] for row in rows("hardest") if row["simulated"]}
    assert hardest["Pergunta 0?"] == approx(
        100 * fmean(VALUE[cell.verdict] for cell in cells if cell.scenario == 0)
    )
    assert len(hardest) == 8
    own = [cell for cell in cells if cell.contestant == "demo/premium"]
    price = {(row["model"], row["simulated"]): row for row in rows("price_of_quality")}
    resolved = sum(cell.verdict == "resolve" for cell in own)
    assert price["demo/premium", 1]["usd_per_1000"] == approx(
        1000 * sum(cell.cost_usd for cell in own) / resolved, abs=1e-4
    )
    assert [(row["simulated"], row["answers"]) for row in rows("reliability")] == [
        *[(0, 2)] * 3,
        *[(1, 8)] * 3,
    ]


def test_a_trainings_carried_answers_and_its_cost_count_once():
    job = finished(config("training", thrifty=True, iterations=3))
    bought = [call for call in stored(CallRow) if call.role == "competitor"]
    (model,) = rows("reliability")
    assert model["answers"] == len(bought) < len(stored(TrialRow))
    assert model["mean_ms"] == approx(fmean(call.latency_ms for call in bought), abs=0.51)
    assert review.calibration(job.id).unlabelled == len(bought)
    billed = sum(call.cost_usd for call in stored(CallRow))
    assert sum(row["cost_usd"] for row in rows("spending")) == approx(billed, abs=1e-5)
    by_model = defaultdict(float)
    for call in stored(CallRow):
        by_model[call.started_at[:7], call.model] += call.cost_usd
    monthly = {(row["month"], row["model"]): row["cost_usd"] for row in rows("spending_by_model")}
    assert monthly == approx(by_model, abs=1e-6)
    (training,) = rows("trainings")
    assert training["outcome"] == results.training(job.id)[0].outcome
    assert training["cost_usd"] == approx(billed, abs=1e-4)
    assert rows("techniques") == []  # a round races its variants on chosen scenarios


def test_techniques_are_compared_with_the_original():
    shown = results.run(finished(config("variation")).id).results
    gains = defaultdict(float)
    for id, one in shown.contestants.items():
        if one.technique_id:
            gains[one.technique_id] = shown.scores[id] - shown.scores["original"]
    assert len(gains) == 4
    assert {row["technique"]: row["gain"] for row in rows("techniques")} == approx(gains, abs=0.051)


def test_the_judges_examples_agree_with_the_review(run):
    swaps = review.calibration(run.id).swaps
    (row,) = rows("swaps")
    assert (row["duels"], row["changed_pct"]) == approx(
        (swaps.judged, 100 * swaps.changed / swaps.judged), abs=0.051
    )
    said = results.run(run.id).results.verdicts[1]
    review.override(review.TrialId(run.id, 1, "demo/premium"), said["demo/premium"], "agreed")
    other = "nao" if said["demo/tiny"] != "nao" else "resolve"
    review.override(review.TrialId(run.id, 1, "demo/tiny"), other, "disagreed")
    assert [row["note"] for row in rows("disagreements")] == ["disagreed"]


def test_the_examples_on_conversations_agree_with_their_transcripts():
    talks = [{"question": f"Pergunta {n}?", "followUps": ["E agora?"]} for n in range(3)]
    job = finished(config(customStages=talks, tools=[{"name": "track"}]))
    trials = [one for at in range(3) for one in results.scenario(job.id, at).answers]
    calls = sum(said.role == "tool" for one in trials for said in one.messages)
    assert sum(row["calls"] for row in rows("tools")) == calls > 0
    poor = [one.deciding_turn for one in trials if one.verdict != "resolve"]
    assert sorted(row["turn"] for row in rows("deciding_turns")) == sorted(poor) != []
