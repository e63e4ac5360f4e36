"""arena labels: labelling in a sheet, and teaching the judge."""

import shlex
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from arena_core.cli import output, parsing
from arena_core.cli.budget import spending
from arena_core.cli.output import options
from arena_core.domain.text import excerpt
from arena_core.i18n import _

if TYPE_CHECKING:
    from arena_core.services.teaching import Taught

_CELL_CHARS = 60


@click.group(
    cls=parsing.Group,
    epilog=parsing.examples(
        "arena labels export 1a2b3c4d -o labels.xlsx",
        "arena labels import 1a2b3c4d labels.xlsx",
        "arena labels teach 1a2b3c4d --budget 0.5",
        'arena labels keep 1a2b3c4d "SAC"',
    ),
)
def labels() -> None:
    pass


@labels.command(help=_("Write a blind sheet of answers to label."))
@click.argument("id")
@click.option("-o", "--out", required=True, metavar="FILE", help=_("The file to write."))
@click.option("--rows", type=int, default=100, metavar="N", help=_("How many answers."))
def export(id: str, out: str, rows: int) -> None:
    from arena_core.services.labels import sheet

    output.write_file(out, sheet(id, rows))


@labels.command("import", help=_("Bring in the labels of an XLSX or CSV file."))
@click.argument("id")
@click.argument("file")
@click.option("--blind", is_flag=True, help=_("Rows with no answer code are blind labels too."))
def import_(id: str, file: str, blind: bool) -> None:
    from arena_core.services.labels import import_sheet

    imported = import_sheet(id, output.read_file(file), blind)
    for notice in imported.notices:
        output.warn(notice)
    output.result(imported.wire(), str(imported))


@labels.command(help=_("Where people and the judge differ, and what was tried."))
@click.argument("id")
def show(id: str) -> None:
    from arena_core.domain.verdict import LABEL
    from arena_core.services.teaching import overview

    found = overview(id)

    def table() -> None:
        rows = [
            [
                *(excerpt(one[name], _CELL_CHARS) for name in ("question", "answer")),
                *(_(LABEL[one[name]]) for name in ("judge", "person")),
                excerpt(one["note"], _CELL_CHARS),
            ]
            for one in found["disagreements"]
        ]
        headers = [_("Question"), _("Answer"), _("Judge"), _("Human verdict"), _("Why?")]
        output.table(headers, rows)
        counts = {name: found[name] for name in ("labels", "teaching", "measuring")}
        output.say(_("Labels: {labels}. Teaching: {teaching}. Measuring: {measuring}.", **counts))
        for lesson in found["lessons"]:
            output.say(f"{lesson['id'][:8]} {lesson['summary']}")

    output.result(found, table)


@labels.command(help=_("Draft guidance from the labels and try it, or try your own."))
@click.argument("id")
@click.option("--guidance-file", metavar="FILE", help=_("Guidance to try, in place of a draft."))
@click.option("--judge", metavar="MODEL", multiple=True, help=_("Another judge to try."))
@click.option("--writer", metavar="MODEL", help=_("Drafts it. Default: the first judge."))
@click.option("--draft-only", is_flag=True, help=_("Draft it without trying it."))
@spending
def teach(
    id: str,
    guidance_file: str | None,
    judge: tuple[str, ...],
    writer: str | None,
    draft_only: bool,
    **flags: Any,
) -> int:
    from arena_core.cli import side_job
    from arena_core.cli.flags import listed, read_text
    from arena_core.services import key_file, teaching

    wanted = {
        "guidance": read_text(guidance_file) if guidance_file else None,
        "judgeModelIds": listed(judge) or None,
        "writerModelId": writer,
        "draftOnly": draft_only,
    }
    offer = teaching.offer(id, teaching.Wanted.parse(wanted), key_file.find(options.key))
    if not (ended := side_job.carry_out(offer.plan, offer.start, flags)):
        return 0
    job, terms = ended
    taught = teaching.get(offer.run.id, job.id)
    return side_job.conclude(job, taught.wire() | terms, partial(_show, taught))


def _show(taught: "Taught") -> None:
    output.say(repr(taught))
    if taught.recommended:
        command = f"arena labels keep {taught.run_id[:8]} NAME --lesson {taught.job.id[:8]}"
        output.note(_("To save it in a standard: {command}", command=command))


@labels.command(help=_("Save a recommended change in a standard."))
@click.argument("id")
@click.argument("name")
@click.option("--lesson", metavar="ID", help=_("Default: the latest."))
@click.option("--replace", is_flag=True, help=_("Replace one of the same name"))
def keep(id: str, name: str, lesson: str | None, replace: bool) -> None:
    from arena_core.formats.standards import written
    from arena_core.services import teaching

    kept = teaching.save(taught := teaching.get(id, lesson), name, replace=replace)
    command = f"arena runs regrade {taught.run_id[:8]} --standard {shlex.quote(kept.name)}"
    said = _("Saved. To grade the whole run again: {command}", command=command)
    output.result({"standard": written(kept)}, said)
