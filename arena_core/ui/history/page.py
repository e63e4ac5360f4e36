"""Every run and training, newest first."""

from dataclasses import replace

import streamlit as st

from arena_core.formats import sentences
from arena_core.i18n import N_, _, number
from arena_core.services import jobs
from arena_core.services.jobs import JobFilter
from arena_core.ui.history import row, side_by_side
from arena_core.ui.table import offset, pager

_PAGE = 12
_KINDS = {**sentences.MODE_LABEL, "playground": N_("Playground")}
_PLAYGROUND_PREFIX = "prompt-"


def show() -> None:
    query = st.query_params
    if query.get("a") and query.get("b"):
        side_by_side.show(query["a"], query["b"])
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(_("Runs"), anchor=False)
        _compare_button()
    words, kinds, statuses = st.columns([3, 2, 5])
    wanted = _wanted(
        words.text_input(
            _("Search"),
            placeholder=_("Search by name, theme or id"),
            icon=":material/search:",
            label_visibility="collapsed",
            key="run search",
            persist_state="session",
        ),
        kinds.selectbox(
            _("Kind"),
            list(_KINDS),
            None,
            {kind: _(label) for kind, label in _KINDS.items()}.__getitem__,
            placeholder=_("All kinds"),
            label_visibility="collapsed",
            key="run kind",
            persist_state="session",
        ),
    )
    wanted = replace(wanted, status=st.session_state.get("run status"))
    page = f"run page {hash(wanted)}"
    found = jobs.listing(wanted, _PAGE, offset(page, _PAGE))
    with statuses:
        _status_filter(found.counts)
    for job, usd in found.rows:
        row.show(job, usd)
    pager(page, found.total, _PAGE)
    if not found.total:
        _nothing(filtered=wanted != JobFilter())


def _wanted(search: str, kind: str | None) -> JobFilter:
    wanted = JobFilter(search=search.strip() or None)
    if kind == "playground":
        return replace(wanted, kinds=(kind,))
    if not kind and search.strip().lower().startswith(_PLAYGROUND_PREFIX):
        return replace(wanted, kinds=(*wanted.kinds, "playground"))
    return replace(wanted, mode=kind)


def _status_filter(counts: dict[str, int]) -> None:
    # Buttons, because a choice whose labels change with the counts would be forgotten.
    chosen = st.session_state.get("run status")
    with st.container(horizontal=True, gap="xsmall", horizontal_alignment="right"):
        for status, label in sentences.STATUS_LABEL.items():
            st.button(
                f"{_(label)} · {number(counts.get(status, 0))}",
                key=f"status {status}",
                type="primary" if status == chosen else "secondary",
                disabled=status != chosen and not counts.get(status),
                on_click=st.session_state.update,
                args=({"run status": None if status == chosen else status},),
            )


def _compare_button() -> None:
    picked = row.picked()
    if picked:
        st.button(_("Clear the ticks"), type="tertiary", on_click=picked.clear, key="untick")
    if st.button(
        _("Side by side"),
        icon=":material/compare_arrows:",
        help=_("Tick two runs to compare them on the scenarios that they share."),
        type="primary" if len(picked) == 2 else "secondary",
        disabled=len(picked) != 2,
        key="side by side",
    ):
        st.query_params.update(a=picked[0], b=picked[1])
        st.rerun()


def _nothing(filtered: bool) -> None:
    if filtered:
        st.info(_("No run matches. Try fewer words, or clear a filter."))
        return
    with st.container(border=True):
        st.subheader(_("No runs yet"), anchor=False)
        st.text(_("Each comparison and training is kept here, with its result and its cost."))
        st.page_link("pages/new_run.py", label=_("Start a run"), icon=":material/add_circle:")
