"""Grading a run again. It shows its price first, and buys no answer."""

from functools import partial

import streamlit as st

from arena_core.i18n import _
from arena_core.services import models, preflight, regrading, runs
from arena_core.services.jobs import Job
from arena_core.ui import browser, dialogs, pickers
from arena_core.ui.addresses import open_job
from arena_core.ui.drafts import Draft
from arena_core.ui.guard import guarded
from arena_core.ui.run import extend
from arena_core.ui.standard import StandardEditor, typed
from arena_core.ui.text import plain


def button(job: Job) -> None:
    if regrading.possible(job):
        draw, key = partial(_dialog, job), f"regrade {job.id}"
        dialogs.button(_("Grade again"), draw, key=key, icon=":material/grading:", width="large")


@guarded()
def _dialog(job: Job) -> None:
    config = runs.config_of(job.id)
    st.caption(_("A new run grades the same answers. None is bought again, and this run stays."))
    known = models.demo() if job.simulated else pickers.real_models()
    allowed = pickers.allowed(known, config.compliance)
    judge = pickers.model_picker(
        _("Another judge (optional)"),
        key=f"other judge {job.id}",
        among=[one for one in allowed if one.id not in config.experiment.tested_models],
    )
    draft = Draft(f"regrade_{job.id}", typed(config.rules))
    editor = StandardEditor(f"draft_regrade_{job.id}", draft.__getitem__, draft.__setitem__)
    writer = judge or next(iter(config.judge_model_ids), None)
    editor.show(config.base, writer, config.compliance)
    if not (judge or draft.changes):
        st.info(_("Give another judge, or another standard."))
        return
    wanted = draft.changes | ({"judgeModelIds": [judge]} if judge else {})
    if not judge and (judges := wanted.get("judgeModelIds")):  # a saved standard's
        st.text(_("Graded by: {judges}", judges=", ".join(judges)))
    changes, notices = regrading.read_changes(wanted)
    offer = regrading.offer(job.id, changes, browser.key(), notices)
    for warning in offer.plan.warnings:
        st.warning(plain(warning), icon=":material/warning:")
    st.info(extend.price(offer.plan, job))
    if st.button(_("Grade again"), type="primary", key="grade it again"):
        started = offer.start(preflight.clear(offer.plan, preflight.concerns(offer.plan)))
        draft.discard()
        dialogs.close()
        open_job(started)
