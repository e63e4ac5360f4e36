"""Why contestants fail, in the workbook and the report."""

from typing import Any

from arena_core.domain.causes import REMEDY_LABEL, UNEXPLAINED_LABEL
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.text import excerpt
from arena_core.formats import training_sentences
from arena_core.formats.exports.material import Material, Run
from arena_core.formats.exports.tables import Kind, Table
from arena_core.formats.failures import sentences as said
from arena_core.formats.failures.breakdown import Breakdown
from arena_core.i18n import _, number
from arena_core.scoring.failures import failed_by_all

_SCENARIOS_NAMED = 2
_QUESTION_CHARS = 240
_SUSPECTS_SHOWN = 10


def sections(material: Material) -> list[dict[str, Any]]:
    """One for each contestant whose failures were explained."""
    return [
        {
            "table": _table(material, run, found),
            "contrast": found.contrast and said.contrast(found.contrast),
            "differences": found.contrast.differences if found.contrast else [],
            "notes": said.notes(found),
        }
        for run in material.runs
        for found in run.breakdowns()
    ]


def _table(material: Material, run: Run, found: Breakdown) -> Table:
    def counted(keys: list[TrialKey]) -> tuple[int, float, str]:
        first = list(dict.fromkeys(at for at, _id, _repeat in keys))[:_SCENARIOS_NAMED]
        examples = (f"{_('Scenario {n}', n=number(at + 1))}: {_question(run, at)}" for at in first)
        return len(keys), len(keys) / len(found.failed), "\n".join(examples)

    columns: list[tuple[str, Kind]] = [
        (_("Cause"), "text"),
        (_("Failures"), "count"),
        (_("Share"), "share"),
        (_("Examples"), "text"),
        (_("What happens"), "text"),
        (_("Remedy"), "text"),
    ]
    rows: list[list[object]] = []
    for group in found.groups:
        cause = group.cause
        remedy = f"{_(REMEDY_LABEL[cause.remedy])}. {cause.advice}"
        rows.append([cause.name, *counted(group.trials), cause.description, remedy])
    for kind, keys in found.unexplained.items():
        rows.append([_(UNEXPLAINED_LABEL[kind]), *counted(keys), None, None])
    part = f"{training_sentences.name_of_part(run.report.job)}: " if material.training else ""
    return Table(part + said.headline(found), columns, rows)


def _question(run: Run, position: int) -> str:
    return excerpt(run.scenarios[position].question, _QUESTION_CHARS)


def suspects(run: Run) -> Table:
    """The scenarios that everyone fails. Its title says what to make of them."""
    positions = failed_by_all(run.report.results)
    rows = [(at + 1, _question(run, at)) for at in positions[:_SUSPECTS_SHOWN]]
    title = said.failed_by_all(run.report.results, len(positions))
    return Table(title, [(_("Scenario"), "count"), (_("Question"), "text")], rows)
