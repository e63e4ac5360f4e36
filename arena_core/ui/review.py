"""Disagreeing with the judge on one answer, and measuring it on many."""

from typing import cast

import streamlit as st

from arena_core.domain.verdict import LABEL, MEANING, Verdict
from arena_core.i18n import _, ngettext, number
from arena_core.person import NOBODY
from arena_core.scoring.calibration import ENOUGH_LABELS, GOOD_LABELS, Agreement, Swaps
from arena_core.services import review
from arena_core.services.jobs import Job
from arena_core.ui import chat, drafts, judge_test, label_sheet, teaching
from arena_core.ui.guard import guarded
from arena_core.ui.table import NOTHING, Column, percent, signed, table
from arena_core.ui.text import plain, verbatim

_ICONS = {"resolve": "check_circle", "parcial": "contrast", "nao": "cancel"}
_GOOD_KAPPA, _POOR_KAPPA = 0.6, 0.4
_LAST_LABEL = "last label of "
_TALL_CHARS, _TALL_PIXELS = 900, 260


def review_control(trial: review.TrialId) -> None:
    key = "review_" + "_".join(map(str, trial))
    mine = review.override_of(trial)
    labels = {verdict: _(label) for verdict, label in LABEL.items()}
    said = cast(Verdict, mine.verdict) if mine else None
    # A new key after each change, so that the form shows what is stored.
    form = f"{key}_{mine.created_at if mine else ''}"
    draft = drafts.Draft(form, {"note": (mine and mine.note) or ""})
    note = draft.field("note")

    @guarded()
    def save() -> None:
        drafts.absorb()
        if verdict := st.session_state[f"{form}_verdict"]:
            review.override(trial, verdict, st.session_state[note["key"]])
            draft.discard()
        else:
            st.toast(_("Choose a verdict first."))

    title = _("Human verdict: {verdict}", verdict=labels[said]) if said else _("Give your verdict")
    popover = st.popover(title, icon=":material/rate_review:", key=f"{form}_popover")
    with popover, st.form(form, border=False):
        if mine and mine.person:
            st.caption(plain(_("Given by {name}", name=mine.person)))
        st.radio(
            _("Your verdict"),
            list(labels),
            index=list(labels).index(said) if said else None,
            format_func=labels.__getitem__,
            captions=[_(MEANING[verdict]) for verdict in labels],
            key=f"{form}_verdict",
            help=_("The judge's verdict is kept, and results can be seen with either."),
        )
        st.text_area(_("Why (optional)"), height=68, **note)
        with st.container(horizontal=True):
            st.form_submit_button(_("Save verdict"), type="primary", on_click=save, key=key)
            if mine and not mine.blind:
                st.form_submit_button(
                    _("Remove my verdict"),
                    on_click=guarded()(review.remove_override),
                    args=(trial,),
                    key=f"{key}_remove",
                )


def calibration(job: Job) -> None:
    judge_test.of_run(job)
    found = review.calibration(job.id)
    labelled = found.agreement.labels if found.agreement else 0
    if not labelled and not found.next:
        st.info(_("No answer here was graded by a judge, so there is nothing to compare."))
        return
    st.write(
        _(
            "Can you trust the judge? Grade some answers yourself. They are drawn at random, "
            "and you see neither who wrote them nor what the judge said."
        )
    )
    _progress(labelled, found.unlabelled)
    if found.next:
        _queue(job, found.next)
    _undo(job)
    if found.by_person:
        # Closed while labelling begins: a table that moves would give the judge's verdicts away.
        ready = labelled >= ENOUGH_LABELS or not found.next
        with st.expander(_("You and the judge"), expanded=ready, icon=":material/balance:"):
            if found.agreement:
                _agreement(found.agreement)
            _people(found)
    if job.kind == "run":
        label_sheet.show(job, found.unlabelled)
        teaching.show(job)
    _swaps(found.swaps)


def _progress(labelled: int, unlabelled: int) -> None:
    goal = ENOUGH_LABELS if labelled < ENOUGH_LABELS else GOOD_LABELS
    counts = {"done": number(labelled), "goal": goal, "left": goal - labelled}
    if labelled >= GOOD_LABELS:
        text = _("{done} labelled. More labels narrow the interval.", **counts)
    elif labelled >= ENOUGH_LABELS:
        text = _("{done} labelled: enough for a first reading. {goal} is better.", **counts)
    else:
        text = _("{done} of {goal} labelled: {left} more for a first reading.", **counts)
    st.progress(min(1.0, labelled / goal), text)  # an int would be read as a percentage
    if labelled + unlabelled < ENOUGH_LABELS:
        st.caption(
            _(
                "The judge graded only {n} here, so the figures will stay rough.",
                n=labelled + unlabelled,
            )
        )


@guarded()
def _label(job_id: str, trial: review.TrialId, verdict: Verdict) -> None:
    review.label(trial, verdict)
    st.session_state[_LAST_LABEL + job_id] = trial, verdict


@guarded()
def _take_back(job_id: str, trial: review.TrialId) -> None:
    st.session_state.pop(_LAST_LABEL + job_id, None)  # a sheet may label that answer next
    review.undo_label(trial)


