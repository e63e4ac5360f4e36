"""One job's door to its models: every call is checked, priced, masked and routed here."""

import secrets
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace

from arena_core.domain.call import Ask, Reply
from arena_core.domain.contestant import Level
from arena_core.domain.restrictions import Compliance, PriceCap
from arena_core.errors import InvalidInput
from arena_core.gateway.catalogue import ModelInfo, is_demo, lacks_price, lookup, needs_key
from arena_core.gateway.client import clean_key, client
from arena_core.gateway.deadline import Deadline
from arena_core.gateway.failures import Refusal
from arena_core.gateway.masking import Masked, Masking, unmasked
from arena_core.gateway.pace import Pace
from arena_core.gateway.prompt_cache import PromptCache
from arena_core.gateway.providers import provider_of
from arena_core.gateway.request import MILLION, Bound, bound, prompt_size
from arena_core.gateway.request import Request as Request
from arena_core.gateway.routing import Route, areas_in_force, routes
from arena_core.i18n import _, money
from arena_core.privacy.known import Known

LONG_CALL_SECONDS = 120.0
_LONG_ROLES = frozenset({"datagen", "gabarito", "rewriter"})


@dataclass(frozen=True)
class Policy:
    timeout_ms: int
    capped: bool = False  # the job has a budget
    price_cap: PriceCap | None = None
    compliance: Compliance | None = None
    salt: str = field(default_factory=secrets.token_hex, repr=False)  # keys the job's stand-ins
    known: Known | None = field(default=None, repr=False)  # in the job's own text


