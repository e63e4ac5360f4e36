"""Why a contestant fails, and trying a fix. They import the engine late, as in again.py."""

from difflib import unified_diff
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from arena_core.cli import output, parsing, views
from arena_core.cli.budget import spending
from arena_core.cli.output import options
from arena_core.formats.failures.text import lines
from arena_core.i18n import _, money

if TYPE_CHECKING:
    from arena_core.services.fixing import Fix

_contestant = click.option("--contestant", metavar="ID", help=_("By default, the leader."))


@click.command(help=_("What is known of its failures. It spends nothing."))
@click.argument("id")
@_contestant
def failures(id: str, contestant: str | None) -> None:
    from arena_core.services import failures

    record = failures.wire(failures.of(id, contestant))
    output.result(record, partial(_show, record))


@click.command(
    help=_("Group a contestant's failures by cause, each with its remedy."),
    epilog=parsing.examples(
        "arena runs explain 1a2b3c4d --dry-run",
        "arena runs explain 1a2b3c4d --contestant demo/tiny --budget 0.5",
    ),
)
@click.argument("id")
@click.option("--model", metavar="MODEL", help=_("The one that reads them; by default, the judge."))
@click.option(
    "--again", is_flag=True, help=_("Buy new causes, though the stored ones are current.")
)
@_contestant
@spending
def explain(id: str, **given: Any) -> int:
    from arena_core.cli.side_job import carry_out, conclude
    from arena_core.services import explaining, failures, key_file

    found = failures.of(id, given["contestant"])
    offer = explaining.offer(found, explaining.Asked.parse(given), key_file.find(options.key))
    if offer and not given["dry_run"] and (done := carry_out(offer.plan, offer.start, given)):
        job, terms = done
        record = failures.wire(failures.of(offer.run.id, offer.contestant)) | terms
        return conclude(job, record, partial(_show, record))
    record = failures.wire(found) | {"estimate": offer and offer.plan.estimate.wire()}
    output.result(record, partial(_show, record))
    output.note(views.price_range(offer.plan.estimate) if offer else _("Nothing was bought."))
    return 0


@click.command(
    help=_("Draft the change of prompt that one cause calls for."),
    epilog=parsing.examples("arena runs fix 1a2b3c4d --cause 1 --budget 0.1 -o prompt.txt"),
)
@click.argument("id")
@click.option("--cause", type=int, required=True, metavar="N", help=_("Its number in the list."))
@click.option("--model", metavar="MODEL", help=_("The model that writes it."))
@click.option("-o", "--out", metavar="FILE", help=_("Write the new prompt to this file."))
@_contestant
@spending
def fix(id: str, out: str | None, **given: Any) -> None:
    from arena_core.cli.side_job import agreed
    from arena_core.services import failures, fixing, key_file

    found = failures.of(id, given["contestant"])
    offer = fixing.offer_draft(found, fixing.Drafting.parse(given), key_file.find(options.key))
    if not (plan := agreed(offer.plan, given)):
        return
    drafted = offer.buy(plan)
    output.result(drafted.wire(), partial(_show_fix, drafted, whole=not out))
    if out:
        output.save(out, drafted.prompt.encode())
    command = f"arena runs try-fix {id} --contestant {found.contestant.id} --prompt-file "
    output.note(_("Read it, edit it, then test it: {command}", command=command + (out or "FILE")))


@click.command(
    "try-fix",
    help=_("Test a changed prompt against the one that failed, as a new run."),
    epilog=parsing.examples(
        "arena runs try-fix 1a2b3c4d --prompt-file prompt.txt --budget 1",
        'arena runs try-fix 5e6f7a8b --set "New cases" --budget 1',
    ),
)
@click.argument("id")
@click.option("--prompt-file", metavar="FILE", help=_("Leave it out for a run that tested a fix."))
@click.option("--set", metavar="NAME", help=_("A saved set, to test on fresh scenarios."))
@_contestant
@spending
def try_fix(id: str, prompt_file: str | None, **given: Any) -> int:
    from arena_core.cli.follow import follow
    from arena_core.cli.side_job import agreed
    from arena_core.formats.text import decode
    from arena_core.services import fixing, key_file, runs

    prompt = decode(output.read_file(prompt_file)) if prompt_file else None
    wanted = fixing.Trying.parse(given | {"prompt": prompt})
    offered = fixing.plan_test(id, wanted, key_file.find(options.key))
    if not (plan := agreed(offered, given)):
        return 0
    return follow(runs.start(plan), warnings=plan.warnings, shown=offered.warnings)


def _show(record: dict[str, Any]) -> None:
    for text, is_heading in lines(record):
        output.say(text, bold=is_heading)


def _show_fix(drafted: "Fix", whole: bool) -> None:
    """With no file to take it, the whole prompt shows around the change."""
    before, after = drafted.before.splitlines(), drafted.prompt.splitlines()
    for line in list(unified_diff(before, after, n=len(before) if whole else 2, lineterm=""))[2:]:
        output.say(line, fg={"+": "green", "-": "red"}.get(line[:1]))
    output.say(_("Cost: {usd}", usd=money(drafted.cost_usd)))
