"""A contestant's failures, by cause. Code counts them here, each in exactly one group, from the
grades as they now stand."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlmodel import Session

from arena_core.domain.call import FAILURE_LABEL, digest, next_step
from arena_core.domain.causes import UNEXPLAINED_LABEL, Assignment, Cause, Remedy, Unexplained
from arena_core.domain.contestant import Contestant
from arena_core.domain.gradebook import Trial, TrialKey
from arena_core.domain.job import Job
from arena_core.i18n import N_, _, number
from arena_core.scoring import failures
from arena_core.scoring.results import Results
from arena_core.store import costs, explanations, trials
from arena_core.store.explanations import Explanation
from arena_core.store.reports import RunReport

_OF_TOOLS = ("invalid_arguments", "unknown_tool", "tool_loop")
_FAMILY: dict[Remedy, str] = {"tool": N_("Its tool calls failed"), "test": N_("No usable reply")}


@dataclass(frozen=True)
class Group:
    cause: Cause
    trials: list[TrialKey]
    by_code: bool = False  # the failure of the call says it all, so no model was asked


@dataclass(frozen=True)
class Contrast:
    rival: Contestant
    proven: bool  # it is the winner, and not only the leader
    scenarios: list[int]  # that it resolved and the contestant failed
    differences: list[str]


@dataclass(frozen=True)
class Breakdown:
    report: RunReport
    contestant: Contestant
    graded: int
    failed: list[Trial]
    groups: list[Group]  # the largest first
    unexplained: dict[Unexplained, list[TrialKey]]
    contrast: Contrast | None
    grades: str  # a digest of what an explanation rests on
    explanation: Explanation | None  # the latest that has causes
    attempt: Job | None  # the latest, with causes or not
    cost_usd: float  # of all the attempts

    @property
    def stale(self) -> bool:
        return bool(self.explanation and self.explanation.subject.grades != self.grades)

    @property
    def running(self) -> bool:
        return bool(self.attempt and self.attempt.status == "running")

    @property
    def unsettled(self) -> list[TrialKey]:
        """What a model has yet to assign."""
        return sorted(self.unexplained.get("unreadable", []) + self.unexplained.get("unread", []))


def read(db: Session, report: RunReport, id: str) -> Breakdown:
    results, run_id = report.results, report.job.id
    failed, attempts = failures.failed(results, id), explanations.attempts(db, run_id, id)
    explanation = next(filter(None, (explanations.read(db, job) for job in attempts)), None)
    assigned: dict[Assignment, list[TrialKey]] = defaultdict(list)
    for one in failed:
        if not one.failed:
            found = explanation.assigned.get(one.key, "unread") if explanation else "unread"
            assigned[found].append(one.key)
    proposed = enumerate(explanation.causes if explanation else ())
    groups = [Group(cause, assigned[place]) for place, cause in proposed if place in assigned]
    groups += _known(db, run_id, id, [one.key for one in failed if one.failed])
    contrast = _contrast(report, id, explanation)
    return Breakdown(
        report=report,
        contestant=results.contestants[id],
        graded=len(failures.graded(results, id)),
        failed=failed,
        groups=sorted(groups, key=lambda group: -len(group.trials)),
        unexplained={kind: assigned[kind] for kind in UNEXPLAINED_LABEL if kind in assigned},
        contrast=contrast,
        grades=_digest(results, failed, contrast),
        explanation=explanation,
        attempt=max(attempts, key=_last_at_work, default=None),
        cost_usd=sum(costs.billed(db, job) for job in attempts),
    )


def explained(db: Session, report: RunReport) -> list[Breakdown]:
    """Of the contestants whose failures a model has read, in the leaderboard's order."""
    ids = (id for id in report.results.listed if explanations.attempts(db, report.job.id, id))
    return [found for id in ids if (found := read(db, report, id)).explanation]


def _last_at_work(job: Job) -> tuple[bool, str]:
    """An older explanation may be resumed after a newer one has failed."""
    return job.status == "running", job.finished_at or ""


def _digest(results: Results, failed: list[Trial], contrast: Contrast | None) -> str:
    keys = {one.key for one in failed}
    marks = (mark for mark in results.gradebook.marks if mark.outcome == "fail")
    return digest(
        [(one.key, one.verdict, one.failed) for one in failed],
        sorted((mark.trial, mark.criterion) for mark in marks if mark.trial in keys),
        contrast and contrast.rival.id,
    )


def _contrast(report: RunReport, id: str, explanation: Explanation | None) -> Contrast | None:
    results = report.results
    leader = results.decision.leader
    if not leader or leader == id or not (scenarios := failures.outdone(results, id, leader)):
        return None
    said = explanation.differences if explanation and explanation.subject.rival == leader else None
    proven = bool(report.decision and report.decision.winner)
    return Contrast(results.contestants[leader], proven, scenarios, said or [])


def _known(db: Session, run_id: str, id: str, keys: list[TrialKey]) -> list[Group]:
    """The trials that gave no answer, in two families at most."""
    stored = trials.of_contestant(db, run_id, id) if keys else ()
    kinds = {one.id.key: one.failure or "" for one in stored}
    families: dict[Remedy, list[TrialKey]] = defaultdict(list)
    for key in keys:
        families["tool" if kinds[key] in _OF_TOOLS else "test"].append(key)
    return [
        Group(_family(remedy, Counter(kinds[key] for key in own)), own, by_code=True)
        for remedy, own in families.items()
    ]


def _family(remedy: Remedy, kinds: Counter[str]) -> Cause:
    ranked = [(kind, n) for kind, n in kinds.most_common() if kind in FAILURE_LABEL]
    steps = dict.fromkeys(next_step(kind) for kind, _n in ranked)
    return Cause(
        name=_(_FAMILY[remedy]),
        description=" ".join(f"{_(FAILURE_LABEL[kind])} ({number(n)})." for kind, n in ranked),
        remedy=remedy,
        advice=" ".join(steps),
    )
