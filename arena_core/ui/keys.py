"""Asking for an OpenRouter key."""

from urllib.parse import urlsplit

import streamlit as st

from arena_core.errors import ArenaError
from arena_core.i18n import _
from arena_core.services import models, resuming, sign_in
from arena_core.services.jobs import Job
from arena_core.settings import settings
from arena_core.ui import browser
from arena_core.ui.text import plain

_OWN_MACHINE = ("localhost", "127.0.0.1")


def key_form(place: str = "") -> None:
    """Signing in opens another tab, from which this one adopts the key. `place` tells two on one
    page apart."""
    here = urlsplit(st.context.url or "")
    # OpenRouter sends people back to no other kind of address.
    if here.scheme == "https" or here.hostname in _OWN_MACHINE:
        st.link_button(_("Sign in with OpenRouter"), sign_in.PATH, icon=":material/login:")
    _paste(place)


def finish_sign_in() -> None:
    """For the page that OpenRouter sends people back to."""
    if not (code := st.query_params.get("code")):
        return
    # A code works once, and a new run can cut this one short at any call to Streamlit.
    keys: dict[str, str] = st.session_state.setdefault("keys by code", {})
    try:
        keys[code] = keys.get(code) or sign_in.finish(code, st.context.cookies.get(sign_in.COOKIE))
    except ArenaError as error:
        st.error(plain(error), icon=":material/error:")
        return
    browser.remember("key", keys[code])
    del st.query_params["code"]
    st.success(_("You are signed in to OpenRouter. You can close this tab and carry on."))


def payer(job: Job) -> str:
    """For a button that spends on a job that someone else may have started."""
    if not resuming.needs_a_key(job):
        return ""
    if browser.key():
        return _("Your own OpenRouter key pays, whoever started it.")
    return _("The server's key pays.") if settings().openrouter_api_key else ""


def _paste(place: str) -> None:
    """The key is remembered only once OpenRouter has accepted it."""
    form = st.form(f"key{place}", border=False, clear_on_submit=True)
    with form, st.container(horizontal=True):
        key = st.text_input(
            _("OpenRouter key"),
            type="password",
            placeholder=_("Paste a key: sk-or-…"),
            autocomplete="off",
            label_visibility="collapsed",
            key=f"typed_key{place}",
        ).strip()
        sent = st.form_submit_button(_("Use this key"), key=f"use_key{place}")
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
