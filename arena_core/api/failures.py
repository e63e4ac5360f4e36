"""Routes for why a contestant fails, and for trying a fix."""

from fastapi import APIRouter

from arena_core.api.jobs import Sent
from arena_core.api.replies import Key, Reply
from arena_core.api.spending import cleared, started
from arena_core.formats.config import unread
from arena_core.services import explaining, failures, fixing, runs
from arena_core.services.explaining import Asked, Wanted
from arena_core.services.fixing import Drafting, Trying

router = APIRouter(prefix="/runs/{id}", tags=["failures"])


def _notices(wanted: Wanted, sent: object) -> list[str]:
    return unread.notices(sent, unread.shape_of(type(wanted)))


@router.get("/failures")
def get_failures(id: str, contestant: str | None = None) -> Reply:
    """Its failures by cause, and the scenarios that everyone fails. It spends nothing."""
    return Reply(failures.wire(failures.of(id, contestant)))


@router.post("/explain/estimate")
def estimate_explanation(id: str, asked: Asked, sent: Sent, key: Key) -> Reply:
    """`estimate` is null if there is nothing to buy."""
    notices = _notices(asked, sent)
    if not (offer := explaining.offer(failures.of(id, asked.contestant), asked, key)):
        return Reply({"estimate": None, "warnings": notices})
    return Reply(offer.plan.noting(notices).price())


@router.post("/explain", status_code=202)
def explain(id: str, asked: Asked, sent: Sent, key: Key) -> Reply:
    """Have a model group the failures by cause, then poll `/failures`. With nothing to buy, the
    status is 200 and `id` is null."""
    notices = _notices(asked, sent)
    if not (offer := explaining.offer(failures.of(id, asked.contestant), asked, key)):
        return Reply({"id": None, "warnings": notices})
    return started("id", offer.plan.noting(notices), offer.start, asked.no_budget)


@router.post("/explain/cancel", status_code=202)
def cancel_explanation(id: str, contestant: str | None = None) -> Reply:
    """What was read is kept."""
    return Reply({"id": explaining.cancel(failures.of(id, contestant)).id}, 202)


@router.post("/fix/estimate")
def estimate_fix(id: str, wanted: Drafting, sent: Sent, key: Key) -> Reply:
    offer = fixing.offer_draft(failures.of(id, wanted.contestant), wanted, key)
    return Reply(offer.plan.noting(_notices(wanted, sent)).price())


@router.post("/fix")
def draft_fix(id: str, wanted: Drafting, sent: Sent, key: Key) -> Reply:
    """The changed prompt that one cause calls for. It is paid for, and nothing is saved."""
    notices = _notices(wanted, sent)
    offer = fixing.offer_draft(failures.of(id, wanted.contestant), wanted, key)
    plan = cleared(offer.plan.noting(notices), wanted.no_budget)
    return Reply(offer.buy(plan).wire() | {"warnings": plan.warnings})


@router.post("/try-fix/estimate")
def estimate_test(id: str, wanted: Trying, sent: Sent, key: Key) -> Reply:
    return Reply(fixing.plan_test(id, wanted, key).noting(_notices(wanted, sent)).price())


@router.post("/try-fix", status_code=202)
def try_fix(id: str, wanted: Trying, sent: Sent, key: Key) -> Reply:
    """A new run of the contestant against itself with `prompt`. Only on a fresh `set` can the fix
    win."""
    notices = _notices(wanted, sent)
    plan = fixing.plan_test(id, wanted, key).noting(notices)
    return started("runId", plan, runs.start, wanted.no_budget)
