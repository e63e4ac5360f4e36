"""Where the form lives: in the session and, but for its scenarios, in the browser."""

import secrets

import streamlit as st

from arena_core.domain.scenario import Scenario
from arena_core.ui import browser
from arena_core.ui.wizard.form import Form

_FORM = "wizard"


@st.cache_resource(max_entries=16, ttl="2h", show_spinner=False)
def _kept(scenarios_id: str) -> list[Scenario]:
    """Scenarios are too large and too private for localStorage, so a reload finds them here."""
    return []


def current() -> Form:
    if _FORM not in st.session_state:
        recalled = Form.recalled(browser.recall(_FORM))
        recalled.scenarios = list(_kept(recalled.scenarios_id)) if recalled.scenarios_id else []
        st.session_state[_FORM] = recalled
    form: Form = st.session_state[_FORM]
    return form


def replace(form: Form) -> None:
    st.session_state[_FORM] = form
    set_scenarios(form.scenarios)


def set_scenarios(scenarios: list[Scenario]) -> None:
    form = current()
    _kept.clear(form.scenarios_id)
    form.scenarios, form.scenarios_id = scenarios, secrets.token_hex() if scenarios else ""
    if scenarios:
        _kept(form.scenarios_id).extend(scenarios)


def remember() -> None:
    browser.remember(_FORM, current().model_dump_json())
