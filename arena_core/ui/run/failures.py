"""Why a contestant fails: its causes, what the leader does instead, and what everyone fails."""

from collections.abc import Sequence

import streamlit as st

from arena_core.domain.causes import REMEDY_LABEL, UNEXPLAINED_LABEL
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.text import excerpt
from arena_core.formats.failures import sentences as said
from arena_core.i18n import _, ngettext, number
from arena_core.scoring.failures import failed_by_all
from arena_core.services import answers, explaining, failures, fixing, models, runs
from arena_core.services.failures import Breakdown
from arena_core.services.results import RunReport
from arena_core.ui import browser, pickers, side_job
from arena_core.ui.checkout import checkout
from arena_core.ui.drafts import Draft
from arena_core.ui.guard import guarded
from arena_core.ui.run import fix, scenario
from arena_core.ui.text import plain

_EXAMPLES = 3
_QUESTION_CHARS = 110
_OPEN = "open examples"  # the session keeps here whose examples are being read


def show(report: RunReport) -> None:
    results = report.results
    names = {id: results.contestants[id].label for id in results.listed}
    first = results.listed.index(results.choice) if results.choice else 0
    chosen = st.selectbox(
        _("Contestant"), names, first, names.__getitem__, key=f"why {report.job.id}", width=420
    )
    found = failures.in_report(report, chosen)
    st.subheader(plain(said.headline(found)), anchor=False)
    if found.stale:
        st.warning(said.stale(), icon=":material/history:")
    if found.attempt and found.running:
        side_job.progress(found.attempt.id)
    else:
        with guarded():
            _offer(found)
    _causes(found)
    if notes := [note for note in said.notes(found) if note != said.stale()]:
        st.caption(plain(" ".join(notes)))
    _contrast(found)
    suspects = failed_by_all(results)
    st.subheader(_("Scenarios that everyone fails"), anchor=False)
    st.text(said.failed_by_all(results, len(suspects)))
    _examples(found, "everyone", suspects)


def _offer(found: Breakdown) -> None:
    run = found.report.job
    if trouble := failures.trouble(found):
        st.warning(plain(trouble))
    if all(one.failed for one in found.failed):
        return
    done = found.explanation and not (found.stale or found.unsettled)
    part = st.expander(_("Explain again"), key="explain again", on_change="rerun") if done else None
    if part and not part.open:
        return
    config = runs.config_of(run.id)
    known = models.demo() if run.simulated else pickers.real_models()
    with part or st.container(border=True):
        st.caption(_("A model reads every failure, and groups them into at most six causes."))
        model = pickers.model_picker(
            _("Model that reads them"),
            key=f"explainer {run.id}",
            default=explaining.usual_model(found, config),
            among=pickers.allowed(known, config.compliance),
            width=420,
        )
        asked = explaining.Asked(model=model, again=bool(done))
        if not (model and (offer := explaining.offer(found, asked, browser.key()))):
            return
        label = _("Read the rest") if offer.resumed else _("Explain the failures")
        if cleared := checkout(offer.plan, Draft(f"explain_{run.id}", {}), label, "explain"):
            offer.start(cleared)
            st.rerun()


def _causes(found: Breakdown) -> None:
    for place, group in enumerate(found.groups, 1):
        cause = group.cause
        with st.container(border=True, gap="xsmall"):
            _count(found, cause.name, group.trials)
            st.text(cause.description)
            with st.container(horizontal=True, vertical_alignment="center"):
                st.badge(_(REMEDY_LABEL[cause.remedy]), icon=":material/build:", color="blue")
                st.text(cause.advice, width="stretch")
                if fixing.suits(found, group):
                    fix.button(found, place)
            _examples(found, f"cause {place}", [at for at, _id, _repeat in group.trials])
    for kind, keys in found.unexplained.items() if found.groups or found.explanation else ():
        with st.container(border=True, gap="xsmall"):
            _count(found, _(UNEXPLAINED_LABEL[kind]), keys)
            _examples(found, kind, [at for at, _id, _repeat in keys])


def _count(found: Breakdown, name: str, keys: Sequence[TrialKey]) -> None:
    share = len(keys) / len(found.failed)
    count = ngettext("{n} failure", "{n} failures", len(keys))
    st.progress(share, f"**{plain(name)}** · {count} ({number(100 * share)}%)")


def _contrast(found: Breakdown) -> None:
    if not (contrast := found.contrast):
        return
    title = _("What the winner does") if contrast.proven else _("What the leader does")
    st.subheader(title, anchor=False)
    st.text("\n".join([said.contrast(contrast), *(f"• {one}" for one in contrast.differences)]))
    _examples(found, "contrast", contrast.scenarios)


def _examples(found: Breakdown, name: str, positions: Sequence[int]) -> None:
    """The first few open, and lead on to the rest. Only one is open on the page."""
    report, positions = found.report, list(dict.fromkeys(positions))
    place, where = scenario.key(report.job.id), (found.contestant.id, name)
    opened = st.session_state.get(place) if st.session_state.get(_OPEN) == where else None
    questions = answers.questions(report.job.id, positions[:_EXAMPLES])
    with st.container(gap=None):
        for at in positions[:_EXAMPLES]:
            title = _("Scenario {n}", n=number(at + 1))
            st.button(
                plain(f"{title}: {excerpt(questions[at], _QUESTION_CHARS)}"),
                icon=":material/expand_more:" if at == opened else ":material/chevron_right:",
                type="tertiary",
                key=f"example {name} {at}",
                on_click=st.session_state.update,
                args=({_OPEN: where, place: None if at == opened else at},),
            )
    if len(positions) > _EXAMPLES and opened is None:
        st.caption(_("Open one to go through all {n} scenarios.", n=number(len(positions))))
    if opened in positions:
        scenario.show_chosen(report, positions, found.contestant.id)
