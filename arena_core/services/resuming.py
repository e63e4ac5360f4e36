"""What it takes to go on with a job: a key, and a budget for the rest."""

import math
from dataclasses import dataclass

from sqlmodel import func, select

from arena_core.domain.call import LASTING_FAILURES
from arena_core.domain.job import Job
from arena_core.gateway.catalogue import needs_key
from arena_core.services import planning, projection, runs, troubles, watching
from arena_core.store import costs
from arena_core.store.database import reading
from arena_core.store.tables import CallRow

_ENOUGH_TO_GO_BY = 0.1  # of the work
_MARGIN = 2  # on a cost that is judged by the work done


@dataclass(frozen=True)
class Rest:
    spent_usd: float  # what may have been billed included
    likely_usd: float  # still to pay
    budget_usd: float  # the new total to suggest


def rest(job: Job, key: str | None = None) -> Rest:
    """By what the work done has cost or, with little done, by the estimate."""
    estimate = planning.priced(runs.config_of(job.id), key).estimate
    with reading() as db:
        spent = costs.committed(db, job.id)
        largest = select(func.max(CallRow.reserved_usd)).where(CallRow.job_id == job.id)
        reservation = db.exec(largest).one() or 0
    done = _share_done(job)
    if done >= _ENOUGH_TO_GO_BY and (final := projection.final_cost(job, spent)):
        likely = final.likely - spent
        room = max(_MARGIN * likely, final.high - spent) + _MARGIN * reservation
    else:
        likely, room = (1 - done) * estimate.point, (1 - done) * estimate.suggested_budget
    total = max(spent, job.budget_usd or 0) + max(room, 0.01)
    return Rest(spent, likely, math.ceil(100 * total) / 100)


def needs_a_key(job: Job) -> bool:
    return needs_key(planning.models_of(runs.config_of(job.id)))


def needs_a_fix(job: Job) -> bool:
    """Whether all that is missing was refused for a reason that does not pass by itself."""
    found = troubles.of(job)
    return bool(found) and all(one.kind in LASTING_FAILURES for one in found)


def _share_done(job: Job) -> float:
    if job.kind == "training":
        return job.rounds_done / (job.planned_rounds + 1)  # the holdout is one more
    done, total = watching.snapshot(job).steps["judge"]
    return done / total if total else 0
