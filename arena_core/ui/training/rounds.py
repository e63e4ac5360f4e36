"""A training round by round: how the champion came about, and everything that was tried."""

import streamlit as st

from arena_core.domain.contestant import Contestant
from arena_core.formats import training_sentences
from arena_core.i18n import _, number
from arena_core.services.results import RunReport, Training
from arena_core.ui import charts
from arena_core.ui.run import frame, heatmap, prompts, standings
from arena_core.ui.scenarios.source import save_as_set_button
from arena_core.ui.table import Column, name_width, signed, table, tenths


def _number(report: RunReport) -> int:
    return (report.job.round or 0) + 1


def _title(report: RunReport) -> str:
    return _("Round {n}", n=_number(report))


def _score(report: RunReport, id: str) -> str:
    results = report.results
    seen = f" ({number(len(results.grid[id]))})" if id in results.gradebook.left_after else ""
    return number(results.scores[id]) + seen


def show(training: Training, reports: list[RunReport]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        charts.title(_("Score by round"))
        _trend(training, reports)
    with right:
        charts.title(_("How the champion came about"))
        _lineage(training, reports)
    charts.title(_("Every variant, by round"))
    _tried(reports)


def _trend(training: Training, reports: list[RunReport]) -> None:
    champions = {(one.run_id, one.winner_id) for one in training.rounds}
    rows = [
        {
            "name": report.results.contestants[id].label,
            "round": _number(report),
            "score": score,
            "kept": (report.job.id, id) in champions,
            "strength": 0.25 if id in report.results.gradebook.left_after else 0.9,
            "said": _score(report, id),
        }
        for report in reports
        for id, score in report.results.scores.items()
    ]
    if rows:
        charts.draw(charts.trend, rows, 260)
    st.caption(
        _(
            "The line follows the champion. Training scores flatter, because each champion was "
            "picked on those same scenarios."
        )
    )


def _lineage(training: Training, reports: list[RunReport]) -> None:
    fields = {report.job.id: report.results.contestants for report in reports}
    done = [one for one in training.rounds if one.winner_id in fields.get(one.run_id, ())]
    champion, steps = reports[0].results.gradebook.contestants[0].label if reports else "", []
    for one in done:
        winner = fields[one.run_id][one.winner_id].label
        steps.append(f"{champion} → {winner}" if one.promoted else _("No change"))
        champion = winner if one.promoted else champion
    table(
        [
            Column(_("Round"), [one.number + 1 for one in done], number),
            Column(_("Champion"), steps),
            Column(_("Gain"), [one.gain if one.promoted else None for one in done], signed),
            Column(_("Score"), [one.score for one in done], tenths),
        ],
        faded=[i for i, one in enumerate(done) if not one.promoted],
    )


def _tried(reports: list[RunReport]) -> None:
    rows: list[tuple[int, Contestant, str]] = []
    for report in reports:
        results, at = report.results, _number(report)
        new = (id for id in results.scores if id not in results.gradebook.carried)
        rows += [(at, results.contestants[id], _score(report, id)) for id in new]
        rows += [(at, Contestant.parse(row.spec), _("Rejected")) for row in report.rejected]
    field = [one for _at, one, _said in rows]
    labels = [one.label for one in field]
    table(
        [
            Column(_("Round"), [at for at, _one, _said in rows], number),
            Column(_("Prompt"), labels, width=name_width(labels)),
            Column(_("Score"), [said for _at, _one, said in rows]),
            Column(_("Origin"), list(map(training_sentences.origin, field))),
            Column(_("Diagnosis"), list(map(training_sentences.diagnosis, field))),
        ]
    )
    st.caption(
        _(
            "A number in brackets marks a variant that was dropped after that many scenarios, so "
            "its score does not compare with the others."
        )
    )


def _pick(reports: list[RunReport]) -> RunReport:
    by_title = {_title(report): report for report in reports}
    titles = list(by_title)
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.pills(
            _("Round"), titles, default=titles[-1], required=True, label_visibility="collapsed"
        )
        report = by_title[chosen or titles[-1]]
        frame.link(report.job, _("Open this round in full"), icon=":material/open_in_full:")
    return report


def variants(reports: list[RunReport]) -> None:
    prompts.show(_pick(reports))


def scenarios(training: Training, reports: list[RunReport]) -> None:
    report = _pick(reports)
    heatmap.explore(report)
    standings.finals(report.results)
    save_as_set_button(training.job)
