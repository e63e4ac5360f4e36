"""What any job allows: to be launched, found, awaited, cancelled, renamed and deleted."""

import concurrent.futures
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import update
from sqlmodel import Session, col, select

from arena_core.domain.job import Ending
from arena_core.domain.job import Job as Job
from arena_core.domain.stops import ERRORS
from arena_core.engine import runner
from arena_core.errors import (
    ArenaError,
    Conflict,
    InvalidInput,
    KeyRefused,
    NoCredit,
    StorageError,
)
from arena_core.formats import sentences
from arena_core.gateway.catalogue import spends
from arena_core.i18n import _
from arena_core.services import caps, troubles
from arena_core.settings import settings
from arena_core.store import audit, costs, jobs, owners, rescue, scenario_sets, suites, summaries
from arena_core.store.database import finish_purge as finish_purge
from arena_core.store.database import purge_log, reading, writing
from arena_core.store.faults import confined
from arena_core.store.jobs import JobFilter as JobFilter
from arena_core.store.tables import CallRow, JobRow

if TYPE_CHECKING:
    from arena_core.gateway.gateway import Gateway

_CLAIM_SECONDS = 1.0  # a page that checks on a job holds its lock for a moment
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Listing:
    rows: Sequence[tuple[Job, float]]  # each with its billed cost
    counts: dict[str, int]  # by status, whichever status was asked for
    total: int  # over every page


def launch(
    id: str,
    store: Callable[[Session], JobRow],
    gateway: "Gateway",
    work: runner.Work,
    *,
    expected_usd: float,
    retry_errors: bool = False,
) -> Job:
    """Take the job, have `store` write it as running, and run it in the background."""
    reap()
    if not (lock := owners.claim(id, _CLAIM_SECONDS)):
        raise Conflict(_("It is already running."))
    try:
        with writing() as db:
            resumed = jobs.find(db, id)
            row = store(db)
            audit.record(db, "job.resumed" if resumed else "job.started", id, detail=row.kind)
            _abandon_calls(db, id)
            if spends(gateway.models):
                caps.apply(db, row, expected_usd)
            job = jobs.get(db, id)
    except BaseException:
        lock.release()
        raise
    runner.launch(job, lock, gateway, work, retry_errors)
    return job


def reopened(db: Session, seen: Job) -> JobRow:
    """An ended job as running again, unless someone else has resumed it since it was `seen`."""
    job = db.get_one(JobRow, jobs.get(db, seen.id).id)
    if job.finished_at != seen.finished_at:
        raise Conflict(_("Someone else has just resumed it."))
    job.status, job.gaps, job.cancel_requested = "running", 0, False
    job.finished_at = job.stopped_reason = job.stopped_phase = job.error = None
    job.outcome = job.leader = job.score = None
    return job


def _abandon_calls(db: Session, id: str) -> None:
    """Those that a crash or a backup caught under way must not pass for calls under way now."""
    caught = update(CallRow).where(col(CallRow.job_id) == id, col(CallRow.status) == "sent")
    db.exec(caught.values(status="failed", failure="cut", detail="abandoned"))


def reap() -> None:
    """Mark as aborted the jobs whose process died, and clear away their locks."""
    with reading() as db:
        running = select(JobRow.id).where(JobRow.status == "running")
        ids = set(db.exec(running)) - runner.running().keys()
    for id in ids:
        # Reading must go on working when the disk is full.
        with suppress(StorageError), confined(id):
            if lock := owners.claim(id):
                try:
                    _abort(id)
                finally:
                    lock.release()
    owners.sweep(keep=ids | runner.running().keys())


def _abort(id: str) -> None:
    with writing() as db:
        job = jobs.find(db, id)
        if job and job.status == "running":
            with confined(id):
                rescue.restore(db, id)
            ended = Ending("aborted", "interrupted")
            if trouble := runner.unsaved().get(id):
                ended = Ending("error", "storage", error=trouble)
            seq = jobs.last_event(db, id) + 1
            for statement in summaries.ending(db, job, seq, job.gaps, ended):
                db.connection().execute(statement)
    rescue.discard(id)
    runner.unsaved().pop(id, None)


def get(id: str, kind: str | None = None) -> Job:
    """By its id, or the start of it. A job whose process died comes back as aborted."""
    with reading() as db:
        job = jobs.get(db, id, kind)
    owner = job.owner_id
    if job.status == "running" and owner not in runner.running():
        reap()
        with reading() as db:
            job = jobs.get(db, job.id)
    if job.status == "running" and (trouble := runner.unsaved().get(owner)):
        return replace(job, status="error", stopped_reason="storage", error=trouble)
    return job


