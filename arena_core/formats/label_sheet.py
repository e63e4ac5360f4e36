"""A sheet of answers for people to label, and reading their labels back."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain, islice
from typing import NamedTuple

from arena_core.domain.limits import MAX_SCENARIOS
from arena_core.domain.text import excerpt, plain_words
from arena_core.domain.verdict import LABEL, MEANING, Verdict
from arena_core.errors import InvalidInput
from arena_core.formats.scenarios.cell_text import cell_text
from arena_core.formats.scenarios.delimited import stream_rows
from arena_core.formats.scenarios.records import Note
from arena_core.formats.scenarios.table import HEADER_ROWS, Row, gather
from arena_core.formats.spreadsheet import excel_text
from arena_core.formats.text import check_size, decode, is_office_file, plain_lines
from arena_core.i18n import _

MOST_ROWS = MAX_SCENARIOS
_MOST_TAGS = 2_000_000
_SHOWN_CHARS = 40


def _by_spelling(spellings: dict[str, str]) -> dict[str, str]:
    return {one: meaning for meaning, all_ in spellings.items() for one in all_.split(", ")}


_COLUMNS = _by_spelling(
    {
        "code": "answer code, codigo da resposta",
        "question": "question, pergunta",
        "answer": "answer, resposta",
        "own": "your verdict, human verdict, seu veredito, veredito humano",
        "verdict": "verdict, veredito, veredicto, label, rotulo, avaliacao",
        "note": "why, why optional, por que, por que opcional, note, notes, reviewer s note, "
        "observacao de quem revisou, comment, comentario, observacao, observacoes, obs, "
        "justificativa",
        # Of a run's exports, where "verdict" is the judge's.
        "exported": "contestant, contestantid, participante",
    }
)
_VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(("resolve", "resolves", "resolvido", "sim", "yes", "pass"), "resolve"),
    **dict.fromkeys(("parcial", "partial", "parcialmente", "resolve parcialmente"), "parcial"),
    **dict.fromkeys(("nao", "nao resolve", "nao resolvido", "does not resolve"), "nao"),
    **dict.fromkeys(("no", "fail"), "nao"),
}


class Blank(NamedTuple):
    """An answer to label: nothing here tells who wrote it or what the judge said."""

    code: str
    question: str
    context: str
    rubric: str
    reference: str
    answer: str


class Filled(NamedTuple):
    line: int
    code: str
    question: str
    answer: str
    verdict: Verdict
    note: str
    beside_judge: bool  # the sheet also has the judge's verdict, so it was not labelled blind


def write(rows: Sequence[Blank]) -> bytes:
    import xlsxwriter  # type: ignore[import-untyped, unused-ignore]

    shown = {
        "code": _("Answer code"),
        "question": _("Question"),
        "context": _("Context"),
        "rubric": _("Rubric"),
        "reference": _("Reference"),
        "answer": _("Answer"),
    }
    used = [name for name in shown if any(getattr(row, name) for row in rows)]
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet(_("Labels"))
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        headers = [*(shown[name] for name in used), _("Your verdict"), _("Why (optional)")]
        sheet.write_row(0, 0, headers, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for column in range(len(headers)):
            sheet.set_column(column, column, 18 if column in (0, len(used)) else 45, text)
        for n, row in enumerate(rows, 1):
            for column, name in enumerate(used):
                sheet.write_string(n, column, excel_text(getattr(row, name)), text)
        choices = {"validate": "list", "source": [_(label) for label in LABEL.values()]}
        sheet.data_validation(1, len(used), len(rows), len(used), choices)
        legend = book.add_worksheet(_("Verdicts"))
        legend.set_column(0, 0, 18)
        for n, (verdict, meaning) in enumerate(MEANING.items()):
            legend.write_row(n, 0, [_(LABEL[verdict]), _(meaning)])
    return file.getvalue()


def read(data: bytes) -> list[Filled]:
    """The rows that have a verdict, from every sheet that has labels. Raises only InvalidInput."""
    check_size(data)
    tables: Iterable[Iterator[Row]]
    if is_office_file(data):
        from arena_core.formats.scenarios.workbook import stream_sheets

        tables = (rows for _name, rows in stream_sheets(data, cell_text, _MOST_TAGS))
    else:
        tables = [stream_rows(plain_lines(decode(data)), rate=_rate)]
    found = []
    for rows in tables:
        top = list(islice(rows, HEADER_ROWS))
        if header := next((row for row in top if _rate(row)[0]), None):
            found.append(_table(header, gather(chain(top[top.index(header) + 1 :], rows))))
    if not found:
        raise InvalidInput(
            _(
                'No header was found. The sheet needs a column "Your verdict", and either "Answer '
                'code" or both "Question" and "Answer".'
            )
        )
    if not (filled := list(chain(*found))):
        raise InvalidInput(_("No row of the sheet has a verdict."))
    return filled


def _named(row: Row) -> list[tuple[str, int]]:
    named = ((_COLUMNS.get(plain_words(name[:100])), at) for at, name in row.cells.items())
    return [(column, at) for column, at in named if column]


def _columns(row: Row) -> list[tuple[str, int]]:
    found = _named(row)
    by_judge = any(column in ("own", "exported") for column, _at in found)
    unread = ("exported", "verdict" if by_judge else "")
    return [("verdict" if one == "own" else one, at) for one, at in found if one not in unread]


def _rate(row: Row) -> tuple[bool, int]:
    has = dict(_columns(row)).keys()
    return "verdict" in has and ("code" in has or has >= {"question", "answer"}), len(has)


def _table(header: Row, rows: Iterable[Row]) -> Iterator[Filled]:
    columns: dict[str, int] = {}
    for column, at in _columns(header):
        if (first := columns.setdefault(column, at)) != at:
            names = {"first": header.cells[first], "second": header.cells[at]}
            said = _('"{first}" and "{second}" mean the same. Keep one of them.', **names)
            raise problem(header.line, said)
    beside_judge = dict(_named(header)).keys() >= {"own", "verdict"}
    for row in rows:
        if row.width and max(row.filled) > max(header.filled):
            said = _("More cells than the header. Put text that holds the separator in quotes.")
            raise problem(row.line, said)
        cells = {column: row.cells.get(at, "") for column, at in columns.items()}
        if _rate(row)[0]:  # the header again
            continue
        if cells["verdict"]:
            code, question, answer = (cells.get(one, "") for one in ("code", "question", "answer"))
            verdict = _verdict(row.line, cells["verdict"])
            yield Filled(
                row.line, code, question, answer, verdict, cells.get("note", ""), beside_judge
            )
        elif cells.get("note"):
            raise problem(row.line, _("It has a note and no verdict. Give one, or clear the note."))
        elif row.width and len(row.filled) > 1 and row.width < columns["verdict"]:
            said = _(
                "Fewer cells than the header. If text runs on from the line above, put it in"
                " quotes."
            )
            raise problem(row.line, said)


def _verdict(line: int, typed: str) -> Verdict:
    if "?" not in typed and (verdict := _VERDICTS.get(plain_words(typed[:100]))):
        return verdict
    # Not even a number: 1 is the best on some scales, and the worst on others.
    options = ", ".join(_(label) for label in LABEL.values())
    typed = excerpt(typed, _SHOWN_CHARS)
    raise problem(
        line, _('"{typed}" is not a verdict. Use: {options}.', typed=typed, options=options)
    )


def problem(line: int, message: str) -> InvalidInput:
    return InvalidInput(str(Note(line, message)))