def _undo(job: Job) -> None:
    trial, verdict = st.session_state.get(_LAST_LABEL + job.id, (None, None))
    if trial and review.can_undo(trial):
        st.button(
            _("Undo my last label: {verdict}", verdict=_(LABEL[verdict])),
            icon=":material/undo:",
            type="tertiary",
            key="undo label",
            on_click=_take_back,
            args=(job.id, trial),
        )


def _queue(job: Job, draw: review.Draw) -> None:
    scenario = draw.scenario
    variables = "\n".join(f"{name}: {text}" for name, text in (scenario.vars or {}).items())
    with st.container(border=True):
        asked, answered = st.columns(2, gap="medium")
        for place, title, text in (
            (asked, _("Question"), "" if draw.messages else scenario.question),
            (asked, _("Simulated customer"), chat.customer(scenario)),
            (asked, _("Context"), scenario.product_context),
            (asked, _("Variables"), variables),
            (asked, _("Rubric"), scenario.rubric),
            (answered, _("Reference"), scenario.reference),
            (answered, _("The answer to grade"), "" if draw.messages else draw.answer),
        ):
            if text:
                with place:
                    st.markdown(f"**{title}**")
                    verbatim(text, _TALL_PIXELS if len(text) > _TALL_CHARS else None)
        if draw.messages:
            with answered:
                st.markdown(f"**{_('The conversation to grade')}**")
                chat.history(scenario)
                chat.show(draw.messages)  # the deciding turn would give the judge away
        with answered.container(horizontal=True):
            for verdict, label in LABEL.items():
                st.button(
                    _(label),
                    # Its own key, so that a double click cannot label the next answer unseen.
                    key=f"label_{verdict}_{hash(draw.trial)}",
                    icon=f":material/{_ICONS[verdict]}:",
                    on_click=_label,
                    args=(job.id, draw.trial, verdict),
                )
        meanings = (f"**{_(LABEL[verdict])}**: {_(text)}" for verdict, text in MEANING.items())
        answered.caption("  \n".join(meanings))


def _reading(found: Agreement) -> str:
    if found.still_needed:
        return _("Too few labels to conclude anything yet.")
    if not found.interval:
        return _("You both always gave the same verdict, so the judge was not put to the test.")
    if found.interval[0] >= _GOOD_KAPPA:
        return _("The judge grades much as you do.")
    if found.interval[1] < _POOR_KAPPA:
        return _("The judge does not follow your grading. Teach it below, or try another.")
    return _("The judge is not shown to grade as you do. Label more, and read where you differ.")


def _agreement(found: Agreement) -> None:
    st.markdown(f"**{_reading(found)}**")
    exact, bias, kappa = st.columns(3)
    exact.metric(
        _("Same verdict"),
        percent(found.exact),
        help=_("The share of your blind labels on which the judge said exactly the same."),
    )
    bias.metric(
        _("Judge's bias, in points"),
        signed(round(found.bias, 1) or 0),
        help=_(
            "The judge's mean score minus yours, from 0 to 100. Above zero the judge is more "
            "lenient than you; below zero, stricter."
        ),
    )
    kappa.metric(
        _("Weighted kappa"),
        NOTHING if found.kappa is None else number(found.kappa, 2),
        help=_(
            "Agreement beyond chance: 1 is perfect, 0 is what guessing gives, and a near miss "
            "counts half. It reads low when nearly all answers deserve the same verdict, so "
            "look at the other figures too."
        ),
    )
    if found.interval:
        low, high = (number(end, 2) for end in found.interval)
        kappa.caption(_("95% interval: {low} to {high}", low=low, high=high))
    names = [_(label) for label in LABEL.values()]
    st.table(
        {
            _("You: {verdict}", verdict=yours): {
                _("Judge: {verdict}", verdict=judges): number(row[n])
                for judges, row in zip(names, found.table, strict=True)
            }
            for n, yours in enumerate(names)
        }
    )


def _people(found: review.Calibration) -> None:
    rows = {
        _("{name} and the judge", name=name or NOBODY.label): one
        for name, one in found.by_person.items()
    }
    if len(rows) < 2 and found.agreement:  # they are the figures above
        return
    if found.between_people:
        rows[_("One person and another")] = found.between_people
    st.caption(_("A judge can hardly agree with people more than they agree with each other."))
    figures = rows.values()
    table(
        [
            Column(_("Agreement between"), list(rows)),
            Column(_("Answers"), [one.labels for one in figures], number),
            Column(_("Same verdict"), [one.exact for one in figures], percent),
            Column(_("Weighted kappa"), list(map(_kappa, figures))),
        ]
    )


def _kappa(found: Agreement) -> str:
    if found.kappa is None or not found.interval:
        return NOTHING
    kappa, low, high = (number(one, 2) for one in (found.kappa, *found.interval))
    return _("{kappa} ({low} to {high})", kappa=kappa, low=low, high=high)


def _swaps(swaps: Swaps) -> None:
    if not swaps.judged:
        return
    st.metric(
        _("Changed its mind when the order was swapped"),
        percent(swaps.changed / swaps.judged),
        help=_(
            "In the finals the judge sees each pair of answers twice, in opposite orders. A "
            "steady judge says the same both times. A high share means that the answers are "
            "close, or that the judge favours a position."
        ),
    )
    changed = number(swaps.changed)
    st.caption(
        ngettext("{changed} of {n} duel", "{changed} of {n} duels", swaps.judged, changed=changed)
    )
