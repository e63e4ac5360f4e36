"""arena runs and arena sessions: reading and managing what has been run."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

import click

from arena_core.cli import again, diff, failures, output, parsing, views
from arena_core.errors import ArenaError, UsageError, Vetoed
from arena_core.formats import records, sentences, training_sentences
from arena_core.i18n import _, money, number
from arena_core.services import field, findings, jobs, results
from arena_core.services.findings import Overruling
from arena_core.services.jobs import Job, JobFilter

_SHORT_ID = 8
_CANCEL_SECONDS = 10


def _table(rows: Sequence[tuple[Job, float]]) -> None:
    if not rows:
        output.note(_("Nothing yet. Start with: arena compare --help"))
        return
    cells = [
        (
            job.id[:_SHORT_ID],
            f"{datetime.fromisoformat(job.started_at).astimezone():%Y-%m-%d %H:%M}",
            job.name,
            sentences.status(job),
            _(sentences.OUTCOME_LABEL[job.outcome]) if job.outcome else None,
            money(cost) + ("*" if job.simulated else ""),
        )
        for job, cost in rows
    ]
    columns = ("id", _("Started"), _("Name"), _("Status"), _("Result"), _("Cost"))
    output.table(columns, cells, right=[5], whole=(0, 1, 3, 5))
    if any(job.simulated for job, _cost in rows):
        output.note(_("* Simulated: no money was spent."))


def _winner(job: Job, prompt_only: bool) -> None:
    if job.kind == "training":
        training = results.training(job.id)[0]
        data, headline = records.training_winner(training), training_sentences.headline(training)
        barred = training.outcome == "vetoed"
    else:
        report = results.run(job.id)
        data = records.run_winner(report)
        if not data["contestantId"]:
            raise ArenaError(_("It has no verdicts, so nobody leads."))
        headline, barred = data["label"], data["contestantId"] in report.results.criteria.barred
        if report.decision:
            headline = sentences.headline(report.results, report.decision)
        if data["contestantId"] in report.results.fitted:
            headline += " " + sentences.fitted()
    if job.status == "running":
        headline = _("It is still running, so this may change.")
    prompt = data["systemPrompt"]
    if not prompt_only:
        output.result(data, "\n\n".join(filter(None, (headline, prompt))))
    elif barred:
        raise Vetoed(_("It is barred by a veto, so its prompt is not printed."))
    elif prompt:
        output.raw(prompt)
        output.note(headline)
    else:
        raise ArenaError(_("It has no system prompt to print."))


def _export(job: Job, out: str, format: str | None, excel: bool) -> None:
    from arena_core.services import exports

    wanted = format or Path(out).suffix.lower().lstrip(".")
    if not (kind := next((one for one in exports.MEDIA_TYPES if one == wanted), None)):
        raise UsageError(_("Name the file .csv, .xlsx, .json or .html, or give --format."))
    output.write_file(out, exports.export(job.id, kind, excel=excel).data)


def _group(kind: str, noun: str, *examples: str) -> click.Group:
    """`noun` names one of them in an envelope."""
    group = parsing.Group(epilog=parsing.examples(*examples))

    @group.command("list", help=_("The newest first."))
    @click.option("--status", type=click.Choice(list(sentences.STATUS_LABEL)))
    @click.option("--search", help=_("Words in the name or the theme."))
    @click.option("--limit", type=click.IntRange(0, 10**9), default=20, metavar="N")
    def listing(status: str | None, search: str | None, limit: int) -> None:
        # Programs get a training's rounds too, as Prompt Builder lists them.
        rounds = output.options.output_format != "text"
        rows = jobs.listing(JobFilter([kind], status, search=search, rounds=rounds), limit).rows
        output.result({f"{noun}s": [records.summary(*row) for row in rows]}, partial(_table, rows))

    @group.command(help=_("Its results; with --json, its whole record."))
    @click.argument("id")
    def show(id: str) -> None:
        if output.options.output_format == "text":
            views.outcome(jobs.get(id, kind))
        else:
            output.result({noun: results.record(id, kind)})

    @group.command(help=_("Who leads, and whether that is proven."))
    @click.argument("id")
    @click.option("--prompt-only", is_flag=True, help=_("Print only the system prompt."))
    def winner(id: str, prompt_only: bool) -> None:
        _winner(jobs.get(id, kind), prompt_only)

    group.add_command(again.resume)

    @group.command(help=_("Stop it, whichever program runs it."))
    @click.argument("id")
    def cancel(id: str) -> None:
        job = jobs.wait(jobs.cancel(id).id, _CANCEL_SECONDS)
        output.result({"id": job.id, "status": job.status}, _(sentences.STATUS_LABEL[job.status]))

    @group.command(help=_("Give it another name."))
    @click.argument("id")
    @click.argument("name")
    def rename(id: str, name: str) -> None:
        jobs.rename(id, name)
        job = jobs.get(id)
        output.result({"id": job.id, "name": job.name}, job.name)

    @group.command(help=_("Erase its text. Its cost stays in the totals."))
    @click.argument("id")
    @click.option("-y", "--yes", is_flag=True, help=_("Do not ask."))
    def delete(id: str, yes: bool) -> None:
        job = jobs.get(id)
        output.confirm_deletion(job.name, yes)
        jobs.delete(job.id)
        output.result({"id": job.id, "deleted": True}, _("Deleted."))

    @group.command(help=_("Write a spreadsheet, the record or a report."))
    @click.argument("id")
    @click.option("-o", "--out", required=True, metavar="FILE", help=".csv, .xlsx, .json, .html")
    @click.option("--format", help=_("Instead of the extension; pack holds the scenarios."))
    @click.option("--excel", is_flag=True, help=_("A CSV as Excel expects it in your language."))
    def export(id: str, out: str, format: str | None, excel: bool) -> None:
        _export(jobs.get(id), out, format, excel)

    return group


runs = _group(
    "run",
    "run",
    "arena runs --status finished",
    "arena runs resume 1a2b3c4d --budget 5",
    "arena runs export 1a2b3c4d -o report.html",
)
sessions = _group("training", "session", "arena sessions winner 1a2b3c4d --prompt-only")
runs.add_command(again.extend)
runs.add_command(again.regrade)
runs.add_command(diff.diff)
for command in (failures.failures, failures.explain, failures.fix, failures.try_fix):
    runs.add_command(command)


@runs.command(help=_("Give your own grade on one criterion of one answer."))
@click.argument("id")
@click.argument("scenario", type=click.IntRange(1, 2**31))
@click.argument("contestant")
@click.argument("criterion")
@click.argument("grade", type=click.Choice(("pass", "fail", "na", "undo")))
@click.option("--repeat", type=click.IntRange(1, 2**31), default=1, metavar="N")
def overrule(id: str, scenario: int, grade: str, repeat: int, **named: str) -> None:
    where = {"stageIndex": scenario - 1, "repeat": repeat - 1, **named}
    findings.overrule(id, Overruling.parse(where | {"outcome": None if grade == "undo" else grade}))
    output.result(results.result(id), partial(views.outcome, jobs.get(id)))


@runs.command(help=_("Set a contestant aside, and decide without it. Its answers are kept."))
@click.argument("id")
@click.argument("contestant")
@click.option("--undo", is_flag=True, help=_("Put it back."))
def remove(id: str, contestant: str, undo: bool) -> None:
    field.set_aside(id, contestant, aside=not undo)
    output.result(results.result(id), partial(views.outcome, jobs.get(id)))


@runs.command("import", help=_("Bring in Prompt Builder's data folder."))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def import_folder(folder: Path) -> None:
    from arena_core.services import importing

    report = importing.import_folder(folder)
    for name, problem in report.damaged.items():
        output.warn(f"{name}: {problem}")
    counts = {name: number(len(found)) for name, found in vars(report).items()}
    said = _("Imported: {imported}. Already here: {already}. Damaged: {damaged}.", **counts)
    output.result(vars(report), said)
