"""What was spent, from the ledger's rows."""

from dataclasses import dataclass

from sqlalchemy import case, func
from sqlmodel import Session, col, select

from arena_core.domain.costs import CacheUse, Costs
from arena_core.domain.job import Job
from arena_core.store import imported
from arena_core.store.tables import CallRow, JobRow, now

# A call whose cost never arrived may have cost as much as was reserved for it.
_UNCERTAIN = case((col(CallRow.accuracy) == "unknown", col(CallRow.reserved_usd)), else_=0)
_COMMITTED = func.total(col(CallRow.cost_usd) + _UNCERTAIN)


def _paid_by(job: Job) -> str:
    return "run_id" if job.training_id else "job_id"


def of_job(db: Session, job: Job) -> Costs:
    if job.imported:
        return imported.costs(db, job.id)
    in_flight = "sent" if job.status == "running" else ""
    rows = db.connection().exec_driver_sql(
        f"""SELECT role, accuracy, provider, count(*), total(cost_usd), total(reserved_usd),
            total(upstream_usd), sum(tokens_in), sum(tokens_out)
        FROM call WHERE {_paid_by(job)} = ? AND status != ? AND reused_from IS NULL
            AND (status = 'ok' OR cost_usd > 0 OR tokens_out > 0 OR accuracy = 'unknown')
        GROUP BY 1, 2, 3""",
        (job.id, in_flight),
    )
    costs = Costs()
    for role, accuracy, provider, calls, usd, reserved, upstream, tokens_in, tokens_out in rows:
        costs.accuracy[accuracy] += calls
        if provider:
            costs.providers[provider] += calls
        if accuracy == "unknown":
            costs.uncertain_usd += reserved
            continue
        spent = costs.by_role[role]
        spent.calls += calls
        spent.usd += usd
        spent.tokens_in += tokens_in
        spent.tokens_out += tokens_out
        costs.total_usd += usd
        costs.upstream_usd += upstream
    reused = f"""SELECT role, count(*), total(saved_usd) FROM call
        WHERE {_paid_by(job)} = ? AND reused_from IS NOT NULL GROUP BY 1"""
    for role, calls, usd in db.connection().exec_driver_sql(reused, (job.id,)):
        costs.reused[role] = calls
        costs.saved_usd += usd
    cached = f"""SELECT total(cached_tokens), total(cache_write_tokens), total(cache_saved_usd)
        FROM call WHERE {_paid_by(job)} = ? AND reused_from IS NULL"""
    read, written, usd = db.connection().exec_driver_sql(cached, (job.id,)).one()
    if read or written:
        costs.cache = CacheUse(int(read), int(written), usd)
    return costs


def billed(db: Session, job: Job) -> float:
    """The total alone, which an index answers at once."""
    if job.imported:
        return imported.billed(db, job.id)
    total = f"SELECT total(cost_usd) FROM call WHERE {_paid_by(job)} = ?"
    return float(db.connection().exec_driver_sql(total, (job.id,)).scalar_one())


def committed(db: Session, job_id: str) -> float:
    """What counts against a job's budget."""
    return float(db.exec(select(_COMMITTED).where(CallRow.job_id == job_id)).one())


def by_month(db: Session) -> dict[str, tuple[float, float]]:
    """Real money, billed and uncertain, by UTC month (YYYY-MM)."""
    month = func.substr(CallRow.started_at, 1, 7)
    query = select(month, func.total(CallRow.cost_usd), func.total(_UNCERTAIN))
    real = query.join(JobRow, col(JobRow.id) == CallRow.job_id).where(~col(JobRow.simulated))
    return {name: (usd, unsure) for name, usd, unsure in db.exec(real.group_by(month))}


@dataclass(frozen=True)
class Month:
    spent: float
    held: dict[str, float]  # what each running job may still spend

    @property
    def promised(self) -> float:
        return self.spent + sum(self.held.values())


def this_month(db: Session, besides: str) -> Month:
    """`besides` is the job that asks, whose own budget holds nothing from it."""
    others = (JobRow.status == "running", ~col(JobRow.simulated), JobRow.id != besides)
    running = db.exec(select(JobRow).where(*others)).all()
    left = {job.id: (job.budget_usd or 0) - committed(db, job.id) for job in running}
    held = {id: usd for id, usd in left.items() if usd > 0}
    return Month(sum(by_month(db).get(now()[:7], ())), held)
