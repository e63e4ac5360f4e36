"""All that an export draws on, read from one view of the database."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import partial
from typing import Any

from sqlmodel import Session

from arena_core.domain.contestant import Contestant
from arena_core.domain.costs import Costs
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.job import Job
from arena_core.domain.scenario import Scenario
from arena_core.formats.failures.breakdown import Breakdown, explained
from arena_core.scoring.results import Entry
from arena_core.scoring.training import HOLDOUT_CHAMPION, HOLDOUT_CURRENT, WITHOUT_RESULT
from arena_core.store import costs, findings, jobs, run_rows, trainings, trials
from arena_core.store.findings import StoredFinding
from arena_core.store.reports import RunReport, run_report
from arena_core.store.tables import ReviewRow
from arena_core.store.trainings import Training
from arena_core.store.trials import GradedTrial


@dataclass(frozen=True)
class Run:
    report: RunReport
    scenarios: dict[int, Scenario]
    answers_to: Callable[[int], Sequence[GradedTrial]]  # usable while the database view is open
    findings: Sequence[StoredFinding]
    breakdowns: Callable[[], list[Breakdown]]  # of those that were explained; usable likewise
    overrides: Mapping[TrialKey, ReviewRow] = field(default_factory=dict)

    def lines(self) -> Iterator[tuple[GradedTrial, Scenario, Contestant, int | None]]:
        """Each answer with its scenario, its contestant and its place."""
        results = self.report.results
        order = {id: n for n, id in enumerate(results.contestants)}
        for at, scenario in self.scenarios.items():
            answers = [one for one in self.answers_to(at) if one.contestant_id in order]
            places = {id: one.place for id, one in results.placings.get(at, {}).items()}
            for one in sorted(answers, key=lambda one: order[one.contestant_id]):
                place = None if one.repeat else places.get(one.contestant_id)
                yield one, scenario, results.contestants[one.contestant_id], place


@dataclass(frozen=True)
class Material:
    job: Job
    config: dict[str, Any]
    costs: Costs
    scenarios: dict[int, Scenario]
    runs: list[Run]  # the run itself, or a training's rounds and holdout
    training: Training | None
    brl_rate: float | None = None
    zone: tzinfo = UTC  # the reader's

    @property
    def answer_count(self) -> int:
        return sum(len(run.report.results.gradebook.trials) for run in self.runs)

    @property
    def repeated(self) -> bool:
        return any(
            one.repeats for run in self.runs for one in run.report.results.contestants.values()
        )

    @property
    def prompt_to_use(self) -> str | None:
        """What a training recommends, if it came to a result, or a run's leading prompt."""
        if found := self.training:
            return None if found.outcome in WITHOUT_RESULT else found.champion_prompt
        barred = self.runs[0].report.results.criteria.barred
        leading = self.featured.contestant if self.featured else None
        return leading.system_prompt if leading and leading.id not in barred else None

    @property
    def featured(self) -> Entry | None:
        """The contestant that the reader would ship."""
        if not (run := self.deciding):
            return None
        results = run.report.results
        id = results.choice
        if self.training:
            id = HOLDOUT_CURRENT if self.training.outcome == "keep" else HOLDOUT_CHAMPION
        return next((one for one in results.leaderboard if one.contestant.id == id), None)

    @property
    def deciding(self) -> Run | None:
        """The run that the recommendation rests on: a training's is its holdout."""
        job = self.training.holdout_run if self.training else self.job
        return next((run for run in self.runs if job and run.report.job.id == job.id), None)


def _run(db: Session, job: Job) -> Run:
    report, written = run_report(db, job), run_rows.scenarios(db, job.id)
    # A race writes scenarios ahead, and may end before it plays them.
    played = {one.position: written[one.position] for one in report.results.gradebook.scenarios}
    answers_to, breakdowns = partial(trials.of_scenario, db, job.id), partial(explained, db, report)
    return Run(report, played, answers_to, findings.read(db, job.id), breakdowns)


def read(db: Session, job: Job) -> Material:
    config = jobs.inputs(db, job).config or {}
    if job.kind != "training":
        run = _run(db, job)
        return Material(job, config, run.report.costs, run.scenarios, [run], None)
    training = trainings.training(db, job)
    runs = [_run(db, one) for one in training.runs]
    return Material(
        job, config, costs.of_job(db, job), run_rows.scenarios(db, job.id), runs, training
    )
