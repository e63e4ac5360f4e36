"""What the API adds to the app's server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Route

from arena_core.services import jobs


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    yield
    jobs.shutdown()


def middleware() -> list[Middleware]:
    return []


def routes() -> list[BaseRoute]:
    return [Route("/health", JSONResponse({"status": "ok", "service": "prompt-builder"}))]
