"""The jobs that read a run. They hold its text, so they are erased with it."""

from sqlmodel import Session, col, select

from arena_core.store.tables import ChoiceRow, JobRow

_PREFIX = "errand "


def link(run_id: str, errand_id: str, about: str) -> ChoiceRow:
    """`about` tells one errand of a run from the others, as a contestant's id does."""
    return ChoiceRow(job_id=run_id, name=_PREFIX + errand_id, value=about)


def of_runs(db: Session, run_ids: list[str]) -> list[tuple[JobRow, str]]:
    """Newest first, each with what it is about."""
    links = select(ChoiceRow.name, ChoiceRow.value).where(
        col(ChoiceRow.job_id).in_(run_ids), col(ChoiceRow.name).startswith(_PREFIX)
    )
    about = {name.removeprefix(_PREFIX): value for name, value in db.exec(links)}
    alive = select(JobRow).where(col(JobRow.id).in_(about), ~col(JobRow.deleted))
    return [(job, about[job.id]) for job in db.exec(alive.order_by(col(JobRow.started_at).desc()))]
