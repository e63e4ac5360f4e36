import re

from arena_core.services import jobs, results
from tests.demo_jobs import BASE_PROMPT, config, finished, given
from tests.ui.reading import columns, labels, tab, words


def better_each_round():
    """Each round's rewrites mend a third of the `given` scenarios, whatever the simulator draws.
    They must have no context, which would be added to the prompt."""
    born = {BASE_PROMPT: 0}

    def answer(request):
        if request.system not in born:
            ((training, _cost),) = jobs.listing(jobs.JobFilter()).rows
            born[request.system] = training.rounds_done + 1
        mended = int(re.search(r"exame (\d+)", request.user)[1]) % 3 < born[request.system]
        return "Done: ABC-53000" if mended else "Done: ABC-47000"  # the demo judge reads the ticket

    return answer


def test_a_confirmed_training_says_ship_it_and_shows_its_evidence(open_page, writes):
    writes("answer", better_each_round())
    job = finished(config("training", customStages=given(40, productContext=""), iterations=3))
    training, _costs = results.training(job.id)
    app = open_page("training", id=job.id)
    assert "Ship it" in words(app)
    assert app.code[0].value == training.champion_prompt != BASE_PROMPT
    assert app.metric[2].value == f"{training.holdout.gap.mean:+.1f}"
    lineage = columns(tab(app, "Rounds", "training").dataframe[0])
    assert ["→" in step for step in lineage["Champion"]] == [r.promoted for r in training.rounds]
    better = tab(app, "Held-out scenarios", "training").selectbox[0].options
    assert [int(one.split(".")[0]) - 1 for one in better] == training.holdout.better
    assert "ready to copy" in words(tab(app, "Variants", "training"))
    assert "Save to the library" in labels(app)
    assert "Reference" in words(tab(app, "Scenarios", "training"))


def test_a_gain_with_nothing_held_out_is_not_proven_and_its_round_has_no_winner(open_page):
    job = finished(config("training", stages=12, holdoutRatio=0, iterations=3))
    assert "Not proven" in words(open_page("run", id=job.id))
    app = open_page("run", id=results.training(job.id)[0].runs[0].id)
    assert "one round of a training" in words(app) and not app.header
    assert not {"Winner", "In contention"} & set(columns(app.dataframe[0])["Standing"])
    assert "Back to its training" in [link.proto.label for link in app.get("page_link")]


def test_rewrites_that_all_fail_keep_the_original_and_say_why(open_page):
    own = {"stages": 8, "iterations": 2, "maxPromptChars": len(BASE_PROMPT)}
    app = open_page("training", id=finished(config("training", **own)).id)
    assert "Keep the original." in words(app) and app.code[0].value == BASE_PROMPT
    assert "It was over the maximum length" in words(tab(app, "Variants", "training"))


def test_a_training_stopped_in_its_first_round_recommends_nothing(open_page):
    app = open_page("training", id=finished(config("training", budgetUsd=0.01)).id)
    assert "No result yet." in words(app) and "Resume" in labels(app)
