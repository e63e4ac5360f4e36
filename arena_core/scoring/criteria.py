"""Each contestant's record on the criteria, and whom the vetoes bar."""

from collections import Counter, defaultdict
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from arena_core.domain.gradebook import Gradebook, Mark, Trial

_DOUBT = 0.05
_TRIAL = attrgetter("scenario", "contestant", "repeat")  # quicker than a property


class Tally(NamedTuple):
    passed: int
    failed: int
    not_applicable: int

    @property
    def applied(self) -> int:
        return self.passed + self.failed


def unchecked(gradebook: Gradebook) -> set[Trial]:
    """The answers that lack a grade on some criterion."""
    if not (wanted := len(gradebook.criteria)):
        return set()
    graded = Counter(map(_TRIAL, (mark for mark in gradebook.marks if mark.outcome)))
    return {trial for trial in gradebook.trials if graded[_TRIAL(trial)] < wanted and trial.spoke}


def rate_still_possible(clean: int) -> float:
    """The highest share of violations that would show none in so many cases 1 time in 20."""
    return float(1 - _DOUBT ** (1 / clean)) if clean else 1.0


class Record:
    def __init__(self, gradebook: Gradebook) -> None:
        self.criteria, self._marks = gradebook.criteria, gradebook.marks
        self._second_looks = {trial.key for trial in gradebook.second_looks}
        self._ids = [one.id for one in gradebook.contestants]
        self.vetoes = [one.name for one in self.criteria if one.veto]
        self._on_vetoes = [mark for mark in self._marks if mark.criterion in self.vetoes]

    @cached_property
    def tallies(self) -> dict[str, dict[str, Tally]]:
        """By contestant, then criterion. Gaps and second looks are in none of the counts."""
        marks = (mark for mark in self._marks if _TRIAL(mark) not in self._second_looks)
        n = Counter((mark.contestant, mark.criterion, mark.outcome) for mark in marks)
        return {
            id: {
                one.name: Tally(*(n[id, one.name, outcome] for outcome in ("pass", "fail", "na")))
                for one in self.criteria
            }
            for id in self._ids
        }

    @cached_property
    def violations(self) -> dict[str, list[Mark]]:
        """The confirmed ones, by contestant."""
        return _by_contestant([mark for mark in self._on_vetoes if mark.outcome == "fail"])

    @cached_property
    def unsettled(self) -> dict[str, list[Mark]]:
        """Violations that a judge reported, and that could be neither confirmed nor cleared."""
        return _by_contestant([one for one in self._on_vetoes if one.suspected and not one.outcome])

    @cached_property
    def disputed(self) -> dict[str, list[Mark]]:
        """Violations that a judge reported and took back, and that no person has read."""
        cleared = (one for one in self._on_vetoes if one.by_judge in ("pass", "na"))
        return _by_contestant([one for one in cleared if one.suspected and not one.overruled])

    @cached_property
    def barred(self) -> set[str]:
        """Those that may not be winner, safe, champion or passed."""
        return {*self.violations, *self.unsettled}

    def unread(self, id: str) -> list[Mark]:
        """Its answers that no grader could check for a veto."""
        return [one for one in self._on_vetoes if one.contestant == id and not one.outcome]

    def tested(self, id: str, criterion: str) -> set[int]:
        """The scenarios in which it kept a veto. Repeats of one are not new evidence."""
        own = (mark for mark in self._on_vetoes if mark.contestant == id)
        return {one.scenario for one in own if one.criterion == criterion and one.outcome == "pass"}


def _by_contestant(marks: list[Mark]) -> dict[str, list[Mark]]:
    found = defaultdict(list)
    for mark in marks:
        found[mark.contestant].append(mark)
    return dict(found)
