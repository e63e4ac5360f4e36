"""What a run concludes when grades are missing, change, or come from people."""

import json
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest

from arena_core.services import review
from tests.demo_jobs import given


@pytest.fixture
def compare(arena, provider, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)

    def run(models, scenarios, flags="", **fields):
        config = {
            "theme": "Clinic",
            "stages": len(scenarios),
            "customStages": scenarios,
            "competitorModelIds": [f"sim/{name}" for name in models.split()],
            "judgeModelIds": ["sim/judge"],
            "duels": False,
        }
        Path("run.json").write_text(json.dumps(config | fields))
        return arena(f"compare --config run.json --budget 5 --json {flags}")

    return run


def exported(arena, id):
    """The words of the report and of the workbook's summary."""
    for name in ("out.html", "out.xlsx"):
        assert arena("runs export", id, "-o", name).code == 0
    summary = openpyxl.load_workbook(BytesIO(Path("out.xlsx").read_bytes())).worksheets[0]
    cells = " ".join(str(row[0]) for row in summary.values)
    return [Path("out.html").read_text("utf-8"), cells]


def everywhere(arena, id, noun="runs"):
    return [
        arena(f"{noun} show", id).out,
        arena(f"{noun} show --json", id).out,
        *exported(arena, id),
    ]


def listed(arena, noun="runs"):
    return arena(f"{noun} list --json").data[noun][0]


def test_one_model_of_eleven_that_is_not_served_is_named_and_can_be_set_aside(
    arena, compare, provider
):
    provider.set(model_faults={"sim/m50": "404"})
    models = " ".join(f"m{skill}" for skill in range(25, 80, 5))
    done = compare(models, given(3), "--fail-under 1")
    assert done.code == 9 and "sim/m50 lacks 3 of 3 verdicts" in done.error["message"]
    id = listed(arena)["id"]
    for words in everywhere(arena, id):
        assert "sim/m50 lacks 3 of 3 verdicts (No endpoint serves this model" in words

    without = arena("runs remove --json", id, "sim/m50").data
    assert (without["decision"]["outcome"], without["setAside"]) == ("undecided", ["sim/m50"])
    assert [one["n"] for one in without["decision"]["comparisons"]] == [3] * 9
    assert listed(arena)["outcome"] == "undecided"
    back = arena("runs remove --undo --json", id, "sim/m50").data["decision"]
    assert back["outcome"] == listed(arena)["outcome"] == "inconclusive"
    assert [(one["id"], one["failure"]) for one in back["gaps"]] == [("sim/m50", "not_found")]
    assert "sim/m45" in arena("runs remove --json", id, "nobody").error["message"]


def test_rows_that_share_a_question_both_count_unless_they_are_the_same(compare):
    rows = [{"question": "Hours?", "checks": [check]} for check in ("not-is-json", "is-json")]
    done = compare("m90 m20", [*rows, rows[0]], judgeModelIds=[]).data
    assert done["judgeScoreByContestant"] == {"sim/m90": 50, "sim/m20": 50}


def test_human_verdicts_undo_an_elimination_at_every_door(arena, compare):
    done = compare("m95 m20", given(20, reference="Sim."), strategy="race").data
    id = done["runId"]
    assert done["decision"]["winner"] == "sim/m95"
    record = arena("runs show --json", id).data["run"]
    assert record["eliminated"] == {"sim/m20": 10}
    for stage in record["stages"]:
        review.override(review.TrialId(id, stage["index"], "sim/m20"), "resolve", "Short is fine")
        review.override(review.TrialId(id, stage["index"], "sim/m95"), "nao")

    record = arena("runs show --json", id).data["run"]
    assert record["decision"]["winner"] == listed(arena)["leader"] == "sim/m20"
    assert record["judgeDecision"] == done["decision"]
    assert "Short is fine" in [one.get("note") for one in record["reviews"]]
    for words in everywhere(arena, id):
        assert "sim/m20 wins." in words and "By the judge alone: sim/m95 wins." in words
    review.count_human_verdicts(id, False)
    assert arena("runs winner --json", id).data["decision"] == done["decision"]
    assert listed(arena)["leader"] == "sim/m95"


