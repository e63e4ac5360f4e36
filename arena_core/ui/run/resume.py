"""Why a job stopped, and going on from there."""

import streamlit as st

from arena_core.i18n import _, money, ngettext
from arena_core.services import jobs, planning, runs
from arena_core.services.jobs import Job
from arena_core.services.results import Costs
from arena_core.ui import browser
from arena_core.ui.session import guarded
from arena_core.ui.text import plain


def notice(job: Job, costs: Costs) -> None:
    why = jobs.why_stopped(job)
    if not why and job.gaps:
        why = ngettext("{n} call gave no result.", "{n} calls gave no result.", job.gaps)
    if not why:
        return
    if not jobs.can_resume(job):
        st.warning(plain(why), icon=":material/pause_circle:")
        return
    said = why + " " + _("Resuming pays only for what is missing.")
    alert = st.error if job.status == "error" else st.warning
    with st.form("resume", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        with row:
            alert(plain(said), icon=":material/pause_circle:")
            budget = _new_budget(job, costs) if job.stopped_reason == "budget" else None
            go = st.form_submit_button(_("Resume"), type="primary", icon=":material/play_arrow:")
    if go:
        with guarded():
            runs.resume(job.id, browser.key(), budget_usd=budget)
            st.rerun()


def _new_budget(job: Job, costs: Costs) -> float:
    spent = costs.total_usd + costs.uncertain_usd
    suggested = 2 * (job.budget_usd or spent)
    with guarded():
        whole = planning.plan(runs.config_of(job.id), browser.key()).estimate.suggested_budget
        suggested = whole if whole > (job.budget_usd or 0) else suggested
    return st.number_input(
        plain(_("New budget (US$)")),
        min_value=0.01,
        value=max(0.01, round(suggested, 2)),
        step=0.5,
        help=plain(_("The new total, with the {spent} already spent.", spent=money(spent))),
        width=180,
    )
