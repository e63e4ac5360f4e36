"""Reading a whole run one scenario at a time, so that its text is never all in memory."""

from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena_core.store.tables import Answer, Duel

Row = TypeVar("Row", Answer, Duel)


def by_scenario(db: Session, table: type[Row], run_id: str) -> Callable[[int], Sequence[Row]]:
    """It gives plain rows with the table's fields: ORM objects take several times as long."""
    query = select(table).where(col(table.run_id) == run_id, col(table.scenario) == bindparam("at"))
    run = db.connection().execute
    return lambda at: cast(Sequence[Row], run(query, {"at": at}).all())
