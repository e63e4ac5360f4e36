"""The panel beside every step: the estimate and, at the end, the budget and the Start button."""

from functools import partial

import streamlit as st

from arena_core.errors import InvalidInput
from arena_core.formats import estimates
from arena_core.i18n import _, money, number
from arena_core.services import preferences, preflight
from arena_core.services.planning import Plan
from arena_core.services.preferences import typed_usd
from arena_core.settings import settings
from arena_core.ui.guard import guarded
from arena_core.ui.keys import key_form
from arena_core.ui.pickers import has_key
from arena_core.ui.text import editable, plain, point_to_rate
from arena_core.ui.wizard import launch
from arena_core.ui.wizard.fields import action, bind
from arena_core.ui.wizard.form import REVIEW, Form
from arena_core.ui.wizard.labels import help_of, label_of


def show(form: Form, plan: Plan | None) -> None:
    if plan:
        _estimate(plan)
    else:
        st.metric(_("Estimated cost"), "—")
        st.caption(_("It shows once the run is complete enough to price."))
    if form.step != REVIEW:
        go = action(setattr, form, "step", REVIEW)
        label = _("Skip to the review") if plan else _("See what is missing")
        st.button(label, width="stretch", key="to_review", on_click=go)
        return
    ready = plan and not plan.unbudgetable and _budget(form, plan) and _key(plan)
    st.button(
        _("Start the run"),
        type="primary",
        icon=":material/play_arrow:",
        width="stretch",
        key="start",
        disabled=not ready,
        on_click=action(launch.ask, launch.FORM, plan.estimate.suggested_budget if plan else None),
    )


def _estimate(plan: Plan) -> None:
    estimate, config = plan.estimate, plan.config
    if plan.simulated:
        st.badge(_("Demo: nothing is charged"), icon=":material/science:", color="violet")
    st.metric(
        _("Simulated cost") if plan.simulated else _("Estimated cost"),
        plain(money(estimate.point)),
        help=plain(estimates.rests_on(estimate.basis)),
    )
    lines = [_("Between {low} and {high}", low=money(estimate.low), high=money(estimate.high))]
    if rate := preferences.brl_rate():
        lines.insert(0, _("About {amount}", amount=money(estimate.point * rate, "R$")))
    lines.append(_("Scenarios: {n}", n=number(config.scenario_count)))
    if config.mode != "training":
        lines.append(_("Contestants: {n}", n=config.experiment.planned_contestants))
    st.caption("  \n".join(map(plain, lines)))
    if not plan.simulated:
        point_to_rate()
    for id in plan.unbudgetable:  # every run started here has a budget
        said = _(
            "{model} has no listed price, so a budget cannot hold it. Choose another model.",
            model=id,
        )
        st.error(plain(said))


def _budget(form: Form, plan: Plan) -> bool:
    own, suggested = form.get("budgetUsd"), plan.estimate.suggested_budget
    store, usd = partial(_store_budget, form), own or suggested
    tie = bind("budgetUsd", form.unread_budget or editable(float(usd), 2), store)
    st.text_input(label_of("budgetUsd"), help=help_of("budgetUsd"), **tie)
    if form.unread_budget:
        with guarded():
            typed_usd(form.unread_budget)  # says why not, unless a rate was set since
            store(form.unread_budget)
            st.rerun()
        return False
    if (cap := settings().arena_max_run_usd) and cap < usd:
        st.caption(plain(_("This server caps each run at {cap}.", cap=money(cap))))
    if own:
        label = _("Go back to the suggested {amount}", amount=money(suggested))
        st.button(plain(label), type="tertiary", key="follow", on_click=action(store, ""))
    if short := preflight.concerns(plan).get("short"):
        st.warning(plain(short))
        return st.checkbox(_("Start anyway"), key=launch.INSIST)
    return True


def _store_budget(form: Form, typed: str) -> None:
    try:
        usd = typed_usd(typed)
    except InvalidInput:
        usd = None
    form.set("budgetUsd", usd)
    form.unread_budget = "" if usd else typed.strip()


def _key(plan: Plan) -> bool:
    if missing := plan.needs_key and not has_key():
        st.info(_("Real models need your OpenRouter key."), icon=":material/key:")
        key_form()
    return not missing
