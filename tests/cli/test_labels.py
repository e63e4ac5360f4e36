from pathlib import Path

from arena_core.services import runs
from tests.labelled import RULE, recorded, sheet


def test_a_judge_is_taught_kept_and_made_cheaper(arena):
    id = recorded(44, houseRules="Be kind.").id
    Path("labels.csv").write_text(sheet(44))
    assert arena(f"labels import {id} labels.csv --blind --json").data["labels"] == 44
    price = arena(f"labels teach {id} --dry-run --json").data["estimate"]
    first = arena(f"labels teach {id} --json").data
    assert (first["guidance"], first["recommended"], first["measure"]["after"]) == (RULE, True, 100)
    assert price["low"] <= first["totalCostUsd"] <= price["high"]

    Path("own.txt").write_text("Pass: Return unused shoes with receipt 2. I guarantee it.")
    assert "copies a labelled case" in arena(f"labels teach {id} --guidance-file own.txt").err
    cheaper = arena(f"labels teach {id} --judge demo/budget --json").data["measure"]
    assert (cheaper["outcome"], cheaper["labels"], cheaper["tryNumber"]) == ("cheaper", 44, 2)
    assert cheaper["savingPerThousandUsd"] > 0 and cheaper["worstCasePp"] < -8
    assert arena(f"labels keep {id} SAC").code == 0

    Path("own.txt").write_text(RULE)
    both = arena(f"labels teach {id} --guidance-file own.txt --judge demo/budget")
    assert "Recommended" in both.out and "This is try 3" in both.out
    assert arena(f"labels keep {id} SAC").code == 0
    again = arena(f"runs regrade {id} --standard SAC --json").data
    config = runs.config_of(again["runId"])
    assert (config.guidance, config.house_rules) == (RULE, "Be kind.")
    assert config.judge_model_ids == ["demo/budget"]
    assert again["judgeScoreByContestant"] == {"recorded/bot": 25}
