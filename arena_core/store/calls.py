"""A job's calls: their replies, the models that failed it, and the one that it waits for."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Row
from sqlmodel import Session, col, select

from arena_core.domain.call import LASTING_FAILURES, SERVICE_FAILURES, Failure, Reply, ToolCall
from arena_core.domain.job import Job
from arena_core.store import jobs
from arena_core.store.announcements import Paced
from arena_core.store.choices import Key
from arena_core.store.tables import CallRow, EventRow

PROBE = "probe "  # starts the key of a call that only tests a model
NOT_SENT, ABANDONED = "not sent", "abandoned"  # the details of calls that a stop overtook
PACED_EVERY_SECONDS = 5.0
_RECENT_EVENTS = 5000


@dataclass(frozen=True)
class Trouble:
    model: str
    kind: str
    detail: str = ""
    replacement: str | None = None


UNCALLABLE = Key("uncallable", list[Trouble])  # what the probes found
# The last gap of each contestant that calls no model, and so leaves none in the ledger.
UNANSWERED = Key("unanswered", list[Trouble])


@dataclass(frozen=True)
class Slowdown:
    model: str
    calls_per_minute: int
    seconds_left: float  # at least: it counts only the calls that are waiting already


def reply(row: CallRow) -> Reply:
    return Reply(
        text=row.text,
        failure=Failure(row.failure, row.detail) if row.failure else None,
        truncated=row.truncated,
        cost_usd=row.cost_usd,
        accuracy=row.accuracy,
        upstream_usd=row.upstream_usd,
        tokens_in=row.tokens_in,
        tokens_out=row.tokens_out,
        cached_tokens=row.cached_tokens,
        cache_write_tokens=row.cache_write_tokens,
        cache_saved_usd=row.cache_saved_usd,
        latency_ms=row.latency_ms,
        provider=row.provider,
        served_model=row.served_model,
        generation_id=row.generation_id,
        calls=tuple(ToolCall(**one) for one in row.tool_calls or ()),
        reasoning=tuple(row.reasoning or ()),
        reused=row.reused_from is not None,
    )


def in_brief(db: Session, job_id: str) -> Iterable[Row[Any]]:
    """A job's calls in order, with what each cost and without its reply."""
    return db.connection().exec_driver_sql(
        """SELECT seq, key, status, role, cost_usd, accuracy, cache_saved_usd, saved_usd,
            reused_from
        FROM call WHERE job_id = ? ORDER BY seq""",
        (job_id,),
    )


def uncallable(db: Session, job: Job) -> list[Trouble]:
    """The models that refused their probe, and have not answered since."""
    answered = select(CallRow.seq).where(CallRow.job_id == job.id, CallRow.status == "ok").limit(1)
    return [
        one
        for one in UNCALLABLE.of(db, job.id) or ()
        if not db.exec(answered.where(CallRow.model == one.model)).first()
    ]


def troubles(db: Session, job: Job) -> list[Trouble]:
    """Each model's last failure that is still a gap."""
    last_attempts = db.connection().exec_driver_sql(
        """SELECT key, role, model, failure, detail FROM (
            SELECT key, role, model, status, failure, detail, max(seq) AS last
            FROM call WHERE job_id = :job
                AND key IN (SELECT key FROM call WHERE job_id = :job AND status = 'failed')
            GROUP BY key
        ) WHERE status = 'failed' AND detail NOT IN (:unsent, :abandoned) ORDER BY last""",
        {"job": job.id, "unsent": NOT_SENT, "abandoned": ABANDONED},
    )
    offered = {one.model: one.replacement for one in uncallable(db, job)}
    found = {one.model: one for one in UNANSWERED.of(db, job.id) or ()}
    for key, role, model, kind, detail in last_attempts:
        if key.startswith(PROBE):
            is_gap = job.stopped_reason == "model" and kind in LASTING_FAILURES
        else:
            is_gap = kind in SERVICE_FAILURES or role != "competitor"
        if is_gap:
            replacement = offered.get(model) if kind in LASTING_FAILURES else None
            found[model] = Trouble(model, kind, detail, replacement)
    return [found[model] for model in sorted(found)]


def slowdown(db: Session, job: Job) -> Slowdown | None:
    recent = (
        EventRow.job_id == job.id,
        EventRow.seq > jobs.last_event(db, job.id) - _RECENT_EVENTS,
    )
    said = (
        select(EventRow)
        .where(*recent, EventRow.type == Paced.type)
        .order_by(col(EventRow.seq).desc())
    )
    if not (event := db.exec(said.limit(1)).first()) or not event.data:
        return None
    age = (datetime.now(UTC) - datetime.fromisoformat(event.at)).total_seconds()
    if age > 2 * PACED_EVERY_SECONDS:
        return None
    left = max(0, event.data["secondsLeft"] - age)
    return Slowdown(event.data["modelId"], event.data["callsPerMinute"], left)
