"""Routes for standards: saving them, grading a run by another, and overruling a grade."""

from typing import Annotated, Any

from fastapi import APIRouter, Body

from arena_core.api.replies import Key, Reply
from arena_core.api.spending import started
from arena_core.domain.criteria import ready_criteria
from arena_core.formats.standards import read_rules, written
from arena_core.services import drafting, findings, regrading, results, standards

Json = Annotated[dict[str, Any], Body()]

router = APIRouter(tags=["standards"])


@router.get("/standards")
def list_standards() -> Reply:
    """The saved ones, and the criteria that come ready."""
    ready = [one.wire() for one in ready_criteria()]
    return Reply({"data": list(map(written, standards.listing())), "readyCriteria": ready})


@router.post("/standards/draft")
def draft_standard(wanted: drafting.StandardDraft, key: Key) -> Reply:
    """House rules and criteria from a prompt, in one paid call. Nothing is saved."""
    rules, usd = drafting.draft_standard(wanted, key)
    return Reply({"standard": written(rules), "totalCostUsd": usd})


@router.get("/standards/{name:path}")
def get_standard(name: str) -> Reply:
    return Reply(written(standards.get(name)))


@router.put("/standards/{name:path}")
def save_standard(name: str, sent: Json) -> Reply:
    """Takes `houseRules`, `criteria` and `guidance`, and replaces any standard of this name."""
    rules, notices = read_rules(sent)
    return Reply(written(standards.save(name, rules, replace=True)) | {"warnings": notices})


@router.delete("/standards/{name:path}", status_code=204)
def delete_standard(name: str) -> None:
    standards.delete(name)


@router.post("/runs/{id}/regrade", status_code=202)
def regrade(id: str, sent: Json, key: Key) -> Reply:
    """Grade its answers again, as a new run that buys none. Takes any of `judgeModelIds`,
    `standard`, `houseRules`, `criteria` and `guidance`, with `name` and `budgetUsd`."""
    changes, notices = regrading.read_changes(sent)
    offer = regrading.offer(id, changes, key, notices)
    return started("runId", offer.plan, offer.start, changes.no_budget)


@router.post("/runs/{id}/regrade/estimate")
def estimate_regrading(id: str, sent: Json, key: Key) -> Reply:
    """What that would cost. It spends nothing."""
    changes, notices = regrading.read_changes(sent)
    return Reply(regrading.offer(id, changes, key, notices).plan.price())


@router.post("/runs/{id}/overrule")
def overrule(id: str, said: findings.Overruling) -> Reply:
    """A person's grade on one criterion of one answer. The reply is the result with it."""
    findings.overrule(id, said)
    return Reply(results.result(id))