class Gateway:
    def __init__(
        self,
        models: dict[str, ModelInfo],
        routed: dict[str, Route],
        key: str | None,
        policy: Policy,
        masked: bool,
    ) -> None:
        self.models = models | {model: route.model for model, route in routed.items()}
        self.policy = policy
        self._looked_up = models, routed, key
        self._masking = Masking(policy.salt, policy.known, area=masked)
        self._routes = {model: route.provider for model, route in routed.items()}
        self._providers = {
            id: provider_of(id)(model, key, policy.salt) for id, model in self.models.items()
        }
        self._caches = {
            id: PromptCache(model, policy.salt) for id, model in self.models.items() if model.caches
        }

    @classmethod
    async def open(cls, model_ids: Iterable[str], key: str | None, policy: Policy) -> "Gateway":
        inspected = await cls.inspect(model_ids, key, policy)
        return await inspected.under(policy)

    async def under(self, policy: Policy) -> "Gateway":
        """The same models and routes, ready to be called. Refuses a job that cannot be run."""
        models, routed, key = self._looked_up
        for provider in self._providers.values():
            provider.check()
        if not all(map(is_demo, models)):
            client()  # loading it takes a while, which is no part of the first call's latency
        for model in self.models.values():
            _check_price(model, policy)
        return Gateway(models, routed, key, policy, bool(areas_in_force(policy.compliance)))

    @classmethod
    async def inspect(cls, model_ids: Iterable[str], key: str | None, policy: Policy) -> "Gateway":
        """Like `open`, for estimates: no key is needed."""
        ids, rules = list(model_ids), areas_in_force(policy.compliance)
        key = clean_key(key) if key and needs_key(ids) else None
        models = await lookup(ids, key)
        gateway = cls(models, await routes(models.values(), rules, key), key, policy, bool(rules))
        for model in gateway.models.values():
            _check_price(model, policy)
        return gateway

    def worst_usd(
        self, model: str, prompt_chars: int, max_tokens: int, level: Level | None = None
    ) -> float:
        """What `prepare` would reserve for a prompt of this many plain characters."""
        return self._bound(model, prompt_chars, max_tokens, level).worst_usd

    def prepare(self, ask: Ask) -> Request:
        return self._request(ask, self._masking.apply(ask))

    async def prepare_aside(self, ask: Ask) -> Request:
        """`prepare` for the engine's thread, which must not wait while a new text is masked."""
        return self._request(ask, await self._masking.apply_aside(ask))

    def _request(self, ask: Ask, masked: Masked) -> Request:
        sent, hidden = masked.ask, masked.hidden
        size = prompt_size(sent)
        limits = self._bound(ask.model, size, ask.max_tokens, ask.level)
        provider = self._providers[ask.model]
        body = provider.body(sent, limits, self._routes.get(ask.model, {}))
        slot = provider.limiter.slot(self, provider.account, ask.model)
        return Request(ask, body, limits.max_tokens, size, limits.worst_usd, hidden, slot)

    def room(self, request: Request, max_tokens: int) -> int:
        """The cap that the model would be given, were this many visible tokens asked for."""
        ask = request.ask
        return self._bound(ask.model, request.prompt_bytes, max_tokens, ask.level).max_tokens

    def turn(self, request: Request) -> AbstractAsyncContextManager[Request]:
        """Readies a request for the provider's prompt cache. It may wait for another call, so it
        comes before anything is held."""
        cache = self._caches.get(request.ask.model)
        return cache.turn(request) if cache else nullcontext(request)

    @asynccontextmanager
    async def slot(self, request: Request, priority: int) -> AsyncIterator[None]:
        """Wait until the provider has room; lower numbers go first. `send` frees the slot."""
        limiter = self._providers[request.ask.model].limiter
        try:
            await limiter.take(request.slot, priority)
            yield
        finally:
            limiter.release(request.slot)

    async def send(self, request: Request, on_text: Callable[[str], None] | None = None) -> Reply:
        """One attempt. A fault of the provider or the network is the reply's `failure`."""
        provider = self._providers[request.ask.model]
        request.on_sent()
        reply = await provider.send(request, self._deadline(request), on_text)
        if not reply.failure:  # one that is not streamed has no first word
            request.on_first_word()
        if isinstance(reply.failure, Refusal) and reply.failure.window:
            provider.limiter.hold_back(request.slot, reply.failure.window)
            return reply
        if isinstance(reply.failure, Refusal):
            crowded = provider.limiter.refuse(request.slot, upstream=reply.failure.upstream)
            return replace(reply, failure=replace(reply.failure, crowded=crowded))
        provider.limiter.release(request.slot, served=True)
        return unmasked(reply, request.ask, request.hidden)

    def address(self, model: str) -> str:
        return self._providers[model].address

    def pace(self, model: str) -> Pace:
        """The limit of calls a minute that this key is kept to on a model, if there is one."""
        provider = self._providers[model]
        return provider.limiter.slot(self, provider.account, model).pace

    def is_tight(self, model: str) -> bool:
        """Whether the model takes so few calls that there is no room to spare."""
        provider = self._providers[model]
        return provider.limiter.is_tight(provider.limiter.slot(self, provider.account, model))

    def _deadline(self, request: Request) -> Deadline:
        ask, seconds = request.ask, self.policy.timeout_ms / 1000
        return Deadline(
            max(seconds, LONG_CALL_SECONDS) if ask.role in _LONG_ROLES else seconds,
            prompt_chars=len(ask.text),
            thinking_tokens=self.models[ask.model].thinking_allowance(ask.level),
            max_tokens=request.max_tokens,
            queue=self._providers[ask.model].queue,
            on_first_word=request.on_first_word,
        )

    def _bound(self, model: str, size: int, max_tokens: int, level: Level | None) -> Bound:
        return bound(
            self.models[model],
            size,
            max_tokens,
            level,
            capped=self.policy.capped,
            price_margin=self._providers[model].price_margin,
            price_cap=self.policy.price_cap,
        )


def _check_price(model: ModelInfo, policy: Policy) -> None:
    if policy.capped and lacks_price(model):
        raise InvalidInput(
            _(
                "{model} has no listed price, so a budget cannot hold it. Choose another model.",
                model=model.id,
            )
        )
    if policy.capped and not model.bounded:
        raise InvalidInput(
            _(
                "{model} pays for as many web searches as it likes, so a budget cannot hold it. "
                "Choose another model.",
                model=model.id,
            )
        )
    prices = {"prompt": model.prompt_price, "completion": model.completion_price}
    for part, cap in policy.price_cap or ():
        if cap and (price := round(prices[part] * MILLION, 9)) > cap:
            raise InvalidInput(
                _(
                    "{model} costs {price} per million tokens, over the price cap of {cap}. "
                    "Raise the cap or choose another model.",
                    model=model.id,
                    price=money(price),
                    cap=money(cap),
                )
            )
