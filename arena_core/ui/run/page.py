"""A run: the answer first, then the leaderboard, then the evidence in tabs."""

from functools import partial

import streamlit as st

from arena_core.formats import sentences
from arena_core.i18n import _, ngettext
from arena_core.services import diffs, findings, review, suites, watching
from arena_core.services.results import RunReport
from arena_core.ui import suite_links
from arena_core.ui.guard import guarded
from arena_core.ui.review import calibration
from arena_core.ui.run import (
    answers,
    approving,
    changes,
    criteria,
    extend,
    failures,
    field,
    fix,
    frame,
    heatmap,
    leaderboard,
    live,
    overview,
    prompts,
    resume,
    spend,
    standings,
)
from arena_core.ui.scenarios.source import save_as_set_button


def show() -> None:
    if not (job := frame.asked_job("run")):
        return
    frame.header(job)
    if job.status == "running":
        live.show(job)
        return
    report = watching.report(job)
    resume.notice(job)
    if not report.results.owed:
        st.info(_("No scenario was answered."))
        prompts.rejected(report.rejected)
        spend.show(job, report.costs)
        return
    _count_human_verdicts(report)
    if report.results.check:
        _check(report)
    else:
        _result(report)
    criteria.board(report)
    _tabs(report)


def _result(report: RunReport) -> None:
    with st.container(border=True):
        _conclusion(report)
        field.offer(report)
        extend.settle_button(report)
        fix.fresh_button(report)
        if suite := suites.of_run(report.job.id):
            suite_links.to_suite(suite.id, _("See the suite"))
        else:
            approving.make_button(report.job, report.results)
    criteria.violations(report)
    leaderboard.show(report)


def _check(report: RunReport) -> None:
    job, diff = report.job, diffs.of_check(report.job.id)
    with st.container(border=True):
        frame.conclusion(job, diff.outcome or "inconclusive", diff.headline, diff.reasons)
        if suite := suites.of_run(job.id):
            with st.container(horizontal=True, vertical_alignment="center"):
                approving.approve_button(suite, job)
                suite_links.to_suite(suite.id, _("See the suite"))
    changes.show(diff)
    criteria.violations(report)


def _count_human_verdicts(report: RunReport) -> None:
    job = report.job
    if not (count := len(review.overrides(job.id).keys() | findings.overruled(job.id))):
        return
    label = ngettext(
        "Count {n} human verdict in place of the judge's",
        "Count {n} human verdicts in place of the judge's",
        count,
    )
    key = f"reviewed {job.id}"
    st.session_state[key] = job.human_verdicts
    st.toggle(
        label,
        key=key,
        help=_("This is stored with the run: it holds for everyone, and in every export."),
        on_change=guarded()(review.count_human_verdicts),
        args=(job.id, not job.human_verdicts),
    )


def _conclusion(report: RunReport) -> None:
    if not (decision := report.decision):
        st.text(
            _(
                "This is one round of a training. Its scores flatter whoever came first, so they "
                "prove nothing: the held-out scenarios decide."
            )
        )
        return
    if report.results.gradebook.human:
        st.badge(_("With human verdicts"), icon=":material/rate_review:", color="blue")
    headline = sentences.headline(report.results, decision)
    evidence = sentences.evidence(report.job, report.results, decision)
    frame.conclusion(report.job, report.results.outcome, headline, evidence)


def _tabs(report: RunReport) -> None:
    job, results = report.job, report.results
    categorised = any(stage.category for stage in results.gradebook.scenarios)
    has_prompts = any(one.system_prompt for one in results.contestants.values())
    frame.tabs(
        "run tab",
        {
            _("Overview"): partial(overview.show, report),
            _("Scenarios"): partial(_scenarios, report),
            _("Answers"): partial(answers.show, report),
            _("Why it fails"): partial(failures.show, report),
            _("Categories"): partial(standings.categories, results) if categorised else None,
            _("Finals and points"): partial(standings.show, results),
            _("Prompts"): partial(prompts.show, report) if has_prompts else None,
            _("Cost"): partial(spend.show, job, report.costs),
            _("Check the judge"): partial(calibration, job),
        },
    )


def _scenarios(report: RunReport) -> None:
    heatmap.explore(report)
    save_as_set_button(report.job)
