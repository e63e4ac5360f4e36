"""What changed: in a check, or between any two runs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from sqlmodel import Session

from arena_core.domain.scenario import Scenario
from arena_core.domain.standard import Standard
from arena_core.domain.suite import Answer
from arena_core.domain.wording import current_wording
from arena_core.errors import ArenaError, Conflict
from arena_core.formats import changes as words
from arena_core.formats import sentences
from arena_core.formats.changes import Diff as Diff
from arena_core.formats.changes import Item
from arena_core.formats.config import RunConfig
from arena_core.i18n import _, ngettext
from arena_core.scoring.changes import Changes
from arena_core.scoring.release import samples_of
from arena_core.scoring.results import Results
from arena_core.services import field, jobs, results
from arena_core.services.jobs import Job
from arena_core.services.results import RunReport
from arena_core.store import choices, run_rows, suites
from arena_core.store import jobs as stored
from arena_core.store.database import reading
from arena_core.store.tables import ApprovalRow


def of_check(run_id: str) -> Diff:
    return _of_check(results.run(run_id))


def if_check(job: Job) -> Diff | None:
    """None for any other job, and for a check that ended before it asked anything."""
    with reading() as db:
        begun = choices.APPROVED.of(db, job.id) and run_rows.contestants(db, job.id)
    return of_check(job.id) if begun else None


def error_of(check: Job) -> ArenaError | None:
    """An outage is no error here: it leaves gaps, and the check says that it is inconclusive."""
    return None if check.stopped_reason == "service" else jobs.error_of(check)


def _of_check(report: RunReport) -> Diff:
    job, found = report.job, report.results
    if not (approved := found.stored.approved):
        raise Conflict(_("That run is not a check."))
    if not (check := found.check):
        raise Conflict(_("No scenario was answered."))
    id, positions = found.field[0], check.changes.scenarios
    with reading() as db:
        before = choices.APPROVED_ANSWERS.of(db, job.id) or {}
        if approved.baseline_id:
            before = suites.answers(db, approved.baseline_id, approved.contestant.id, positions)
        questions = dict(enumerate(_config(db, job).given))
    return Diff(
        job=job,
        title=approved.suite,
        before=approved.contestant,
        after=found.contestants[id],
        changes=check.changes,
        items=_items(check.changes, questions, before, _answers(report, id)),
        outcome=None if job.status == "running" else check.outcome,
        reasons=sentences.evidence(job, found, found.decision),
        vetoes=_vetoes(found, id),
        cost_usd=report.costs.total_usd,
    )


def between(
    a: str, b: str, contestant_a: str | None = None, contestant_b: str | None = None
) -> Diff:
    """From what the runs already have, so it spends nothing. With no contestant named: the later
    run's choice, and the same one in the earlier run if it is there."""
    earlier, later = results.run(a), results.run(b)
    if not (contestant_a or contestant_b) and _was_held_against(later, earlier):
        return _of_check(later)
    new = field.chosen(later.results, contestant_b)
    shared = new.id if new.id in earlier.results.contestants and a != b else None
    old = field.chosen(earlier.results, contestant_a or shared)
    with reading() as db:
        olds, news = (run_rows.scenarios(db, one.job.id) for one in (earlier, later))
        gradings = [_grading(db, one.job) for one in (earlier, later) if not one.job.imported]
    twins = _twins(olds, news)
    if not twins:
        raise Conflict(_("These runs have no scenario in common."))
    samples, answers = samples_of(earlier.results.stored, old.id), _answers(earlier, old.id)
    changes = Changes(
        before={at: samples.get(was, ()) for at, was in twins.items()},
        after=samples_of(later.results.stored, new.id),
        scenarios=[one.position for one in later.results.distinct],
    )
    before = {at: answers[was] for at, was in twins.items() if was in answers}
    said = list(words.remarks(changes))
    if new.fitted:
        said.append(sentences.fitted())
    if len(gradings) == 2 and gradings[0] != gradings[1]:
        said.append(_("The two runs were not graded alike, which can itself change a verdict."))
    if dropped := len(olds) - len(set(twins.values())):
        said.append(
            ngettext(
                "{n} scenario is only in the earlier run.",
                "{n} scenarios are only in the earlier run.",
                dropped,
            )
        )
    return Diff(
        job=later.job,
        title=earlier.job.name,
        before=old,
        after=new,
        changes=changes,
        items=_items(changes, news, before, _answers(later, new.id)),
        outcome=None,
        reasons=said,
        vetoes=_vetoes(later.results, new.id),
        cost_usd=later.costs.total_usd,
    )


def _config(db: Session, job: Job) -> RunConfig:
    return RunConfig.parse(stored.inputs(db, job).config)


def _grading(db: Session, job: Job) -> tuple[Standard, tuple[object, ...]]:
    """The same standard is applied otherwise after an upgrade that rewords the judge's task."""
    standard = replace(_config(db, job).experiment.standard, finals=None)
    wording = choices.WORDING.of(db, job.owner_id) if standard.judges else None
    return standard, wording.over(current_wording()).of_verdicts if wording else ()


def _was_held_against(check: RunReport, run: RunReport) -> bool:
    approved = check.results.stored.approved
    if not (approved and approved.baseline_id):
        return False
    with reading() as db:
        approval = db.get(ApprovalRow, approved.baseline_id)
    return run.job.id in (approved.baseline_id, approval and approval.run_id)


def _twins(olds: Mapping[int, Scenario], news: Mapping[int, Scenario]) -> dict[int, int]:
    """For each later scenario, the earlier one that asks the same."""
    graded_alike = {one.identity: at for at, one in reversed(list(olds.items()))}
    asked_alike = {one.fingerprint: at for at, one in reversed(list(olds.items()))}
    return {
        at: graded_alike.get(one.identity, asked_alike[one.fingerprint])
        for at, one in news.items()
        if one.fingerprint in asked_alike
    }


def _answers(report: RunReport, id: str) -> dict[int, Answer]:
    """With a person's verdict, where that counts. Where a veto was violated, it is the first
    answer that did so."""
    gradebook, marks = report.results.stored, report.results.criteria.violations.get(id, ())
    repeats = {at: n for at, _id, n in sorted((mark.trial for mark in marks), reverse=True)}
    positions = [one.position for one in gradebook.scenarios]
    with reading() as db:
        found = suites.answers(db, report.job.id, id, positions, repeats)
    return {
        at: one.changed(verdict=gradebook.human.get((at, id, repeats.get(at, 0)), one.verdict))
        for at, one in found.items()
    }


def _items(
    changes: Changes,
    scenarios: Mapping[int, Scenario],
    before: Mapping[int, Answer],
    after: Mapping[int, Answer],
) -> list[Item]:
    return [
        Item(kind, at, scenarios[at].filled().question, before.get(at), after.get(at))
        for kind in words.KIND_LABEL
        for at in changes.of(kind)
    ]


def _vetoes(found: Results, id: str) -> dict[int, list[str]]:
    names: dict[int, set[str]] = defaultdict(set)
    for mark in found.criteria.violations.get(id, ()):
        names[mark.scenario].add(mark.criterion)
    return {at: sorted(names[at]) for at in sorted(names)}
