"""The workbook: a summary, every answer and every scenario."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any

from arena_core.domain.verdict import LABEL, VALUE
from arena_core.formats import sentences, stages, training_sentences
from arena_core.formats.exports import causes, conversations, criteria, long_sheet, summary, tables
from arena_core.formats.exports.material import Material
from arena_core.formats.exports.tables import Kind, Table
from arena_core.formats.scenarios import to_rows
from arena_core.formats.scenarios.columns import header_of
from arena_core.formats.spreadsheet import excel_text
from arena_core.i18n import _

_ACCENT = "#0f766e"
_STYLES: dict[str, dict[str, Any]] = {
    "text": {"num_format": "@"},
    "count": {"num_format": "#,##0"},
    "score": {"num_format": "0.0"},
    "share": {"num_format": "0%"},
    "usd": {"num_format": '"US$" #,##0.00####'},
    "brl": {"num_format": '"R$" #,##0.00####'},
    "title": {"bold": True, "font_size": 16},
    "heading": {"bold": True, "font_size": 12, "font_color": _ACCENT},
    "warning": {"bold": True, "font_color": "#9a3412"},
    "header": {"bold": True, "font_color": "white", "bg_color": _ACCENT, "text_wrap": True},
}


class _Sheet:
    """Written from the top down."""

    def __init__(self, sheet: Any, styles: dict[str, Any]) -> None:
        self.sheet, self.styles, self.row = sheet, styles, 0

    def line(self, *texts: str, style: str = "text") -> None:
        for column, text in enumerate(texts):
            self.sheet.write_string(self.row, column, excel_text(text), self.styles[style])
        self.row += 1

    def heading(self, text: str) -> None:
        self.row += 1
        self.line(text, style="heading")

    def table(self, table: Table) -> None:
        self.line(*(name for name, _kind in table.columns), style="header")
        styles = [self.styles[kind] for _name, kind in table.columns]
        # Never the library's write(), which would make formulas and links of users' text.
        text, figure = self.sheet.write_string, self.sheet.write_number
        for values in table.rows:
            for column, value in enumerate(values):
                if isinstance(value, str):
                    text(self.row, column, excel_text(value), styles[column])
                elif value is not None:
                    figure(self.row, column, value, styles[column])
            self.row += 1

    def listing(self, table: Table, length: int) -> None:
        """A table that has the sheet to itself."""
        for column, (_name, kind) in enumerate(table.columns):
            self.sheet.set_column(column, column, 30 if kind == "text" else 12, self.styles[kind])
        self.table(table)
        self.sheet.freeze_panes(1, 0)
        self.sheet.autofilter(0, 0, length, len(table.columns) - 1)


def _summary(sheet: _Sheet, material: Material) -> None:
    sheet.sheet.hide_gridlines(2)
    sheet.sheet.set_column(0, 0, 34)
    sheet.sheet.set_column(1, 40, 16)
    sheet.line(material.job.name or material.job.theme, style="title")
    for warning in summary.warnings(material):
        sheet.line(warning, style="warning")
    advice = summary.recommendation(material)
    sheet.heading(advice.headline)
    for sentence in advice.evidence:
        sheet.line(sentence)
    shown = [tables.rounds(material), tables.costs(material)]
    if run := material.deciding:
        results = run.report.results
        board = tables.leaderboard(material, run.report).beside(tables.answers(results))
        shown = [
            board,
            tables.reliability(results),
            criteria.passes(results),
            tables.categories(results, results.order),
            causes.suspects(run),
            *shown,
        ]
    for table in shown:
        if table.rows:
            sheet.heading(table.title)
            sheet.table(table)
    for explained in causes.sections(material):
        sheet.heading(explained["table"].title)
        sheet.table(explained["table"])
        for sentence in (explained["contrast"], *explained["differences"], *explained["notes"]):
            sheet.line(sentence or "")
    if prompt := material.prompt_to_use:
        sheet.heading(_("The prompt to use") if material.training else _("The leading prompt"))
        sheet.line(prompt)
    sheet.heading(_("Method"))
    for fact in summary.facts(material):
        sheet.line(*fact)
    for sentence in summary.method(material):
        sheet.line(sentence)


def _answer_rows(material: Material) -> Iterator[list[object]]:
    labels: dict[str | None, str] = {verdict: _(label) for verdict, label in LABEL.items()}
    points: dict[str | None, float] = {verdict: 100 * value for verdict, value in VALUE.items()}
    repeated, talks = material.repeated, conversations.any_in(material)
    for run in material.runs:
        part = training_sentences.name_of_part(run.report.job)
        graded = criteria.cells(run)
        for one, scenario, who, _place in run.lines():
            review = run.overrides.get(one.id.key)
            counted = run.report.results.gradebook.human.get(one.id.key, one.verdict)
            yield [
                *([part] if material.training else ()),
                *(one.scenario + 1, scenario.category, scenario.question, who.label, one.text),
                *(labels.get(one.verdict), points.get(counted), sentences.reason(one)),
                *((labels[review.verdict], review.note) if review else (None, None)),
                *(one.latency_ms, one.tokens_in, one.tokens_out, stages.cost(one)),
                *[one.repeat + 1] * repeated,
                *(conversations.cells(one) if talks else ()),
                *(graded.get((*one.id[1:], name)) for name in criteria.names(material)),
            ]


def _answers(material: Material) -> Table:
    columns: list[tuple[str, Kind]] = [
        (_("Round"), "text"),
        (_("Scenario"), "count"),
        (_("Category"), "text"),
        (_("Question"), "text"),
        (_("Contestant"), "text"),
        (_("Answer"), "text"),
        (_("Verdict"), "text"),
        (_("Score"), "count"),
        (_("Reason"), "text"),
        (_("Human verdict"), "text"),
        (_("Reviewer's note"), "text"),
        (_("Time (ms)"), "count"),
        (_("Tokens in"), "count"),
        (_("Tokens out"), "count"),
        (_("Cost"), "usd"),
    ]
    if material.repeated:
        columns.append((_("Try"), "count"))
    if conversations.any_in(material):
        columns += [(_("Turns"), "count"), (_("Deciding turn"), "count")]
        columns.append((_("Conversation"), "text"))
    columns += [(name, "text") for name in criteria.names(material)]
    return Table(_("Answers"), columns[0 if material.training else 1 :], _answer_rows(material))


def _scenarios(material: Material) -> Table:
    rows = to_rows(list(material.scenarios.values()))
    keys = [key for key in (rows[0] if rows else ()) if any(row[key] for row in rows)]
    columns: list[tuple[str, Kind]] = [(_("Scenario"), "count")]
    columns += [(header_of(key), "count" if key == "maxTokens" else "text") for key in keys]
    cells = (
        [at + 1, *(one.max_tokens if key == "maxTokens" else row[key] for key in keys)]
        for (at, one), row in zip(material.scenarios.items(), rows, strict=True)
    )
    return Table(_("Scenarios"), columns, cells)


def write(material: Material) -> bytes:
    import xlsxwriter  # type: ignore[import-untyped, unused-ignore]

    file = BytesIO()
    answers = _answers(material)
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        styles = {name: book.add_format(style) for name, style in _STYLES.items()}
        _summary(_Sheet(book.add_worksheet(_("Summary")), styles), material)
        for table, length in (
            (replace(answers, rows=()), material.answer_count),
            (_scenarios(material), len(material.scenarios)),
        ):
            _Sheet(book.add_worksheet(table.title), styles).listing(table, length)
    indexes = [styles[kind].xf_index for _name, kind in answers.columns]
    return long_sheet.fill(file.getvalue(), 2, answers.rows, indexes)
