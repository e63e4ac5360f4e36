"""The tables of the workbook and the report. Figures stay numbers until one of them shows them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from arena_core.domain.call import ROLE_LABEL
from arena_core.formats import training_sentences
from arena_core.formats.exports.material import Material
from arena_core.formats.leaderboard import cost_of, standing
from arena_core.i18n import N_, _, number
from arena_core.scoring.results import Results
from arena_core.store.reports import RunReport

Kind = Literal["text", "count", "score", "share", "usd", "brl"]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[tuple[str, Kind]]
    rows: Iterable[Sequence[Any]]

    def beside(self, other: "Table") -> "Table":
        """With the columns of another table, whose first column is the same."""
        rows = [[*own, *more[1:]] for own, more in zip(self.rows, other.rows, strict=True)]
        return Table(self.title, [*self.columns, *other.columns[1:]], rows)


def _with_reais(table: Table, heading: str, rate: float | None) -> Table:
    """The last column, in dollars, again in reais."""
    if not rate:
        return table
    rows = [[*row, row[-1] and row[-1] * rate] for row in table.rows]
    return Table(table.title, [*table.columns, (heading, "brl")], rows)


def leaderboard(material: Material, report: RunReport) -> Table:
    """What a choice rests on."""
    rate, volume = material.brl_rate, material.job.monthly_answers
    talks = report.results.has_turns
    monthly = N_("Per month ({n} conversations)") if talks else N_("Per month ({n} answers)")
    columns: list[tuple[str, Kind]] = [
        (_("Contestant"), "text"),
        (_("Score"), "score"),
        (_("95% from"), "score"),
        (_("95% to"), "score"),
        (_("Standing"), "text"),
        (_("Acceptable"), "share"),
        (_("Per 1,000 conversations") if talks else _("Per 1,000 answers"), "usd"),
        (_(monthly, n=number(volume)), "brl" if rate else "usd"),
    ]
    rows = [
        [
            *(one.contestant.label, one.score, *(one.interval or (None, None))),
            # A holdout's own decision is not the training's, which also asks for a least gain.
            *(None if material.training else standing(report, one), one.acceptable),
            *(cost_of(1000, one), cost_of(volume * (rate or 1), one)),
        ]
        for one in report.results.leaderboard
    ]
    return Table(_("Leaderboard"), columns, rows)


def answers(results: Results) -> Table:
    columns: list[tuple[str, Kind]] = [
        (_("Contestant"), "text"),
        (_("Verdicts"), "count"),
        (_("Errors"), "count"),
        (_("Cut answers"), "count"),
        (_("Median time (ms)"), "count"),
    ]
    if results.has_turns:
        columns.append((_("Turns"), "score"))
    rows = [
        [
            *(one.contestant.label, one.judged, one.errors),
            *(results.cut.get(one.contestant.id, 0), one.latency_ms and one.latency_ms[0]),
            *[one.turns] * results.has_turns,
        ]
        for one in results.leaderboard
    ]
    return Table(_("Errors and speed"), columns, rows)


def reliability(results: Results) -> Table:
    steady = [(id, results.reliability[id]) for id in results.order if id in results.reliability]
    tries = max((len(one.passes) for _id, one in steady), default=0)
    columns: list[tuple[str, Kind]] = [(_("Contestant"), "text"), (_("Wavers on"), "count")]
    columns += [(f"pass^{k}", "share") for k in range(1, tries + 1)]
    rows = [[results.contestants[id].label, len(one.wavers), *one.passes] for id, one in steady]
    return Table(_("The chance that k tries all resolve"), columns, rows)


def categories(results: Results, ids: Sequence[str]) -> Table:
    columns: list[tuple[str, Kind]] = [(_("Category"), "text"), (_("Scenarios"), "count")]
    columns += [(results.contestants[id].label, "score") for id in ids]
    rows = [
        [name, max(n for _score, n in row.values()), *(row.get(id, [None])[0] for id in ids)]
        for name, row in results.by_category.items()
    ]
    return Table(_("Score by category"), columns, rows)


def rounds(material: Material) -> Table:
    columns: list[tuple[str, Kind]] = [
        (_("Round"), "count"),
        (_("Best prompt"), "text"),
        (_("Promoted"), "text"),
        (_("Rewrites tried"), "count"),
        (_("Training score"), "score"),
        (_("Diagnosis"), "text"),
    ]
    fields = {run.report.job.id: run.report.results.contestants for run in material.runs}
    rows = [
        [
            one.number + 1,
            fields[one.run_id][one.winner_id].label,
            _("Yes") if one.promoted else _("No"),
            one.tried,
            one.score,
            training_sentences.diagnosis(fields[one.run_id][one.winner_id]),
        ]
        for one in (material.training.rounds if material.training else ())
    ]
    return Table(_("Rounds"), columns, rows)


def costs(material: Material) -> Table:
    spent = material.costs
    rows: list[list[Any]] = [
        [_(ROLE_LABEL[role]), one.calls, one.usd]
        for role, one in spent.by_role.items()
        if one.calls
    ]
    rows.append([_("Total billed"), sum(row[1] for row in rows) or None, spent.total_usd])
    if spent.uncertain_usd:
        rows.append([_("Uncertain, at most"), spent.accuracy["unknown"], spent.uncertain_usd])
    columns: list[tuple[str, Kind]] = [
        (_("Spent on"), "text"),
        (_("Calls"), "count"),
        (_("Cost"), "usd"),
    ]
    return _with_reais(
        Table(_("What this test cost"), columns, rows), _("In reais"), material.brl_rate
    )
