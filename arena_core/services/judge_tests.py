"""Test this judge: whether it catches planted errors. Each test is a job that no list shows."""

import uuid
from dataclasses import replace
from functools import partial
from typing import Any

from sqlmodel import Session

from arena_core.domain.judge_test import JudgeTest, SentJudgeTest
from arena_core.engine.judge_test import fingerprint, try_judge, ungraded
from arena_core.errors import NotFound
from arena_core.formats.config import unread
from arena_core.formats.judge_test import TestedJudge
from arena_core.i18n import _
from arena_core.scoring.judge_test import Tally
from arena_core.services import effects, jobs, planning, runs
from arena_core.services.jobs import Job
from arena_core.services.planning import Priced
from arena_core.store import costs
from arena_core.store import jobs as stored
from arena_core.store.database import reading
from arena_core.store.judge_tests import CASES, FINGERPRINT, KIND, ids_like
from arena_core.store.tables import JobInputRow, JobRow

_GUARDS = {"maxPricePerMTok": "priceCap"}


def wanted(model: str, level: str | None, language: str | None, area: str | None) -> JudgeTest:
    """From a door's arguments. `area` is an LGPD area."""
    more = {"level": level, "language": language, "compliance": area and {"area": area}}
    return JudgeTest.parse({"model": model} | {name: one for name, one in more.items() if one})


def plan(test: JudgeTest, key: str | None = None) -> Priced[JudgeTest]:
    """Its price. It needs no key and spends nothing; the preflight comes next."""
    found = planning.quoted(test, key)
    return replace(found, warnings=[*effects.of_levels(test.experiment, found.gateway.models)])


def plan_sent(sent: object, key: str | None = None) -> Priced[JudgeTest]:
    """The same for a program's JSON, with the keys that nothing reads named or refused."""
    notices = unread.notices(sent, unread.shape_of(SentJudgeTest), _GUARDS)
    found = plan(JudgeTest.parse(sent), key)
    return replace(found, warnings=[*notices, *found.warnings])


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


def get(id: str, wait_seconds: float = 0) -> TestedJudge:
    try:
        job = jobs.wait(jobs.get(id, KIND).id, wait_seconds)
    except NotFound:
        raise NotFound(_("There is no test of a judge with the id {id}.", id=id)) from None
    with reading() as db:
        test = JudgeTest.parse(stored.inputs(db, job).config)
        return TestedJudge(job, test, Tally(CASES.of(db, job.id) or []), costs.billed(db, job))


def last(test: JudgeTest) -> TestedJudge | None:
    """The latest that asked this judge just the same: with today's wording and cases, in this
    language and at this think level. One that could not tell hides no earlier conclusion."""
    with reading() as db:
        ids = ids_like(db, test.model, fingerprint(test))
    latest = None
    for found in map(get, ids):
        if found.job.status == "running" or found.conclusion != "incomplete":
            return found
        latest = latest or found
    return latest


def cancel(id: str) -> Job:
    """The verdicts so far are kept."""
    return jobs.cancel(get(id).job.id)


def price(plan: Priced[JudgeTest]) -> dict[str, Any]:
    """With the last result, which may make a new test needless."""
    found = last(plan.config)
    return plan.price() | {"last": found and found.to_dict()}


def of_run(id: str) -> list[JudgeTest]:
    """A test for each of its judges, as it set them."""
    config = runs.config_of(id)
    return [
        JudgeTest(
            model=judge,
            level=config.levels.judge,
            compliance=config.compliance,
            price_cap=config.max_price_per_m_tok,
        )
        for judge in config.judge_model_ids
    ]
