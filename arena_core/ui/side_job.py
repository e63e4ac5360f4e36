"""A job that is not a run, while it runs."""

from contextlib import suppress

import streamlit as st

from arena_core.errors import Conflict
from arena_core.i18n import _, money, number
from arena_core.services import jobs, troubles, watching
from arena_core.ui.guard import guarded
from arena_core.ui.text import plain


@st.fragment(run_every=1)
@guarded()
def progress(id: str) -> None:
    """The page is drawn again when it ends."""
    if (job := jobs.get(id)).status != "running":
        st.rerun()
    now = watching.progress(job)
    counts = _("{done} of {total}", done=number(now.done), total=number(now.total))
    said = f"{counts if now.total else _('Working…')} · {money(now.spent_usd)}"
    st.progress(now.done / max(now.total, 1), plain(said))
    for notice in troubles.notices(job).values():
        st.warning(plain(notice))
    if st.button(_("Cancel"), icon=":material/stop_circle:", key=f"cancel {id}"):
        with suppress(Conflict):  # it ended meanwhile
            jobs.cancel(id)
