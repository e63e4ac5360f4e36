from arena_core.demo import hidden
from arena_core.services import failures, jobs
from tests.demo_jobs import config, finished
from tests.ui.reading import tab, words


def test_one_click_explains_and_an_example_opens(open_page):
    cases = hidden.scenarios(4, 0)
    world = {"customStages": cases, "basePrompt": hidden.book()["prompt"]}
    id = finished(config(competitorModelIds=["demo/m50"], **world)).id
    app = tab(open_page("run", id=id), "Why it fails")
    assert "With one contestant" in words(app)
    app.button(key="explain").click().run()
    jobs.wait(failures.of(id).attempt.id)

    app = tab(app, "Why it fails")
    first = failures.of(id).groups[0]
    assert first.cause.advice in words(app)
    at = first.trials[0][0]
    app.button(key=f"example cause 1 {at}").click()
    assert cases[at]["reference"] in [one.value for one in tab(app, "Why it fails").code]
