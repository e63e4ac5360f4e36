"""Routes for runs and for trainings, which the API calls sessions."""

from contextlib import suppress
from functools import partial
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from pydantic import PositiveFloat, WrapValidator
from starlette.responses import StreamingResponse

from arena_core.api.replies import Key, Reply, not_an_object, streamed
from arena_core.api.spending import started
from arena_core.api.stream import stream
from arena_core.domain.base import Model, Name
from arena_core.domain.contestant import CompetitorConfig, ManualVariant
from arena_core.errors import InvalidInput
from arena_core.formats import config, config_file, config_scenarios, long_texts, records
from arena_core.formats.config import unread
from arena_core.i18n import _
from arena_core.services import (
    caps,
    exports,
    extending,
    field,
    jobs,
    planning,
    results,
    runs,
)
from arena_core.services.planning import Plan

_LARGEST = 2**31
Status = Literal["running", "finished", "aborted", "error"]


class Renaming(Model):
    name: Name


# The class gives the OpenAPI schema its name.
class RunConfig(config.RunConfig):
    """A config file (arena-config@1) is taken too. In either form, `noBudget` lifts the suggested
    budget, which caps a job that has none of its own."""

    no_budget: bool = False


# For the schema alone: FastAPI would read it on the event loop, and a long list takes seconds.
Unread = Annotated[RunConfig, WrapValidator(lambda sent, _validate: sent)]


class Resumption(Model):
    """`budgetUsd` is the new total, what was spent included."""

    budget_usd: PositiveFloat | None = None
    no_budget: bool = False
    retry_errors: bool = False


class Extension(Model):
    """One of: a model, a prompt, or the scenarios that would settle an undecided run."""

    competitor: CompetitorConfig | None = None
    variant: ManualVariant | None = None
    settle: bool = False
    extra_budget_usd: PositiveFloat | None = None
    no_budget: bool = False


class Removal(Model):
    """A contestant's id or label. `undo` puts it back."""

    contestant: Name
    undo: bool = False


async def _sent(request: Request) -> object:
    """The body as it came, for the keys that its model leaves out."""
    with suppress(ValueError):  # there is none, or it is refused as malformed
        return await request.json()
    return None


Sent = Annotated[object, Depends(_sent)]


def _read(sent: object) -> tuple[RunConfig, list[str]]:
    """The config, and notices."""
    if not isinstance(sent, dict):
        raise not_an_object()
    if config_file.config_format(sent) == config_file.FORMAT:
        file = {name: value for name, value in sent.items() if name != "noBudget"}
        taken, notices = config_file.take_config(file)
        return RunConfig.parse(dict(taken) | {"noBudget": sent.get("noBudget", False)}), notices
    fields, notices = config_scenarios.read_plain(long_texts.written_out(sent))
    asked = RunConfig.parse(fields)
    shape = config_file.plain_shape() | unread.shape_of(RunConfig) | {long_texts.KEY: None}
    return asked, unread.notices(sent, shape) + notices


def _plan(asked: RunConfig, notices: list[str], key: str | None) -> Plan:
    return planning.plan(config.RunConfig.parse(dict(asked)), key, notices)


