"""The prompts that were tested: read one, see what changed, and save it."""

from collections.abc import Sequence

import streamlit as st

from arena_core.formats import sentences
from arena_core.i18n import _, ngettext
from arena_core.services.jobs import Job
from arena_core.services.results import RunReport
from arena_core.store.tables import ContestantRow
from arena_core.ui.diff import show_diff
from arena_core.ui.library.save import save_prompt_button
from arena_core.ui.text import plain, verbatim


def show(report: RunReport, base: str | None = None) -> None:
    """Against `base`, or else the run's own original."""
    results, decision = report.results, report.decision
    field = results.contestants
    names = {id: field[id].label for id in results.order if field[id].system_prompt}
    if names:
        key = f"prompt {report.job.id}"
        id = st.selectbox(_("Prompt"), list(names), 0, names.__getitem__, key=key, width=420)
        original = next((one.system_prompt for one in field.values() if one.is_original), None)
        won = decision and decision.winner == id and not report.job.session_id
        read_and_save(
            field[id].system_prompt or "",
            base or original,
            job=report.job,
            model=field[id].model_id,
            score=results.scores.get(id),
            confirmed=bool(won and not field[id].is_original),  # the original has no gain
        )
    rejected(report.rejected)


def read_and_save(
    body: str, base: str | None, *, job: Job, model: str, score: float | None, confirmed: bool
) -> None:
    changed = base is not None and base != body
    columns = st.columns(1 + changed)
    with columns[0]:
        st.caption(_("Its text, ready to copy"))
        verbatim(body)
        key = f"save {job.id}"
        save_prompt_button(body, job=job, model=model, score=score, confirmed=confirmed, key=key)
    if changed:
        with columns[1]:
            st.caption(_("What changed from the original"))
            show_diff(base or "", body)


def rejected(rows: Sequence[ContestantRow]) -> None:
    if not rows:
        return
    title = ngettext("{n} rewrite was rejected", "{n} rewrites were rejected", len(rows))
    with st.expander(title, expanded=True, icon=":material/block:"):
        for row in rows:
            st.markdown(f"**{plain(row.spec['label'])}**: {plain(sentences.rejection(row))}")
