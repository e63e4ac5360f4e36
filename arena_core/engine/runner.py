"""The jobs that a workspace is running, and each one's life on the engine thread."""

import asyncio
import concurrent.futures
import logging
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Executable
from sqlmodel import select

from arena_core.domain.job import Ending, Job, Status
from arena_core.domain.stops import ABORTS
from arena_core.engine.budget import Stop
from arena_core.engine.pacing import announce_pace
from arena_core.engine.thread import EngineThread
from arena_core.errors import StorageError
from arena_core.gateway import client
from arena_core.store import announcements as news
from arena_core.store import owners, rescue, summaries
from arena_core.store.database import reading
from arena_core.store.tables import JobRow
from arena_core.store.usage import USED
from arena_core.workspace import workspace

if TYPE_CHECKING:
    from arena_core.engine.context import Context
    from arena_core.gateway.gateway import Gateway

T = TypeVar("T")
# A job's work. It raises Stop to end early, or returns one if it finished with a part left out.
Work = Callable[["Context"], Coroutine[Any, Any, Stop | None]]

TICK_SECONDS = 0.25
GRACE_SECONDS = 1.5  # for calls that are about to end when a job is cancelled

log = logging.getLogger(__name__)


@dataclass
class _Jobs:
    running: dict[str, concurrent.futures.Future[None]] = field(default_factory=dict)
    unsaved: dict[str, str] = field(default_factory=dict)
    closing: threading.Event = field(default_factory=threading.Event)


def running() -> dict[str, concurrent.futures.Future[None]]:
    return workspace().part(_Jobs).running


def unsaved() -> dict[str, str]:
    """Why a job's end could not be written, which pages must still show."""
    return workspace().part(_Jobs).unsaved


def _closing() -> threading.Event:
    return workspace().part(_Jobs).closing


def _start_thread() -> EngineThread:
    thread = EngineThread()

    def close() -> None:
        shutdown()
        call(client.close())
        thread.close()

    workspace().on_close(close)
    return thread


def call(step: Coroutine[Any, Any, T]) -> T:
    """Run something of the gateway's on the engine's thread, and wait for it."""
    return workspace().part(_start_thread).submit(step).result()


def launch(
    job: Job, lock: owners.Claim, gateway: "Gateway", work: Work, retry_errors: bool = False
) -> None:
    """Run a job that is stored as running. The lock is released when it ends."""
    from arena_core.engine.context import Context  # late, so that reading a run stays quick

    futures = running()

    async def life() -> None:
        try:
            context = Context(job, gateway, retry_errors)
            with closing(context.writer):
                await _end(context, await _work(context, work))
        except StorageError as error:
            unsaved()[job.id] = str(error)
        finally:
            lock.release()

    def forget(done: concurrent.futures.Future[None]) -> None:
        if error := done.exception():
            log.error("Job %s could not be ended", job.id, exc_info=error)
        if futures.get(job.id) is done:
            del futures[job.id]

    rescue.hold_spare_room()
    unsaved().pop(job.id, None)
    future = futures[job.id] = workspace().part(_start_thread).submit(life())
    future.add_done_callback(forget)


def shutdown() -> None:
    """Stop this workspace's jobs, leaving them resumable."""
    _closing().set()
    concurrent.futures.wait(list(running().values()), timeout=GRACE_SECONDS + 2)
    _closing().clear()


async def _work(context: "Context", work: Work) -> Ending:
    task = asyncio.create_task(work(context))
    announcer = asyncio.create_task(announce_pace(context, TICK_SECONDS))
    task.add_done_callback(lambda _task: announcer.cancel())
    await _supervise(context, task)
    stop = context.ledger.stopped
    if not task.cancelled():
        error = task.exception()
        if error is None:
            return _ending("finished", task.result())
        if isinstance(error, Stop | StorageError):
            stop = stop or (error if isinstance(error, Stop) else Stop("storage", str(error)))
        else:
            log.error("Job %s failed", context.job.id, exc_info=error)
            stop = Stop("fault", type(error).__name__)
    return _ending("aborted" if stop and stop.reason in ABORTS else "error", stop)


def _ending(status: Status, stop: Stop | None) -> Ending:
    return Ending(status, stop.reason, stop.phase, stop.detail) if stop else Ending(status)


async def _supervise(context: "Context", task: asyncio.Task[Stop | None]) -> None:
    """Until the work ends: publish its live text and spend, and pass on a cancel."""
    ledger, job = context.ledger, context.job
    announced, give_up = ledger.billed, float("inf")
    while not (await asyncio.wait([task], timeout=TICK_SECONDS))[0]:
        with suppress(Stop, StorageError):
            if _closing().is_set() or _cancel_requested(job.id):
                ledger.stop(Stop("interrupted" if _closing().is_set() else "cancelled"))
                give_up = min(give_up, time.monotonic() + GRACE_SECONDS)
            context.show_streams()
            if ledger.billed != announced:
                announced = ledger.billed
                _announce_spending(context)
            await ledger.commit()
        # What is left of a stopped job only waits to retry. Work may go on after a budget stop.
        idle = ledger.stopped and ledger.stopped.reason != "budget" and not ledger.in_flight
        if idle or time.monotonic() > give_up:
            task.cancel()


def _announce_spending(context: "Context") -> None:
    context.announce(news.Spent(spent_usd=context.ledger.billed))
    context.note(USED, context.ledger.tally.lines)


def _cancel_requested(job_id: str) -> bool:
    with reading() as db:
        return db.exec(select(JobRow.cancel_requested).where(JobRow.id == job_id)).one()


async def _end(context: "Context", ended: Ending) -> None:
    job, writer = context.job, context.writer
    _announce_spending(context)
    if ended.stopped_reason == "budget":
        left = max(0, context.ledger.budget.left)
        stop, phase = context.ledger.stopped, ended.stopped_phase
        needed = stop.needed_usd if stop else None
        context.announce(news.BudgetEnded(phase=phase, projected_usd=needed, remaining_usd=left))
    await _save(context)

    def scored() -> list[Executable]:
        with reading() as db:
            return summaries.ending(db, job, context.last_event + 1, len(context.gaps), ended)

    # Scoring a large run would hold up other jobs. A process that is exiting starts no thread.
    for statement in scored() if _closing().is_set() else await asyncio.to_thread(scored):
        writer.run(statement)
    await _save(context)


async def _save(context: "Context") -> None:
    """Keep trying for as long as the process lives. If it ends first, the next one to find the
    job takes the rows from where they were set aside."""
    id = context.job.id
    while True:
        try:
            await context.writer.flush()
        except StorageError as error:
            if id not in unsaved():
                rescue.set_aside(id, context.writer.unwritten)
            unsaved()[id] = str(error)
            if _closing().is_set():
                raise
            await asyncio.sleep(TICK_SECONDS)
        else:
            if unsaved().pop(id, None):
                rescue.discard(id)
            return
