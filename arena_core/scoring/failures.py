"""Which trials failed, on the verdicts that count. A gap is no failure."""

from arena_core.domain.gradebook import Trial
from arena_core.scoring.results import Results

# Two contestants fail together too often, by chance or on a hard question, to accuse the test.
FEWEST_TO_ACCUSE = 3

_FAILING = ("nao", "parcial")


def graded(results: Results, id: str) -> list[Trial]:
    """In order, every repeat included. A scenario that was given twice counts once."""
    own = (results.repeats[played.position].get(id, ()) for played in results.distinct)
    return sorted((one for tries in own for one in tries if one.verdict), key=lambda one: one.key)


def failed(results: Results, id: str) -> list[Trial]:
    """A broken veto bars a contestant whatever the verdict, so it is a failure too."""
    vetoed = {mark.trial for mark in results.criteria.violations.get(id, ())}
    return [one for one in graded(results, id) if one.verdict in _FAILING or one.key in vetoed]


def failed_by_all(results: Results) -> list[int]:
    """The scenarios that several contestants answered and nobody resolved, the worst first.
    A timeout says nothing of a reference, so only answers are evidence."""
    fewest, found = max(2, min(FEWEST_TO_ACCUSE, len(results.field))), []
    for played in results.distinct:
        by_contestant = results.repeats[played.position]
        trials = [one for id in results.field for one in by_contestant.get(id, ()) if one.verdict]
        answers = [one for one in trials if not one.failed]
        enough = len({one.contestant for one in answers}) >= fewest
        if enough and all(one.verdict in _FAILING for one in trials):
            found.append((any(one.verdict == "parcial" for one in answers), played.position))
    return [position for _partly, position in sorted(found)]


def outdone(results: Results, id: str, rival: str) -> list[int]:
    """The scenarios that it failed, and that the rival resolved on every try."""
    passed = {one.scenario for one in graded(results, rival)}
    passed -= {one.scenario for one in failed(results, rival)}
    return sorted(passed.intersection(one.scenario for one in failed(results, id)))
