"""The quotes and tallies of jobs. Reading them never touches the ledger, however long it is."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import func
from sqlmodel import Session, col, select

from arena_core.domain.times import stamp
from arena_core.domain.usage import Quote, Used
from arena_core.store.choices import Key
from arena_core.store.faults import confined
from arena_core.store.tables import ChoiceRow, JobRow

QUOTE = Key("quote", Quote)
USED = Key("used", list[Used])

_OLDEST_DAYS = 365
_LOOKED_AT = 300  # jobs
_MOST_JOBS = 30
_MOST_ALIKE = 4  # of one work, so that a nightly check does not crowd out the rest


@dataclass(frozen=True)
class Past:
    id: str
    days_ago: int
    whole: bool  # it made all its calls
    quote: Quote
    used: list[Used]


def past(db: Session, subject: str, *, simulated: bool) -> list[Past]:
    """Jobs that have ended: those of this subject first, and then the newest."""
    now = datetime.now(UTC)
    work = (func.json_extract(ChoiceRow.value, f"$.work.{name}") for name in ("subject", "prompts"))
    query = (
        select(JobRow.id, JobRow.started_at, JobRow.stopped_reason, JobRow.gaps)
        .add_columns(*work)
        .join(ChoiceRow, (col(ChoiceRow.job_id) == JobRow.id) & (ChoiceRow.name == QUOTE.name))
        .where(col(JobRow.status) != "running", col(JobRow.simulated) == simulated)
        .where(col(JobRow.started_at) >= stamp(now - timedelta(days=_OLDEST_DAYS)))
        .order_by(col(JobRow.started_at).desc())
        .limit(_LOOKED_AT)
    )
    rows = sorted(db.connection().execute(query), key=lambda row: row[4] != subject)
    found: list[Past] = []
    alike = Counter[tuple[str, ...]]()
    for id, started, stopped, gaps, *its_work in rows:
        if len(found) == _MOST_JOBS or alike[tuple(its_work)] == _MOST_ALIKE:
            continue
        with confined(id):
            quote, used = QUOTE.of(db, id), USED.of(db, id) or []
            if quote and any(one.measured for one in used):
                alike[tuple(its_work)] += 1
                days = (now - datetime.fromisoformat(started)).days
                found.append(Past(id, days, not (stopped or gaps), quote, used))
    return found
