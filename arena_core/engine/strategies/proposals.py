"""What a training remembers of its rounds, and what it asks the rewriter for next."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

from arena_core.domain.contestant import Contestant
from arena_core.domain.criteria import Criterion
from arena_core.domain.experiment import Training
from arena_core.domain.prompt_edits import merged, squeezed
from arena_core.engine.authors.grouping import by_cause
from arena_core.engine.authors.rewriter import MOST_TRIALS, Brief, Rewriter
from arena_core.engine.run import Run
from arena_core.engine.trial_text import Case
from arena_core.scoring import halving
from arena_core.scoring.pareto import Candidate, worth_keeping
from arena_core.scoring.results import Results
from arena_core.scoring.training import Round
from arena_core.store import trials
from arena_core.store.database import reading

T = TypeVar("T")

_MOSTLY_WRONG = 50  # points
_MOST_GROUPED = 200  # failures; a sample of them shows the common causes
_OF_ITS_CAUSE, _OF_ANOTHER = 4, 2  # trials that a rewriter is shown, if there are enough others


class Proposer:
    """It reads finished rounds alone, so a resume proposes the same and the holdout has no say."""

    def __init__(self, plan: Training) -> None:
        self.plan = plan
        self.history: dict[int, list[float]] = defaultdict(list)  # every verdict, by scenario
        self.seen: set[str] = set()  # prompts that a rewrite may not repeat
        self._candidates: list[Candidate] = []
        self._rounds: list[Round] = []

    def remember(self, done: Round, results: Results) -> None:
        """After the first round the champion's verdicts are copies, which must not count again."""
        self._rounds.append(done)
        for id, one in results.contestants.items():
            self.seen.add(squeezed(one.system_prompt))
            if id not in results.gradebook.carried:
                for position, value in results.grid[id].items():
                    self.history[position].append(value)
        built_on = {label for one in results.contestants.values() for label in _sources(one)}
        self._candidates = [one for one in self._candidates if one.label not in built_on]
        self._candidates += _runners_up(results, done.winner_id)

    async def briefs(
        self, run: Run, number: int, champion: Contestant, rewriter: Rewriter
    ) -> list[Brief]:
        """Each takes another cause. After a round that gained nothing, the next causes get their
        turn, as the commonest may be one that no prompt can mend."""
        plan, results = self.plan, await run.results()
        if not plan.rewriting.techniques:
            return []
        prompt = champion.system_prompt or ""
        misses = len(list(takewhile(lambda one: not one.promoted, reversed(self._rounds))))
        if plan.shortens:
            lengths = halving.lengths_to_try(plan, len(prompt), misses)
            return [Brief(prompt, shorten_to=length) for length in lengths]
        causes = []
        if plan.reads_failures:
            causes = await asyncio.to_thread(_causes, run, results, champion.id, number)
        if count := self._edits_to_join(results.scores[champion.id], len(causes)):
            return [Brief(prompt, causes=_shown(causes, i), joins=True) for i in range(count)]
        ways = halving.proposals(plan, number, failures=sum(map(len, causes)))
        first = misses * len(ways)
        briefs = [Brief(prompt, way, _shown(causes, first + i)) for i, way in enumerate(ways)]
        for kept in worth_keeping(self._candidates, results.grid[champion.id]):
            both = await asyncio.to_thread(merged, kept.parent, [prompt, kept.prompt])
            if not await asyncio.to_thread(rewriter.rejection, prompt, both, set()):
                briefs[-1] = replace(briefs[-1], prompt=both, sources=[kept.label])
                break
        return briefs

    def _edits_to_join(self, score: float, causes: int) -> int:
        """How many go into one rival, the round's only one. Nearly any edit helps a prompt that
        starts mostly wrong, so its rewrites race only once a round has been lost."""
        rounds = self._rounds
        first_score = rounds[0].score - rounds[0].gain if rounds else score
        winning = first_score < _MOSTLY_WRONG and all(one.promoted for one in rounds)
        free = causes > 1 and not self.plan.rewriting.techniques_chosen
        return min(halving.MOST_EDITS, causes) if winning and free else 0


def _sources(contestant: Contestant) -> Sequence[str]:
    return contestant.origin.sources if contestant.origin else ()


def _runners_up(results: Results, winner_id: str) -> list[Candidate]:
    """The round's rewrites that broke no veto, and are no part of its winner."""
    field = results.contestants
    taken = {field[winner_id].label, *_sources(field[winner_id])}
    return [
        Candidate(one.label, one.system_prompt or "", parent.system_prompt or "", results.grid[id])
        for id, one in field.items()
        if (parent := field.get(one.parent_contestant_id or ""))
        and one.label not in taken
        and id not in results.vetoed
    ]


def _causes(run: Run, results: Results, champion_id: str, number: int) -> list[list[Case]]:
    """From this round's run, which holds training scenarios only."""
    criteria = {one.name: one for one in results.gradebook.criteria}
    broken: dict[int, list[Criterion]] = defaultdict(list)
    for mark in results.gradebook.marks:
        if mark.contestant == champion_id and mark.outcome == "fail":
            broken[mark.scenario].append(criteria[mark.criterion])
    with reading() as db:
        answered = [one for one in trials.of_contestant(db, run.id, champion_id) if not one.repeat]
    verdicts = ((one, results.verdicts[one.scenario].get(champion_id)) for one in answered)
    failed = [
        (one, verdict)
        for one, verdict in verdicts
        if one.status == "ok" and verdict and verdict != "resolve"
    ]
    random.Random(number).shuffle(failed)
    failed.sort(key=lambda pair: not any(one.veto for one in broken[pair[0].scenario]))
    cases = []
    for one, verdict in failed[:_MOST_GROUPED]:
        at, cells = one.scenario, run.scenarios.known[one.scenario].vars
        cases.append(Case(run.scenarios.in_use(at), one, verdict, broken[at], cells))
    return by_cause(cases)


def _shown(causes: list[list[Case]], turn: int) -> list[list[Case]]:
    """One cause, then a glimpse of others. When its turn comes again, other trials go first."""
    if not causes:
        return []
    lap, at = divmod(turn, len(causes))
    own, *others = (_rotated(group, lap * _OF_ITS_CAUSE) for group in _rotated(causes, at))
    others = [_rotated(group, turn * _OF_ANOTHER)[:_OF_ANOTHER] for group in others]
    room = max(_OF_ITS_CAUSE, MOST_TRIALS - sum(map(len, others)))
    return [own[:room], *others[:MOST_TRIALS]]


def _rotated(items: list[T], by: int) -> list[T]:
    by %= len(items)
    return items[by:] + items[:by]
