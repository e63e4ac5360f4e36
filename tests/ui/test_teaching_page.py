from arena_core.services import jobs, labels, standards, teaching
from tests.labelled import RULE, labelled
from tests.ui.reading import tab, words


def test_a_note_is_kept_and_guidance_is_tried_and_saved(open_page):
    job = labelled(36)
    app = open_page("run", {f"draft_teach_{job.id}": "True"}, id=job.id)
    assert app.toggle[0].label == "Count 36 human verdicts in place of the judge's"
    assert "36 human verdicts count in place of the judge's" in words(app)

    def box(label):
        return next(one for one in tab(app, "Check the judge").text_area if one.label == label)

    box("Why?").set_value("Never promise")
    box("Guidance for the judge").set_value(RULE)
    assert [one.note for one in labels.of_run(job.id) if one.note] == ["Never promise"]
    for label in ("Try it on the labels", "Save in the standard"):
        tab(app, "Check the judge")
        next(one for one in app.button if one.label == label).click()
        for name in (one for one in app.text_input if one.label == "Name of the standard"):
            name.set_value("SAC")
        tab(app, "Check the judge")
        jobs.wait(teaching.get(job.id).job.id)
    assert standards.get("SAC").guidance == RULE
