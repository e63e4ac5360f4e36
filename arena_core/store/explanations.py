"""An explanation is an errand, and what it found is in its choices."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlmodel import Session

from arena_core.domain.call import digest
from arena_core.domain.causes import Assignment, Cause
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.job import Job
from arena_core.store import errands, jobs
from arena_core.store.choices import Key

_ASSIGNED = "assigned "


class Subject(NamedTuple):
    model: str
    language: str
    grades: str  # a digest of the failures that it was asked about, and of who led
    rival: str | None


Assigned = list[tuple[TrialKey, Assignment]]

SUBJECT = Key("subject", Subject)
CAUSES = Key("causes", list[Cause])
DIFFERENCES = Key("differences", list[str])  # what the rival does, and the contestant does not
PROGRESS = Key("progress", tuple[int, int])  # failures read, out of
_BATCH = Key(_ASSIGNED, Assigned)


def batch(trials: list[TrialKey]) -> Key[Assigned]:
    return Key(_ASSIGNED + digest(trials), Assigned)


@dataclass(frozen=True)
class Explanation:
    job: Job
    subject: Subject
    causes: list[Cause]
    assigned: dict[TrialKey, Assignment]
    differences: list[str] | None  # None until they are written


def attempts(db: Session, run_id: str, contestant: str) -> list[Job]:
    """Newest first."""
    return [
        jobs.get(db, job.id)
        for job, about in errands.of_runs(db, [run_id])
        if job.kind == "explanation" and about == contestant
    ]


def read(db: Session, job: Job) -> Explanation | None:
    """None until it has its causes."""
    subject, causes = SUBJECT.of(db, job.id), CAUSES.of(db, job.id)
    if not (subject and causes):
        return None
    stored = jobs.choices(db, job.id).items()
    pairs = [
        one for name, rows in stored if name.startswith(_ASSIGNED) for one in _BATCH.read(rows)
    ]
    # A failure is asked about again only if the reply was unreadable, so any other is the later.
    pairs.sort(key=lambda pair: pair[1] != "unreadable")
    return Explanation(job, subject, causes, dict(pairs), DIFFERENCES.of(db, job.id))
