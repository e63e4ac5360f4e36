"""arena models: the catalogue, filtered."""

from datetime import UTC, datetime
from typing import Any

import click

from arena_core.cli import output, parsing
from arena_core.cli.flags import listed
from arena_core.cli.judge_test import test_judge
from arena_core.cli.output import options
from arena_core.cli.reference import deliver, out_option
from arena_core.domain.contestant import LEVELS
from arena_core.domain.restrictions import Compliance
from arena_core.errors import InvalidInput, NotFound
from arena_core.formats import models as shapes
from arena_core.i18n import _, number
from arena_core.privacy import lgpd
from arena_core.services import cheaper, key_file
from arena_core.services import models as service
from arena_core.services.models import Catalogue, ModelFilter, ModelInfo, is_remote


@click.group(
    cls=parsing.Group,
    epilog=parsing.examples(
        "arena models --search mistral --max-prompt-price 1",
        "arena models --provider demo",
        "arena models show demo/thinker",
        "arena models test-judge demo/judge",
    ),
)
def models() -> None:
    pass


def _source(providers: list[str]) -> tuple[list[ModelInfo], Catalogue | None]:
    """Simulated models are listed only when asked for, and need no network."""
    own = [*(service.demo() if "demo" in providers else ()), *service.own()]
    if providers and set(providers) <= {"demo", "local", "direct"}:
        return own, None
    catalogue = service.catalogue(key_file.find(options.key), options.refresh_models)
    if catalogue.source == "stale":
        day = f"{catalogue.fetched_at:%Y-%m-%d}"
        output.warn(_("OpenRouter could not be reached. This list is from {day}.", day=day))
    return [*catalogue.models.values(), *own], catalogue


def _table(found: list[ModelInfo]) -> None:
    rows = [
        (
            model.id,
            model.context_length and number(model.context_length),
            *("?" if usd is None else number(usd, 2) for usd in shapes.per_million(model).values()),
            " ".join(model.levels),
        )
        for model in found
    ]
    columns = ("id", _("Context"), _("US$/M in"), _("US$/M out"), _("Think levels"))
    output.table(columns, rows, right=(1, 2, 3))


def _text(format: str, found: list[ModelInfo], catalogue: Catalogue | None) -> str:
    if format == "ids":
        return "".join(f"{model.id}\n" for model in found)
    if format == "ndjson":
        return "".join(output.as_json(shapes.row(model)) + "\n" for model in found)
    if format == "csv":
        from arena_core.formats.spreadsheet import csv_bytes

        return csv_bytes(shapes.CSV_COLUMNS, map(shapes.csv_row, found)).decode()
    listing = {
        "format": "prompt-builder-models@1",
        "fetchedAt": (catalogue.fetched_at if catalogue else datetime.now(UTC)).isoformat(),
        "source": catalogue.source if catalogue else "local",
        "count": len(found),
        "data": [shapes.row(model) for model in found],
    }
    return output.as_json(listing, 2) + "\n"


def _listing(name: str, usual: str, help: str) -> None:
    price: dict[str, Any] = {"type": click.FloatRange(0), "metavar": "USD"}

    @models.command(name, help=help)
    @click.option("--search", help=_("Words in the id or the name."))
    @click.option("--provider", multiple=True, help=_("A maker, or demo, or local. Repeatable."))
    @click.option("--supports", multiple=True, help=_("A request parameter. Repeatable."))
    @click.option("--effort", type=click.Choice(LEVELS), help=_("Takes this think level."))
    @click.option("--reasoning/--no-reasoning", default=None, help=_("Can think, or cannot."))
    @click.option("--min-context", type=int, metavar="TOKENS")
    @click.option("--max-prompt-price", help=_("Per million tokens."), **price)
    @click.option("--max-completion-price", help=_("Per million tokens."), **price)
    @click.option("--free", is_flag=True, help=_("Only free models."))
    @click.option("--lgpd-area", metavar="AREA", help=_("Only those permitted in this area."))
    @click.option("--include-ressalvas", is_flag=True, help=_("Allow models with caveats."))
    @click.option("--limit", type=click.IntRange(0), metavar="N")
    @click.option("--format", type=click.Choice(("table", "json", "ndjson", "csv", "ids")))
    @out_option
    def command(
        lgpd_area: str | None,
        include_ressalvas: bool,
        limit: int | None,
        format: str | None,
        out: str | None,
        **wanted: Any,
    ) -> None:
        wanted |= {name: listed(wanted[name]) for name in ("provider", "supports")}
        if lgpd_area:
            area = lgpd.area_id(lgpd_area)
            wanted["compliance"] = Compliance(area=area, include_ressalvas=include_ressalvas)
        every, catalogue = _source(wanted["provider"])
        found = list(filter(ModelFilter(**wanted).admits, every))[:limit]
        format = format or (usual if options.output_format == "text" else options.output_format)
        if format == "table" and not out:
            _table(found)
        else:
            deliver(_text(format, found, catalogue), out)
        if lgpd_area and not include_ressalvas:
            output.note(_("--include-ressalvas adds the models that are permitted with caveats."))


_listing("list", "table", _("List models."))
_listing("export", "json", _("The same list, as JSON by default."))
models.add_command(test_judge)


@models.command(help=_("One model, and what is sent for each think level."))
@click.argument("id")
def show(id: str) -> None:
    key = key_file.find(options.key)
    if options.refresh_models and is_remote(id):
        service.catalogue(key, refresh=True)
    try:
        model = service.find(id, key)
    except InvalidInput as error:
        raise NotFound(str(error)) from None

    def describe() -> None:
        _table([model])
        output.say()
        sent = [(level, model.reasoning_sent(level)) for level in LEVELS]
        rows = [(level, output.as_json(one) if one else "–") for level, one in sent]
        output.table((_("Think level"), _("Sent as reasoning")), rows)
        output.say()
        output.say(_("Parameters: {names}", names=", ".join(model.supported_parameters)))

    output.result({"model": shapes.row(model)}, describe)


@models.command("cheaper", help=_("A few cheaper models that could do this one's job."))
@click.argument("current")
@click.option("--min-context", type=int, default=0, metavar="TOKENS")
@click.option("--tools", is_flag=True, help=_("Only those that can call tools."))
@click.option("--lgpd-area", metavar="AREA", help=_("Only those permitted in this area."))
@click.option("--include-ressalvas", is_flag=True, help=_("Allow models with caveats."))
@click.option("--limit", type=int, default=3, metavar="N")
def list_cheaper(**wanted: Any) -> None:
    found = cheaper.shortlist(cheaper.needs(**wanted), key_file.find(options.key))

    def describe() -> None:
        if not found.models:
            output.say(_("No cheaper model meets these needs."))
            return
        _table([found.current, *found.models])
        ids = ",".join(one.id for one in (found.current, *found.models))
        output.say()
        flags = f"--models {ids} --current {found.current.id}"
        output.say(_("To test them, give arena compare: {flags}", flags=flags))

    output.result(found.wire(), describe)
