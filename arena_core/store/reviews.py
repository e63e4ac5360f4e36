"""Reading people's verdicts, and the answers that they may label."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from sqlmodel import Session, col, select

from arena_core.domain.gradebook import TrialKey
from arena_core.domain.job import Job
from arena_core.domain.verdict import Verdict
from arena_core.store.tables import ReviewRow, TrialRow
from arena_core.store.trials import WITH_VERDICT, TrialId

_OF_JOB = "(SELECT id FROM run WHERE :job IN (id, job_id))"


class Graded(NamedTuple):
    """An answer that a judge graded."""

    trial: TrialId
    judge: Verdict
    labels: dict[str, Verdict]  # the blind ones, by person, in the order given


def of_run(
    db: Session, run_id: str, scenario: int | None = None
) -> Sequence[tuple[ReviewRow, bool]]:
    """Blind labels first, the newest leading, each with whether its answer is still the one that
    was read."""
    its_trial = (
        TrialRow.run_id == ReviewRow.run_id,
        TrialRow.scenario == ReviewRow.scenario,
        TrialRow.contestant_id == ReviewRow.contestant_id,
        TrialRow.repeat == ReviewRow.repeat,
    )
    query = select(ReviewRow, col(ReviewRow.text) == TrialRow.text).where(
        ReviewRow.run_id == run_id
    )
    if scenario is not None:
        query = query.where(ReviewRow.scenario == scenario)
    order = (col(ReviewRow.blind).desc(), col(ReviewRow.created_at).desc())
    return db.exec(query.where(*its_trial).order_by(*order)).all()


def standing(db: Session, run_id: str, scenario: int | None = None) -> dict[TrialKey, ReviewRow]:
    """The human verdict on each answer that has one. An override, else the first blind label."""
    rows = (row for row, holds in of_run(db, run_id, scenario) if holds)
    return {(row.scenario, row.contestant_id, row.repeat): row for row in rows}


def standing_on(db: Session, trial: TrialId) -> ReviewRow | None:
    return standing(db, trial.run_id, trial.scenario).get(trial.key)


def notes(db: Session, run: Job) -> dict[TrialKey, str]:
    """Where a person's verdict counts, so does their reason, in place of the judge's."""
    counted = standing(db, run.id) if run.human_verdicts else {}
    return {at: row.note for at, row in counted.items() if row.note}


def of_trial(db: Session, trial: TrialId, *, blind: bool) -> Sequence[ReviewRow]:
    return db.exec(select(ReviewRow).filter_by(**trial._asdict(), blind=blind)).all()


def verdicts(db: Session, run_id: str) -> dict[TrialKey, Verdict]:
    return {at: cast(Verdict, row.verdict) for at, row in standing(db, run_id).items()}


def graded(db: Session, job_id: str, *, carried: bool) -> list[Graded]:
    """Of a run, or of all a training's runs. A check's verdict has no explanation."""
    rows = db.connection().exec_driver_sql(
        f"""SELECT t.run_id, t.scenario, t.contestant_id, t.repeat, g.verdict, r.person, r.verdict
        FROM {WITH_VERDICT}
        JOIN contestant c ON (c.run_id, c.id) = (t.run_id, t.contestant_id)
        LEFT JOIN review r ON r.blind AND (r.run_id, r.scenario, r.contestant_id, r.repeat, r.text)
            = (t.run_id, t.scenario, t.contestant_id, t.repeat, t.text)
        WHERE t.run_id IN {_OF_JOB} AND t.status = 'ok' AND g.verdict IS NOT NULL
            AND g.explanation IS NOT NULL AND g.failed_check IS NULL
            AND (:carried OR NOT c.carried)
        ORDER BY r.created_at""",
        {"job": job_id, "carried": carried},
    )
    found: dict[TrialId, Graded] = {}
    for *id, judge, person, label in rows:
        one = found.setdefault(trial := TrialId(*id), Graded(trial, judge, {}))
        if label:
            one.labels[person] = label
    return list(found.values())


def duel_orders(db: Session, job_id: str) -> Sequence[Any]:
    query = f"SELECT order1, order2 FROM duel WHERE run_id IN {_OF_JOB}"
    return db.connection().exec_driver_sql(query, {"job": job_id}).all()
