"""A round of a training whose goal is a shorter prompt: the shortest that keeps up wins."""

from dataclasses import dataclass

from arena_core.domain.contestant import Contestant
from arena_core.engine.authors.rewriter import Rewriter
from arena_core.engine.strategies.training_round import Contest
from arena_core.scoring import halving
from arena_core.scoring.results import Results


@dataclass
class Shortening(Contest):
    least_gain: float  # over the champion; usually negative

    def _best(self, ids: list[str], keep: int, results: Results) -> list[str]:
        fit = (self.run.contestants[id] for id in ids if id not in results.vetoed)
        lengths = {one.id: len(one.system_prompt or "") for one in fit}
        to_match = results.grid[self.champion.id]
        return halving.shortest_hopes(results.grid, lengths, to_match, self.least_gain, keep)

    async def _merge(self, rewriter: Rewriter, alive: list[str]) -> list[str]:
        return []  # two cuts that are each harmless may together drop a rule that was said twice

    def _earns_it(self, best: Contestant, gain: float) -> bool:
        return best.id != self.champion.id and halving.reaches(gain, self.least_gain)
