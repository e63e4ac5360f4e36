"""Trying a fix: its draft, to read and edit, then its test. Each shows its price first."""

from functools import partial

import streamlit as st

from arena_core.domain.call import digest
from arena_core.i18n import _
from arena_core.services import fixing, runs, scenario_sets
from arena_core.services.failures import Breakdown
from arena_core.services.fixing import Drafting, Trying
from arena_core.services.results import RunReport
from arena_core.ui import browser, dialogs
from arena_core.ui.addresses import open_job
from arena_core.ui.checkout import checkout
from arena_core.ui.diff import show_diff
from arena_core.ui.drafts import Draft
from arena_core.ui.guard import guarded


def button(found: Breakdown, cause: int) -> None:
    name = digest(found.report.job.id, found.contestant.id, found.groups[cause - 1].cause.name)
    draw, icon = partial(_dialog, found, cause, f"fix_{name}"), ":material/auto_fix_high:"
    dialogs.button(_("Try this fix"), draw, key=f"fix {name}", icon=icon, width="large")


@guarded()
def _dialog(found: Breakdown, cause: int, name: str) -> None:
    run, before = found.report.job, found.contestant.system_prompt or ""
    draft = Draft(name, {"prompt": before})
    st.text(found.groups[cause - 1].cause.advice)
    if not draft.changes:
        st.caption(_("A model drafts the change from these failures. You read it before any test."))
        offer = fixing.offer_draft(found, Drafting(cause=cause), browser.key())
        budget = Draft(f"{name}_drafting", {})
        if not (cleared := checkout(offer.plan, budget, _("Draft the change"), "draft the fix")):
            return
        with st.spinner(_("Drafting the change…")):
            draft["prompt"] = offer.buy(cleared).prompt
        st.rerun()
    editor, changes = st.columns(2)
    prompt = editor.text_area(_("New prompt"), height=320, **draft.field("prompt"))
    with changes:
        show_diff(before, prompt)
    if st.button(_("Discard"), icon=":material/delete:", type="tertiary", key="discard the fix"):
        draft.discard()
        st.rerun()
    wanted = {"contestant": found.contestant.id, "prompt": prompt}
    wanted |= {"set": fresh} if (fresh := _saved_set(_("The same as in this run"))) else {}
    _test(run.id, Trying.parse(wanted), draft)


def fresh_button(report: RunReport) -> None:
    """On the run that tested a fix."""
    if report.results.fitted:
        draw, key = partial(_on_fresh, report.job.id), f"fresh {report.job.id}"
        label = _("Test on fresh scenarios")
        dialogs.button(label, draw, key=key, icon=":material/science:", type="primary")


@guarded()
def _on_fresh(run_id: str) -> None:
    st.text(
        _(
            "Choose a saved set that the fix was not written from. On the Scenarios page you can "
            "import new cases, or have a model write more like those that you have."
        )
    )
    st.page_link("pages/scenarios.py", label=_("Scenarios"), icon=":material/list_alt:")
    if fresh := _saved_set(_("Choose a set")):
        _test(run_id, Trying(set=fresh))


def _saved_set(otherwise: str) -> str | None:
    names = {one.id: one.name for one in scenario_sets.listing()}
    return st.selectbox(
        _("Scenarios"), names, None, names.__getitem__, placeholder=otherwise, key="fresh set"
    )


def _test(run_id: str, wanted: Trying, draft: Draft | None = None) -> None:
    plan = fixing.plan_test(run_id, wanted, browser.key())
    if cleared := checkout(plan, Draft(f"fix_test_{run_id}", {}), _("Test it"), "test the fix"):
        started = runs.start(cleared)
        if draft:
            draft.discard()
        dialogs.close()
        open_job(started)
