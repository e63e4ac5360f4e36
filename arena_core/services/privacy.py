"""What LGPD means for each model, and which personal identifiers a job holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from arena_core.domain.config import Compliance, RunConfig
from arena_core.engine import runner
from arena_core.errors import Unreachable
from arena_core.gateway.catalogue import is_remote
from arena_core.gateway.gateway import Policy
from arena_core.gateway.routing import areas_in_force, zero_retention_models
from arena_core.privacy import lgpd, masking
from arena_core.services import models
from arena_core.services.planning import usable_key


@dataclass(frozen=True)
class Standing:
    model: str
    status: lgpd.Status
    reason: str
    zero_retention: bool | None  # None when the list of endpoints could not be had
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
        return Standing(model, lgpd.status(model, area), lgpd.reason(model, area), private, usable)

    rows = (standing(model.id) for model in listed)
    return sorted(rows, key=lambda row: (not row.usable, order.index(row.status), row.model))


def identifiers(config: RunConfig) -> dict[str, list[str]]:
    """The distinct values of each kind, in the text that the job would send."""
    found = defaultdict[str, dict[str, None]](dict)
    for text in _distinct(texts_of(config)):
        for item in masking.find(text):
            found[item.kind][item.value] = None
    return {kind: list(values) for kind, values in found.items()}


def guarded(policy: Policy, texts: Iterable[str | None]) -> Policy:
    """The policy, told of the identifiers in a job's text if an area is in force."""
    if not areas_in_force(policy.compliance):
        return policy
    return replace(policy, known=masking.known_in(_distinct(texts)))


def _distinct(texts: Iterable[str | None]) -> Iterator[str]:
    return filter(None, dict.fromkeys(texts))


def texts_of(config: RunConfig) -> Iterator[str | None]:
    yield from (config.theme, config.scenario_brief)
    yield from (one.system_prompt for one in config.fixed_contestants())
    for one in config.given:
        yield from (one.question, one.product_context, one.reference, one.rubric)
        yield from (one.vars or {}).values()
