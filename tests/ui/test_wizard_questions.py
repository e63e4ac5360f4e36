"""Each of the wizard's questions makes the run that answers it."""

import json
from dataclasses import replace

import pytest

from arena_core.domain.prompt import NewPrompt
from arena_core.domain.standard import Rules
from arena_core.formats.config_file import to_config_file
from arena_core.services import first_calls, jobs, models, planning, prompts, results, standards
from arena_core.ui.wizard import files
from arena_core.ui.wizard.form import ASSISTANT, JUDGING, REVIEW, SCENARIOS, Form
from tests.demo_jobs import config, finished, given
from tests.ui.test_drafts import made
from tests.ui.test_wizard_pages import go, remembering, started, words


def asked(open_page, question, stored=None):
    return open_page("new_run", stored).button(key=f"ask_{question}").click().run()


def field(app):
    return [(one.model_id, one.system_prompt) for one in made(app).experiment.contestants]


def comes_back(app):
    """As Run again, and as an exported file."""
    form, file = app.session_state["wizard"], json.dumps(to_config_file(made(app))).encode()
    for again in (Form.of(made(app)), files.load(Form(), file, "a.json")[0]):
        assert (again.question, again.config()) == (form.question, made(app))


def test_every_question_is_ready_to_run_with_demo_models(open_page):
    app = open_page("new_run")
    for question in ("cheaper", "prompt", "worse", "improve", "model"):
        go(app, 0).button(key=f"ask_{question}").click().run()
        assert not go(app, REVIEW).button(key="start").disabled
        assert bool(made(app).current) == (question in ("cheaper", "worse"))
        assert not made(app).experiment.standard.finals
        comes_back(app)


def test_the_short_list_follows_the_current_model_until_it_is_edited(open_page):
    app = asked(open_page, "cheaper")
    assert len(field(app)) == 4
    app.selectbox(key="wizard_contestantModelId").set_value("demo/budget").run()
    assert made(app).competitor_model_ids == ["demo/budget", "demo/tiny"]
    app.multiselect(key="wizard_competitors").set_value(["demo/balanced"]).run()
    app.selectbox(key="wizard_contestantModelId").set_value("demo/premium").run()
    app.text_input(key="wizard_margin").set_value("5").run()
    app.text_input(key="wizard_monthlyAnswers").set_value("250000").run()
    assert made(app).competitor_model_ids == ["demo/premium", "demo/balanced"]
    assert (made(app).experiment.current.margin, made(app).monthly_answers) == (5, 250_000)
    assert "With 40 scenarios" in words(go(app, SCENARIOS))
    app.radio(key="wizard_size").set_value(680).run()
    assert made(app).strategy == "race" and "With 680" not in words(app)
    go(app, REVIEW).radio(key="wizard_thrifty").set_value(True).run()
    assert made(app).experiment.strategy.thrifty
    comes_back(app)


def test_paying_less_can_start_from_recorded_answers(open_page):
    cases = json.dumps(given(2, answers={"bot": "Pode."}))
    stored = remembering(config(), 0) | {"wizard scenarios": cases}
    app = go(asked(open_page, "cheaper", stored), SCENARIOS)
    app.button_group(key="wizard_source").set_value("own").run()
    app.checkbox(key="wizard_recorded/bot").check().run()
    assert made(app).experiment.current.id == "recorded/bot" and len(field(app)) == 4
    comes_back(app)
    go(app, 0).button(key="ask_prompt").click().run()
    assert made(app).contestant_model_id.startswith("demo/")


def test_the_short_list_can_call_the_runs_tools(open_page, monkeypatch):
    listed = [
        one if one.id != "demo/tiny" else replace(one, supported_parameters=())
        for one in models.demo()
    ]
    monkeypatch.setattr(models, "demo", lambda: listed)
    tools = [{"name": "agenda", "description": "Marca.", "default": "ok"}]
    app = asked(open_page, "cheaper", remembering(config(tools=tools), 0))
    app.selectbox(key="wizard_contestantModelId").set_value("demo/balanced").run()
    assert made(app).competitor_model_ids == ["demo/balanced", "demo/budget"]


