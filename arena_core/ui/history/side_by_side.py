"""Two runs on the scenarios that they share."""

import streamlit as st

from arena_core.i18n import _, ngettext, number
from arena_core.scoring.bootstrap import Gap, gap, mean_points
from arena_core.services import answers, jobs, results, watching
from arena_core.services.answers import Grid, Shared
from arena_core.services.results import RunReport
from arena_core.ui import charts
from arena_core.ui.run import frame, scenario
from arena_core.ui.run.overview import gap_row
from arena_core.ui.table import Column, table, tenths
from arena_core.ui.text import plain, when


def show(first_id: str, second_id: str) -> None:
    st.page_link("pages/runs.py", label=_("See all runs"), icon=":material/arrow_back:")
    st.title(_("Side by side"), anchor=False)
    reports = [watching.report(jobs.get(id, "run")) for id in (first_id, second_id)]
    shared = answers.shared(reports[0].results, reports[1].results)
    if not all(any(grid.values()) for grid in shared.grids):
        st.info(
            _(
                "These runs share no judged scenario, so their scores cannot be compared. Save "
                "one run's scenarios as a set, and use that set in the next."
            )
        )
        return
    count = len(shared.positions)
    st.caption(ngettext("On the {n} scenario in both.", "On the {n} scenarios in both.", count))
    summary, ids = st.container(), []
    for column, letter, report, grid in zip(
        st.columns(2), "AB", reports, shared.grids, strict=True
    ):
        with column.container(border=True, height="stretch"):
            ids.append(_side(letter, report, grid))
    with summary:
        a, b = (grid[id] for grid, id in zip(shared.grids, ids, strict=True))
        leads = {"AB": gap(a, b), "BA": gap(b, a)}
        order = max(leads, key=lambda order: leads[order].mean)
        _difference(leads[order], order, reports)
    _changes(reports, shared, ids)


def _side(letter: str, report: RunReport, grid: Grid) -> str:
    """Its scores, and which of its contestants to set against the other run's."""
    job, scored = report.job, report.results
    frame.link(job, f"**{letter} · {plain(job.name)}**")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        frame.status_badge(job)
        frame.origin_badges(job)
        st.caption(plain(when(job.started_at)))
    names = {id: scored.contestants[id].label for id in scored.order if grid[id]}
    table(
        [
            Column(_("Contestant"), list(names.values()), width=280),
            Column(_("Score"), [mean_points(grid[id].values()) for id in names], bar=True),
            Column(_("Scenarios"), [len(grid[id]) for id in names], number),
        ]
    )
    label = _("Who stands for {letter}", letter=letter)
    return st.selectbox(label, list(names), 0, names.__getitem__, key=f"side {letter} {job.id}")


def _difference(found: Gap, order: str, reports: list[RunReport]) -> None:
    """`order` has the letter of the run that is ahead first."""
    if any(report.job.status == "running" for report in reports):
        st.info(_("One of them is still running, so it is too early to compare."))
        return
    ahead = {"letter": order[0], "points": tenths(found.mean)}
    if found.interval and found.interval[0] > 0:
        said = _("{letter} is better, by {points} points.", **ahead)
    elif found.mean:
        said = _("{letter} is {points} points ahead, but that is not proven.", **ahead)
    else:
        said = _("Neither is ahead.")
    st.subheader(plain(said), anchor=False)
    charts.draw(charts.gaps, [gap_row(" − ".join(order), found.mean, found.interval)], 100)
    st.caption(_("If the runs had different judges or references, that alone can move the scores."))


def _changes(reports: list[RunReport], shared: Shared, ids: list[str]) -> None:
    first, second = (grid[id] for grid, id in zip(shared.grids, ids, strict=True))
    changed = [i for i in first if i in second and first[i] != second[i]]
    if not changed:
        return
    questions = answers.questions(reports[0].job.id, [shared.positions[i][0] for i in changed])
    names = {
        i: f"{'B' if second[i] > first[i] else 'A'} ▲ {questions[shared.positions[i][0]]}"
        for i in changed
    }
    label = _("Scenarios with different verdicts: {n}", n=number(len(changed)))
    positions = shared.positions[st.selectbox(label, changed, 0, names.__getitem__)]
    details = [results.scenario(r.job.id, at) for r, at in zip(reports, positions, strict=True)]
    if details[0]:
        scenario.asked(details[0])
    for column, report, detail, id in zip(st.columns(2), reports, details, ids, strict=True):
        for answer in detail.answers if detail else ():
            if answer.contestant_id == id:
                with column:
                    scenario.card(report, answer, reviewable=False)
