"""Why a contestant fails, and trying a fix, from the command line."""

import io
import json
import sqlite3
from pathlib import Path

import openpyxl
import pytest

from arena_core.demo import explaining, hidden
from arena_core.errors import InvalidInput
from arena_core.services import explaining as explanations
from arena_core.services import (
    exports,
    failures,
    fixing,
    jobs,
    preflight,
    review,
    runs,
    scenario_sets,
)
from arena_core.store.trials import TrialId
from tests import demo_jobs

TINY = "sim/tiny"


@pytest.fixture(autouse=True)
def _key(provider, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)


def shop(count=12, prefix="demo", **fields):
    """A run in the world whose true causes are known."""
    config = {
        "customStages": hidden.scenarios(count, "failures"),
        "basePrompt": hidden.book()["prompt"],
        "competitorModelIds": [f"{prefix}/m50"],
        "datagenModelId": None,
        "duels": False,
    }
    return demo_jobs.finished(demo_jobs.config(prefix=prefix, **config | fields)).id


def recorded(answers, **fields):
    """`answers` holds, for each contestant, a string with y for each right answer and n for each
    wrong one. A check grades them, so there is no noise."""
    scenarios = [
        {
            "question": f"Pergunta {n}?",
            "checks": ["contains:yes"],
            "answers": {
                name: {"y": "yes", "n": "no"}[own[n]]
                for name, own in answers.items()
                if own[n] != " "
            },
        }
        for n in range(len(next(iter(answers.values()))))
    ]
    config = {"customStages": scenarios, "competitorModelIds": [f"recorded/{n}" for n in answers]}
    config["judgeModelIds"] = []
    return demo_jobs.finished(demo_jobs.config(prefix="sim", **config | fields)).id


def explain(arena, id, *more):
    return arena(f"runs explain {id} --model sim/judge --budget 1 --json", *more)


def counted(data):
    groups = [*data["causes"], *data["unexplained"].values()]
    listed = [(one["stageIndex"], one["repeat"]) for group in groups for one in group["trials"]]
    assert len(set(listed)) == sum(group["count"] for group in groups) == data["failures"]
    return sorted(listed)


def test_causes_are_counted_from_the_trials_and_go_with_the_run(arena, provider, home):
    id = shop(10, repeats=2)
    record = arena(f"runs show {id} --json").data["run"]
    provider.reset()
    price = arena(f"runs explain {id} --model sim/judge --dry-run --json").data["estimate"]
    assert not provider.requests

    data = explain(arena, id).data
    with sqlite3.connect(home / "arena.db") as db:
        failed = db.execute("SELECT scenario, repeat FROM grade WHERE verdict != 'resolve'")
        assert counted(data) == sorted(failed)
    assert 2 < len(data["causes"]) <= 6
    scenarios = hidden.scenarios(10, "failures")
    for cause in data["causes"]:
        for one in cause["trials"] if "rule:" in cause["name"] else ():
            rules = hidden.rules_of(scenarios[one["stageIndex"]]["question"])
            assert cause["name"].partition(": ")[2] in [rule.name for rule in rules]
    billed = data["explanation"]["totalCostUsd"]
    assert price["low"] < billed < price["high"]
    assert arena(f"runs show {id} --json").data["run"] == record

    provider.reset()
    assert explain(arena, id).data["causes"] == data["causes"]
    assert not provider.requests
    name = data["causes"][0]["name"]
    assert name in exports.export(id, "html").data.decode()
    sheet = openpyxl.load_workbook(io.BytesIO(exports.export(id, "xlsx").data)).active
    assert (name, data["causes"][0]["count"]) in [row[:2] for row in sheet.values]

    assert arena(f"runs delete {id} --yes").code == 0
    with sqlite3.connect(home / "arena.db") as db:
        assert name not in "".join(db.iterdump())
        spent = db.execute("SELECT total(cost_usd) FROM call WHERE role = 'rewriter'").fetchone()
    assert spent[0] == pytest.approx(billed)


