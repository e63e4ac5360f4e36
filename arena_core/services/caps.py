"""The operator's caps, and what holds money that a job cannot use."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session

from arena_core.domain.job import Job
from arena_core.errors import NoCredit
from arena_core.i18n import _, money
from arena_core.settings import settings
from arena_core.store import costs, jobs
from arena_core.store.database import reading
from arena_core.store.tables import JobRow

_HOLDERS_SHOWN = 3


def apply(db: Session, job: JobRow, expected_usd: float) -> None:
    """The operator's caps become the job's budget, so that the ledger enforces them too."""
    env, spent = settings(), costs.committed(db, job.id)
    limits = [job.budget_usd, env.arena_max_run_usd]
    if cap := env.arena_max_month_usd:
        month = costs.this_month(db, besides=job.id)
        if month.promised >= cap:
            raise NoCredit(_month_said(month, cap))
        # A job with no budget must not set aside the whole month.
        limits += [spent + cap - month.promised, None if job.budget_usd else spent + expected_usd]
    job.budget_usd = min(filter(None, limits), default=None)


def terms(job: Job, warnings: Sequence[str] = ()) -> dict[str, Any]:
    """What a reply says of a job that was just started: its cap and its warnings, if it has any."""
    said = {"budgetUsd": job.budget_usd, "warnings": [*warnings, *notices(job)]}
    return {name: value for name, value in said.items() if value}


def notices(job: Job) -> list[str]:
    """Why a job has less to spend than its budget suggests, and what to do about it."""
    if job.imported or job.training_id or not job.budget_usd:
        return []
    with reading() as db:
        return list(filter(None, (_lowered(db, job, job.budget_usd), _uncertain(db, job))))


def _lowered(db: Session, job: Job, budget: float) -> str | None:
    env = settings()
    if budget == env.arena_max_run_usd:
        return _("This server caps each run at {cap}.", cap=money(budget))
    cap = env.arena_max_month_usd
    if cap and budget < ((jobs.inputs(db, job).config or {}).get("budgetUsd") or 0):
        lowered = _("The month's cap lowered its budget to {budget}.", budget=money(budget))
        return f"{lowered} {_month_said(costs.this_month(db, besides=job.id), cap)}"
    return None


def _month_said(month: costs.Month, cap: float) -> str:
    amounts = {"cap": money(cap), "spent": money(month.spent)}
    if not month.held or month.spent >= cap:
        return _(
            "Of this month's cap of {cap}, {spent} is spent. Whoever runs this server can raise "
            "ARENA_MAX_MONTH_USD.",
            **amounts,
        )
    largest = sorted(month.held, key=month.held.__getitem__, reverse=True)[:_HOLDERS_SHOWN]
    return _(
        "Of this month's cap of {cap}, {spent} is spent and {held} is held by the budgets of "
        "running jobs ({ids}). Wait for them to end, or cancel one, and try again.",
        held=money(sum(month.held.values())),
        ids=", ".join(id[:8] for id in largest),
        **amounts,
    )


def _uncertain(db: Session, job: Job) -> str | None:
    if not (job.resumable and (held := costs.of_job(db, job).uncertain_usd)):
        return None
    return _(
        "{held} of its budget is held for calls whose cost never arrived, as after a crash or a "
        "backup. To make up for it, resume with a total larger by that much.",
        held=money(held),
    )
