"""Test this judge: whether it catches planted errors. Each test is a job that no list shows."""

import uuid
from functools import partial
from typing import Any

from sqlmodel import Session

from arena_core.domain.judge_test import JudgeTest, SentJudgeTest
from arena_core.engine.side_jobs.judge_test import fingerprint, try_judge, ungraded
from arena_core.formats.config import unread
from arena_core.services import effects, jobs, planning, runs, tested_judges
from arena_core.services.jobs import Job
from arena_core.services.planning import Priced
from arena_core.store import jobs as stored
from arena_core.store.judge_tests import CASES, FINGERPRINT, KIND
from arena_core.store.tables import JobInputRow, JobRow

_GUARDS = {"maxPricePerMTok": "priceCap"}


def wanted(model: str, level: str | None, language: str | None, area: str | None) -> JudgeTest:
    """From a door's arguments. `area` is an LGPD area."""
    more = {"level": level, "language": language, "compliance": area and {"area": area}}
    return JudgeTest.parse({"model": model} | {name: one for name, one in more.items() if one})


def plan(test: JudgeTest, key: str | None = None) -> Priced[JudgeTest]:
    """Its price. It needs no key and spends nothing; the preflight comes next."""
    found = planning.quoted(test, key)
    return found.noting(effects.of_levels(test.experiment, found.gateway.models))


def plan_sent(sent: object, key: str | None = None) -> Priced[JudgeTest]:
    """The same for a program's JSON, with the keys that nothing reads named or refused."""
    notices = unread.notices(sent, unread.shape_of(SentJudgeTest), _GUARDS)
    return plan(JudgeTest.parse(sent), key).noting(notices)


def start(plan: Priced[JudgeTest]) -> Job:
    """Run what the preflight cleared, in the background."""
    test, id = plan.config, str(uuid.uuid4())
    gateway = planning.gateway_of(plan, planning.policy_of(test), plan.estimate.low)
    job = JobRow(
        id=id,
        kind=KIND,
        name=test.model,
        planned_scenarios=len(test.cases),
        budget_usd=test.budget_usd,
        simulated=plan.simulated,
    )

    def store(db: Session) -> JobRow:
        stored.add(db, job)
        db.add(JobInputRow(job_id=id, salt="", config=test.wire()))
        db.add_all([CASES.row(id, ungraded(test)), FINGERPRINT.row(id, fingerprint(test))])
        return job

    work = partial(try_judge, test=test)
    return jobs.launch(id, store, gateway, work, expected_usd=plan.estimate.suggested_budget)


def price(plan: Priced[JudgeTest]) -> dict[str, Any]:
    """With the last result, which may make a new test needless."""
    found = tested_judges.last(plan.config)
    return plan.price() | {"last": found and found.to_dict()}


def of_run(id: str) -> list[JudgeTest]:
    return tested_judges.tests_of(runs.config_of(id))
