"""direct/NAME/MODEL: a provider that the team contracts or hosts itself, such as Azure or vLLM."""

import os
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from arena_core.domain.call import Accuracy, Ask, Reply
from arena_core.endpoints import file
from arena_core.endpoints.base import secret
from arena_core.endpoints.direct import DIRECT, Direct
from arena_core.gateway.client import clean_key, get_data
from arena_core.gateway.deadline import Deadline
from arena_core.gateway.limiter import limiter
from arena_core.gateway.model_info import ModelInfo, by_id
from arena_core.gateway.providers.base import Body, OnText
from arena_core.gateway.providers.chat import (
    PLAIN_PARAMETERS,
    THINKING_OFF,
    WITH_USAGE,
    Chat,
    Target,
)
from arena_core.gateway.request import MILLION, Bound, Request, body_of


class DirectProvider(Chat):
    prefix = DIRECT

    def __init__(self, model: ModelInfo, key: str | None, salt: str) -> None:
        super().__init__(model, key, salt)
        self._id, self._direct = file.endpoint_id(model.id), file.find(model.id, Direct)
        direct = self._direct
        own_key = os.environ.get(direct.key_env or "", "").strip() or None
        self.target = Target(direct.base_url, direct.key_env, own_key)
        self.limiter = limiter(f"{self._id} {direct.concurrency}", direct.concurrency)

    @classmethod
    async def models(cls, wanted: Collection[str], key: str | None) -> dict[str, ModelInfo]:
        """Those that the operator named. The server is asked only for others."""
        found: dict[str, ModelInfo] = {}
        for id in dict.fromkeys(map(file.endpoint_id, wanted)):
            direct = file.find(id, Direct)
            named = [*direct.prices, *direct.thinking]
            found |= by_id(_row(id, direct, name) for name in named)
            unknown = any(one.startswith(f"{id}/") and one not in found for one in wanted)
            if unknown or not named:
                own_key = secret(direct.key_env, id) if direct.key_env else None
                rows = await get_data(direct.base_url, "/models", own_key, list)
                served = (row["id"] for row in rows if isinstance(row, dict) and "id" in row)
                found |= by_id(_row(id, direct, str(name)) for name in served)
        return found

    @classmethod
    def charges(cls, model_id: str) -> bool:
        price = file.find(model_id, Direct).prices.get(_own_name(model_id))
        return not price or bool(price.prompt or price.completion)

    @property
    def model_name(self) -> str:
        return _own_name(self.model.id)

    def check(self) -> None:
        if self._direct.key_env:
            clean_key(secret(self._direct.key_env, self._id))

    def body(self, ask: Ask, limits: Bound, route: dict[str, Any]) -> Body:
        body = body_of(ask, self.model, limits)
        if reasoning := body.pop("reasoning", None):
            effort = reasoning.get("effort")
            body |= {"reasoning_effort": effort} if effort else THINKING_OFF
        if self._direct.speaks_openai:
            body["max_completion_tokens"] = body.pop("max_tokens")
        return body | {"model": self.model_name} | WITH_USAGE

    async def send(self, request: Request, deadline: Deadline, on_text: OnText) -> Reply:
        """The operator's prices hold: a cost that the server reports may be in any unit."""
        reply = await super().send(request, deadline, on_text)
        if not (self.model.priced and (reply.tokens_in or reply.tokens_out)):
            return reply
        usd = self.model.cost(reply.tokens_in, reply.tokens_out)
        accuracy: Accuracy = "estimated" if usd else "exact"
        return replace(reply, cost_usd=usd, accuracy=accuracy, cache_saved_usd=0)


def _own_name(model_id: str) -> str:
    return model_id.removeprefix(f"{file.endpoint_id(model_id)}/")


def _row(id: str, direct: Direct, name: str) -> dict[str, Any]:
    row: dict[str, Any] = {"id": f"{id}/{name}", "supported_parameters": [*PLAIN_PARAMETERS]}
    if price := direct.prices.get(name):
        row["pricing"] = {part: usd / MILLION for part, usd in price}
    if name in direct.thinking:
        row["supported_parameters"].append("reasoning")
        row["reasoning"] = {
            "default_enabled": True,
            "mandatory": direct.speaks_openai,  # few of OpenAI's can be turned off
            "supported_efforts": ["low", "medium", "high"],
        }
        if direct.speaks_openai:
            row["supported_parameters"].remove("temperature")
    return row
