"""What holds a job up, and the way out: the same words at every door."""

from typing import Any

from sqlalchemy import func
from sqlmodel import col, select

from arena_core.domain.job import Job
from arena_core.domain.stops import REASONS
from arena_core.formats import sentences, troubles
from arena_core.gateway.pace import MINUTE
from arena_core.i18n import _
from arena_core.services import watching
from arena_core.store import calls, outages
from arena_core.store.calls import Slowdown, Trouble
from arena_core.store.database import reading
from arena_core.store.tables import CallRow

SLOW = "slow"  # the subject of the notice that says why a job is slow
DOWN = "down"  # and of the one that says that its calls are failing


def of(job: Job) -> list[Trouble]:
    """The models that left an ended job with gaps, or stopped it."""
    about_the_job = job.stopped_reason in (*outages.ACCOUNT, "storage")
    if job.status == "running" or about_the_job or not (job.gaps or job.status == "error"):
        return []
    with reading() as db:
        return calls.troubles(db, job)


def explanation(job: Job) -> list[str]:
    """Why an ended job stopped or has gaps, with the next step."""
    if found := of(job):
        reason = [_(REASONS[job.stopped_reason])] if job.stopped_reason in REASONS else []
        return [*reason, *(troubles.sentence(one, job.resumable) for one in found)]
    return list(filter(None, [sentences.why_stopped(job)]))


def wire(job: Job) -> dict[str, Any]:
    found = of(job)
    return {"troubles": list(map(troubles.wire, found))} if found else {}


def notices(job: Job) -> dict[str, str]:
    """For a running job: a sentence on each model that it goes without, and on its pace."""
    with reading() as db:
        refused = calls.uncallable(db, job)
        slow, down = calls.slowdown(db, job), outages.current(db, job)
    said = {one.model: troubles.sentence(one, job.resumable) for one in refused}
    if down and down.model not in said:
        said[DOWN] = troubles.why_down(down, job.resumable)
    elif slow:
        said[SLOW] = troubles.why_slow(_with_verdicts_to_come(job, slow))
    return said


def _with_verdicts_to_come(job: Job, slow: Slowdown) -> Slowdown:
    """A judge has the most calls to make, and most of them are not waiting yet."""
    if job.kind != "run":
        return slow
    good = func.count().filter(col(CallRow.status) == "ok")
    held = func.count().filter(col(CallRow.failure) == "rate_limit")
    judging = (
        CallRow.job_id == job.id,
        CallRow.role == "judge",
        ~col(CallRow.key).startswith(calls.PROBE),
    )
    with reading() as db:
        query = select(CallRow.model, good).where(*judging).group_by(CallRow.model).having(held > 0)
        judge = db.exec(query).first()
    now = watching.snapshot(job)
    done, total = now.steps["judge"]
    if not judge or not done:
        return slow
    model, made = judge
    more_minutes = (made * (total - done) // done - 1) // slow.calls_per_minute
    seconds = slow.seconds_left % MINUTE + more_minutes * MINUTE
    return Slowdown(model, slow.calls_per_minute, seconds) if seconds > slow.seconds_left else slow
