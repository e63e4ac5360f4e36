"""Routes for testing whether a judge catches planted errors."""

from fastapi import APIRouter

from arena_core.api.jobs import Sent
from arena_core.api.replies import Key, Reply
from arena_core.api.spending import started
from arena_core.domain.judge_test import SentJudgeTest
from arena_core.services import jobs, judge_tests, tested_judges

router = APIRouter(prefix="/judge-tests", tags=["judge tests"])


@router.post("/estimate")
def estimate(_test: SentJudgeTest, sent: Sent, key: Key) -> Reply:
    """It spends nothing. `last` is the latest result of the same test, or null."""
    return Reply(judge_tests.price(judge_tests.plan_sent(sent, key)))


@router.post("", status_code=202)
def start(test: SentJudgeTest, sent: Sent, key: Key) -> Reply:
    return started("id", judge_tests.plan_sent(sent, key), judge_tests.start, test.no_budget)


@router.get("/{id}")
def get(id: str) -> Reply:
    """`conclusion` is null while it runs."""
    return Reply(tested_judges.get(id).to_dict())


@router.post("/{id}/cancel", status_code=202)
def cancel(id: str) -> Reply:
    """The verdicts so far are kept."""
    return Reply({"id": jobs.cancel(tested_judges.get(id).job.id).id}, 202)
