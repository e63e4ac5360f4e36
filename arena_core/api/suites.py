"""Routes for suites, their checks, and what changed between two runs."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Response
from pydantic import ConfigDict, Field, PositiveFloat

from arena_core.api.replies import Key, Reply
from arena_core.api.spending import cleared, started
from arena_core.domain.base import Model, Name
from arena_core.formats import changes
from arena_core.formats.exports import ci
from arena_core.services import baselines, caps, checking, diffs, suites
from arena_core.services.checking import Candidate

router = APIRouter(tags=["suites"])


class _Sampling(Model):
    """`budgetUsd` is the most that the approved answers may cost."""

    model_config = ConfigDict(extra="forbid")

    run_id: Name
    budget_usd: PositiveFloat | None = None
    no_budget: bool = False
    dry_run: bool = False  # reply with the price, and do nothing


class NewSuite(_Sampling):
    name: Name
    contestant: Name | None = None


class Approval(_Sampling):
    contestant: Name | None = None
    note: str | None = None


class NewScenario(_Sampling):
    scenario: int = Field(ge=0, le=2**31)  # its position in that run


def _sample(name: str, offer: baselines.Offer, asked: _Sampling) -> Reply:
    if asked.dry_run:
        return Reply(offer.plan.price())
    plan = cleared(offer.plan.allowing(asked.budget_usd), asked.no_budget)
    job = offer.start(plan)
    made = {"runId": job.id, "suite": suites.get(name).wire()}
    return Reply(made | caps.terms(job, plan.warnings), 202)


@router.get("/suites")
def list_suites() -> Reply:
    return Reply({"data": [one.wire() for one in suites.listing()]})


@router.post("/suites", status_code=202)
def create_suite(new: NewSuite, key: Key) -> Reply:
    """From a finished run or training. It can be checked once the run `runId` has finished."""
    return _sample(new.name, baselines.creating(new.name, new.run_id, new.contestant, key), new)


@router.post("/suites/{name:path}/approve", status_code=202)
def approve(name: str, said: Approval, key: Key) -> Reply:
    """Make a run the new baseline."""
    offer = baselines.approving(name, said.run_id, said.note, said.contestant, key)
    return _sample(name, offer, said)


@router.post("/suites/{name:path}/scenarios", status_code=202)
def add_scenario(name: str, new: NewScenario, key: Key) -> Reply:
    return _sample(name, baselines.adding(name, new.run_id, new.scenario, key), new)


@router.post("/suites/{name:path}/check/estimate")
def estimate_check(name: str, key: Key, candidate: Candidate | None = None) -> Reply:
    """What a check would cost. It spends nothing."""
    return Reply(checking.offer(name, candidate, key).plan.price())


@router.post("/suites/{name:path}/check", status_code=202)
def check(
    name: str,
    key: Key,
    candidate: Candidate | None = None,
    idempotency_key: Annotated[str | None, Header(max_length=200)] = None,
) -> Reply:
    """Start a check. Its result is at /runs/{id}/check."""
    offer = checking.offer(name, candidate, key)
    once = partial(offer.start, idempotency_key=idempotency_key)
    return started("runId", offer.plan, once, bool(candidate and candidate.no_budget))


@router.get("/suites/{name:path}/export")
def export_suite(name: str) -> Reply:
    """As one file, which `arena check` takes on any machine."""
    return Reply(suites.exported(name))


@router.get("/suites/{name:path}")
def get_suite(name: str) -> Reply:
    """By its name or its id, with its approvals and checks."""
    return Reply(suites.details(name))


@router.delete("/suites/{name:path}", status_code=204)
def delete_suite(name: str) -> None:
    """Its runs stay."""
    suites.delete(name)


@router.get("/runs/{id}/check")
def check_result(id: str, format: Literal["json", "junit", "markdown"] = "json") -> Response:
    """What broke, was fixed or is flaky. `outcome` is null while it runs."""
    found = diffs.of_check(id)
    if format == "junit":
        return Response(ci.junit(found), media_type="application/xml")
    if format == "markdown":
        return Response(ci.markdown(found), media_type="text/markdown")
    return Reply(changes.wire(found))


@router.get("/runs/{id}/diff/{later}")
def diff(
    id: str,
    later: str,
    a: Annotated[str | None, Query(alias="contestantA")] = None,
    b: Annotated[str | None, Query(alias="contestantB")] = None,
) -> Reply:
    """Which scenarios changed from one run to another. It spends nothing."""
    return Reply(changes.wire(diffs.between(id, later, a, b)))
