"""The operator's bots and direct providers: what there is, and one exchange with any of them."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from arena_core.domain.base import Filled, Model, Name, Text
from arena_core.domain.call import Ask, next_step, opening
from arena_core.domain.contestant import BOT, is_bot
from arena_core.endpoints import body_template, file
from arena_core.endpoints.base import Endpoint, Standing, host_of
from arena_core.endpoints.bot import Bot
from arena_core.endpoints.direct import Direct
from arena_core.engine import runner
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Context
from arena_core.errors import InvalidInput
from arena_core.formats import sentences
from arena_core.formats.endpoints import cost_of_turn
from arena_core.gateway.model_info import ModelInfo
from arena_core.gateway.providers.bot import bot_info
from arena_core.gateway.providers.direct import DirectProvider
from arena_core.i18n import _
from arena_core.privacy import lgpd
from arena_core.services import drafting

_TOKENS = 200


class Listed(Model):
    """All that anybody but the operator is shown: no path, header or key."""

    id: str
    host: str
    concurrency: int
    lgpd: Standing | dict[str, Standing] | None
    usd_per_turn: float | None = None
    variables: list[str] = Field(default_factory=list)  # that a bot's body needs
    models: list[str] = Field(default_factory=list)  # a direct provider's, which have a price

    @property
    def offer(self) -> str:
        if is_bot(self.id):
            return cost_of_turn(self.usd_per_turn)
        return ", ".join(self.models) or _("No price is given")


class Question(Model):
    id: Name  # bot/NAME, direct/NAME or direct/NAME/MODEL
    question: Filled | None = None
    variables: dict[Name, Text] = Field(default_factory=dict, max_length=100)


class Exchange(Model):
    id: str
    ok: bool
    sent: Any
    received: str  # a bot's body, as far as it is shown
    reply: str
    problem: str | None
    latency_ms: int
    cost_usd: float | None  # None: unknown


def listing() -> list[Listed]:
    return [_listed(id, one) for id, one in file.read().by_id.items()]


def bots() -> list[ModelInfo]:
    return [bot_info(BOT + name) for name in file.read().bot]


def add(id: str, table: Mapping[str, Any], replace: bool = False) -> Listed:
    """Only for the command line: no request may name an address."""
    if not id.startswith(file.PREFIXES):
        raise InvalidInput(_("The id must be bot/NAME or direct/NAME."))
    for area in table["lgpd"] if isinstance(table.get("lgpd"), dict) else ():
        lgpd.area_id(area)
    file.add(id, table, replace)
    return _listed(id, file.read().by_id[id])


def greeting() -> str:
    return _("Hello! What can you help me with?")


def exchange(asked: Question) -> Exchange:
    """One attempt, which is masked, capped and recorded like any other call."""
    ask = Ask(
        "competitor",
        _model(asked.id),
        opening(None, asked.question or greeting()),
        _TOKENS,
        conversation="test" if is_bot(asked.id) else "",
        variables={"context": "", **asked.variables},
    )

    async def send(context: Context) -> Exchange:
        reply = await context.ledger.once(ask, CallGroup(context.job.id, 0))
        problem = None
        if failure := reply.failure:
            cause = sentences.failure(failure.kind, failure.detail).rstrip(".")
            # A bot's next step is to run this very test.
            problem = f"{cause}." if is_bot(ask.model) else f"{cause}. {next_step(failure.kind)}"
        return Exchange(
            id=ask.model,
            ok=not failure,
            sent=context.gateway.prepare(ask).body,
            received=reply.received,
            reply=reply.text,
            problem=problem,
            latency_ms=reply.latency_ms,
            cost_usd=None if reply.accuracy == "unknown" else reply.cost_usd,
        )

    return drafting.one_call(ask.model, None, None, send)[0]


def _model(id: str) -> str:
    """A direct provider's first model, if none is named."""
    if isinstance(file.find(id, Endpoint), Bot) or id != file.endpoint_id(id):
        return id
    if first := next(iter(runner.call(DirectProvider.models([id], None))), None):
        return first
    raise InvalidInput(_("{id} lists no model. Name one, as in {id}/MODEL.", id=id))


def _listed(id: str, one: Bot | Direct) -> Listed:
    url = one.url if isinstance(one, Bot) else one.base_url
    shown = Listed(id=id, host=host_of(url), concurrency=one.concurrency, lgpd=one.lgpd)
    if isinstance(one, Direct):
        return shown.changed(models=[f"{id}/{name}" for name in one.prices])
    return shown.changed(usd_per_turn=one.usd_per_turn, variables=body_template.columns(one.body))
