"""The REST API: its routes, its errors and its OpenAPI document."""

import warnings
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from arena_core.api import (
    audit,
    catalogue,
    endpoints,
    failures,
    jobs,
    judge_tests,
    prompts,
    sign_in,
    standards,
    suites,
    teaching,
    writings,
)
from arena_core.api.limit import limit_bodies
from arena_core.api.replies import Error, Reply, on_error
from arena_core.errors import ArenaError

PREFIX = "/v1/benchmark"

# FastAPI causes this warning and hides it, but not for models that are built on first use.
warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)

api = FastAPI(
    title="Prompt Arena",
    version=version("prompt-arena"),
    description="On a server with a password, send it as `Authorization: Bearer PASSWORD`.",
    openapi_url="/v1/openapi.json",
    # FastAPI's own viewers load their scripts from other sites.
    docs_url=None,
    redoc_url=None,
    default_response_class=Reply,
    responses={kind: {"model": Error, "description": "An error"} for kind in ("4XX", "5XX")},
    middleware=[Middleware(limit_bodies)],
    exception_handlers=dict.fromkeys(
        (ArenaError, RequestValidationError, HTTPException, Exception), on_error
    ),
)
api.include_router(audit.router, prefix=PREFIX)
api.include_router(catalogue.router, prefix=PREFIX)
api.include_router(endpoints.router, prefix=PREFIX)
api.include_router(failures.router, prefix=PREFIX)
api.include_router(jobs.router, prefix=PREFIX)
api.include_router(judge_tests.router, prefix=PREFIX)
api.include_router(standards.router, prefix=PREFIX)
api.include_router(suites.router, prefix=PREFIX)
api.include_router(teaching.router, prefix=PREFIX)
api.include_router(writings.router, prefix=PREFIX)
api.include_router(prompts.router)
api.include_router(sign_in.router)


@api.get("/health")
async def health() -> Reply:
    """Needs no password. The service keeps the name that existing clients look for."""
    return Reply({"status": "ok", "service": "prompt-builder"})
