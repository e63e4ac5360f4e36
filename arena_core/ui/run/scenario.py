"""One scenario: what was asked, and the answers side by side with the judge's reasons."""

from collections.abc import Sequence
from itertools import pairwise

import streamlit as st

from arena_core.domain.checks import in_words
from arena_core.domain.scenario import Scenario
from arena_core.formats import sentences
from arena_core.i18n import _, money, ngettext, number
from arena_core.services import results, review
from arena_core.services.answers import GradedTrial
from arena_core.services.results import RunReport, ScenarioDetail
from arena_core.ui import chat
from arena_core.ui.review import review_control
from arena_core.ui.run import approving, criteria
from arena_core.ui.run.marks import mark_of
from arena_core.ui.table import tenths
from arena_core.ui.text import plain, scrolling

_ABREAST = 3


def key(run_id: str) -> str:
    """Where the session keeps the position of the open scenario."""
    return f"scenario {run_id}"


def show_chosen(report: RunReport, positions: Sequence[int], first: str | None = None) -> None:
    name = key(report.job.id)
    if (at := st.session_state.get(name)) is None:
        return

    def step(label: str, icon: str, to: int | None, disabled: bool = False) -> None:
        st.button(
            label,
            icon=f":material/{icon}:",
            type="tertiary",
            key=f"scenario {icon}",
            disabled=disabled,
            on_click=st.session_state.update,
            args=({name: to},),
        )

    before = dict(zip(positions[1:], positions, strict=False)).get(at)
    after = dict(pairwise(positions)).get(at)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        title(at)
        step(_("Previous"), "chevron_left", before, before is None)
        step(_("Next scenario"), "chevron_right", after, after is None)
        if report.job.status == "running":
            step(_("Close"), "close", None)
    show(report, at, first)


def title(position: int) -> None:
    st.subheader(_("Scenario {n}", n=number(position + 1)), anchor=False)


def show(report: RunReport, position: int, first: str | None = None) -> None:
    """`first` is a contestant whose answer goes before the others."""
    if not (detail := results.scenario(report.job.id, position)):
        return
    asked(detail)
    order = [first, *report.results.listed]
    shown = [one for one in detail.answers if one.contestant_id in order]
    shown.sort(key=lambda one: order.index(one.contestant_id))
    abreast = 2 if len(shown) in (2, 4) else _ABREAST
    for start in range(0, len(shown), abreast):
        for column, one in zip(st.columns(abreast), shown[start:], strict=False):
            with column:
                card(report, one)
    _duels(report, detail)


def asked(detail: ScenarioDetail) -> None:
    if detail.row.failure:
        st.warning(plain(sentences.failure(detail.row.failure, detail.row.detail)))
    if not detail.row.spec:
        return
    spec = Scenario.model_validate(detail.row.spec)
    is_in_chats = any(one.stored_messages for one in detail.answers)
    left, right = st.columns(2)
    for column, name, text in (
        (left, _("Question"), "" if is_in_chats else spec.question),
        (left, _("Simulated customer"), chat.customer(spec)),
        (left, _("Context"), spec.product_context),
        (left, _("Variables"), "\n".join(f"{k}: {v}" for k, v in (spec.vars or {}).items())),
        (right, _("Reference"), spec.reference),
        (right, _("Rubric"), spec.rubric),
        (right, _("Checks"), "\n".join(map(in_words, spec.checks or ()))),
    ):
        if text:
            with column.container(gap="xxsmall"):
                st.caption(name)
                scrolling(text)
    chat.history(spec)


def card(report: RunReport, answer: GradedTrial, reviewable: bool = True) -> None:
    """The badge is always the judge's verdict; a person's stands beside it."""
    mark, job = mark_of(answer.verdict, answer.status == "error"), report.job
    human = review.override_of(answer.id)
    with st.container(border=True, height="stretch", gap="xsmall"):
        st.markdown(f"**{plain(report.results.contestants[answer.contestant_id].label)}**")
        with st.container(horizontal=True, gap="xsmall"):
            st.badge(plain(mark.text), color=mark.tint)
            if report.results.contestants[answer.contestant_id].repeats:
                st.badge(_("Try {n}", n=answer.repeat + 1), color="gray")
            if human:
                said = _("Human verdict: {verdict}", verdict=_(mark_of(human.verdict).label))
                st.badge(said, color="blue")
            if answer.deciding_turn and answer.turns > 1:  # in a long chat it may be out of sight
                st.badge(_("Turn {n} decided", n=answer.deciding_turn), color="gray")
            if answer.reused:
                why = _("From an earlier run, with the latency and price that it had then.")
                st.badge(_("Reused"), icon=":material/recycling:", color="gray", help=why)
            if answer.truncated:
                st.badge(_("Cut by the length limit"), icon=":material/content_cut:", color="gray")
        if messages := answer.messages:
            chat.show(messages, answer.deciding_turn)
        elif answer.text:
            scrolling(answer.text)
        criteria.of_answer(report, answer, "card" if reviewable else None)
        for reason in _reasons(answer):
            st.text(reason)
        figures = _(
            "{seconds} s · {sent} tokens in, {received} out · {cost}",
            seconds=tenths((answer.latency_ms or 0) / 1000),
            sent=number(answer.tokens_in),
            received=number(answer.tokens_out),
            cost=money(answer.cost_usd) if answer.cost_known else _("cost unknown"),
        )
        if messages:
            figures = ngettext("{n} turn", "{n} turns", answer.turns) + f" · {figures}"
        if answer.tokens_in or answer.cost_usd:
            st.caption(plain(figures))
        if reviewable:
            review_control(answer.id)
        if reviewable and (human or answer).verdict in ("nao", "parcial"):
            approving.add_button(job, answer.scenario, str(answer.id))


def _reasons(answer: GradedTrial) -> list[str]:
    opinions = answer.opinions
    if not opinions or answer.failure or answer.failed_check:
        return list(filter(None, [sentences.reason(answer)]))
    reasons = []
    for opinion in opinions:
        who = f"{opinion.judge} {mark_of(opinion.verdict).symbol}" if opinions[1:] else _("Judge")
        if letter := opinion.letter:
            who = _("{judge}, who saw it as {letter}", judge=who, letter=letter)
        reasons.append(f"{who}: {opinion.explanation}")
    return reasons


def _duels(report: RunReport, detail: ScenarioDetail) -> None:
    field, finalists = report.results.contestants, set(report.results.gradebook.finalists)
    if not (duels := [duel for duel in detail.duels if {duel.a, duel.b} <= finalists]):
        return
    with st.expander(_("The finals on this scenario")):
        for duel in duels:
            a, b = field[duel.a].label, field[duel.b].label
            winner = {"a": a, "b": b}.get(duel.outcome, _("a tie"))
            st.markdown(f"{plain(a)} × {plain(b)}: **{plain(winner)}**")
            for first, second, why in ((a, b, duel.explanation1), (b, a, duel.explanation2)):
                if why:
                    st.text(f"A = {first}, B = {second}: {why}")
            if not duel.order1:
                st.caption(_("No judge was needed: the verdicts or the texts settled it."))
