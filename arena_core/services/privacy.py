"""What LGPD means for each model, and which personal identifiers a job holds."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from arena_core.domain.restrictions import Compliance
from arena_core.domain.scenario import Scenario
from arena_core.domain.tools import Tool
from arena_core.endpoints.direct import DIRECT
from arena_core.engine import runner
from arena_core.errors import Unreachable
from arena_core.formats.config import RunConfig
from arena_core.gateway.catalogue import is_remote
from arena_core.gateway.gateway import Policy
from arena_core.gateway.routing import areas_in_force as areas_in_force
from arena_core.gateway.routing import zero_retention_models
from arena_core.privacy import lgpd, masking
from arena_core.privacy.columns import cells_in, personal_in
from arena_core.privacy.known import Known
from arena_core.privacy.shapes import Kind
from arena_core.services import models
from arena_core.services.planning import usable_key

Cell = tuple[str, str]  # a variable's name, and one of its values
Written = str | Scenario | Tool | None


@dataclass(frozen=True)
class Standing:
    model: str
    status: lgpd.Status
    reason: str
    zero_retention: bool | None  # None if OpenRouter's list is missing, or does not cover it
    usable: bool


def standings(compliance: Compliance, key: str | None = None) -> list[Standing]:
    """Every model under the chosen area and the operator's minimum, the usable ones first."""
    rules, listed = areas_in_force(compliance), models.available(key)
    try:
        routed = runner.call(zero_retention_models(compliance, usable_key(key)))
    except Unreachable:
        routed = None
    order = list(lgpd.STATUS_LABEL)

    def standing(model: str) -> Standing:
        areas = [rule.area for rule in rules or [compliance]]
        area = max(areas, key=lambda area: order.index(lgpd.status(model, area)))
        private = not is_remote(model) or (None if routed is None else model in routed)
        usable = all(private and lgpd.allowed(model, rule) for rule in rules)
        known = None if model.startswith(DIRECT) else private
        return Standing(model, lgpd.status(model, area), lgpd.reason(model, area), known, usable)

    rows = (standing(model.id) for model in listed)
    return sorted(rows, key=lambda row: (not row.usable, order.index(row.status), row.model))


def identifiers(config: RunConfig) -> dict[str, list[str]]:
    """The distinct values of each kind that only an area would mask."""
    found = defaultdict[str, dict[str, None]](dict)
    seen = {value for _kind, value in _marked(config.given)}
    for kind, value in _detected(texts_of(config), _cells(config.given)):
        if value not in seen:
            seen.add(value)
            found[kind][value] = None
    return {kind: list(values) for kind, values in found.items()}


def guarded(policy: Policy, texts: Iterable[Written], variables: Iterable[Cell] = ()) -> Policy:
    """The policy, told what to hide: the marked columns and, under an area, all identifiers."""
    texts = list(texts)
    scenarios = [one for one in texts if isinstance(one, Scenario)]
    cells = [*variables, *_cells(scenarios)]
    detected = _detected(texts, cells) if areas_in_force(policy.compliance) else []
    return replace(policy, known=Known([*detected, *_marked(scenarios)]))


def texts_of(config: RunConfig) -> Iterator[Written]:
    """All that the user wrote, so that a new field cannot be forgotten here."""
    written = config.model_dump(exclude={"custom_stages", "scenario_seed", "tools"})
    for entry in written["competitor_configs"] or ():
        del entry["fitted"]  # hashes, and one of thousands would look like a phone number
    yield from _strings(written)
    yield from config.tools or ()
    yield from config.given


def marked_columns(scenarios: Iterable[Scenario]) -> list[str]:
    """A mark is on the column, so one scenario's holds for them all."""
    return list({name: None for one in scenarios for name in one.personal or ()})


def _marked(scenarios: Sequence[Scenario]) -> list[tuple[Kind, str]]:
    columns = marked_columns(scenarios)
    return [("PERSONAL", value) for name, value in _cells(scenarios) if name in columns and value]


def _detected(texts: Iterable[Written], cells: Iterable[Cell]) -> list[tuple[Kind, str]]:
    texts = list(texts)
    cells = dict.fromkeys([*cells, *(cell for one in _records(texts) for cell in cells_in(one))])
    by_header = [found for name, value in cells if value for found in personal_in(name, value)]
    return by_header + masking.identifiers_in(dict.fromkeys(_strings(texts)))


def _records(texts: Iterable[Written]) -> Iterator[object]:
    """What tools are sent and reply, whose keys tell as much as a column's header."""
    for one in texts:
        if isinstance(one, Tool):
            yield from map(_decoded, (one.default, *(row.reply for row in one.results or ())))
            yield from (row.when for row in one.results or ())
        elif isinstance(one, Scenario):
            yield from _records(one.tools or ())
            for message in one.earlier():
                yield from (call.parsed() for call in message.calls)
                yield _decoded(message.content) if message.role == "tool" else None


def _decoded(value: object) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) else value
    return None


def _cells(scenarios: Iterable[Scenario]) -> Iterable[Cell]:
    return dict.fromkeys(cell for one in scenarios for cell in (one.vars or {}).items())


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Scenario | Tool):
        yield from _strings(value.model_dump(exclude={"source"}))
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
