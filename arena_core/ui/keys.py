"""Asking for an OpenRouter key."""

import streamlit as st

from arena_core.errors import ArenaError
from arena_core.i18n import _
from arena_core.services import models
from arena_core.ui import browser
from arena_core.ui.text import plain


def key_form() -> None:
    """The key is remembered only once OpenRouter has accepted it."""
    form = st.form("key", border=False, clear_on_submit=True)
    with form, st.container(horizontal=True):
        key = st.text_input(
            _("OpenRouter key"),
            type="password",
            placeholder="sk-or-…",
            autocomplete="off",
            label_visibility="collapsed",
            key="typed_key",
        ).strip()
        sent = st.form_submit_button(_("Use this key"), key="use_key")
    if not sent:
        return
    if not key:
        st.error(_("Paste the key first."))
        return
    try:
        with st.spinner(_("Checking the key…")):
            models.check_key(key)
    except ArenaError as error:
        st.error(plain(error), icon=":material/error:")
        return
    browser.remember("key", key)
    st.rerun()
