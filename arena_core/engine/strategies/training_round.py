"""One round of a training: rewrites race the champion, and fewer go on at each step."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from arena_core.domain.contestant import Contestant
from arena_core.domain.experiment import Training
from arena_core.domain.origin import Origin
from arena_core.domain.prompt_edits import squeezed
from arena_core.engine.authors.rewriter import Rewriter
from arena_core.engine.run import Run
from arena_core.engine.strategies.finals import hold_finals
from arena_core.engine.strategies.proposals import Proposer
from arena_core.engine.strategies.rewrites import enter, written
from arena_core.scoring import halving
from arena_core.scoring.bootstrap import mean_points
from arena_core.scoring.decision import too_many_missing
from arena_core.scoring.results import Results
from arena_core.scoring.training import Round
from arena_core.store import choices
from arena_core.store.choices import Key, Rewrite

T = TypeVar("T")

_MERGE_STEP = 1  # the first at which it is known which rewrites help


@dataclass
class Contest:
    """The champion has answered every training scenario."""

    run: Run
    plan: Training
    number: int
    champion: Contestant
    proposer: Proposer
    set_aside: Callable[[], None]  # money for the holdout, before each step spends

    async def hold(self) -> Round:
        run = self.run
        order = await self._choose(choices.round_order(self.number), self._order)
        try:
            best = await self._halve(order) if order else self.champion
        finally:
            run.stop_buying_ahead()
        if finals := run.experiment.standard.finals:
            await hold_finals(run, finals, await run.results(), run.field)
        return await self._choose(choices.round_result(self.number), partial(self._outcome, best))

    def _order(self, results: Results) -> list[int]:
        """The scenarios that rivals meet, most telling first; none if they cannot gain."""
        to_beat = results.grid[self.champion.id]
        if not has_room(self.plan, mean_points(to_beat.values())):
            return []
        history = self.proposer.history or {at: [value] for at, value in to_beat.items()}
        return halving.telling_first(sorted(to_beat), history)

    async def _halve(self, order: list[int]) -> Contestant:
        """The rival that saw every training scenario, or the champion if none got that far."""
        run, rewriter = self.run, await self._rewriter()
        alive = await self._rivals(rewriter)
        for step, (keep, reach) in enumerate(halving.steps(self.plan, len(order), len(alive))):
            merge = await self._merge(rewriter, alive) if step == _MERGE_STEP else []
            key = choices.round_survivors(self.number, step)
            staying = await self._choose(key, partial(self._best, alive, keep))
            for id in set(alive) - set(staying):
                run.drop(id)
            alive = [*merge, *staying]
            self.set_aside()
            # Most rivals leave after the first step, too many to buy ahead for.
            ahead = order[reach:] if step or len(alive) == 1 else ()
            await run.play(order[:reach], alive, whole=False, ahead=ahead)
        return run.contestants[alive[0]] if alive else self.champion

    async def _rewriter(self) -> Rewriter:
        run = self.run
        positions = sorted((await run.results()).grid[self.champion.id])
        scenarios = await asyncio.to_thread(lambda: list(map(run.scenarios.in_use, positions)))
        return Rewriter(run.experiment, self.plan.rewriting, scenarios)

    async def _rivals(self, rewriter: Rewriter) -> list[str]:
        """Rewrites of the champion and, in the first round, the user's own prompts."""
        run, number, champion = self.run, self.number, self.champion
        own = [one for one in run.experiment.contestants if not (number or one.id == champion.id)]
        for contestant in own:
            run.enter(contestant)
        briefs = await self.proposer.briefs(run, number, champion, rewriter)
        self.set_aside()
        rewrites = await written(run, rewriter, briefs, self._seen(), draw=str(number))
        entered = enter(run, self.plan.rewriting, champion, rewrites, number)
        return [one.id for one in (*own, *entered)]

    def _seen(self) -> set[str]:
        """The champion, the user's own prompts, and those of earlier rounds."""
        own = (self.champion, *self.run.experiment.contestants)
        return self.proposer.seen | {squeezed(one.system_prompt) for one in own}

    def _best(self, ids: list[str], keep: int, results: Results) -> list[str]:
        """Of two that tie the shorter goes on, unless the other is a merge: it mends more."""
        to_beat = results.grid[self.champion.id]
        if self.champion.id not in results.vetoed:
            ids = [id for id in ids if not halving.clearly_ahead(to_beat, results.grid[id])]
        fit = [self.run.contestants[id] for id in ids if id not in results.vetoed]
        lengths = {one.id: 0 if _is_merge(one) else len(one.system_prompt or "") for one in fit}
        return halving.best_hopes(results.grid, lengths, to_beat, self.plan.min_gain, keep)

    async def _merge(self, rewriter: Rewriter, alive: list[str]) -> list[str]:
        """The rewrites that are clearly ahead of the champion become one more rival."""
        run, context, key = self.run, self.run.context, choices.round_merge(self.number)
        merge = context.chosen(key)
        decided = context.chosen(choices.round_survivors(self.number, _MERGE_STEP)) is not None
        if merge is None and not decided:
            results = await self._results()
            to_beat = results.grid[self.champion.id]
            parts = [
                run.contestants[id]
                for id in self._best(alive, len(alive), results)
                if run.contestants[id].parent_contestant_id
                and halving.clearly_ahead(results.grid[id], to_beat)
            ]
            merge = await asyncio.to_thread(self._merged, rewriter, parts)
            context.note(key, merge)
        entered = enter(run, self.plan.rewriting, self.champion, merge or [], self.number)
        return [one.id for one in entered]

    def _merged(self, rewriter: Rewriter, parts: list[Contestant]) -> list[Rewrite]:
        seen = self._seen() | {squeezed(one.system_prompt) for one in self.run.contestants.values()}
        prompts = [one.system_prompt or "" for one in parts]
        prompt, count = rewriter.merge(self.champion.system_prompt or "", prompts, seen)
        origins, labels = (
            [one.origin for one in parts[:count]],
            [one.label for one in parts[:count]],
        )
        return (
            [Rewrite("", prompt, None, Origin.of_parts("merge", origins, labels))] if count else []
        )

    def _outcome(self, best: Contestant, results: Results) -> Round:
        gain = halving.gain(results.grid[best.id], results.grid[self.champion.id])
        promoted = self._promotes(best, gain, results)
        winner = best if promoted else self.champion
        prompt, score = winner.system_prompt or "", results.scores[winner.id]
        tried = len(self.run.contestants) - 1
        return Round(self.number, self.run.id, winner.id, prompt, score, gain, promoted, tried)

    def _promotes(self, best: Contestant, gain: float, results: Results) -> bool:
        fit = best.id not in results.lacking and best.id not in results.criteria.barred
        return fit and (self.champion.id in results.vetoed or self._earns_it(best, gain))

    def _earns_it(self, best: Contestant, gain: float) -> bool:
        return halving.enough(gain, self.plan.min_gain)

    async def _choose(self, key: Key[T], decide: Callable[[Results], T]) -> T:
        context = self.run.context
        if (chosen := context.chosen(key)) is not None:
            return chosen
        return context.choose(key, partial(decide, await self._results()))

    async def _results(self) -> Results:
        """To steer by. A choice cannot be taken back, so it is never made on results that an
        outage has thinned: the job stops instead."""
        context, scenarios = self.run.context, self.run.scenarios
        results = await self.run.results()
        if not results.owed:
            raise context.stop_for_gaps("no_scenarios")
        thinned = too_many_missing(scenarios.failed, len(scenarios.known)) or results.lacking
        if (thinned and context.ledger.outages) or 2 * results.missing > results.owed:
            raise context.stop_for_gaps()
        return results


def has_room(plan: Training, score: float) -> bool:
    """Whether a champion with this score could still be beaten."""
    return plan.shortens or halving.enough(100 - score, plan.min_gain)


def _is_merge(contestant: Contestant) -> bool:
    return bool(contestant.origin and contestant.origin.kind == "merge")
