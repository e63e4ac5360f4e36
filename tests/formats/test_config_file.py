import json
from contextlib import suppress

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_core.errors import InvalidInput
from arena_core.formats.config import RunConfig
from arena_core.formats.config.fields import DEFAULT_SCENARIOS
from arena_core.formats.config_file import (
    config_format,
    example,
    json_schema,
    parse_config,
    to_config_file,
)
from arena_core.formats.text import read_json
from arena_core.resources import ROOT
from arena_core.services.planning import models_of

MODELS = {"datagen": "g/g", "judges": ["j/j"], "competitors": ["a/a", "b/b"], "contestant": "a/a"}
FILE = {"format": "arena-config@1", "mode": "compare", "theme": "Loja", "models": MODELS}
PLAIN = {
    "theme": "Loja",
    "stages": 2,
    "datagenModelId": "g/g",
    "judgeModelIds": ["j/j"],
    "competitorModelIds": ["a/a", "b/b"],
}
EVERYTHING = {
    "reuse": False,
    "tools": [{"name": "track", "results": [{"reply": "late"}]}],
    "maxToolSteps": 4,
    "userModelId": "acme/customer",
    "monthlyAnswers": 250_000,
    "houseRules": "Never prescribe.",
    "criteria": [
        {"name": "Tone", "rule": "Is polite."},
        {"name": "No", "check": "is-json", "veto": True},
    ],
    "guidance": "Brevity is no fault.",
    "name": "Rodada de março",
    **PLAIN,
    "mode": "training",
    "strategy": "race",
    "thrifty": True,
    "scenarioBrief": "brief",
    "scenarioKind": "script",
    "likeGiven": True,
    "customStages": [{"question": "a"}, {"question": "b"}, {"question": "c"}],
    "scenarioSeed": [{"question": "q", "maxTokens": 70, "vars": {"x": "1"}, "checks": ["is-json"]}],
    "competitorConfigs": [
        {"modelId": "a/a", "temperature": 0.5, "reasoningLevel": "low"},
        {"modelId": "b/b", "label": "B", "systemPrompt": "Its own"},
    ],
    "current": "B",
    "margin": 5,
    "contestantModelId": "a/a",
    "temperature": 0.3,
    "basePrompt": "Keep this.",
    "promptOptimization": False,
    "optimizerModelId": "r/r",
    "techniqueIds": ["cot"],
    "manualVariants": [{"label": "B", "systemPrompt": "Other"}],
    "keepPassages": ["Keep"],
    "maxPromptChars": 900,
    "goal": "better",
    "iterations": 7,
    "minGain": 4,
    "holdoutRatio": 0.25,
    "patience": 2,
    "feedbackDriven": False,
    "referenceJudging": False,
    "referenceModelId": "f/f",
    "judgePasses": 2,
    "checks": ["contains:x"],
    "duels": True,
    "finalists": 4,
    "duelShortcut": False,
    "reasoning": {"judge": "high"},
    "maxOutputTokens": 321,
    "timeoutMs": 5000,
    "concurrency": 3,
    "compliance": {"area": "saude", "includeRessalvas": False},
    "maxPricePerMTok": {"prompt": 1, "completion": 2},
}


def parse(**changes):
    return parse_config(FILE | changes)


def test_a_string_format_tells_the_two_kinds_apart():
    assert [config_format(one) for one in (FILE, PLAIN, {"format": 1})] == [
        "arena-config@1",
        "run-config",
        "run-config",
    ]
    assert parse_config(read_json(json.dumps(PLAIN).encode("utf-16"))) == RunConfig.parse(PLAIN)


def test_omitted_settings_get_their_defaults_and_unknown_keys_are_ignored():
    config = parse(retries=3, training={"duelTopK": 2})
    assert (
        config.stages,
        config.max_output_tokens,
        config.experiment.standard.reference_writer,
    ) == (5, None, None)
    training = parse(mode="training")
    assert (training.stages, training.iterations, training.holdout_ratio) == (40, 5, 0.5)


@pytest.mark.parametrize(
    ("count", "stages", "generated"), [(2, None, 3), (8, None, 0), (8, 3, 0), (8, 20, 12)]
)
def test_given_scenarios_are_topped_up_only_as_far_as_asked(count, stages, generated):
    scenarios = [{"id": n, "question": f"q{n}"} for n in range(count)]
    config = parse(mode="training", scenarios=scenarios, stages=stages)
    assert (config.to_generate, config.stages) == (generated, count + generated)
    assert config.given[0].max_tokens is None


def test_limits_and_temperatures_are_clamped():
    competitors = [{"model": "a/a", "temperature": 9}, {"model": "a/a", "temperature": -1}]
    config = parse(
        limits={"maxOutputTokens": 1, "timeoutMs": 10**9, "concurrency": 99},
        models=MODELS | {"competitors": None, "competitorConfigs": competitors},
    )
    assert (config.max_output_tokens, config.timeout_ms, config.concurrency) == (50, 300_000, 32)
    assert [one.temperature for one in config.competitor_configs] == [2, 0]


