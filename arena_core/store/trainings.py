"""Reading a training: its choices are its rounds, and its last run is its holdout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

from sqlmodel import Session, col, select

from arena_core.domain.contestant import Contestant
from arena_core.domain.goal import Goal
from arena_core.domain.gradebook import Cause
from arena_core.domain.job import Job, TrainingOutcome
from arena_core.domain.stops import TrainingEnd
from arena_core.scoring.results import Results
from arena_core.scoring.training import (
    WITHOUT_RESULT,
    Holdout,
    Round,
    conclude,
    read_holdout,
)
from arena_core.store import choices, imported, jobs, reports, run_rows
from arena_core.store.choices import CRITERIA
from arena_core.store.tables import TrialRow


def _rounds(db: Session, id: str) -> list[Round]:
    stored = (choices.round_result(number).of(db, id) for number in count())
    return list(filter(None, takewhile(bool, stored)))


@dataclass(frozen=True)
class Training:
    job: Job
    runs: Sequence[Job]  # its rounds, then its holdout
    rounds: list[Round]  # the finished ones
    base: str | None
    held_out: frozenset[int]  # scenarios
    holdout_run: Job | None
    holdout_results: Results | None
    holdout: Holdout | None  # once it has been read in full
    ended_because: TrainingEnd | None
    outcome: TrainingOutcome
    best_prompt: str | None  # the last one promoted, whatever the holdout said
    cut: int = 0  # answers of its rounds that the length limit cut, once it has ended
    cause: Cause | None = None  # of its failed answers, when there was no other kind
    # Where the prompt that it would recommend broke a veto: each run, and its id in that run.
    vetoed: Sequence[tuple[Job, Results, str]] = ()
    promotions: Sequence[tuple[Round, Contestant]] = ()  # how the best prompt came about
    goal: Goal | None = None

    @property
    def champion_prompt(self) -> str | None:
        """The one to use: never a prompt that did worse than the base on the holdout."""
        if self.outcome == "vetoed":
            return None
        return self.base if self.outcome == "keep" else self.best_prompt

    @property
    def champion_model(self) -> str | None:
        """The one to use that prompt on, if the goal left it open."""
        if not self.goal or self.outcome in WITHOUT_RESULT:
            return None
        return self.goal.current_model if self.outcome == "keep" else self.goal.model


def training(db: Session, job: Job) -> Training:
    runs, base = jobs.runs_of(db, job.id), choices.BASE_PROMPT.of(db, job.id)
    last = next((run for run in runs if run.part == "holdout"), None)
    read = last and last.status == "finished"
    results = reports.results_of(db, last) if last and read else None
    goal = choices.GOAL.of(db, job.id)
    holdout = read_holdout(results, goal) if results else None
    done, split = _rounds(db, job.id), choices.SPLIT.of(db, job.id)
    found = Training(
        job=job,
        runs=runs,
        rounds=done,
        base=base,
        held_out=frozenset(split.holdout if split else ()),
        holdout_run=last,
        holdout_results=results,
        holdout=holdout,
        ended_because=choices.TRAINING_END.of(db, job.id),
        outcome=conclude(done, holdout, choices.MIN_GAIN.of(db, job.id) or 0, goal),
        goal=goal,
        best_prompt=done[-1].prompt if done else base,
        cut=0 if job.status == "running" else sum(_cut(db, one.run_id) for one in done),
        promotions=[
            (one, Contestant.model_validate(row.spec))
            for one in done
            for row in (run_rows.contestants(db, one.run_id) if one.promoted else ())
            if row.id == one.winner_id
        ],
    )
    if job.imported:
        each = {run.id: reports.results_of(db, run) for run in runs}
        said = imported.conclusion(db, job.id, each, holdout)
        return replace(found, **said._replace(best_prompt=said.best_prompt or base)._asdict())
    cause = _why_no_answer(db, runs)
    if job.stopped_reason == "no_answer" or (done and cause):
        return replace(found, outcome="no_answer", cause=cause)
    if done and (vetoed := _vetoed(db, found)):
        return replace(found, outcome="vetoed", vetoed=vetoed)
    return found


def _vetoed(db: Session, training: Training) -> list[tuple[Job, Results, str]]:
    runs, goal = training.runs, training.goal
    in_question = {
        (training.best_prompt, goal and goal.model),
        (training.champion_prompt, training.champion_model),
    }
    if not any(one.veto for one in CRITERIA.of(db, runs[0].id) or ()):
        return []
    found = []
    for run in runs:
        results = reports.results_of(db, run)
        for id in results.vetoed:
            fresh, one = id not in results.gradebook.carried, results.contestants[id]
            if fresh and (one.system_prompt, goal and one.model_id) in in_question:
                found.append((run, results, id))
    return found


def _cut(db: Session, run_id: str) -> int:
    query = """SELECT count(*) FROM v_answers
        WHERE run_id = ? AND truncated AND status = 'ok' AND NOT carried"""
    return int(db.connection().exec_driver_sql(query, (run_id,)).scalar_one())


def _why_no_answer(db: Session, runs: Sequence[Job]) -> Cause | None:
    """None if any answer came."""
    own = col(TrialRow.run_id).in_([run.id for run in runs])
    if db.exec(select(TrialRow.scenario).where(own, TrialRow.status == "ok").limit(1)).all():
        return None
    failed = db.exec(select(TrialRow).where(own).limit(1)).first()
    return Cause(failed.failure, failed.detail) if failed and failed.failure else None
