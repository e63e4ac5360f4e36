"""The test that decides a training, and the scenarios that got better and worse."""

import streamlit as st

from arena_core.formats import goal_sentences
from arena_core.i18n import _, number
from arena_core.services import answers, watching
from arena_core.services.results import Training
from arena_core.ui import charts
from arena_core.ui.run import frame, scenario
from arena_core.ui.run.overview import gap_row


def show(training: Training) -> None:
    found, run = training.holdout, training.holdout_run
    if not found or not run:
        return
    _before, name = goal_sentences.names(training.goal)
    charts.draw(charts.gaps, [gap_row(name, found.gap.mean, found.gap.interval)], 120)
    st.caption(
        _("The line is the 95% interval. The worst case, which decides, is a little stricter.")
        if training.goal
        else _("The line is the 95% interval. The gain is proven only if all of it is above zero.")
    )
    groups = {
        _("Got better: {n}", n=number(len(found.better))): found.better,
        _("Got worse: {n}", n=number(len(found.worse))): found.worse,
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        group = st.segmented_control(
            _("Show"),
            list(groups),
            default=list(groups)[not found.better],
            required=True,
            label_visibility="collapsed",
        )
        frame.link(run, _("Open this test in full"), icon=":material/open_in_full:")
    if questions := answers.questions(run.id, groups[group or ""]):
        names = {at: f"{at + 1}. {question}" for at, question in questions.items()}
        at = st.selectbox(_("Scenario"), sorted(names), format_func=names.__getitem__)
        scenario.show(watching.report(run), at)
