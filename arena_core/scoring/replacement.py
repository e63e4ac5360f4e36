"""Can another contestant replace the current one? "No proven difference" is not "as good"."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from arena_core.domain.job import ReplacementOutcome
from arena_core.scoring.bootstrap import (
    ALPHA,
    MIN_PAIRS,
    Gap,
    differences,
    gap,
    mean_points,
    p_value,
    worst_case,
)
from arena_core.scoring.decision import (
    Candidate,
    Grid,
    Replacement,
    scenarios_to_settle,
    too_many_missing,
)

_TYPICAL_SPREAD = 45  # points: how much two close real models differ on one scenario
_LIKELY = 0.8


@dataclass(frozen=True)
class Replacing:
    grid: Grid
    current: str
    margin: float  # points

    def beyond_margin(self, ids: Iterable[str], alpha: float = ALPHA) -> list[str]:
        """Those proven to be more than the margin behind, which therefore cannot be safe."""
        current = self.grid[self.current]
        return [id for id in ids if p_value(current, self.grid[id], by=self.margin) <= alpha]

    def decide(
        self,
        ids: Sequence[str],
        costs: Grid,
        *,
        dropped: Collection[str] = (),
        vetoed: Collection[str] = (),
        suspected: Collection[str] = (),
        inconclusive: bool = False,
    ) -> Replacement:
        """`costs` are the known ones, by scenario. Nobody is safe that is `dropped` by a race,
        `vetoed` or `suspected` of breaking a veto, nor anybody while the run is `inconclusive`."""
        ids = [id for id in ids if id != self.current]
        unfit = {*dropped, *vetoed, *suspected, *(ids if inconclusive else ())}
        # Each candidate is another chance to be fooled, so they share the risk.
        found = [self._candidate(id, costs, ALPHA / len(ids), id in unfit) for id in ids]
        safe = [one for one in found if one.outcome == "safe"]
        best = _cheapest(safe) or max(
            (one for one in safe if one.better), key=lambda one: one.mean_diff_pp, default=None
        )
        outcome: ReplacementOutcome = "stay"
        if self.current in vetoed:
            # Staying is no option, so a safe candidate need not be cheaper.
            best, outcome = best or next(iter(safe), None), "vetoed"
        elif any(self._hopeful(one) for one in found if one.id not in vetoed):
            outcome = "not_shown"
        return Replacement(
            current=self.current,
            margin=self.margin,
            outcome="inconclusive" if inconclusive else "switch" if best else outcome,
            recommended=best.id if best else None,
            candidates=found,
        )

    def _candidate(self, id: str, costs: Grid, alpha: float, unfit: bool) -> Candidate:
        own, current = self.grid[id], self.grid[self.current]
        d = differences(own, current)
        worst = worst_case(d, alpha)
        safe = not unfit and worst is not None and worst > -self.margin
        saved = differences(costs[self.current], costs[id])
        priced = bool(saved) and not too_many_missing(len(d) - len(saved), len(d))
        return Candidate(
            id=id,
            outcome="safe" if safe else "worse" if p_value(current, own) <= ALPHA else "unproven",
            worst_case_pp=worst,
            saving_per_thousand_usd=round(1000 * fmean(saved), 6) if priced else None,
            n=len(d),
            mean_diff_pp=round(mean_points(d), 2),
            cheaper=priced and _clearly_positive(saved),
            better=p_value(own, current) <= alpha,
        )

    def _hopeful(self, one: Candidate) -> bool:
        """Whether more evidence could make it worth the switch. One that is proven behind may
        still prove to be within the margin."""
        if one.worst_case_pp is None:
            return True
        within_reach = one.outcome != "worse" or one.mean_diff_pp > -self.margin
        return within_reach and (_may_be_cheaper(one) or one.mean_diff_pp > 0)

    def more_scenarios(self, found: Replacement, barred: Collection[str] = ()) -> int | None:
        """The fewest that would probably let one candidate be recommended."""
        if found.outcome not in ("not_shown", "vetoed"):
            return None
        waiting = [one for one in found.candidates if self._hopeful(one) and one.id not in barred]
        needs = (self._more_for(one, len(found.candidates)) for one in waiting)
        return min(filter(None, needs), default=None)

    def _more_for(self, one: Candidate, candidates: int) -> int | None:
        if one.worst_case_pp is None:
            return likely_size(self.margin, candidates) - one.n
        if one.outcome != "safe" and _may_be_cheaper(one):
            return scenarios_to_be_safe(one.n, one.mean_diff_pp, one.worst_case_pp, self.margin)
        lead = gap(self.grid[one.id], self.grid[self.current])
        return scenarios_to_settle(lead)


def _cheapest(safe: Sequence[Candidate]) -> Candidate | None:
    cheaper = (one for one in safe if one.cheaper)
    return max(cheaper, key=lambda one: one.saving_per_thousand_usd or 0, default=None)


def _clearly_positive(values: Sequence[float]) -> bool:
    return len(values) > 1 and fmean(values) > 1e-12 + 2 * stdev(values) / math.sqrt(len(values))


def _may_be_cheaper(one: Candidate) -> bool:
    return one.cheaper or one.saving_per_thousand_usd is None


def scenarios_to_be_safe(n: int, mean: float, worst: float, margin: float) -> int | None:
    """How many more would probably bring the worst case within the margin."""
    return scenarios_to_settle(Gap(n, mean + margin, (worst + margin, math.inf), None))


def smallest_size(margin: float, candidates: int) -> int:
    """The fewest scenarios on which verdicts identical to the current one's are called safe."""

    def enough(n: int) -> bool:
        return (worst_case([0.0] * n, ALPHA / candidates) or 0) > -margin

    return bisect_left(range(MIN_PAIRS + math.ceil(1000 / margin)), True, MIN_PAIRS, key=enough)


def likely_size(margin: float, candidates: int) -> int:
    """About how many scenarios show, four times in five, that an equally good model is safe."""
    # Late, because it is slow to import.
    from scipy.special import ndtri  # type: ignore[import-untyped, unused-ignore]

    z = float(ndtri(1 - ALPHA / candidates) + ndtri(_LIKELY))
    size = (z * _TYPICAL_SPREAD / margin) ** 2
    return 10 * math.ceil((size + 200 / margin) / 10)  # the second term pays for the imagined loss