def listing(wanted: JobFilter, limit: int | None = None, offset: int = 0) -> Listing:
    reap()
    with reading() as db:
        counts = jobs.count_by_status(db, replace(wanted, status=None))
        total = counts.get(wanted.status, 0) if wanted.status else sum(counts.values())
        return Listing(jobs.listed(db, wanted, limit, offset), counts, total)


def wait(id: str, seconds: float | None = None) -> Job:
    """The job once it has ended, or as it is after `seconds`."""
    give_up = time.monotonic() + (float("inf") if seconds is None else seconds)
    if own := runner.running().get(id):
        concurrent.futures.wait([own], seconds)
    while (job := get(id)).status == "running" and time.monotonic() < give_up:
        time.sleep(runner.TICK_SECONDS)
    return job


def cancel(id: str) -> Job:
    """Ask whichever process runs it to stop. Cancelling a training's run cancels the training."""
    job = get(id)
    if job.status != "running":
        raise Conflict(_("It is not running."))
    with writing() as db:
        owner = (col(JobRow.id) == job.owner_id, col(JobRow.status) == "running")
        db.exec(update(JobRow).where(*owner).values(cancel_requested=True))
    return job


def rename(id: str, name: str) -> None:
    if not 1 <= len(name.strip()) <= _LONGEST_NAME:
        raise InvalidInput.at({"name": _("needs 1 to {most} characters", most=_LONGEST_NAME)})
    with writing() as db:
        db.get_one(JobRow, jobs.get(db, id).owner_id).name = name.strip()


def delete(id: str) -> None:
    """Remove its text from the database file. What it cost stays in the monthly totals."""
    reap()
    with writing() as db:
        job = jobs.get(db, id)
        if job.training_id:
            raise Conflict(_("It is part of a training. Delete the training instead."))
        if job.status == "running":
            raise Conflict(_("It is still running. Cancel it first."))
        if jobs.is_being_read(db, job.id):
            raise Conflict(_("A model is still reading its answers. Wait for that, or stop it."))
        if suite := suites.held(db).get(job.id):
            raise Conflict(
                _(
                    'It is the approved baseline of the suite "{name}". Approve another run, or '
                    "delete the suite, first.",
                    name=suite,
                )
            )
        jobs.erase(db, job)
    purge_log()


def delete_expired() -> int:
    """Delete the jobs and scenario sets older than the retention period, and count the jobs.
    A suite's approved baseline stays until it is replaced."""
    if not (days := settings().arena_retention_days):
        return 0
    reap()
    limit = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    old = (col(JobRow.finished_at) < limit, JobRow.status != "running", ~col(JobRow.deleted))
    with writing() as db:
        kept = col(JobRow.id).not_in(suites.held(db))
        # Newest first, so that an errand is not erased again after its run.
        due = select(JobRow).where(*old, kept).order_by(col(JobRow.started_at).desc())
        expired = [job for job in db.exec(due).all() if not jobs.is_being_read(db, job.id)]
        for job in expired:
            jobs.erase(db, job)
        scenario_sets.delete_unchanged_since(db, limit)
    purge_log()
    return len(expired)


def can_resume(job: Job) -> bool:
    # Rewrites that were rejected are choices, which a resume would only replay.
    over = job.stopped_reason in (None, "no_prompts") or sentences.ended_on_its_budget(job)
    return job.changeable and job.status != "running" and (not over or job.gaps > 0)


def can_extend(job: Job) -> bool:
    return job.status == "finished" and job.changeable


def why_stopped(job: Job) -> str | None:
    """Or why it has gaps, with the next step."""
    held = caps.notices(job) if job.stopped_reason == "budget" else []
    return " ".join([*troubles.explanation(job), *held]) or None


def error_of(job: Job) -> ArenaError | None:
    """What a job that ended in error amounts to, for exit codes and HTTP statuses. A run to which
    a contestant could not be added is still finished, but the adding failed."""
    kinds = {"key": KeyRefused, "credit": NoCredit, "storage": StorageError}
    kind = kinds.get(job.stopped_reason or "", ArenaError)
    failed = job.status == "error" or job.stopped_reason in ERRORS
    return kind(why_stopped(job)) if failed else None


def spend_by_month() -> dict[str, tuple[float, float]]:
    with reading() as db:
        return costs.by_month(db)


def shutdown() -> None:
    runner.shutdown()
