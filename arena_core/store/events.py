"""Reading a job's event rows, and its spend, a little at a time."""

import json
from collections.abc import Sequence

from sqlmodel import Session, col, select

from arena_core.store.costs import Costs
from arena_core.store.tables import Event, Job


def after(db: Session, job: Job, seq: int, limit: int) -> Sequence[Event]:
    """A training's rows include its runs'; one of those runs has only its own."""
    query = select(Event).where(Event.job_id == (job.session_id or job.id), Event.seq > seq)
    if job.session_id:
        query = query.where(Event.run_id == job.id)
    return db.exec(query.order_by(col(Event.seq)).limit(limit)).all()


def judged_before(db: Session, event: Event) -> set[int]:
    """The scenarios of the event's run that had been announced as judged."""
    same_run = (Event.job_id == event.job_id, Event.run_id == event.run_id)
    query = select(Event.data).where(*same_run, Event.seq < event.seq, Event.type == "stage.judged")
    return {data["stageIndex"] for data in db.exec(query) if data}


class Spend:
    """A job's billed cost by role, which adds each call once, when it is settled."""

    def __init__(self, job_id: str) -> None:
        self._job_id, self._costs = job_id, Costs()
        self._last = 0
        self._in_flight: list[int] = []

    def read(self, db: Session) -> Costs:
        calls = """SELECT seq, status, accuracy, role, cost_usd, tokens_in, tokens_out
            FROM call WHERE job_id = :job AND seq"""
        rows = db.connection().exec_driver_sql(
            f"{calls} > :last UNION ALL {calls} IN (SELECT value FROM json_each(:in_flight))",
            {"job": self._job_id, "last": self._last, "in_flight": json.dumps(self._in_flight)},
        )
        self._in_flight = []
        for seq, status, accuracy, role, usd, tokens_in, tokens_out in rows:
            self._last = max(self._last, seq)
            if status == "sent":
                self._in_flight.append(seq)
            elif accuracy != "unknown" and (status == "ok" or usd or tokens_out):
                spent = self._costs.by_role[role]
                spent.calls += 1
                spent.usd += usd
                spent.tokens_in += tokens_in
                spent.tokens_out += tokens_out
        return self._costs
