"""People's own verdicts: overrides, and the blind labels that measure the judge."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import blake2b

from sqlmodel import Session

from arena_core.domain.base import Model, Text
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.scenario import Scenario
from arena_core.domain.text import folded
from arena_core.domain.transcript import Said
from arena_core.domain.verdict import Verdict
from arena_core.errors import Conflict, NotFound
from arena_core.i18n import _
from arena_core.person import person
from arena_core.scoring.calibration import Agreement, Swaps, agreement, swaps
from arena_core.store import audit, jobs, reviews, summaries
from arena_core.store.database import purge_log, reading, writing
from arena_core.store.tables import ReviewRow as ReviewRow
from arena_core.store.tables import RunRow, ScenarioRow, TrialRow
from arena_core.store.trials import TrialId as TrialId

_UNDO_WITHIN = timedelta(minutes=2)


@dataclass(frozen=True)
class Draw:
    """An answer to label. `trial` says where to save the label, and is never shown."""

    trial: TrialId
    scenario: Scenario
    answer: str
    messages: list[Said]  # if it is a conversation


@dataclass(frozen=True)
class Calibration:
    agreement: Agreement | None  # of the judge with the person who asks; None until they label
    swaps: Swaps
    unlabelled: int  # by the person who asks
    next: Draw | None
    by_person: dict[str, Agreement]  # of the judge with each
    between_people: Agreement | None  # the first two to label an answer


class _Given(Model):
    verdict: Verdict
    note: Text


def overrides(run_id: str) -> dict[TrialKey, ReviewRow]:
    with reading() as db:
        return reviews.standing(db, run_id)


def override_of(trial: TrialId) -> ReviewRow | None:
    with reading() as db:
        return reviews.standing_on(db, trial)


def override(trial: TrialId, verdict: Verdict, note: str = "") -> None:
    _save(trial, verdict, note, blind=False)


def label(trial: TrialId, verdict: Verdict) -> None:
    """A person gives a blind label once: a second try would know what the judge said."""
    _save(trial, verdict, "", blind=True)


def undo_label(trial: TrialId) -> None:
    """For a slip of the hand. Later, the person may have read what the judge said."""
    with writing() as db:
        row = _undoable(db, trial)
        if not row:
            raise Conflict(_("A label can be undone only just after it is given. Override it."))
        db.delete(row)
        audit.record(db, "review.removed", trial.run_id, detail=place(trial))
        conclude_again(db, trial.run_id)


def can_undo(trial: TrialId) -> bool:
    with reading() as db:
        return _undoable(db, trial) is not None


def _undoable(db: Session, trial: TrialId) -> ReviewRow | None:
    """A note answers the judge, so its author has seen the verdict."""
    row = db.get(ReviewRow, {**trial._asdict(), "blind": True, "person": person().name})
    recent = row and datetime.now(UTC) - datetime.fromisoformat(row.created_at) < _UNDO_WITHIN
    return row if row and recent and not row.note else None


def explain(trial: TrialId, note: str) -> None:
    """Say why, on the human verdict that stands."""
    with writing() as db:
        if not (row := reviews.standing_on(db, trial)):
            raise NotFound(_("Nobody has given that answer a verdict."))
        row.note = _Given.parse({"verdict": row.verdict, "note": note.strip()}).note or None
    purge_log()


def remove_override(trial: TrialId) -> None:
    with writing() as db:
        for row in reviews.of_trial(db, trial, blind=False):
            db.delete(row)
            audit.record(db, "review.removed", trial.run_id, detail=place(trial))
            conclude_again(db, trial.run_id)
    purge_log()


def _save(trial: TrialId, verdict: Verdict, note: str, *, blind: bool) -> None:
    with writing() as db:
        if blind and given(db, trial, blind=True):
            raise Conflict(_("Someone has just labelled that answer. Here is the next one."))
        add(db, trial, verdict, note, blind=blind)
        conclude_again(db, trial.run_id)


def given(db: Session, trial: TrialId, *, blind: bool) -> ReviewRow | None:
    """This person's label, or the team's override, on the answer as it now is."""
    text = _answer(db, trial).text
    rows = (row for row in reviews.of_trial(db, trial, blind=blind) if row.text == text)
    return next((row for row in rows if not blind or is_me(row.person)), None)


def add(db: Session, trial: TrialId, verdict: Verdict, note: str, *, blind: bool) -> None:
    said = _Given.parse({"verdict": verdict, "note": note.strip()})
    text = _answer(db, trial).text
    for row in () if blind else reviews.of_trial(db, trial, blind=False):
        db.delete(row)  # the team has one override
    db.flush()
    key = {**trial._asdict(), "blind": blind, "person": person().name}
    db.merge(ReviewRow(**key, verdict=said.verdict, note=said.note or None, text=text))
    action: audit.Action = "review.labelled" if blind else "review.overridden"
    audit.record(db, action, trial.run_id, detail=f"{place(trial)}: {said.verdict}")


def _answer(db: Session, trial: TrialId) -> TrialRow:
    if stored := db.get(TrialRow, trial):
        return stored
    raise NotFound(_("That answer does not exist. Its run may have been deleted."))


def is_me(name: str) -> bool:
    """Where a name is missing it may be the same person, who must not be asked twice."""
    me = folded(person().name)
    return not (name and me) or folded(name) == me


def place(trial: TrialId) -> str:
    return f"{trial.scenario}/{trial.contestant_id}/{trial.repeat}"


def count_human_verdicts(run_id: str, counted: bool) -> None:
    """For everyone, at every door."""
    with writing() as db:
        job = jobs.get(db, run_id, "run")
        db.get_one(RunRow, job.id).human_verdicts = counted
        audit.record(db, "review.counted", job.id, detail="on" if counted else "off")
        conclude_again(db, job.id)


def conclude_again(db: Session, run_id: str) -> None:
    db.flush()
    owner = jobs.get(db, jobs.get(db, run_id).owner_id)
    if owner.status != "running":
        db.connection().execute(summaries.refresh(db, owner))


def calibration(job_id: str) -> Calibration:
    """For a run, or for a training as a whole, where the champion's answers count once."""
    with reading() as db:
        job = jobs.get(db, job_id)
        graded = reviews.graded(db, job.id, carried=job.kind == "run")
        mine = [
            next((row.labels[name] for name in row.labels if is_me(name)), None) for row in graded
        ]
        waiting = [row.trial for row, own in zip(graded, mine, strict=True) if not own]
        draw = None
        if trial := min(waiting, key=lot, default=None):
            scenario = Scenario.model_validate(db.get_one(ScenarioRow, trial[:2]).spec)
            row = db.get_one(TrialRow, trial)
            draw = Draw(trial, scenario, row.text, list(map(Said.parse, row.messages or ())))
        changes = swaps(reviews.duel_orders(db, job.id))
    # One pair for each answer, or the interval would take two labels of it for two answers.
    given = [list(row.labels.values()) for row in graded]
    return Calibration(
        agreement=agreement(
            [(row.judge, own) for row, own in zip(graded, mine, strict=True) if own]
        ),
        swaps=changes,
        unlabelled=len(waiting),
        next=draw,
        by_person=_by_person(graded),
        between_people=agreement([(said[0], said[1]) for said in given if len(said) > 1]),
    )


def _by_person(graded: list[reviews.Graded]) -> dict[str, Agreement]:
    pairs = defaultdict[str, list[tuple[Verdict, Verdict]]](list)
    for row in graded:
        for name, verdict in row.labels.items():
            pairs[name].append((row.judge, verdict))
    return {name: found for name in sorted(pairs) if (found := agreement(pairs[name]))}


def lot(trial: TrialId) -> bytes:
    """A place in the queue: random, as a run's id is, and the same at every reload."""
    return blake2b(repr(tuple(trial)).encode(), digest_size=8).digest()
