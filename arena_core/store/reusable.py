"""Finding a reply that an earlier job bought."""

from functools import cache

from sqlalchemy import bindparam
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import Select

from arena_core.store.tables import CallRow, ReusableRow

_ITS_CALL = (col(CallRow.job_id) == ReusableRow.job_id) & (col(CallRow.seq) == ReusableRow.seq)


@cache
def _newest() -> Select[CallRow, float]:
    """Built once: it is asked before each verdict, and building it takes longer than running it."""
    calls = select(CallRow, ReusableRow.price_usd).join(ReusableRow, _ITS_CALL)
    fresh = calls.where(
        col(ReusableRow.key) == bindparam("key"), col(CallRow.started_at) >= bindparam("since")
    )
    return fresh.order_by(col(CallRow.started_at).desc()).limit(1)


def newest(db: Session, key: str, since: str) -> tuple[CallRow, float] | None:
    """With what it cost."""
    return db.exec(_newest(), params={"key": key, "since": since}).first()


def any_besides(db: Session, job_id: str) -> bool:
    others = select(ReusableRow.seq).where(ReusableRow.job_id != job_id)
    return db.exec(others.limit(1)).first() is not None
