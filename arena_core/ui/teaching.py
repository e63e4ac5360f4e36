"""Teaching the judge: say why it was wrong, draft guidance, try it, and keep what is better."""

from functools import partial

import streamlit as st

from arena_core.domain.text import excerpt
from arena_core.domain.verdict import LABEL
from arena_core.errors import Conflict
from arena_core.i18n import _, money, ngettext
from arena_core.services import labels, models, regrading, review, runs, teaching
from arena_core.services.jobs import Job
from arena_core.services.labels import Label
from arena_core.services.teaching import Taught, Wanted
from arena_core.ui import browser, chat, drafts, pickers, side_job
from arena_core.ui.addresses import open_job
from arena_core.ui.checkout import checkout
from arena_core.ui.drafts import Draft
from arena_core.ui.guard import guarded
from arena_core.ui.text import plain, scrolling

_PAGE = 5
_SHOWN_CHARS = 400


def show(job: Job) -> None:
    if not (regrading.possible(job) and review.overrides(job.id)):
        return
    # Closed until asked for: it shows the judge's verdicts.
    fold = drafts.fold(f"draft_teach_{job.id}")
    with st.expander(_("Teach the judge"), icon=":material/school:", **fold):
        if st.session_state[fold["key"]]:
            with guarded():
                _steps(job, labels.of_run(job.id))


def _steps(job: Job, given: list[Label]) -> None:
    differing = [one for one in given if one.differs]
    st.markdown(f"**{_('1. Say why the judge was wrong')}**")
    if shown := [one for one in differing if not one.held_out]:
        _cases(shown, f"teaching {job.id}")
    else:
        st.caption(_("No disagreement can teach the judge yet. Label more answers, and say why."))
    if held_out := [one for one in differing if one.held_out]:
        label = ngettext(
            "Show {n} disagreement that is held out to measure the result",
            "Show {n} disagreements that are held out to measure the result",
            len(held_out),
        )
        why = _("The draft never sees them. Guidance that you write from them will look too good.")
        if st.toggle(label, help=why, key=f"held out {job.id}"):
            _cases(held_out, f"measuring {job.id}")

    st.markdown(f"**{_('2. Write guidance, and try it')}**")
    lessons = teaching.of_run(job.id)
    if running := next((one for one in lessons if one.job.status == "running"), None):
        side_job.progress(running.job.id)
        return
    _editor(job, lessons, can_draft=bool(shown))
    if lessons and not lessons[0].measure:
        st.info(plain(" ".join(lessons[0].sentences)))
    if measured := [one for one in lessons if one.measure]:
        st.markdown(f"**{_('3. Keep it if it is better')}**")
        _result(job, measured)


def _cases(cases: list[Label], key: str) -> None:
    pages = range(0, len(cases), _PAGE)
    first = 0
    if len(pages) > 1:
        names = {at: f"{at + 1}–{min(at + _PAGE, len(cases))}" for at in pages}
        first = st.selectbox(
            _("Disagreements"), pages, format_func=names.__getitem__, key=key, width=160
        )
    for case in cases[first : first + _PAGE]:
        _case(case)


def _case(case: Label) -> None:
    trial, scenario = case.trial, case.scenario.filled()
    key = "why_" + "_".join(map(str, trial.id))
    with st.container(border=True):
        said, graded = st.columns(2, gap="medium")
        with said:
            if trial.messages:
                chat.show(trial.messages)
            else:
                st.text(scenario.question)
                scrolling(trial.text)
            if scenario.reference:
                st.caption(plain(f"{_('Reference')}: {excerpt(scenario.reference, _SHOWN_CHARS)}"))
        with graded:
            st.text(_("Judge: {verdict}", verdict=_(LABEL[trial.verdict or case.verdict])))
            st.caption(plain(trial.explanation))
            st.text(_("Human verdict: {verdict}", verdict=_(LABEL[case.verdict])))
            st.text_area(
                _("Why?"),
                placeholder=_("The rule that the judge missed. It is saved as you leave the box."),
                height=68,
                **drafts.bind(
                    f"draft_{key}", case.note, guarded()(partial(review.explain, trial.id))
                ),
            )