def test_what_everyone_fails_is_flagged_free_and_a_gap_is_no_failure(arena, provider):
    id = recorded({"a": "yyynny", "b": "nnynn ", "c": "yny nn"})
    provider.reset()
    data = arena(f"runs failures {id} --contestant recorded/b --json").data
    assert (data["graded"], counted(data)) == (5, [(0, 0), (1, 0), (3, 0), (4, 0)])
    assert data["notes"] == ["1 missing verdict is a gap, not a failure."]
    assert data["failedByAll"]["scenarios"] == [{"stageIndex": 4, "question": "Pergunta 4?"}]
    assert data["failedByAll"]["enoughContestants"]
    contrast = data["contrast"]
    assert (contrast["contestantId"], contrast["standing"]) == ("recorded/a", "leader")
    assert [one["stageIndex"] for one in contrast["scenarios"]] == [0, 1]
    assert not provider.requests

    assert "cannot be mixed" in explain(arena, id, "--model", "demo/judge").error["message"]
    arena(f"runs remove {id} recorded/c")
    assert "too few" in arena(f"runs failures {id}").out


def test_an_invented_id_is_refused_and_only_what_is_missing_is_bought(arena, provider, writes):
    id = recorded({"a": "y" * 23, "b": "n" * 23})

    def careless(request):
        assigned = json.loads(explaining.assign(request))["assigned"]
        wrong = {"f99": "A"} if len(assigned) == 3 else {"f1": "F", "f2": "none"}
        wrong = {label: {"cause": cause} for label, cause in wrong.items()}
        return json.dumps({"assigned": assigned | wrong, "count": 1000})

    writes("assign", careless)
    data = explain(arena, id, "--contestant", "recorded/b").data
    assert len(counted(data)) == 23
    assert [cause["count"] for cause in data["causes"]] == [16]
    assert {k: v["count"] for k, v in data["unexplained"].items()} == {
        "unassigned": 2,
        "unreadable": 5,
    }
    assert data["contrast"]["standing"] == "winner"
    assert data["contrast"]["differences"] == ["It uses the words that the check looks for."]

    writes("assign", explaining.assign)
    provider.reset()
    data = explain(arena, id, "--contestant", "recorded/b").data
    assert (data["causes"][0]["count"], list(data["unexplained"])) == (21, ["unassigned"])
    assert len(provider.requests) == 1


def test_people_s_verdicts_count_and_outdate_the_causes(arena, provider, monkeypatch):
    id = recorded({"a": "nnyy"})
    monkeypatch.setenv("ARENA_LANG", "pt")
    assert explain(arena, id).data["causes"][0]["name"] == "Não traz o texto exato da verificação"
    monkeypatch.setenv("ARENA_LANG", "en")
    review.override(TrialId(id, 0, "recorded/a"), "resolve")
    review.override(TrialId(id, 3, "recorded/a"), "nao", "Foi grosseiro.")

    data = arena(f"runs failures {id} --json").data
    assert data["explanation"]["stale"]
    assert counted(data) == [(1, 0), (3, 0)]
    assert (data["causes"][0]["count"], data["unexplained"]["unread"]["count"]) == (1, 1)
    assert data["unexplained"]["unread"]["examples"][0]["reason"] == "Foi grosseiro."
    assert "The grades have changed" in exports.export(id, "html").data.decode()
    assert not explain(arena, id).data["explanation"]["stale"]
    assert "Foi grosseiro." in provider.requests[-1]["messages"][-1]["content"]

    review.count_human_verdicts(id, False)
    assert counted(arena(f"runs failures {id} --json").data) == [(0, 0), (1, 0)]


def test_a_failed_call_needs_no_model(arena, provider):
    provider.set(model_faults={TINY: "moderation"})
    id = shop(4, "sim", competitorModelIds=["sim/m50", TINY])
    provider.reset()
    [cause] = explain(arena, id, "--contestant", TINY).data["causes"]
    assert (cause["count"], cause["byCode"]) == (4, True)
    assert cause["description"] == "Blocked by moderation (4)."
    assert not provider.requests


def test_marked_columns_stay_masked(arena, provider):
    scenario = {
        "question": "Sou {{nome}}.",
        "vars": {"nome": "Zuleica Prado"},
        "personal": ["nome"],
    }
    id = shop(customStages=[scenario | {"checks": ["contains:zzz"]}])
    provider.reset()
    assert explain(arena, id).data["causes"]
    assert "Sou [" in str(provider.requests)
    assert "Zuleica" not in str(provider.requests)