def test_a_change_for_the_worse_is_found(open_page):
    saved = prompts.create(NewPrompt(name="Loja", body="Antes.", default_model="demo/premium"))
    app = asked(open_page, "worse").button(key="use_base").click().run()
    app.selectbox(key="wizard_new_model").set_value(None).run()
    assert "the new prompt, the new model, or both" in words(app)
    app.text_area(key="wizard_new_prompt").set_value("Depois.").run()
    assert field(app) == [("demo/premium", "Antes."), ("demo/premium", "Depois.")]
    comes_back(app)
    app.selectbox(key="wizard_new_model").set_value("demo/tiny").run()
    go(app, SCENARIOS).text_input(key="wizard_stages").set_value("12").run()
    go(app, REVIEW).button(key="start").click().run()
    job = jobs.wait(started()[0].id)
    assert job.prompt_id == saved.id
    assert [one.outcome for one in results.run(job.id).decision.replacement.candidates] == ["worse"]


def test_prompts_cross_models_and_recorded_answers_can_be_the_current_one(open_page):
    cases = given(2, answers={"bot": "Pode."})
    stored = remembering(config(competitorModelIds=["demo/tiny"], basePrompt="A"), ASSISTANT)
    app = open_page("new_run", stored | {"wizard scenarios": json.dumps(cases)})
    app.button(key="add_prompt").click().run()
    app.text_area(key="wizard_manualVariants.0.systemPrompt").set_value("B").run()
    go(app, SCENARIOS).button_group(key="wizard_source").set_value("own").run()
    app.checkbox(key="wizard_recorded/bot").check().run()
    go(app, ASSISTANT).selectbox(key="wizard_current").set_value("recorded/bot").run()
    assert field(app) == [("demo/tiny", "A"), ("demo/tiny", "B"), ("recorded/bot", None)]
    assert made(app).experiment.current.id == "recorded/bot"
    comes_back(app)
    go(app, REVIEW).selectbox(key="previewed").set_value("recorded/bot").run()
    assert "Pode." in app.code[-1].value


def test_rules_and_criteria_reach_the_judge_in_the_review(open_page):
    app = open_page("new_run", remembering(config(), JUDGING))
    app.text_area(key="wizard_standard_houseRules").set_value("Nunca receite.").run()
    app.button(key="ready 2 wizard_standard").click().run()
    app.button(key="add rule wizard_standard").click().run()  # and left blank
    assert [one.veto for one in made(app).criteria] == [True]
    sent = "".join(one.value for one in go(app, REVIEW).code)
    assert "Nunca receite." in sent and "Does not diagnose" in sent
    comes_back(app)


def test_an_import_shows_the_prompt_and_the_standard_that_it_names():
    saved = prompts.create(NewPrompt(name="Loja", body="Venda."))
    standards.save("Casa", Rules(house_rules="Sem descontos."))
    file = json.dumps(to_config_file(config(libraryPrompt="Loja", standard="Casa"))).encode()
    form, _notes = files.load(Form(), file, "a.json")
    assert form.config() == config(basePrompt="Venda.", houseRules="Sem descontos.")
    assert form.prompt == (saved.id, 1)


@pytest.mark.parametrize("criteria", [None, [{"name": "Nome", "rule": "Chama de {{nome}}."}]])
def test_the_first_calls_are_those_that_the_run_sends(provider, criteria):
    cases = given(1, reference="Pode.", vars={"nome": "Ana", "segredo": "42"})
    wanted = config(
        prefix="sim",
        competitorModelIds=["sim/premium"],
        basePrompt="Atenda {{nome}}.",
        houseRules="Seja gentil.",
        criteria=criteria,
        customStages=cases,
    )
    shown = first_calls.of(planning.plan(wanted, provider.key), "sim/premium")
    assert not provider.requests
    finished(wanted, provider.key)
    answered, judged = (
        [(one["role"], one["content"]) for one in body["messages"]] for body in provider.requests
    )
    assert shown.contestant == answered
    assert shown.judge[0] == judged[0]
    before, after = shown.judge[1][1].split("‹the contestant's answer›")
    assert judged[1][1].startswith(before) and judged[1][1].endswith(after)


def test_the_first_calls_are_masked():
    cases = [{"question": "Meu CPF é 529.982.247-25."}]
    plan = planning.plan(config(customStages=cases, compliance={"area": "geral"}))
    shown = first_calls.of(plan, "demo/tiny")
    assert shown.masked and "Meu CPF" in str(shown.judge)
    assert "529.982.247-25" not in str(shown)


def test_a_training_may_aim_at_a_cheaper_model(open_page):
    app = asked(open_page, "improve")
    next(one for one in app.get("button_group") if one.key == "wizard_goal").set_value("cheaper")
    app.run().selectbox(key="wizard_cheaper_model").set_value("demo/tiny").run()
    assert (made(app).goal, made(app).stages) == ("cheaper:demo/tiny", 120)
    assert "Goal: As good, on a cheaper model: demo/tiny." in words(go(app, REVIEW))
    comes_back(app)
