"""Routes for writing scenarios before any run."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from pydantic import PositiveFloat

from arena_core.api.jobs import Sent
from arena_core.api.replies import Key, Reply
from arena_core.api.spending import started
from arena_core.domain.base import Model, Name
from arena_core.formats.config import unread
from arena_core.formats.order import SentOrder
from arena_core.services import writing

router = APIRouter(prefix="/writings", tags=["writings"])

_REST_BUDGET = {"budgetUsd": "extraBudgetUsd"}


class Rest(Model):
    """`extraBudgetUsd` is what may be spent from now on."""

    extra_budget_usd: PositiveFloat | None = None
    no_budget: bool = False


class Saving(Model):
    """`scenarios`, if given, take the place of those written. `add` extends a saved set."""

    name: Name
    add: bool = False
    scenarios: list[dict[str, Any]] | None = None


@router.post("/estimate")
def estimate(_order: SentOrder, sent: Sent, key: Key) -> Reply:
    """It spends nothing."""
    return Reply(writing.plan_sent(sent, key).price())


@router.post("", status_code=202)
def start(order: SentOrder, sent: Sent, key: Key) -> Reply:
    return started("id", writing.plan_sent(sent, key), writing.start, order.no_budget)


@router.get("")
def list_writings() -> Reply:
    """Those that are neither saved nor discarded, newest first."""
    return Reply({"data": [writing.summary(*row) for row in writing.waiting()]})


@router.get("/{id}")
def get(id: str) -> Reply:
    """With the scenarios written so far."""
    return Reply(writing.get(id).wire())


@router.post("/{id}/cancel", status_code=202)
def cancel(id: str) -> Reply:
    """What was written is kept."""
    return Reply({"id": writing.cancel(id).id}, 202)


@router.post("/{id}/resume", status_code=202)
def resume(id: str, rest: Rest, sent: Sent, key: Key) -> Reply:
    """It pays only for what is missing."""
    notices, seen = unread.notices(sent, unread.shape_of(Rest), _REST_BUDGET), writing.find(id)
    plan = writing.plan_rest(seen, key).allowing(rest.extra_budget_usd).noting(notices)
    return started("id", plan, partial(writing.resume, seen), rest.no_budget, "extraBudgetUsd")


@router.post("/{id}/save", status_code=201)
def save(id: str, saving: Saving) -> Reply:
    """The set takes the writing's place."""
    return Reply(writing.save_sent(id, saving.name, saving.scenarios, add=saving.add), 201)


@router.delete("/{id}", status_code=204)
def discard(id: str) -> Response:
    writing.discard(id)
    return Response(status_code=204)
