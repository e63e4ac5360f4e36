"""What a test of a judge keeps, as choices of its job."""

from typing import Final

from sqlmodel import Session, col, select

from arena_core.domain.judge_test import GradedCase
from arena_core.store.choices import Key
from arena_core.store.tables import ChoiceRow, JobRow

KIND: Final = "judge_test"
CASES = Key("cases", list[GradedCase])
FINGERPRINT = Key("fingerprint", str)


def ids_like(db: Session, judge: str, fingerprint: str) -> list[str]:
    """The tests that asked this judge just the same, newest first."""
    marked = select(ChoiceRow.job_id, ChoiceRow.value).where(ChoiceRow.name == FINGERPRINT.name)
    own = marked.join(JobRow, col(JobRow.id) == ChoiceRow.job_id).where(
        JobRow.kind == KIND, JobRow.name == judge
    )
    rows = db.exec(own.order_by(col(JobRow.started_at).desc()))
    return [id for id, value in rows if value == fingerprint]