def _editor(job: Job, lessons: list[Taught], can_draft: bool) -> None:
    config = runs.config_of(job.id)
    own = config.guidance or ""
    latest = next((one for one in lessons if one.tried), None)
    start = latest.tried.guidance if latest and latest.tried else own
    draft = Draft(f"guidance_{job.id}_{latest.job.id if latest else ''}", {"guidance": start})
    if can_draft:
        label = _("Draft from the disagreements")
        popover = st.popover(
            label,
            icon=":material/edit_note:",
            key=f"drafting {job.id} {len(lessons)}",
            on_change="rerun",
        )
        if popover.open:
            with popover, guarded():
                st.caption(_("One call to the judge's model. It replaces the text below."))
                _buy(job, Wanted(draft_only=True), _("Draft it"), "draft")
    st.text_area(_("Guidance for the judge"), height=140, **draft.field("guidance"))
    known = models.demo() if job.simulated else pickers.real_models()
    taken = {*config.experiment.tested_models, *config.judge_model_ids}
    judge = pickers.model_picker(
        _("A cheaper judge to try (optional)"),
        key=f"cheaper judge {job.id}",
        among=[one for one in pickers.allowed(known, config.compliance) if one.id not in taken],
    )
    if judge or draft["guidance"].strip() != own.strip():
        with guarded():
            wanted = {"guidance": draft["guidance"], "judgeModelIds": judge and [judge]}
            _buy(job, Wanted.parse(wanted), _("Try it on the labels"), "try")


def _buy(job: Job, wanted: Wanted, label: str, step: str) -> None:
    try:
        offer = teaching.offer(job.id, wanted, browser.key())
    except Conflict as too_few:
        st.info(plain(too_few))
        return
    budget = Draft(f"{step}_lesson_{job.id}", {})
    if cleared := checkout(offer.plan, budget, label, f"{step} lesson"):
        offer.start(cleared)
        st.rerun()


def _result(job: Job, measured: list[Taught]) -> None:
    taught = measured[0]
    if len(measured) > 1:
        at = st.selectbox(
            _("Tries"),
            range(len(measured)),
            format_func=lambda at: _title(measured[at]),
            key=f"try of {taught.job.id}",
        )
        taught = measured[at]
    headline, *evidence = taught.sentences
    (st.success if taught.recommended else st.warning)(plain(headline))
    st.text(" ".join(evidence))
    st.caption(plain(f"{_title(taught)} · {money(taught.cost_usd)}"))
    if text := taught.changes["guidance"]:
        scrolling(text)
    if taught.recommended:
        _keep(job, taught)


def _title(taught: Taught) -> str:
    number = taught.measure.try_number if taught.measure else 0
    return _("Try {n}: {judges}", n=number, judges=", ".join(taught.changes["judgeModelIds"]))


def _keep(job: Job, taught: Taught) -> None:
    with st.form(f"keep {taught.job.id}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        usual = teaching.usual_standard(job.id) or ""
        name = row.text_input(
            _("Name of the standard"), usual, width=260, key=f"standard {taught.job.id}"
        )
        save = row.form_submit_button(_("Save in the standard"), type="primary", key="keep lesson")
        replace = row.checkbox(_("Replace one of the same name"))
        if save:
            with guarded():
                teaching.save(taught, name, replace=replace)
                st.success(_("Saved. New runs that use this standard are graded in this way."))
    label = _("Grade the whole run again")
    popover = st.popover(label, icon=":material/grading:", key="regrading", on_change="rerun")
    if popover.open:
        with popover, guarded():
            st.caption(
                _("A new run grades the same answers. None is bought again, and this run stays.")
            )
            offer = regrading.offer(job.id, regrading.Changes.parse(taught.changes), browser.key())
            budget = Draft(f"regrade_lesson_{job.id}", {})
            if cleared := checkout(offer.plan, budget, _("Grade again"), "regrade as taught"):
                open_job(offer.start(cleared))
