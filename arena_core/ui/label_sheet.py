"""Labelling in a spreadsheet."""

from contextlib import suppress

import streamlit as st

from arena_core.errors import Conflict
from arena_core.i18n import _
from arena_core.services import labels
from arena_core.services.jobs import Job
from arena_core.ui.guard import guarded
from arena_core.ui.text import plain, scrolling


def show(job: Job, unlabelled: int) -> None:
    title, key = _("Label in a spreadsheet"), f"label sheet {job.id}"
    box = st.expander(title, icon=":material/table:", key=key, on_change="rerun")
    if not box.open:
        return
    with box, guarded():
        st.caption(
            _("The sheet hides who answered and what the judge said. Fill it in and send it back.")
        )
        if unlabelled:
            with suppress(Conflict):  # those that are left only repeat a labelled answer
                sheet, name = labels.sheet(job.id), f"labels-{job.id[:8]}.xlsx"
                label = _("Download the sheet")
                st.download_button(
                    label, sheet, name, icon=":material/download:", on_click="ignore"
                )
        file = st.file_uploader(_("A sheet with labels"), ["xlsx", "csv", "tsv", "txt"])
        blind = st.checkbox(
            _("It is our own sheet, drawn at random and labelled without the judge's verdicts"),
            help=_("Otherwise, rows that have no answer code are taken as overrides."),
        )
        done = f"{key} done"
        if file and st.button(_("Import the labels"), type="primary", key="import labels"):
            st.session_state[done] = labels.import_sheet(job.id, file.getvalue(), blind)
            st.rerun()  # the figures above have changed
        if imported := st.session_state.pop(done, None):
            st.success(plain(imported))
            if imported.notices:
                scrolling("\n".join(imported.notices))