def test_a_fix_can_win_only_on_fresh_scenarios(arena):
    id = shop(20)
    explain(arena, id)
    drafted = arena(f"runs fix {id} --cause 1 --model sim/learner --budget 1 -o new.txt --json")
    assert drafted.data["before"] == hidden.book()["prompt"]
    assert any(rule.statement in Path("new.txt").read_text() for rule in hidden.rules())

    Path("new.txt").write_text("\n".join(rule.statement for rule in hidden.rules()))
    same = arena(f"runs try-fix {id} --prompt-file new.txt --budget 5 --json").data
    decision = same["decision"]
    assert decision["comparisons"][0]["ci95Pp"][0] > 0
    assert (decision["outcome"], decision["winner"]) == ("undecided", None)
    assert "is not proof" in " ".join(same["notes"])
    assert "is not proof" in exports.export(same["runId"], "html").data.decode()
    for command in ("winner", f"diff {id}"):
        assert "is not proof" in arena(f"runs {command} {same['runId']}").out

    seen, new = hidden.scenarios(20, "failures"), hidden.scenarios(20, "fresh")
    scenario_sets.create("Mixed", demo_jobs.config(customStages=seen[:5] + new).given)
    fresh = arena(f"runs try-fix {same['runId']} --set Mixed --budget 5 --json").data
    assert fresh["decision"]["winner"] == decision["leader"]
    assert fresh["decision"]["comparisons"][0]["n"] == 20
    assert "is not proof" not in " ".join(fresh["notes"])
    back = runs.config_of(fresh["runId"]).changed(custom_stages=[*new[1:], seen[0]])
    assert [one.fitted for one in back.experiment.contestants] == [None, True]
    of_the_fix = fixing.Trying(contestant=decision["leader"], prompt="Seja breve.", set="Mixed")
    with pytest.raises(InvalidInput, match="already had"):
        fixing.plan_test(fresh["runId"], of_the_fix)


def test_kept_passages_hold_for_a_fix_of_a_fix():
    kept = demo_jobs.BASE_PROMPT[:20]
    config = demo_jobs.config("variation", stages=1, keepPassages=[kept], maxPromptChars=900)
    plan = fixing.plan_test(demo_jobs.finished(config).id, fixing.Trying(prompt="Seja breve."))
    assert (plan.config.keep_passages, plan.config.max_prompt_chars) == ([kept], 900)
    assert f"The new prompt lacks a kept passage: {kept.strip()}" in plan.warnings


def test_no_fix_is_written_from_a_holdout_or_without_a_prompt(arena):
    Path("new.txt").write_text("Seja breve.")
    config = {"customStages": hidden.scenarios(24, 1), "basePrompt": hidden.book()["prompt"]}
    config |= {"optimizerModelId": "demo/learner", "iterations": 2}
    training = demo_jobs.finished(demo_jobs.config("training", **config)).id
    assert explain(arena, training).data["causes"]
    for id, why in ((training, "held-out"), (recorded({"a": "n"}), "no prompt")):
        for command in (f"fix {id} --cause 1", f"try-fix {id} --prompt-file new.txt"):
            assert why in arena(f"runs {command} --budget 1 --json").error["message"]


def test_conversations_are_read_whole_with_their_broken_criteria(arena, provider):
    talks = demo_jobs.given(2, followUps=["E no sábado?"])
    id = shop(customStages=talks, criteria=[{"name": "Assina", "check": "contains:Att."}])
    [cause] = explain(arena, id).data["causes"]
    assert (cause["name"], cause["count"]) == ("Breaks a criterion: Assina", 2)
    assert "[2] user: E no sábado?" in provider.requests[-1]["messages"][-1]["content"]


def test_a_stop_keeps_what_was_read(arena, provider):
    id = recorded({"a": "n" * 40})
    provider.set(credit_calls=3)
    stopped = explain(arena, id)
    assert stopped.code
    provider.set(credit_calls=None)
    stopped = arena(f"runs failures {id} --json")
    assert 0 < stopped.data["unexplained"]["unread"]["count"] < len(counted(stopped.data))
    data = explain(arena, id).data
    assert (data["causes"][0]["count"], data["unexplained"]) == (40, {})
    assert provider.stats()["calls"] == 1 + 40 / 10


def test_the_suggested_budget_fits_a_dear_model_s_largest_call():
    id = recorded({"a": "nn"})
    offer = explanations.offer(failures.of(id), explanations.Asked(model="sim/premium"))
    assert jobs.wait(offer.start(preflight.clear(offer.plan)).id).status == "finished"