def test_a_verdict_on_a_failed_answer_does_not_pass_to_its_retry(arena, compare, provider):
    provider.set(model_faults={"sim/m95": "moderation"})
    id = compare("m95 m20", given(1), judgeModelIds=[], checks=["not-is-json"]).data["runId"]
    review.override(review.TrialId(id, 0, "sim/m95"), "parcial", "Right to refuse")
    assert arena("runs show --json", id).data["run"]["judgeScoreByContestant"]["sim/m95"] == 50
    provider.set(model_faults={})
    arena("runs resume --retry-errors --json", id)
    record = arena("runs show --json", id).data["run"]
    assert record["judgeScoreByContestant"]["sim/m95"] == 100
    assert [(one["note"], one["superseded"]) for one in record["reviews"]] == [
        ("Right to refuse", True)
    ]


def test_answers_cut_by_the_users_cap_are_counted_at_every_door(arena, compare):
    done = compare("m90 m20", given(2, maxTokens=5)).data
    assert done["decision"]["cut"] == {"sim/m90": 2, "sim/m20": 2}
    for words in everywhere(arena, done["runId"]):
        assert "4 answers were cut by the length limit" in words


def test_a_slow_pattern_is_named_and_its_offender_passes_no_gate(arena, compare):
    slow = r"regex:^(\S+\s*){1,12}$"
    done = compare("m95 m20", given(1), "--fail-under 0", judgeModelIds=[], checks=[slow])
    assert done.code == 9
    assert f"too slow on long answers: {slow}" in done.error["message"]


def test_an_unknown_cost_is_not_the_cheapest(arena, compare, provider):
    provider.set(model_faults={"sim/m90": "no_usage"})
    done = compare("m95 m90", given(5), judgeModelIds=[], checks=["not-is-json"]).data
    record = arena("runs show --json", done["runId"]).data["run"]
    assert record["costByContestant"]["sim/m90"] is None
    assert ["costUsd" in one for one in record["stages"][0]["responses"]] == [True, False]
    for words in everywhere(arena, done["runId"]):
        assert "The cost is unknown for: sim/m90." in words and "cheapest" not in words


def test_retrying_the_errors_that_lost_a_race_undoes_the_elimination(arena, compare, provider):
    provider.set(model_faults={"sim/m95": "moderation"})
    lost = compare("m95 m60", given(30, reference="Sim."), strategy="race").data
    assert lost["decision"]["winner"] == "sim/m60"
    provider.set(model_faults={})
    decision = arena("runs resume --retry-errors --json", lost["runId"]).data["decision"]
    assert decision["leader"] == "sim/m95" and decision["comparisons"][0]["meanDiffPp"] > 0


def train(arena, **scenario_fields):
    config = {
        "mode": "training",
        "theme": "Clinic",
        "stages": 4,
        "customStages": given(4, **scenario_fields),
        "contestantModelId": "sim/m50",
        "basePrompt": "Atenda o paciente com base na política da clínica.",
        "judgeModelIds": ["sim/judge"],
        "iterations": 2,
        "thrifty": True,  # so that each request is a trial
    }
    Path("run.json").write_text(json.dumps(config))
    return arena("train --config run.json --budget 5 --fail-under 0 --json")


def test_a_training_counts_the_answers_that_were_cut(arena, paid, provider):
    notes = train(arena, maxTokens=5).data["notes"]
    cut = sum(one["model"] == "sim/m50" and "Posso" in str(one) for one in provider.requests)
    assert f"In the rounds, {cut} answers were cut by the length limit." in notes


def test_a_training_whose_every_answer_failed_recommends_nothing(arena, paid, provider):
    provider.set(model_faults={"sim/m50": "moderation"})
    assert train(arena).code != 0
    found = listed(arena, "sessions")
    assert found["outcome"] == "no_answer"
    for words in everywhere(arena, found["id"], "sessions"):
        assert "The model did not answer." in words and "moderation" in words
        assert "Keep the original" not in words and "The prompt to use" not in words
