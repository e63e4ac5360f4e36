import json

import pytest

from arena_core.resources import ROOT
from arena_core.services import results
from tests.demo_jobs import config, finished

SAMPLES = ROOT.parent / "shared" / "data" / "prompt-builder-home"
KEYED_BY_DATA = ("ByContestant", "scoreboard", "blindMap", "points", "config")


def paths(value, path=""):
    if isinstance(value, list):
        return {found for one in value for found in paths(one, path)}
    if isinstance(value, dict) and not path.endswith(KEYED_BY_DATA):
        return {path}.union(*(paths(one, f"{path}.{key}") for key, one in value.items()))
    return {path}


def test_the_parts_of_a_run_record_add_up():
    record = results.record(finished(config()).id)
    stages, points = record["stages"], {"resolve": 100, "parcial": 50, "nao": 0}
    assert [stage["index"] for stage in stages] == list(range(6))
    for id, score in record["judgeScoreByContestant"].items():
        verdicts = [stage["referenceJudge"]["verdictByContestant"][id] for stage in stages]
        assert score == pytest.approx(sum(map(points.get, verdicts)) / 6)
    by_role = record["costByRole"]
    assert record["totalCostUsd"] == pytest.approx(sum(one["usd"] for one in by_role.values()))
    assert sum(record["costByContestant"].values()) == pytest.approx(by_role["competitor"]["usd"])
    assert sum(record["scoreboard"].values()) == 6 * (2 + 1)
    assert sum(row["points"] for row in record["standings"]) == 6 * 3


def test_a_listwise_record_maps_its_letters_and_has_no_reference_judge():
    record = results.record(finished(config(referenceJudging=False, stages=1)).id)
    stage = record["stages"][0]
    assert "referenceJudge" not in stage
    assert sorted(stage["judge"]["blindMap"]) == ["A", "B", "C"]
    assert (
        stage["judge"]["judges"][0]["rankedContestantIds"] == stage["judge"]["rankedContestantIds"]
    )


def test_the_runs_of_a_training_form_a_chain_that_ends_in_its_holdout():
    record = results.record(finished(config("training", iterations=2)).id)
    runs = [results.record(id) for id in record["runIds"]]
    assert [run.get("parentRunId") for run in runs] == [None, *record["runIds"][:-1]]
    assert {(run["mode"], run["sessionId"]) for run in runs} == {("variation", record["id"])}
    assert runs[-1]["iteration"] == 2
    assert (
        record["holdout"]["championScore"] == runs[-1]["judgeScoreByContestant"]["holdout-champion"]
    )


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="no sample folder")
def test_records_have_every_field_of_real_ones():
    made = [config(), config(referenceJudging=False), config("training", iterations=2, duels=True)]
    records = [results.record(finished(one).id) for one in made]
    records += [results.record(id) for id in records[-1]["runIds"]]
    theirs = [json.loads(file.read_bytes()) for file in SAMPLES.glob("*/*.json")]
    # No simulated answer fails here.
    assert paths(theirs) - paths(records) == {".stages.responses.errorMsg"}


def test_a_race_lists_only_the_scenarios_that_it_played():
    models = ["demo/premium", "demo/tiny"]
    job = finished(config(strategy="race", stages=80, competitorModelIds=models))
    record = results.record(job.id)
    assert 0 < len(record["stages"]) < record["costByRole"]["datagen"]["calls"]
    assert all(len(stage["responses"]) == 2 for stage in record["stages"])
