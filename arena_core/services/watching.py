"""A run as pages watch it. Everyone who is looking shares one scoring of it."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, replace

from arena_core.domain.call import Role
from arena_core.scoring.results import Results
from arena_core.store import costs, jobs, reports
from arena_core.store.database import reading
from arena_core.store.reports import RunReport
from arena_core.store.tables import Job

_REST = 50  # a live run is scored again after this many times what the last scoring took
_PACE_SECONDS = 60  # the time left is judged by the pace of the last minute
_MOST_KEPT = 24

Steps = dict[Role, tuple[int, int]]  # done, out of


@dataclass(frozen=True)
class Snapshot:
    report: RunReport
    steps: Steps
    pace: list[tuple[float, int]]  # when, and how many verdicts there were
    version: tuple[str | None, int]  # when it ended, and its last event
    rest_until: float

    @property
    def seconds_left(self) -> float | None:
        """Until the last verdict; None while there is no pace to go by."""
        (then, before), (now, done) = self.pace[0], self.pace[-1]
        left = self.steps["judge"][1] - done
        return left * (now - then) / (done - before) if done > before and left else None


_kept: dict[str, Snapshot] = {}
_scoring = threading.Lock()


def snapshot(run: Job) -> Snapshot:
    live = run.status == "running"
    with _scoring, reading() as db:
        version = (run.finished_at, jobs.last_event(db, run.session_id or run.id) if live else 0)
        found, now = _kept.pop(run.id, None), time.monotonic()
        if not found or (found.version != version and not (live and now < found.rest_until)):
            began = time.thread_time()
            report = _told_apart(reports.run_report(db, run))
            steps = _steps(run, report.results)
            earlier = found.pace if found and found.version[0] is None else []
            pace = [mark for mark in earlier if now - mark[0] < _PACE_SECONDS]
            rest_until = now + _REST * (time.thread_time() - began) if live else 0
            found = Snapshot(report, steps, [*pace, (now, steps["judge"][0])], version, rest_until)
        _kept[run.id] = found
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
    return replace(found, report=replace(found.report, job=run))


def report(run: Job) -> RunReport:
    return snapshot(run).report


def current_run(job: Job) -> Job | None:
    """The job itself or, for a training, its latest round."""
    if job.kind != "training":
        return job
    with reading() as db:
        return next(reversed(jobs.runs_of(db, job.id)), None)


def spent(job: Job) -> float:
    with reading() as db:
        return costs.billed(db, job)


def _told_apart(report: RunReport) -> RunReport:
    """Contestants that share a label get a number after it."""
    sheet = report.results.sheet
    uses = Counter(one.label for one in sheet.contestants)
    if max(uses.values(), default=1) == 1:
        return report
    field = [
        one.model_copy(update={"label": f"{one.label} #{place}"}) if uses[one.label] > 1 else one
        for place, one in enumerate(sheet.contestants, 1)
    ]
    return replace(report, results=Results(replace(sheet, contestants=field)))


def _steps(run: Job, results: Results) -> Steps:
    sheet = results.sheet
    started = len(sheet.stages)
    alive = len(sheet.contestants) - len(sheet.left_after) if started else run.planned_contestants
    scenarios = max(run.planned_scenarios, started)
    answers = results.owed + (scenarios - started) * alive
    steps: Steps = {
        "datagen": (started, scenarios),
        "competitor": (len(sheet.cells), answers),
        "judge": (results.owed - results.missing, answers),
    }
    if sheet.finalists:
        steps["duel"] = (len({duel.scenario for duel in results.duels}), started)
    return steps
