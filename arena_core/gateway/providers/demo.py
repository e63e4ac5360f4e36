"""demo/MODEL: the simulated provider, in this process."""

from collections.abc import Collection
from typing import Any

from arena_core.domain.call import Ask
from arena_core.gateway.assembler import Assembler
from arena_core.gateway.deadline import Deadline
from arena_core.gateway.limiter import limiter
from arena_core.gateway.model_info import ModelInfo, by_id
from arena_core.gateway.providers.base import Body
from arena_core.gateway.providers.chat import Chat, Target
from arena_core.gateway.request import Bound, body_of
from arena_core.settings import settings


def demo_models() -> dict[str, ModelInfo]:
    from arena_core.demo.provider import catalogue_rows

    return by_id(catalogue_rows())


class Demo(Chat):
    prefix = "demo/"

    def __init__(self, model: ModelInfo, key: str | None, salt: str) -> None:
        from arena_core.demo.caching import Caches

        super().__init__(model, key, salt)
        self._caches = Caches()
        env = settings()
        self.limiter = limiter("demo", env.openrouter_max_concurrency)
        self._pace = env.arena_demo_pace
        self.target = Target(env.openrouter_base_url, "OPENROUTER_API_KEY")  # only for snippets

    @property
    def model_name(self) -> str:
        return self.model.id

    @classmethod
    async def models(cls, wanted: Collection[str], key: str | None) -> dict[str, ModelInfo]:
        return demo_models()

    def body(self, ask: Ask, limits: Bound, route: dict[str, Any]) -> Body:
        return body_of(ask, self.model, limits)

    async def exchange(self, body: Body, into: Assembler, deadline: Deadline) -> None:
        from arena_core.demo.provider import stream

        async for chunk in stream(body, self._pace, self._caches):
            into.add(chunk)
            deadline.hear(chunk)
