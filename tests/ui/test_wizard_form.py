import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_core.domain.scenario import Scenario
from arena_core.errors import InvalidInput
from arena_core.formats.config import RunConfig, usage
from arena_core.formats.config_file import example, parse_config, to_config_file
from arena_core.formats.text import read_json
from arena_core.ui.wizard import files
from arena_core.ui.wizard.form import Form
from arena_core.ui.wizard.values import CONFIG_FIELDS
from tests.demo_jobs import config

SCENARIO = {"question": "Qual o jejum?", "reference": "8 horas", "vars": {"nome": "Ana"}}
SHARED = {
    "name": "Rodada de março",
    "strategy": "race",
    "scenarioBrief": "Pacientes idosos",
    "temperature": 0.3,
    "judgeModelIds": ["demo/judge", "demo/judge-2"],
    "referenceModelId": "demo/premium",
    "judgePasses": 2,
    "checks": ["not-contains:não sei"],
    "duels": False,
    "finalists": 4,
    "duelShortcut": False,
    "reasoning": {"competitor": "low", "judge": "high", "rewriter": "off", "datagen": "max"},
    "maxOutputTokens": 700,
    "timeoutMs": 9000,
    "concurrency": 3,
    "compliance": {"area": "Saúde", "includeRessalvas": False},
    "budgetUsd": 1.5,
    "maxPricePerMTok": {"prompt": 20, "completion": 90},
}
TUNED = [{"modelId": "demo/tiny", "temperature": 1}, {"modelId": "demo/tiny"}]
CONFIGS = [
    config(**SHARED, scenarioSeed=[SCENARIO], likeGiven=True, basePrompt="Para todos."),
    config(competitorModelIds=None, competitorConfigs=TUNED),
    config(customStages=[SCENARIO], judgeModelIds=[], checks=["is-json"]),
    config(
        "variation",
        promptOptimization=False,
        manualVariants=[{"label": "Curto", "systemPrompt": "Seja breve."}],
    ),
    config(
        "training",
        **SHARED,
        optimizerModelId="demo/premium",
        techniqueIds=["cot", "persona"],
        keepPassages=["política da clínica"],
        maxPromptChars=900,
        iterations=3,
        minGain=2.5,
        holdoutRatio=0.3,
        patience=1,
        feedbackDriven=False,
    ),
    config(
        current="demo/premium",
        margin=4,
        repeats=3,
        monthlyAnswers=5000,
        houseRules="Nunca receite.",
        criteria=[{"name": "Dose", "check": "not-contains:mg", "veto": True}],
        guidance="Brevidade não é defeito.",
        tools=[{"name": "agendar"}],
        maxToolSteps=2,
        userModelId="demo/writer",
        scenarioKind="script",
    ),
    config("training", goal="cheaper:demo/tiny", margin=5, thrifty=True),
    config(libraryPrompt="Loja", standard="Casa"),
]


def test_the_sample_configs_set_every_field():
    changed = {name for one in CONFIGS for name in one.model_dump(exclude_defaults=True)}
    assert changed == set(RunConfig.model_fields)


@pytest.mark.parametrize("original", CONFIGS)
def test_a_config_comes_back_whole_from_the_wizard_and_the_browser(original):
    form = Form.of(original)
    assert form.config() == usage.trim(original)[0]
    recalled = Form.recalled(form.model_dump_json())
    recalled.scenarios = form.scenarios
    assert recalled.config() == usage.trim(original)[0]


def test_the_browser_is_never_given_the_scenarios():
    text = Form.of(CONFIGS[2]).model_dump_json()
    assert "jejum" not in text
    with pytest.raises(InvalidInput, match="customStages"):
        Form.recalled(text).config()


def test_another_mode_keeps_its_fields_out_of_the_config_without_losing_them():
    form = Form.of(CONFIGS[3])
    form.ask("cheaper")
    form.choose_competitors(["demo/tiny", "demo/budget"])
    assert form.config().manual_variants is None
    form.ask("prompt")
    assert form.config() == CONFIGS[3]


@pytest.mark.parametrize("text", ["{", "[]", "null", '{"step": 9}', '{"values": 3}'])
def test_an_unreadable_memory_gives_the_example(text):
    assert Form.recalled(text).model_dump(exclude={"id"}) == Form().model_dump(exclude={"id"})


def test_a_damaged_field_is_dropped_and_the_rest_is_kept():
    values = {"theme": "Banco", "stages": "7", "compliance": {"area": "x"}, "judgeModelIds": 4}
    recalled = Form.recalled(json.dumps({"values": values}))
    assert recalled.values == {"mode": "compare", "theme": "Banco", "stages": 40}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["area", "modelId", "label", "x"]), inner)
    ),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(sorted(CONFIG_FIELDS)), JSON))
def test_any_memory_gives_a_form_that_can_be_read(values):
    form = Form.recalled(json.dumps({"values": values}))
    assert form.mode in ("compare", "variation", "training")
    assert all(isinstance(id, str) for id in form.chosen_models)
    assert (form.area == "livre") == (form.compliance is None)


def test_one_import_takes_config_files_packs_and_lists():
    file = example("training").encode()
    assert files.load(Form(), file, "a.json")[0].config() == parse_config(read_json(file))
    exported = json.dumps(to_config_file(CONFIGS[0])).encode()
    assert files.load(Form(), exported, "a.json")[0].config().given == CONFIGS[0].given

    pack = {"format": "prompt-builder-pack@1", "theme": "Banco", "scenarios": [SCENARIO]}
    for value, theme in ((pack, "Banco"), ([SCENARIO], CONFIGS[1].theme)):
        loaded, _notes = files.load(Form.of(CONFIGS[1]), json.dumps(value).encode(), "a.json")
        made = loaded.config()
        assert (made.theme, made.custom_stages[0].question) == (theme, "Qual o jejum?")
        assert made.competitor_configs == CONFIGS[1].competitor_configs


def test_a_bad_import_names_its_fault():
    with pytest.raises(InvalidInput, match="theme"):
        files.load(Form(), b'{"format": "arena-config@1", "mode": "compare"}', "a.json")


def test_a_fix_keeps_its_mark_while_any_scenario_that_it_was_written_from_is_left():
    fix = {
        "modelId": "demo/m50",
        "systemPrompt": "Seja breve.",
        "fitted": [Scenario(**SCENARIO).mark],
    }
    field = {"competitorModelIds": None, "competitorConfigs": [{"modelId": "demo/m50"}, fix]}
    tested = config(customStages=[SCENARIO], **field)
    form = Form.recalled(Form.of(tested).model_dump_json())
    fresh = config(customStages=[{"question": "Abre no sábado?"}]).given
    for scenarios, fitted in ((fresh, None), ([*fresh, *tested.given], True)):
        form.scenarios = scenarios
        assert form.config().experiment.contestants[1].fitted is fitted
