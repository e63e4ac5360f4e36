"""Reading the grades on criteria."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlmodel import Session

from arena_core.domain.criteria import Criterion, Finding, Outcome, capped
from arena_core.domain.gradebook import Mark
from arena_core.domain.verdict import Verdict, panel_verdict
from arena_core.store import trials
from arena_core.store.trials import TrialId

_STORED = "overruled, suspected, quote, failure, detail"


class StoredFinding(NamedTuple):
    scenario: int
    contestant_id: str
    repeat: int
    criterion: str
    outcome: Outcome | None  # the grader's
    overruled: Outcome | None  # a person's
    suspected: bool
    quote: str | None
    failure: str | None
    detail: str | None


def read(db: Session, run_id: str, only: Collection[int] | None = None) -> list[StoredFinding]:
    """`only` narrows them to the scenarios at those positions."""
    return list(map(StoredFinding._make, _select(db, run_id, _STORED, _among(only))))


def overruled(db: Session, run_id: str) -> list[StoredFinding]:
    return list(map(StoredFinding._make, _select(db, run_id, _STORED, "AND overruled IS NOT NULL")))


def marks(db: Session, run_id: str, only: Collection[int] | None, *, human: bool) -> list[Mark]:
    """`human` says whether people's word counts."""
    rows = _select(db, run_id, f"{'overruled' if human else 'NULL'}, suspected", _among(only))
    return list(map(Mark._make, rows))


def _among(only: Collection[int] | None) -> str:
    return "" if only is None else f"AND scenario IN ({','.join(f'{at:d}' for at in only)})"


def _select(db: Session, run_id: str, more_columns: str, condition: str) -> Sequence[Any]:
    query = f"""SELECT scenario, contestant_id, repeat, criterion, verdict, {more_columns}
        FROM grade WHERE run_id = ? AND criterion != '' {condition}
        ORDER BY scenario, contestant_id, repeat"""
    return db.connection().exec_driver_sql(query, (run_id,)).all()


def verdicts_after_overruling(
    db: Session, run_id: str, criteria: Sequence[Criterion], found: Sequence[Mark]
) -> dict[TrialId, Verdict]:
    """A failed criterion lowers a verdict, so overruling one can change the verdict too."""
    changed: dict[TrialId, list[Finding]] = {
        TrialId(run_id, *mark.trial): [] for mark in found if mark.overruled
    }
    for mark in found if changed else ():
        if (id := TrialId(run_id, *mark.trial)) in changed:
            changed[id].append(Finding(mark.criterion, mark.outcome))
    verdicts = {}
    for id, findings in changed.items():
        trial = trials.get(db, id)
        if trial and trial.verdict and trial.status == "ok" and not trial.failed_check:
            given = [opinion.verdict for opinion in trial.opinions]
            verdict = capped(panel_verdict(given or ["resolve"]), criteria, findings)
            verdicts[id] = verdict
    return verdicts
