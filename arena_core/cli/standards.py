"""arena standards."""

from functools import partial

import click

from arena_core.cli import flags, output, parsing
from arena_core.domain.criteria import ready_criteria
from arena_core.domain.standard import JudgedRules, Rules
from arena_core.formats.standards import read_rules, written
from arena_core.formats.text import read_json
from arena_core.i18n import _, money, number
from arena_core.services import standards as saved


@click.group(
    cls=parsing.Group,
    epilog=parsing.examples(
        "arena standards draft prompt.txt --model demo/writer -o standard.json",
        'arena standards save "SAC" standard.json',
        'arena compare -c arena.json --standard "SAC"',
    ),
)
def standards() -> None:
    pass


def _show(rules: Rules) -> None:
    for title, text in ((_("House rules"), rules.house_rules), (_("Guidance"), rules.guidance)):
        if text:
            output.say(title, bold=True)
            output.say(f"{text}\n")
    if isinstance(rules, JudgedRules) and rules.judge_model_ids:
        output.say(_("Graded by: {judges}", judges=", ".join(rules.judge_model_ids)))
    if rules.criteria:
        rows = [(one.name, "✓" * one.veto, one.rule or one.check) for one in rules.criteria]
        output.table([_("Criterion"), _("Veto"), _("What a good answer does")], rows)


def _give(rules: Rules, out: str | None, **more: object) -> None:
    if out:
        output.write_file(out, output.as_json(written(rules), indent=2).encode())
    else:
        output.result({"standard": written(rules), **more}, partial(_show, rules))


_out = click.option("-o", "--out", metavar="FILE", help=_("The file to write."))


@standards.command("list", help=_("List the saved standards."))
def listing() -> None:
    found = saved.listing()

    def table() -> None:
        if not found:
            output.note(_("No standard is saved yet. Try: arena standards save NAME FILE"))
            return
        rows = [(one.name, number(len(one.criteria or ())), one.updated_at[:10]) for one in found]
        output.table([_("Name"), _("Criteria"), _("Changed")], rows, right=[1])

    output.result({"standards": list(map(written, found))}, table)


@standards.command(help=_("Its house rules, criteria and guidance."))
@click.argument("name")
@_out
def show(name: str, out: str | None) -> None:
    _give(saved.get(name), out)


@standards.command(help=_("Save a JSON file with houseRules, criteria or guidance."))
@click.argument("name")
@click.argument("file")
@click.option("--replace", is_flag=True, help=_("Replace one of the same name"))
def save(name: str, file: str, replace: bool) -> None:
    rules, notices = read_rules(read_json(output.read_file(file)))
    for notice in notices:
        output.warn(notice)
    kept = saved.save(name, rules, replace=replace)
    output.result({"standard": written(kept), "warnings": notices}, _("Saved."))


@standards.command(help=_("Delete it. Runs keep their own copy."))
@click.argument("name")
def delete(name: str) -> None:
    saved.delete(name)
    output.result({"name": name, "deleted": True}, _("Deleted."))


@standards.command(help=_("The criteria that come ready."))
@_out
def ready(out: str | None) -> None:
    _give(Rules(criteria=ready_criteria()), out)


@standards.command(help=_("Draft rules and criteria from a prompt, in one paid call."))
@click.argument("file")
@click.option("--model", required=True, metavar="MODEL", help=_("The model that writes them."))
@click.option("--lgpd-area", metavar="AREA", help=_("Enforce an area of arena lgpd."))
@click.option("--dry-run", is_flag=True, help=_("Show the price and spend nothing."))
@_out
def draft(file: str, model: str, lgpd_area: str | None, dry_run: bool, out: str | None) -> None:
    from arena_core.services import drafting, key_file

    compliance, key = lgpd_area and {"area": lgpd_area}, key_file.find(output.options.key)
    asked = {"prompt": flags.read_text(file), "model": model, "compliance": compliance}
    wanted = drafting.StandardDraft.parse(asked)
    if dry_run:
        usd = drafting.standard_price(wanted, key)
        output.result({"estimateUsd": usd}, _("About {usd}.", usd=money(usd)))
        return
    rules, usd = drafting.draft_standard(wanted, key)
    output.note(_("Cost: {usd}", usd=money(usd)))
    _give(rules, out, totalCostUsd=usd)
