"""Pricing and starting a job that reads a run: under that run's LGPD area, masking and price cap,
with a budget of its own."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sqlmodel import Session

from arena_core.domain.call import Ask
from arena_core.domain.job import Kind
from arena_core.domain.limits import DEFAULT_TIMEOUT_MS
from arena_core.domain.side_job import SideJob
from arena_core.engine.prices import Bill, Prices
from arena_core.engine.runner import Work
from arena_core.errors import InvalidInput
from arena_core.formats.config import RunConfig
from arena_core.gateway.catalogue import is_demo
from arena_core.i18n import _
from arena_core.services import jobs, planning, privacy, runs
from arena_core.services.jobs import Job
from arena_core.services.planning import Priced
from arena_core.store import errands
from arena_core.store import jobs as stored
from arena_core.store.database import reading
from arena_core.store.tables import JobInputRow, JobRow

Plan = Priced[SideJob]


def priced(config: RunConfig, model: str, key: str | None, bill: Callable[[Prices], Bill]) -> Plan:
    """`config` is the run's. It spends nothing; the preflight comes next."""
    plan = planned(config, [model], key)
    return costing(plan, bill(Prices(plan.gateway.models)))


def planned(config: RunConfig, models: Sequence[str], key: str | None) -> Plan:
    """With its models looked up, and no price yet."""
    if any(map(is_demo, models)) and not any(map(is_demo, planning.models_of(config))):
        raise InvalidInput(_("Demo models are simulated and cannot be mixed with real ones."))
    errand = SideJob.parse(
        {
            "model": models[0],
            "others": models[1:],
            # A run may have a short limit to hold its contestants to. This reads far more.
            "timeout_ms": max(config.timeout_ms, DEFAULT_TIMEOUT_MS),
            "price_cap": config.max_price_per_m_tok,
            "compliance": config.compliance,
        }
    )
    return planning.quoted(errand, key)


def costing(plan: Plan, owed: Bill) -> Plan:
    plan = planning.repriced(plan, owed, "errand")
    return replace(plan, estimate=plan.estimate.changed(assumptions={}))


def with_room_for(plan: Plan, *asks: Ask) -> Plan:
    """A call leaves only if its worst case fits the budget, and with few calls that can be more
    than their whole estimate. So the suggested budget covers the largest too."""
    worst = (
        plan.gateway.worst_usd(ask.model, len(ask.text.encode()), ask.max_tokens, ask.level)
        for ask in asks
    )
    most = plan.estimate.most + max(worst, default=0)
    return replace(plan, estimate=plan.estimate.changed(most=most))


def start(
    run: Job,
    plan: Plan,
    work: Work,
    kind: Kind,
    about: str = "",
    resumed: Job | None = None,
    *,
    typed: Iterable[str] = (),
    scenarios: int = 0,
) -> Job:
    """Run what the preflight cleared, as a new job or as one that is `resumed`. `typed` are
    texts that it sends besides the run's, and `scenarios` is what its progress counts."""
    id, errand, low = resumed.id if resumed else str(uuid.uuid4()), plan.config, plan.estimate.low
    with reading() as db:
        salt = stored.inputs(db, run).salt
    texts = [*privacy.texts_of(runs.config_of(run.id)), *typed]
    policy = privacy.guarded(planning.policy_of(errand, salt), texts)
    gateway = planning.gateway_of(plan, policy, min(low, errand.budget_usd or low))

    def store(db: Session) -> JobRow:
        stored.get(db, run.id)  # it may have been deleted meanwhile
        if resumed:
            job = jobs.reopened(db, resumed)
        else:
            stored.add(db, job := JobRow(id=id, kind=kind, planned_scenarios=scenarios))
            db.add(JobInputRow(job_id=id, salt=salt))
            db.add(errands.link(run.id, id, about))
        job.budget_usd, job.simulated = errand.budget_usd, plan.simulated
        db.get_one(JobInputRow, id).config = errand.wire()
        return job

    return jobs.launch(id, store, gateway, work, expected_usd=plan.estimate.suggested_budget)
