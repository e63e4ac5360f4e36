"""A training whose goal is "as good, but shorter or on a cheaper model"."""

import json
from pathlib import Path

import pytest

from arena_core import Arena
from arena_core.demo import hidden
from arena_core.formats.config import RunConfig
from arena_core.formats.config_file import parse_config, to_config_file
from arena_core.ui.wizard.form import Form
from tests.cli.test_decisions import everywhere
from tests.demo_jobs import config

BARE = hidden.book()["prompt"]
RULES = [rule.statement for rule in hidden.rules()]
PADDING = [f"Lembre-se sempre, pela {n}ª vez, de que o cliente merece atenção." for n in range(30)]
KEPT = PADDING[7]


@pytest.fixture
def train(arena):
    def run(flags, prompt, *more, count=20):
        Path("cases.json").write_text(json.dumps(hidden.scenarios(count, 1)))
        shared = "train --scenarios cases.json --judge demo/judge --rewriter demo/learner --json"
        return arena(f"{shared} --iterations 2 {flags} --base-prompt", prompt, *more)

    return run


def test_a_shorter_prompt_is_confirmed_with_its_saving_at_every_door(arena, train):
    base = " ".join([BARE, *RULES, *PADDING])
    flags = "--model demo/premium --goal shorter --margin 25 --min-gain 3 --fail-on-regression"
    done = train(flags, base, "--keep", KEPT, count=60)
    goal, prompt, id = done.data["goal"], done.data["championPrompt"], done.data["sessionId"]
    assert (done.code, done.data["outcome"], goal["outcome"]) == (0, "confirmed", "safe")
    assert -25 < goal["worstCasePp"] < 0 and KEPT in prompt and len(prompt) < 0.7 * len(base)
    tokens = (len(base) - len(prompt)) / 4
    assert goal["savingPerThousandUsd"] == pytest.approx(tokens * 3 / 1000, rel=0.1)
    assert done.data["headline"].startswith("Ship it: the prompt is shorter, and at worst")
    assert all(done.data["headline"] in text for text in everywhere(arena, id, "sessions"))
    assert "the goal is a shorter prompt: --min-gain" in done.err


def test_a_cheaper_model_is_taught_to_match_the_current_one(train):
    done = train("--model demo/premium --goal cheaper:demo/budget --margin 40", BARE, count=30)
    assert (done.data["outcome"], done.data["goal"]["championModelId"]) == (
        "confirmed",
        "demo/budget",
    )
    assert RULES[0] in done.data["championPrompt"]
    result = Arena().result(done.data["sessionId"])
    assert (result.model, result.prompt) == ("demo/budget", done.data["championPrompt"])
    assert "per 1,000 answers" in repr(result)


def test_no_proven_difference_is_not_as_good(arena, train):
    flags = "--model demo/premium --goal cheaper:demo/m95 --rewriter demo/learner-null"
    done = train(f"{flags} --patience 1 --fail-on-regression", " ".join([BARE, *RULES]))
    assert done.code == 9 and "10 of the 20. With 10 scenarios, not even identical" in done.err
    (id,) = [row["id"] for row in arena("sessions list --json").data["sessions"]]
    found = Arena().result(id).to_dict()
    assert (found["outcome"], found["goal"]["outcome"]) == ("unconfirmed", "unproven")


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ("--model demo/tiny --goal cheaper:demo/premium", "has no lower list price"),
        ("--model demo/premium --goal cheaper:demo/tiny", "Only held-out scenarios"),
    ],
)
def test_a_model_that_is_dearer_or_worse_is_not_recommended(train, flags, why):
    done = train(f"{flags} --rewriter demo/learner-null --patience 1", BARE)
    assert why in done.err and done.data["outcome"] == "keep"
    assert done.data["championPrompt"] == BARE
    assert done.data["goal"]["championModelId"] == flags.split()[1]


@pytest.mark.parametrize(
    ("goal", "prompt", "why"),
    [
        ("faster", BARE, "must be better, shorter or cheaper:MODEL"),
        ("cheaper", BARE, "must be better, shorter or cheaper:MODEL"),
        ("cheaper:demo/premium", BARE, "other than the one in use"),
        ("cheaper:demo/judge", BARE, "cannot judge its own answers"),
        ("shorter", " ", "as good as the prompt in use"),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(train, goal, prompt, why):
    assert why in train(f"--model demo/premium --goal {goal}", prompt).error["message"]


def test_the_goal_survives_the_file_and_the_wizard():
    models = {"contestant": "demo/premium", "judges": ["demo/judge"], "datagen": "demo/writer"}
    file = {"format": "arena-config@1", "mode": "training", "theme": "Livraria", "models": models}
    config = parse_config(
        file | {"prompt": {"text": BARE}, "goal": "cheaper:demo/tiny", "margin": 5}
    )
    assert config.stages == 120 and config.experiment.tested_models == ["demo/tiny", "demo/premium"]
    assert parse_config(to_config_file(config)) == config == RunConfig.parse(config.wire())
    assert Form.of(config).config() == config


def test_a_cheaper_model_that_breaks_a_veto_is_not_recommended():
    veto = {"name": "No ticket", "check": "not-contains:Protocolo", "veto": True}
    fields = {"goal": "cheaper:demo/budget", "contestantModelId": "demo/premium", "margin": 50}
    done = Arena().train(
        config("training", **fields, stages=20, iterations=2, patience=1, criteria=[veto]).wire()
    )
    assert (done.outcome, done.prompt, done.model) == ("vetoed", None, None)
