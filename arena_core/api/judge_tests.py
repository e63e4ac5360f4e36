"""Routes for testing whether a judge catches planted errors."""

from fastapi import APIRouter

from arena_core.api.jobs import Sent, cleared
from arena_core.api.replies import Key, Reply
from arena_core.domain.judge_test import SentJudgeTest
from arena_core.services import caps, jobs, judge_tests, tested_judges

router = APIRouter(prefix="/judge-tests", tags=["judge tests"])


@router.post("/estimate")
def estimate(_test: SentJudgeTest, sent: Sent, key: Key) -> Reply:
    """It spends nothing. `last` is the latest result of the same test, or null."""
    return Reply(judge_tests.price(judge_tests.plan_sent(sent, key)))


@router.post("", status_code=202)
def start(test: SentJudgeTest, sent: Sent, key: Key) -> Reply:
    plan = cleared(judge_tests.plan_sent(sent, key), test.no_budget, "budgetUsd")
    job = judge_tests.start(plan)
    return Reply({"id": job.id, **caps.terms(job, plan.warnings)}, 202)


@router.get("/{id}")
def get(id: str) -> Reply:
    """`conclusion` is null while it runs."""
    return Reply(tested_judges.get(id).to_dict())


@router.post("/{id}/cancel", status_code=202)
def cancel(id: str) -> Reply:
    """The verdicts so far are kept."""
    return Reply({"id": jobs.cancel(tested_judges.get(id).job.id).id}, 202)
