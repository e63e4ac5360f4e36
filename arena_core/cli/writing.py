"""arena scenarios write, and arena scenarios written."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from arena_core.cli import output, parsing, side_job
from arena_core.cli.budget import F, spending
from arena_core.cli.output import options
from arena_core.domain.scenario_kinds import KIND_LABEL
from arena_core.domain.text import excerpt
from arena_core.errors import UsageError
from arena_core.formats.order import DEFAULT_COUNT, FullOrder, Order
from arena_core.formats.scenarios.records import summary
from arena_core.formats.text import decode
from arena_core.i18n import _, money
from arena_core.services import key_file, scenario_sets, writing
from arena_core.services.jobs import Job
from arena_core.services.planning import Priced
from arena_core.services.scenario_sets import SavedSet
from arena_core.services.writing import Written

_ROWS_SHOWN, _CELL_CHARS = 20, 70


def _text_of(path: str | None) -> str:
    return decode(output.read_file(path)) if path else ""


def _spending(command: F) -> F:
    """The flags of a command that writes."""
    save = click.option("--save", metavar="NAME", help=_("Save them as a new set."))
    return save(spending(command))


@click.command(
    help=_("Have a model write scenarios, to review before any run."),
    epilog=parsing.examples(
        'arena scenarios write --theme "SAC" --model demo/writer --count 10',
        "arena scenarios write manual.pdf faq.docx --model a/one --budget 1 --save Manual",
        'arena scenarios write --like "SAC" --model a/one --dry-run',
    ),
)
@click.argument("documents", nargs=-1)
@click.option("--model", required=True, metavar="ID", help=_("The model that writes them."))
@click.option("--count", default=DEFAULT_COUNT, metavar="N", help=_("How many scenarios."))
@click.option("--theme", default="", help=_("What the assistant does."))
@click.option("--prompt-file", metavar="FILE", help=_("The assistant's system prompt."))
@click.option("--like", metavar="SET", help=_("Write more like those of a saved set."))
@click.option("--brief", default="", help=_("What to cover or to avoid."))
@click.option(
    "--kind", metavar="KIND", help=_("What it writes: {kinds}.", kinds=", ".join(KIND_LABEL))
)
@click.option("--house-rules-file", metavar="FILE", help=_("Rules that every answer must follow."))
@click.option("--own-retrieval", is_flag=True, help=_("Give contestants no passages."))
@click.option("--no-unanswered", is_flag=True, help=_("Ask only what the documents answer."))
@click.option("--area", metavar="AREA", help=_("LGPD area"))
@_spending
def write(documents: Sequence[str], **given: Any) -> int:
    order = Order.parse(
        {
            **given,
            "prompt": _text_of(given["prompt_file"]),
            "house_rules": _text_of(given["house_rules_file"]),
            "unanswered": not given["no_unanswered"],
            "compliance": {"area": given["area"]} if given["area"] else None,
        }
    )
    read = writing.read_documents((path, output.read_file(path)) for path in documents)
    return _carry_out(writing.plan(order, read, key_file.find(options.key)), writing.start, given)


@click.command(help=_("Write the scenarios that a stopped writing lacks."))
@click.argument("id")
@_spending
def resume(id: str, **given: Any) -> int:
    job = writing.find(id)
    plan = writing.plan_rest(job, key_file.find(options.key))
    return _carry_out(plan, partial(writing.resume, job), given)


def _carry_out(
    plan: Priced[FullOrder], start: Callable[[Priced[FullOrder]], Job], given: dict[str, Any]
) -> int:
    if (save := given["save"]) is not None:
        scenario_sets.check_name(save)
    if not (ended := side_job.carry_out(plan, start, given)):
        return 0
    job, terms = ended
    found = writing.get(job.id)
    # Saving ends a writing, so one that stopped early waits to be resumed or saved as it is.
    whole = save is not None and not writing.can_resume(found.job)
    made = writing.save(job.id, save) if whole else None
    data = _data(found, made) | terms
    return side_job.conclude(job, data, partial(_show, found, made), " ".join(found.notes))


@click.command(help=_("List, show, save or discard what was written and not yet saved."))
@click.argument("id", required=False)
@click.option("--save", metavar="NAME", help=_("Save them as a new set."))
@click.option("--add-to", metavar="SET", help=_("Add them to a saved set."))
@click.option("--discard", is_flag=True, help=_("Delete them."))
def written(id: str | None, save: str | None, add_to: str | None, discard: bool) -> None:
    name = add_to if save is None else save
    if (save is not None) + (add_to is not None) + discard > bool(id):
        raise UsageError(_("Give an id, and one of --save, --add-to and --discard."))
    if not id:
        _list()
    elif discard:
        writing.discard(id)
        output.result({"discarded": id}, _("They were discarded."))
    else:
        found = writing.get(id)
        made = None if name is None else writing.save(id, name, add=save is None)
        output.result(_data(found, made), partial(_show, found, made))


def _list() -> None:
    found = writing.waiting()
    rows = [(job.id[:8], job.name, job.started_at[:10], money(cost)) for job, cost in found]
    table = partial(output.table, ["Id", _("Name"), _("Started"), _("Cost")], rows, right=[3])
    data = {"writings": [writing.summary(*row) for row in found]}
    output.result(data, table if rows else _("Nothing is waiting to be saved."))


def _data(found: Written, made: SavedSet | None) -> dict[str, Any]:
    return {**found.wire(), "set": made and made.wire()}


def _show(found: Written, made: SavedSet | None) -> None:
    output.say(f"{summary(found.scenarios)} · {money(found.cost_usd)}", bold=True)
    if found.job.simulated:
        output.say(_("Demo: nothing is charged"))
    shown = found.scenarios[:_ROWS_SHOWN]
    rows = (
        [excerpt(text or "", _CELL_CHARS) for text in (one.category, one.question, one.source)]
        for one in shown
    )
    output.table([_("Category"), _("Question"), _("Source")], rows)
    if len(found.scenarios) > len(shown):
        output.note(_("These are the first {n}; --json gives them all.", n=len(shown)))
    if found.uncovered:
        output.say(_("Sections with no scenario: {n}", n=len(found.uncovered)), bold=True)
        for place in found.uncovered[:_ROWS_SHOWN]:
            output.say(f"  {place}")
    for note in found.notes:
        output.say(note, fg="yellow")
    if writing.can_resume(found.job) and not made:
        command = f"arena scenarios resume {found.job.id[:8]} --budget USD"
        output.note(_("To write the rest: {command}", command=command))
    if made:
        output.say(_('Saved as the set "{name}".', name=made.name))
    else:
        command = f"arena scenarios written {found.job.id[:8]} --save NAME"
        output.note(_("Review them on the Scenarios page, or run: {command}", command=command))