def test_finals_at_the_root_win_over_those_under_training():
    config = parse(duels=False, training={"duels": True, "finalists": 5})
    assert (config.duels, config.finalists) == (False, 5)


def test_manual_variants_count_only_without_optimization():
    variants = [{"label": text, "systemPrompt": text} for text in "ab"]
    assert parse(mode="variation", variation={"manualVariants": variants}).manual_variants is None
    config = parse(mode="variation", variation={"optimize": False, "manualVariants": variants})
    assert [one.id for one in config.experiment.contestants] == ["m0", "m1"]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"format": "arena-config@2"}, "format"),
        ({"format": None}, "format"),
        ({"mode": None}, "mode"),
        ({"stages": 5001}, "stages"),
        ({"models": []}, "models"),
        ({"models": MODELS | {"judges": []}}, "models.judges"),
        ({"models": MODELS | {"judges": ["j/j", 3]}}, "models.judges.1"),
        ({"models": MODELS | {"datagen": None}}, "models.datagen"),
        (
            {"models": MODELS | {"competitorConfigs": [{"model": "a"}, {}]}},
            "models.competitorConfigs.1.model",
        ),
        ({"mode": "variation", "variation": {"techniques": ["cot", "x"]}}, "variation.techniques"),
        ({"training": {"finalists": 99}}, "training.finalists"),
        ({"finalists": 99}, "finalists"),
        ({"limits": {"timeoutMs": -1}}, "limits.timeoutMs"),
        ({"effort": {"judge": "huge"}}, "effort.judge"),
        ({"scenarios": [{"question": "a"}, {}]}, "scenarios.1.question"),
        ({"checks": [{"type": "python", "value": "1"}]}, "checks.0"),
    ],
)
def test_an_error_names_the_field_as_the_file_spells_it(changes, field):
    with pytest.raises(InvalidInput) as raised:
        parse(**changes)
    assert list(raised.value.fields) == [field]


def test_a_message_names_other_fields_as_the_file_spells_them():
    with pytest.raises(InvalidInput, match=r"either models\.competitors or models\.competitorConf"):
        parse(models=MODELS | {"competitors": None})


def test_broken_json_names_its_line():
    with pytest.raises(InvalidInput, match="line 3"):
        parse_config(read_json(b'{\n"theme": "a"\n"stages": 1}'))


def test_the_round_trip_case_covers_every_field():
    assert set(RunConfig.model_fields) - RunConfig.parse(EVERYTHING).model_fields_set == {
        "budget_usd",
        "library_prompt",
        "repeats",
        "standard",
    }


@pytest.mark.parametrize("fields", [PLAIN, EVERYTHING, EVERYTHING | {"promptOptimization": True}])
def test_a_config_round_trips(fields):
    config = RunConfig.parse(fields | {"budgetUsd": 3})
    file = to_config_file(config)
    jsonschema.validate(file, json_schema())
    assert parse_config(read_json(json.dumps(file).encode())) == config


def test_a_budget_in_the_file_is_a_cap_or_a_refusal():
    assert parse_config(FILE | {"budgetUsd": 2.5}).budget_usd == 2.5
    assert parse_config(FILE | {"limits": {"budgetUsd": 2}}).budget_usd == 2
    with pytest.raises(InvalidInput, match="budgetUsd"):
        parse_config(FILE | {"budgetUsd": "2,50"})


def test_the_schema_refuses_a_wrong_field():
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(FILE | {"models": {"judges": "j/j"}}, json_schema())


@pytest.mark.parametrize("mode", DEFAULT_SCENARIOS)
def test_each_example_is_judged_with_references_by_another_family(mode):
    jsonschema.validate(json.loads(example(mode)), json_schema())
    config = parse_config(read_json(example(mode).encode()))
    assert (config.mode, config.reference_judging) == (mode, True)
    families = {model.split("/")[0] for model in config.experiment.tested_models}
    assert config.judge_model_ids[0].split("/")[0] not in families


def test_the_examples_name_real_models():
    catalogue = ROOT.parent / "shared" / "data" / "openrouter" / "models.json"
    if not catalogue.exists():
        pytest.skip("no recorded catalogue")
    known = {model["id"] for model in json.loads(catalogue.read_bytes())["data"]}
    for mode in DEFAULT_SCENARIOS:
        assert set(models_of(parse_config(read_json(example(mode).encode())))) <= known


junk = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "model"]), inner)
    ),
)


@given(st.data())
def test_any_value_in_any_place_gives_a_config_or_a_refusal(data):
    file = to_config_file(RunConfig.parse(EVERYTHING))
    owner = data.draw(st.sampled_from([file, file["models"], file["limits"], file["variation"]]))
    owner[data.draw(st.sampled_from(list(owner)))] = data.draw(junk)
    with suppress(InvalidInput):
        assert parse_config(file).theme


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_reads_alike_however_windows_saved_it(encoding):
    assert read_json('{"theme": "Devolução"}'.encode(encoding)) == {"theme": "Devolução"}
