"""A job as it is watched. Everyone who is looking at a run shares one scoring of it."""

import threading
import time
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import func
from sqlmodel import Session, col, select

from arena_core.domain.call import Role
from arena_core.domain.costs import Costs
from arena_core.domain.gradebook import Gradebook
from arena_core.domain.job import Job
from arena_core.domain.usage import Span
from arena_core.i18n import _
from arena_core.scoring.results import Results
from arena_core.store import costs, events, explanations, findings, jobs, reports, reviews, run_rows
from arena_core.store.database import reading
from arena_core.store.reports import RunReport
from arena_core.store.tables import EventRow, ScenarioRow
from arena_core.workspace import workspace

_REST = 150  # a live run is scored again after this many times what the last scoring took
_PACE_SECONDS = 60  # the time left is judged by the pace of the last minute
_SILENT_SECONDS = 5  # with no verdict for this long, a shorter promise is not made again
_MOST_KEPT = 24

Steps = dict[Role, tuple[int, int]]  # done, out of


@dataclass(frozen=True)
class Progress:
    done: int  # scenarios of a run, rounds of a training
    total: int
    spent_usd: float
    final_usd: Span | None  # where its cost is heading


@dataclass(frozen=True)
class Snapshot:
    report: RunReport
    steps: Steps
    pace: list[tuple[float, int]]  # when, and how many verdicts there were
    version: tuple[str | None, int]  # when it ended, and its last event
    edits: object  # what people have changed in it since
    rest_until: float

    @property
    def seconds_left(self) -> float | None:
        """Until the last verdict; None while there is no pace to go by."""
        (then, before), (now, done) = self.pace[0], self.pace[-1]
        left = self.steps["judge"][1] - done
        if done == before or not left:
            return None
        seconds = left * (now - then) / (done - before)
        silence = time.monotonic() - next(at for at, count in self.pace if count == done)
        return seconds if silence < max(seconds, _SILENT_SECONDS) else None


class _Snapshots(dict[str, Snapshot]):
    def __init__(self) -> None:
        self.scoring = threading.Lock()


def snapshot(run: Job) -> Snapshot:
    live = run.status == "running"
    kept = workspace().part(_Snapshots)
    with kept.scoring, reading() as db:
        version = (run.finished_at, jobs.last_event(db, run.owner_id) if live else 0)
        found, now = kept.pop(run.id, None), time.monotonic()
        edits = None if live else _edits(db, run)
        resting = found and live and now < found.rest_until
        if not found or ((found.version, found.edits) != (version, edits) and not resting):
            began = time.thread_time()
            earlier = found if found and found.version[0] is None else None
            report = _scored(db, run, earlier)
            steps = _steps(run, report.results)
            pace = [at for at in earlier.pace if now - at[0] < _PACE_SECONDS] if earlier else []
            rest_until = now + _REST * (time.thread_time() - began) if live and earlier else 0
            pace.append((now, steps["judge"][0]))
            found = Snapshot(report, steps, pace, version, edits, rest_until)
        kept[run.id] = found
        if len(kept) > _MOST_KEPT:
            del kept[next(iter(kept))]
    return replace(found, report=replace(found.report, job=run))


def _edits(db: Session, run: Job) -> object:
    aside = [row.id for row in run_rows.contestants(db, run.id) if row.set_aside]
    human = run.human_verdicts and (reviews.verdicts(db, run.id), findings.overruled(db, run.id))
    return aside, reports.money(db, run), human, run_rows.original_label(db, run)


def report(run: Job) -> RunReport:
    return snapshot(run).report


def current_run(job: Job) -> Job | None:
    """The job itself or, for a training, its latest round."""
    if job.kind != "training":
        return job
    with reading() as db:
        return next(reversed(jobs.runs_of(db, job.id)), None)


def unit(job: Job) -> str:
    """What its progress counts."""
    if job.kind == "explanation":
        return _("Failures")
    return _("Rounds") if job.kind == "training" else _("Scenarios")


def progress(job: Job) -> Progress:
    """Cheap enough to ask several times a second."""
    from arena_core.services import projection  # late, since a list needs no numpy

    usd = spent(job)
    final = projection.final_cost(job, usd) if job.status == "running" else None
    if job.kind == "training":
        return Progress(job.rounds_done, job.planned_rounds, usd, final)
    if job.kind == "explanation":
        with reading() as db:
            read, total = explanations.PROGRESS.of(db, job.id) or (0, 0)
        return Progress(read, total, usd, final)
    judged = (ScenarioRow.run_id == job.id, col(ScenarioRow.finished_at).is_not(None))
    with reading() as db:
        done = db.exec(select(func.count()).where(*judged)).one()
    return Progress(done, job.planned_scenarios, usd, final)


def projected(job: Job) -> dict[str, Any]:
    """For programs: a running job's final cost, once its own calls say something of it."""
    final = progress(job).final_usd if job.status == "running" else None
    named = final and zip(("low", "point", "high"), final, strict=True)
    return {"projectedCostUsd": dict(named)} if named else {}


def spent(job: Job) -> float:
    """As a running job last announced it, which is quicker than adding up its calls."""
    said = select(EventRow.data).where(EventRow.job_id == job.id, EventRow.type == "run.spend")
    with reading() as db:
        if job.training_id:  # a training announces only its total
            return costs.billed(db, job)
        last = db.exec(said.order_by(col(EventRow.seq).desc()).limit(1)).first()
    return last["spentUsd"] if last else 0


def _scored(db: Session, run: Job, earlier: Snapshot | None) -> RunReport:
    if run.status == "running":  # costs by role are slow to add up, and shown only at the end
        gradebook = _caught_up(db, run, earlier) if earlier else run_rows.gradebook(db, run.id)
        return RunReport(run, Results(gradebook), Costs(), [])
    return reports.run_report(db, run)


def _caught_up(db: Session, run: Job, earlier: Snapshot) -> Gradebook:
    """Read again only the scenarios that have had news since, or were owed a verdict."""
    old, verdicts = earlier.report.results.stored, earlier.report.results.verdicts
    stale = {
        one.position for one in old.scenarios if len(verdicts[one.position]) < len(one.entrants)
    }
    stale |= events.scenarios_named(db, run, earlier.version[1])
    new = run_rows.gradebook(db, run.id, stale)
    return replace(
        new,
        scenarios=sorted(
            new.scenarios + [one for one in old.scenarios if one.position not in stale]
        ),
        trials=new.trials + [one for one in old.trials if one.scenario not in stale],
        duels=new.duels + [one for one in old.duels if one.scenario not in stale],
    )


def _steps(run: Job, results: Results) -> Steps:
    gradebook = results.gradebook
    started = len(gradebook.scenarios)
    racing = [id for id in results.field if id not in gradebook.left_after]
    tries = sum(results.contestants[id].tries for id in racing)
    alive = tries if started else run.planned_contestants
    scenarios = max(run.planned_scenarios, started)
    answers = results.owed + (scenarios - started) * alive
    steps: Steps = {
        "datagen": (started, scenarios),
        "competitor": (
            sum(one.contestant not in gradebook.set_aside for one in gradebook.trials),
            answers,
        ),
        "judge": (results.owed - results.missing, answers),
    }
    # A run that is being extended still has the finalists of the time before.
    all_in = gradebook.left_after or len(gradebook.trials) >= answers
    if gradebook.finalists and all_in:
        steps["duel"] = (len({duel.scenario for duel in results.duels}), started)
    return steps
