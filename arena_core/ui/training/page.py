"""A training: whether to ship its prompt, and why."""

from functools import partial

import streamlit as st

from arena_core.formats import goal_sentences, training_sentences
from arena_core.i18n import _, money, number
from arena_core.scoring.training import WITHOUT_RESULT, Holdout
from arena_core.services import results, watching
from arena_core.services.results import RunReport, Training
from arena_core.ui import charts
from arena_core.ui.review import calibration
from arena_core.ui.run import approving, frame, live, prompts, resume, spend
from arena_core.ui.table import NOTHING, signed, tenths
from arena_core.ui.text import plain
from arena_core.ui.training import holdout, rounds


def show() -> None:
    if not (job := frame.asked_job("training")):
        return
    frame.header(job)
    training, costs = results.training(job.id)
    if job.status == "running":
        live.show(job)
        if training.rounds:
            rounds.show(training, _reports(training))
        return
    resume.notice(job)
    with st.container(border=True):
        headline = training_sentences.headline(training)
        frame.conclusion(job, training.outcome, headline, training_sentences.evidence(training))
        if training.outcome not in WITHOUT_RESULT:
            approving.make_button(job)
    if training.holdout:
        _figures(training, training.holdout)
    reports = _reports(training)
    concluded = reports and training.outcome not in WITHOUT_RESULT
    frame.tabs(
        "training tab",
        {
            _("The prompt"): partial(_prompt, training, reports) if concluded else None,
            _("Rounds"): partial(rounds.show, training, reports) if training.rounds else None,
            _("Held-out scenarios"): partial(holdout.show, training) if training.holdout else None,
            _("Variants"): partial(rounds.variants, reports) if reports else None,
            _("Scenarios"): partial(rounds.scenarios, training, reports) if reports else None,
            _("Cost"): partial(spend.show, job, costs),
            _("Check the judge"): partial(calibration, job),
        },
    )


def _reports(training: Training) -> list[RunReport]:
    """One for each round that began and is not running now."""
    own = [run for run in training.runs if run is not training.holdout_run]
    reports = [watching.report(run) for run in own if run.status != "running"]
    return [report for report in reports if report.results.contestants]


def _figures(training: Training, found: Holdout) -> None:
    gap, (before, after) = found.gap, map(plain, goal_sentences.names(training.goal))
    old, new, gain, luck = st.columns(4)
    unseen = _("Its score on the held-out scenarios, which no rewrite learned from.")
    old.metric(before, tenths(found.current_score), help=unseen, border=True)
    new.metric(after, tenths(found.champion_score), help=unseen, border=True)
    if replacement := found.replacement:
        worst, saving = replacement.worst_case_pp, replacement.saving_per_thousand_usd
        shown = NOTHING if saving is None else plain(money(saving))
        gain.metric(
            _("Worst case, in points"), NOTHING if worst is None else signed(worst), border=True
        )
        luck.metric(_("Saving per 1,000 answers"), shown, border=True)
        return
    gain.metric(_("Difference in points"), signed(gap.mean), border=True)
    luck.metric(
        _("p-value"),
        NOTHING
        if gap.p is None
        else number(gap.p, 3)
        if gap.p >= 0.001
        else f"< {number(0.001, 3)}",
        help=_(
            "How easily luck alone could give a gain like this. It counts as proof at 0.025 or "
            "less."
        ),
        border=True,
    )


def _prompt(training: Training, reports: list[RunReport]) -> None:
    prompts.read_champion(training, reports[0].results.gradebook.contestants[0].model_id)
    if training.outcome == "keep":
        st.caption(_("This is the original. The rewrites that were tried are under Variants."))
    elif steps := training_sentences.promotions(training):
        charts.title(_("Why it changed"))
        st.markdown("\n".join(f"- {plain(step)}" for step in steps))
