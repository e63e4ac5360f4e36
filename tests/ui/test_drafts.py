"""What is used is what was chosen, and what is replaced is kept."""

from arena_core.domain.playground import Tryout
from arena_core.domain.prompt import Edit, Evidence, NewPrompt
from arena_core.domain.scenario import Scenario
from arena_core.services import jobs, planning, playground, prompts, results, runs, scenario_sets
from arena_core.ui.wizard.form import ASSISTANT, QUESTION, REVIEW, SCENARIOS
from tests.demo_jobs import BASE_PROMPT, config, finished, given
from tests.ui.reading import press, tab, words
from tests.ui.test_library import labelled
from tests.ui.test_training_page import better_each_round
from tests.ui.test_wizard_pages import go, remembering


def made(app):
    return app.session_state["wizard"].config()


def library(body="one"):
    return prompts.create(NewPrompt(name="Cobrança", body=body, default_model="demo/tiny")).id


def test_run_again_keeps_the_draft_that_it_replaces(open_page):
    job = finished(config())
    app = go(open_page("new_run"), SCENARIOS)
    app.text_area(key="wizard_theme").set_value("Seguros").run()
    app.switch_page("pages/run.py").query_params["id"] = job.id
    app.run().button(key="again").click().run()
    assert made(app).theme == job.theme
    app.switch_page("pages/new_run.py").run().button(key="take_back").click().run()
    assert made(app).theme == "Seguros"


def test_a_set_is_used_as_it_now_stands(open_page):
    saved = scenario_sets.create("Casos", [Scenario(question="Errada?")])
    app = open_page("scenarios", id=saved.id).button(key="set_use").click().run()
    go(app.switch_page("pages/new_run.py").run(), REVIEW)
    scenario_sets.update(saved, [Scenario(question="Certa?")])
    assert "has changed" in words(app.run())
    assert (made(app).theme, made(app).given[0].question) == ("Casos", "Certa?")
    scenario_sets.delete(saved.id)
    assert "was deleted" in words(app.run())
    assert app.button(key="start").disabled


def test_the_example_prompt_goes_with_the_example_theme(open_page):
    app = open_page("new_run").button(key="ask_improve").click().run()
    go(app, SCENARIOS).text_area(key="wizard_theme").set_value("Seguros").run()
    assert "A prompt drafted from the theme" in words(go(app, REVIEW))
    assert made(app).base is None


def test_the_review_names_what_carried_over_and_clears_it(open_page):
    old = config(temperature=0.9, checks=["is-json"], strategy="race", stages=200, budgetUsd=9)
    app = open_page("new_run", remembering(old, SCENARIOS))
    app.text_input(key="wizard_stages").set_value("12").run()
    go(app, QUESTION).button(key="ask_prompt").click().run()
    said = words(go(app, REVIEW))
    assert "Temperature: 0.9" in said and "is-json" in said
    app.button(key="clear_checks").click().run()
    assert (made(app).checks, made(app).strategy, made(app).budget_usd) == (None, "full", None)


def test_a_cleared_filter_gives_the_models_back(open_page, provider):
    original = config(prefix="sim")
    app = open_page("new_run", remembering(original, ASSISTANT) | {"key": provider.key})
    for typed in ("0.90", "0.50", ""):
        app.text_input(key="wizard_maxPricePerMTok.prompt").set_value(typed).run()
        assert ("sim/premium" in app.session_state["wizard"].contestants) == (not typed)
    assert made(app) == original


def test_the_lgpd_page_opens_at_the_drafts_area(open_page, provider):
    app = open_page("lgpd", remembering(config(compliance={"area": "saude"})))
    assert app.selectbox(key="lgpd_area").value == "saude"


def test_a_note_alone_is_not_called_saved(open_page):
    app = open_page("prompts", id=library())
    labelled(app.text_input, "What changed? (optional)").set_value("Aprovado")
    assert "Not saved: a note" in words(press(app, "Save"))
    assert not app.toast
    assert labelled(app.text_input, "What changed? (optional)").value == "Aprovado"


def test_the_playground_sends_the_version_on_screen_and_names_unsaved_edits(open_page):
    app = open_page("prompts", id=(id := library()))
    app.text_area[0].set_value("mine").run()
    app.session_state[f"prompt tab {id}"] = "Playground"
    assert "without your unsaved changes" in words(app.run())
    prompts.edit(id, Edit(body="theirs"))
    labelled(app.text_area, "Test message (optional)").set_value("Quanto devo?")
    press(app, "Try it")
    [played] = playground.history(id)
    assert (played.tryout.version, played.job.name) == (1, "Cobrança v1 · Quanto devo?")


def test_the_playground_offers_no_model_that_the_area_bars(open_page, provider, monkeypatch):
    app = open_page("prompts", {"key": provider.key}, id=library(), tab="playground")
    assert any(option.startswith("sim/") for option in app.multiselect[0].options)
    app.multiselect[0].set_value(["sim/tiny"]).run()
    monkeypatch.setenv("ARENA_LGPD_AREA", "saude")
    monkeypatch.setenv("ARENA_LGPD_STRICT", "1")
    labelled(app.selectbox, "LGPD area").set_value("saude").run()
    assert "Not available under this LGPD area: sim/tiny" in words(app)
    assert not any(option.startswith("sim/budget") for option in app.multiselect[0].options)
    assert labelled(app.button, "Try it").disabled


def test_a_result_saved_over_a_newer_version_names_the_one_it_beat():
    id = library()
    job = playground.run(id, Tryout()).job
    evidence = Evidence(run_id=job.id, model="demo/tiny", confirmed=True)
    assert prompts.superseding(id, evidence) is None
    prompts.edit(id, Edit(body="theirs"))
    saved = prompts.add_version(id, "champion", "Treino", evidence)
    assert saved.note == "Treino\nIt was measured against v1, not against v2."


def test_a_library_training_names_its_version_and_has_one_champion(open_page, writes):
    writes("answer", better_each_round())
    id = library(BASE_PROMPT)
    plan = planning.plan(
        config("training", customStages=given(40, productContext=""), iterations=2)
    )
    job = jobs.wait(runs.start(plan, prompt=(id, 1)).id)
    training, _costs = results.training(job.id)
    assert [one.promoted for one in training.rounds] == [True, True]  # the last had two champions
    assert training.holdout_results.contestants["holdout-control"].label == "Cobrança v1"
    app = tab(open_page("training", id=job.id), "Variants", "training")
    assert sum("Champion" in name for name in app.selectbox[0].options) == 1
    assert app.code[0].value == training.champion_prompt
    assert app.button(key=f"save {job.id}")  # as on the first tab, with the holdout's evidence
    app.button(key="again").click().run()
    assert app.session_state["wizard"].prompt == (id, 1)


def test_search_takes_words_in_any_order_and_field():
    id = library("Negocie dívidas com educação.")
    assert [one.id for one in prompts.find("educacao COBRANCA dividas").prompts] == [id]
    assert not prompts.find("dividas boleto").prompts


def test_the_demo_stays_with_a_server_key(open_page, provider, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)
    app = open_page("new_run")
    assert app.button(key="demo") and not app.text_input
