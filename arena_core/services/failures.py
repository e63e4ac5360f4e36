"""Reading why a contestant fails. Nothing here spends."""

from collections.abc import Sequence
from typing import Any

from arena_core.domain.gradebook import TrialKey
from arena_core.engine import material
from arena_core.engine.contestants.bot import with_bot_variables
from arena_core.engine.trial_text import Case
from arena_core.errors import Conflict
from arena_core.formats.config import RunConfig
from arena_core.formats.failures import breakdown, record
from arena_core.formats.failures.breakdown import Breakdown as Breakdown
from arena_core.i18n import _
from arena_core.services import field, jobs, watching
from arena_core.services.jobs import Job
from arena_core.services.results import RunReport
from arena_core.store import reviews, run_rows, trials
from arena_core.store.database import reading


def run_named(id: str) -> Job:
    """A training stands for its last run."""
    job = jobs.get(id)
    if not (run := watching.current_run(job) if job.has_runs else jobs.get(id, "run")):
        raise Conflict(_("No scenario was answered."))
    return run


def of(id: str, contestant: str | None = None) -> Breakdown:
    """`contestant` is an id or a label; by default, the one that the result speaks for."""
    return in_report(watching.report(run_named(id)), contestant)


def in_report(report: RunReport, contestant: str | None = None) -> Breakdown:
    chosen = field.chosen(report.results, contestant)
    jobs.reap()
    with reading() as db:
        return breakdown.read(db, report, chosen.id)


def trouble(found: Breakdown) -> str | None:
    """Why the last attempt to explain it stopped short."""
    return jobs.why_stopped(found.attempt) if found.attempt and not found.running else None


def wire(found: Breakdown, most: int | None = None) -> dict[str, Any]:
    """`most` shortens its lists of trials and scenarios. The counts stay whole."""
    with reading() as db:
        written = record.of(db, found, most)
    if why := trouble(found):
        written["notes"].append(why)
    return written


def cases(report: RunReport, config: RunConfig, keys: Sequence[TrialKey]) -> list[Case]:
    """These trials, whole, with the grades that count."""
    run, results, experiment = report.job, report.results, with_bot_variables(config.experiment)
    with reading() as db:
        scenarios = run_rows.scenarios(db, run.id)
        stored = {
            one.id.key: one
            for id in {contestant for _at, contestant, _repeat in keys}
            for one in trials.of_contestant(db, run.id, id)
        }
        notes = reviews.notes(db, run)
    broken = {
        (one.trial, one.criterion) for one in results.gradebook.marks if one.outcome == "fail"
    }

    def case(key: TrialKey) -> Case:
        scenario, trial = scenarios[key[0]], stored[key]
        verdict = results.gradebook.human.get(key) or trial.verdict or "nao"
        if key in notes:
            trial = trial._replace(verdict=verdict, explanation=notes[key])
        criteria = (one for one in results.criteria.criteria if (key, one.name) in broken)
        filled = list(map(scenario.filled_criterion, criteria))
        return Case(material.in_use(experiment, scenario), trial, verdict, filled, scenario.vars)

    return list(map(case, keys))