def _routes(kind: Literal["run", "training"], noun: str) -> APIRouter:
    router = APIRouter(prefix=f"/{noun}s", tags=[f"{noun}s"])

    def accepted(job: jobs.Job, **more: object) -> Reply:
        return Reply({f"{noun}Id": job.id, **more}, 202)

    @router.post("", status_code=202)
    def start(
        body: Unread,
        key: Key,
        idempotency_key: Annotated[str | None, Header(max_length=200)] = None,
    ) -> Reply:
        """Check the config and the key, then run it in the background."""
        asked, notices = _read(body)
        planning.require_mode(asked, training=kind == "training")
        once = partial(runs.start, idempotency_key=idempotency_key)
        return started(f"{noun}Id", _plan(asked, notices, key), once, asked.no_budget)

    @router.get("")
    def summaries(
        status: Status | None = None,
        limit: Annotated[int | None, Query(ge=1, le=_LARGEST)] = None,
        offset: Annotated[int, Query(ge=0, le=_LARGEST)] = 0,
    ) -> Reply:
        """Newest first. `total` counts every page."""
        found = jobs.listing(jobs.JobFilter([kind], status, rounds=True), limit, offset)
        return Reply({"data": [records.summary(*row) for row in found.rows], "total": found.total})

    @router.get("/{id}")
    def record(id: str) -> Response:
        """The whole record, live or ended."""
        return streamed(results.record(id, kind))

    @router.get("/{id}/result")
    def result(id: str) -> Reply:
        """The outcome and the cost, without scenarios or answers."""
        return Reply(results.result(jobs.get(id, kind).id))

    @router.get(
        "/{id}/events",
        response_class=StreamingResponse,
        responses={200: {"content": {"text/event-stream": {}}}, 204: {"description": "No more"}},
    )
    def events(
        id: str, last_event_id: Annotated[int | None, Header(ge=0, le=_LARGEST)] = None
    ) -> Response:
        """A snapshot, then every event until it ends."""
        return stream(jobs.get(id, kind), last_event_id)

    @router.get("/{id}/export.{format}", response_class=Response)
    def export(id: str, format: exports.Kind) -> Response:
        file = exports.export(jobs.get(id, kind).id, format)
        attachment = {"Content-Disposition": f'attachment; filename="{quote(file.filename)}"'}
        return Response(file.data, headers=attachment, media_type=file.media_type)

    @router.post("/{id}/cancel", status_code=202)
    def cancel(id: str) -> Reply:
        """Stop it, keeping what was paid for."""
        return accepted(jobs.cancel(jobs.get(id, kind).id))

    @router.post("/{id}/resume", status_code=202)
    def resume(id: str, sent: Sent, key: Key, how: Resumption | None = None) -> Reply:
        """Buy only what is missing."""
        notices = unread.notices(sent, unread.shape_of(Resumption))
        job = runs.resume(jobs.get(id, kind).id, key, **dict(how or {}))
        return accepted(job, **caps.terms(job, notices))

    @router.patch("/{id}", status_code=204)
    def rename(id: str, renaming: Renaming) -> None:
        jobs.rename(jobs.get(id, kind).id, renaming.name)

    @router.delete("/{id}", status_code=204)
    def delete(id: str) -> None:
        """Remove its text. What it cost stays in the monthly total."""
        jobs.delete(jobs.get(id, kind).id)

    return router


router = APIRouter()
router.include_router(_routes("run", "run"))
router.include_router(_routes("training", "session"))


@router.post("/runs/{id}/extend", status_code=202, tags=["runs"])
def extend(id: str, more: Extension, sent: Sent, key: Key) -> Reply:
    """Add to a run that has ended, paying only for the addition."""
    id = jobs.get(id, "run").id
    if sum(map(bool, (more.competitor, more.variant, more.settle))) != 1:
        raise InvalidInput(_("Give exactly one of competitor, variant and settle."))
    notices = unread.notices(sent, unread.shape_of(Extension), {"budgetUsd": "extraBudgetUsd"})
    newcomer = more.competitor or more.variant
    offer = extending.adding(id, newcomer, key) if newcomer else extending.settling(id, key)
    plan = offer.plan.allowing(more.extra_budget_usd).noting(notices)
    return started("runId", plan, offer.start, more.no_budget, "extraBudgetUsd")


@router.post("/runs/{id}/remove", tags=["runs"])
def remove(id: str, removal: Removal) -> Reply:
    """Set a contestant aside, keeping its answers. The reply is the result without it."""
    field.set_aside(id, removal.contestant, aside=not removal.undo)
    return Reply(results.result(id))


@router.post("/estimate", tags=["runs", "sessions"])
def estimate(body: Unread, key: Key) -> Reply:
    """What a run or a training would cost. It spends nothing and needs no key."""
    return Reply(_plan(*_read(body), key).price())
