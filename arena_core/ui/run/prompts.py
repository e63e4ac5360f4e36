"""The prompts that were tested: read one, see what changed, and save it."""

from collections.abc import Sequence

import streamlit as st

from arena_core.domain.contestant import Contestant
from arena_core.domain.prompt import Evidence
from arena_core.formats import sentences, training_sentences
from arena_core.i18n import _, ngettext
from arena_core.scoring.training import HOLDOUT_CHAMPION, WITHOUT_RESULT
from arena_core.services import evidence
from arena_core.services.results import ContestantRow, RunReport, Training
from arena_core.services.results import training as training_of
from arena_core.ui.diff import show_diff
from arena_core.ui.library.save import save_prompt_button
from arena_core.ui.text import plain, verbatim


def show(report: RunReport) -> None:
    """Each against the original: the run's own or, in a training, the one it began with."""
    results, job = report.results, report.job
    training = training_of(job.training_id)[0] if job.training_id else None
    champion = (
        training.champion_prompt if training and training.outcome not in WITHOUT_RESULT else None
    )
    field = results.contestants
    names = {
        id: _name(field[id], champion, id in results.gradebook.carried)
        for id in results.order
        if field[id].system_prompt
    }
    if names:
        id = st.selectbox(
            _("Prompt"), list(names), 0, names.__getitem__, key=f"prompt {job.id}", width=420
        )
        chosen = field[id]
        _origin(chosen)
        original = next((one.system_prompt for one in field.values() if one.is_original), None)
        if training and chosen.system_prompt == champion:
            read_champion(training, chosen.model_id)
        else:
            base = training.base if training else original
            read_and_save(chosen.system_prompt or "", base, evidence.of_contestant(report, id))
    rejected(report.rejected)


def _origin(one: Contestant) -> None:
    if said := training_sentences.origin(one):
        st.caption(plain(said))
    if diagnosis := training_sentences.diagnosis(one):
        st.markdown(f"**{_('Diagnosis')}**: {plain(diagnosis)}")


def _name(one: Contestant, champion: str | None, carried: bool) -> str:
    """A round calls the prompt that it inherits the champion, but a training has only one."""
    inherited = (carried and not one.is_original) or one.id == HOLDOUT_CHAMPION
    if one.system_prompt == champion:
        return _("Champion") if inherited else f"{one.label} · {_('Champion')}"
    return _("Earlier champion") if inherited else one.label


def read_champion(training: Training, model: str) -> None:
    found = evidence.of_champion(training, model)
    read_and_save(training.champion_prompt or "", training.base, found)


def read_and_save(body: str, base: str | None, found: Evidence) -> None:
    changed = base is not None and base != body
    columns = st.columns(1 + changed)
    with columns[0]:
        st.caption(_("Its text, ready to copy"))
        verbatim(body)
        save_prompt_button(body, found)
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
