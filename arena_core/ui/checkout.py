"""The price of a job, its cap, and the button that agrees to both."""

import streamlit as st

from arena_core.formats import estimates
from arena_core.i18n import _, money
from arena_core.services import preflight
from arena_core.services.planning import Config, Priced
from arena_core.services.preferences import typed_usd
from arena_core.ui.drafts import Draft
from arena_core.ui.keys import key_form
from arena_core.ui.pickers import has_key
from arena_core.ui.text import editable, plain


def checkout(
    plan: Priced[Config], draft: Draft, label: str, key: str, *, disabled: bool = False
) -> Priced[Config] | None:
    """Gives the cleared plan on the run in which the button is clicked."""
    estimate, suggested = plan.estimate, plan.estimate.suggested_budget
    shown, st.session_state[f"{key} cap"] = st.session_state.get(f"{key} cap", 0), suggested
    row = st.container(horizontal=True, vertical_alignment="bottom")
    typed = row.text_input(
        plain(_("Budget (US$)")),
        placeholder=editable(suggested, 2),
        width=160,
        **draft.field("budget"),
    )
    cap = typed_usd(typed) if typed else suggested
    plan = plan.allowing(cap)
    keyless = plan.needs_key and not has_key()
    go = row.button(label, type="primary", disabled=disabled or keyless, key=key)
    price = _(
        "About {point}, between {low} and {high}. It stops at {cap} and keeps what was done.",
        point=money(estimate.point),
        low=money(estimate.low),
        high=money(estimate.high),
        cap=money(cap),
    )
    st.caption(plain(price), help=plain(estimates.rests_on(estimate.basis)))
    if plan.simulated:
        st.badge(_("Demo: nothing is charged"), icon=":material/science:", color="violet")
    for warning in [*plan.warnings, *preflight.concerns(plan).values()]:
        st.warning(plain(warning))
    if keyless:
        st.info(_("Real models need your OpenRouter key."), icon=":material/key:")
        key_form(key)
    # The click that leaves a field also reports it, so its new price has not been seen.
    if go and not typed and suggested > shown:
        st.warning(_("The price has just gone up. Check it, and click again."))
        return None
    return preflight.clear(plan, ("tight", "short")) if go else None
