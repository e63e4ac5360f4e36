"""A job while it runs. One fragment polls, and it is no longer drawn once the job ends."""

from datetime import UTC, datetime

import streamlit as st

from arena_core.domain.call import ROLE_LABEL
from arena_core.formats import estimates, sentences
from arena_core.formats.troubles import span
from arena_core.i18n import _, money, number
from arena_core.services import jobs, preferences, results, troubles, watching
from arena_core.services.jobs import Job
from arena_core.services.results import RunReport
from arena_core.services.watching import Snapshot
from arena_core.ui.guard import guarded
from arena_core.ui.run import heatmap, scenario
from arena_core.ui.text import cost, plain

_STREAMS = 3
_STREAM_CHARS = 260


def show(job: Job) -> None:
    run = watching.current_run(job)
    opened = st.session_state.get(scenario.key(run.id)) if run else None
    _watch(job.id, run.id if run else None, opened)
    if run and opened is not None:
        report = watching.report(run)
        scenario.show_chosen(
            report, [stage.position for stage in report.results.gradebook.scenarios]
        )


@st.fragment(run_every=1)
@guarded()
def _watch(job_id: str, run_id: str | None, opened: int | None) -> None:
    """The page around it shows this run and this scenario, and is redrawn when they change."""
    job = jobs.get(job_id)
    run = watching.current_run(job)
    if job.status != "running" or (run and run.id) != run_id:
        st.rerun()
    if run and st.session_state.get(scenario.key(run.id)) != opened:
        st.rerun()
    now = watching.snapshot(run) if run else None
    with st.container(border=True):
        notices = troubles.notices(job)
        _summary(job, run, now, held_up=bool(notices.keys() & {troubles.SLOW, troubles.DOWN}))
        for subject, notice in notices.items():
            alert = st.warning if subject == troubles.DOWN else st.info
            alert(plain(notice), icon=":material/info:")
        if now:
            _steps(now)
        if job.simulated:
            st.caption(_(sentences.SIMULATED))
    if now:
        heatmap.show(now.report)
        if opened is None:
            _streams(now.report)


def _summary(job: Job, run: Job | None, now: Snapshot | None, held_up: bool) -> None:
    progress = watching.progress(job)
    spent = cost(progress.spent_usd, preferences.brl_rate())
    if job.budget_usd:
        spent = _("{done} of {total}", done=spent, total=money(job.budget_usd))
    started = datetime.fromisoformat(job.started_at)
    left = _time_left(job, now, (datetime.now(UTC) - started).total_seconds())
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        st.subheader(_doing(job, run, now), anchor=False)
        st.text(_("Spent: {amount}", amount=spent))
        if progress.final_usd:
            st.text(estimates.heading_for(progress.final_usd))
        st.text("" if held_up else left)  # a notice says why


def _doing(job: Job, run: Job | None, now: Snapshot | None) -> str:
    if job.cancel_requested:
        return _("Stopping…")
    if job.kind == "training" and run:
        if run.part == "holdout":
            return _("Testing on the held-out scenarios")
        return _("Round {n} of up to {most}", n=(run.round or 0) + 1, most=job.planned_rounds)
    if not now or not now.report.results.owed:
        return _("Getting ready…")
    return _("Holding the finals") if "duel" in now.steps else _("Answering and judging")


def _time_left(job: Job, now: Snapshot | None, elapsed: float) -> str:
    seconds = now and now.seconds_left
    if job.kind == "training":
        rounds = job.planned_rounds - job.rounds_done
        seconds = elapsed / job.rounds_done * rounds if job.rounds_done and rounds else None
    if not seconds:
        return ""
    return _("Time left: about {time}", time=span(seconds))


def _steps(now: Snapshot) -> None:
    for column, (role, (done, total)) in zip(st.columns(4), now.steps.items(), strict=False):
        count = _("{done} of {total}", done=number(done), total=number(total))
        column.progress(min(1.0, done / (total or 1)), f"**{_(ROLE_LABEL[role])}** {count}")


def _streams(report: RunReport) -> None:
    job, field = report.job, report.results.contestants
    previews = results.previews(job.owner_id)
    writing = [one for one in previews if one.run_id == job.id and one.contestant_id in field]
    for column, one in zip(st.columns(_STREAMS), writing, strict=False):
        with column.container(border=True, height=220, gap="xxsmall"):
            st.markdown(f"**{plain(field[one.contestant_id].label)}**")
            facts = {"n": number(one.scenario + 1), "speed": number(one.chars_per_sec)}
            st.caption(_("Writing scenario {n} · {speed} characters a second", **facts))
            st.text("…" * (one.chars > _STREAM_CHARS) + one.text[-_STREAM_CHARS:])
