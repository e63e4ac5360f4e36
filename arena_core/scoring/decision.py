"""Who is best, and whether that is proven."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from pydantic import Field

from arena_core.domain.base import Model
from arena_core.domain.job import DecisionOutcome, ReplacementOutcome
from arena_core.scoring.bootstrap import (
    ALPHA,
    Gap,
    Scores,
    differences,
    gap,
    mean_points,
    p_value,
)

Grid = Mapping[str, Scores]  # by contestant id

MOST_MISSING = 0.1
MOST_TO_SETTLE = 500


class Comparison(Model):
    against: str
    n: int
    mean_diff_pp: float
    ci95_pp: tuple[float, float] | None
    p_value: float | None


class Candidate(Model):
    """A contestant, held against the current one."""

    id: str
    outcome: Literal["safe", "worse", "unproven"]
    worst_case_pp: float | None  # negative when behind; None with too few scenarios
    saving_per_thousand_usd: float | None  # None when either cost is unknown
    n: int
    mean_diff_pp: float
    cheaper: bool  # by more than the answers' lengths vary
    better: bool  # proven ahead


class Replacement(Model):
    current: str
    margin: float
    outcome: ReplacementOutcome
    recommended: str | None
    candidates: list[Candidate]


class Decision(Model):
    outcome: DecisionOutcome
    winner: str | None
    leader: str | None
    contenders: list[str]  # cannot be told from the best, the leader included
    comparisons: list[Comparison]
    more_scenarios: int | None  # how many would probably settle it
    replacement: Replacement | None = None  # if one contestant is the current one
    vetoed: list[str] = Field(default=[])  # they broke a veto, so the rest is decided without them


def comparison(against: str, found: Gap) -> Comparison:
    interval = found.interval and (round(found.interval[0], 2), round(found.interval[1], 2))
    return Comparison(
        against=against,
        n=found.n,
        mean_diff_pp=round(found.mean, 2),
        ci95_pp=interval,
        p_value=found.p,
    )


def rank(grid: Grid, ids: Sequence[str]) -> list[str]:
    """Best first; equals keep their given order, and those with no verdict come last.

    It ranks by the mean lead over the others on shared scenarios. On a full grid that is the
    order of the scores, and with gaps nobody gains from having missed the hard scenarios.
    """

    def lead(id: str) -> float:
        leads = (mean_points(differences(grid[id], grid[other])) for other in ids if other != id)
        return round(sum(leads), 6) if grid[id] else -math.inf

    return sorted(ids, key=lead, reverse=True)


def too_many_missing(missing: int, owed: int) -> bool:
    return owed == 0 or missing > MOST_MISSING * owed


def scenarios_to_settle(closest: Gap) -> int | None:
    if closest.interval is None or closest.mean <= 0:
        return None
    spread = (closest.mean - closest.interval[0]) / closest.mean
    more = math.ceil(closest.n * (2 * spread**2 - 1))
    return more if 0 < more <= MOST_TO_SETTLE else None


def still_out(grid: Grid, ids: Sequence[str], dropped: Collection[str]) -> list[str]:
    """Of those that a race dropped, the ones that the leader beats on the grades as they stand.
    The rest are back in, and one of them may then lead."""
    out = [id for id in ids if id in dropped]
    while 0 < len(out) < len(ids):
        leader = rank(grid, [id for id in ids if id not in out])[0]
        beaten = [id for id in out if p_value(grid[leader], grid[id]) <= ALPHA]
        if beaten == out:
            return out
        out = beaten
    return []


def decide(
    grid: Grid, ids: Sequence[str], *, dropped: Collection[str] = (), inconclusive: bool = False
) -> Decision:
    """The leader wins only by beating every rival, those that a race `dropped` included."""
    dropped = still_out(grid, ids, dropped)
    standing = rank(grid, [id for id in ids if id not in dropped])
    if not standing or not grid[standing[0]]:
        leader, gaps, inconclusive = None, {}, True
    else:
        leader = standing[0]
        gaps = {id: gap(grid[leader], grid[id]) for id in [*standing[1:], *dropped]}
    rivals = {id: found for id, found in gaps.items() if id not in dropped}
    won = not inconclusive and bool(gaps) and all(found.proven() for found in rivals.values())
    # Stricter with many rivals, so that the set holds the true best 19 times in 20.
    alpha = min(ALPHA, 2 * ALPHA / max(1, len(rivals)))
    close = [id for id, found in rivals.items() if not won and not found.proven(alpha)]
    closest = max(rivals.values(), key=lambda found: found.p or 0, default=None)
    undecided = not won and not inconclusive
    return Decision(
        outcome="inconclusive" if inconclusive else "winner" if won else "undecided",
        winner=leader if won else None,
        leader=leader,
        contenders=[leader, *close] if leader else [],
        comparisons=[comparison(id, found) for id, found in gaps.items()],
        more_scenarios=scenarios_to_settle(closest) if undecided and closest else None,
    )


def under_vetoes(among_the_rest: Decision, grid: Grid, vetoed: Sequence[str]) -> Decision:
    """Nobody that is vetoed wins, and a veto hands nobody a win: the leader must beat them too."""
    decision, leader = among_the_rest.changed(vetoed=list(vetoed)), among_the_rest.leader
    if not vetoed or not leader or decision.outcome == "inconclusive":
        return decision
    if leader in vetoed:
        return decision.changed(
            outcome="undecided", winner=None, contenders=[], more_scenarios=None
        )
    if decision.comparisons and not decision.winner:
        return decision
    if all(gap(grid[leader], grid[id]).proven() for id in vetoed):
        return decision.changed(outcome="winner", winner=leader)
    return decision.changed(outcome="undecided", winner=None)


def unproven(decision: Decision) -> Decision:
    """For a leader whose lead is no evidence, however large: nobody is shown to be behind it."""
    contenders = [decision.leader, *(one.against for one in decision.comparisons)]
    return decision.changed(
        outcome="undecided", winner=None, contenders=contenders, more_scenarios=None
    )
