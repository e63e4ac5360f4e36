"""Does a judge agree with people more than it did, or as much for less?"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from arena_core.domain.base import Model
from arena_core.domain.verdict import Verdict
from arena_core.scoring.bootstrap import ALPHA, differences, gap, mean_points, p_value, worst_case
from arena_core.scoring.calibration import agreement
from arena_core.scoring.decision import scenarios_to_settle
from arena_core.scoring.replacement import scenarios_to_be_safe

FEWEST_SCENARIOS = 10  # with a label that measures
MARGIN = 10.0  # points of agreement that a cheaper judge may lose, at worst
_CLEARLY_CHEAPER = 0.9  # of the price; a smaller saving may be the luck of a few replies

# undiscerning: it would be recommended, but is not shown to tell good answers from bad ones
Outcome = Literal["better", "cheaper", "undiscerning", "unproven", "worse"]


class Regraded(NamedTuple):
    """A blind label, beside the verdicts of the judge as it is and as it would be."""

    scenario: str
    label: Verdict
    before: Verdict
    after: Verdict
    before_usd: float = 0
    after_usd: float = 0


class Measure(Model):
    """Agreement is the share of verdicts that equal the person's, in points, a scenario counting
    once however many of its answers were labelled."""

    outcome: Outcome
    try_number: int
    labels: int
    scenarios: int
    before: float
    after: float
    interval: tuple[float, float] | None  # 95%, of after − before
    worst_case_pp: float | None  # this and the saving are for another judge
    saving_per_thousand_usd: float | None
    more_scenarios: int | None  # that would probably settle it

    @property
    def recommended(self) -> bool:
        return self.outcome in ("better", "cheaper")


def risk(try_number: int) -> float:
    """Each try meets the same labels, and is one more chance of a fluke. The first gets the usual
    risk, and all of them together twice that."""
    return 2 * ALPHA / (try_number * (try_number + 1))


def measure(rows: Sequence[Regraded], try_number: int = 1, other_judge: bool = False) -> Measure:
    before, after = _agreed(rows, lambda row: row.before), _agreed(rows, lambda row: row.after)
    gain, alpha = gap(after, before), risk(try_number)
    worst = worst_case(differences(after, before), alpha) if other_judge else None
    was, now = fmean(row.before_usd for row in rows), fmean(row.after_usd for row in rows)
    saves = other_judge and now < _CLEARLY_CHEAPER * was

    outcome: Outcome = "unproven"
    if gain.proven(alpha):
        outcome = "better"
    elif saves and worst is not None and worst > -MARGIN:
        outcome = "cheaper"
    elif p_value(before, after) <= ALPHA:
        outcome = "worse"
    if outcome in ("better", "cheaper") and not _discerns(rows):
        outcome = "undiscerning"

    more = None
    if outcome == "unproven":
        more = scenarios_to_settle(gain)
        if saves and worst is not None:
            more = scenarios_to_be_safe(gain.n, gain.mean, worst, MARGIN)
    return Measure(
        outcome=outcome,
        try_number=try_number,
        labels=len(rows),
        scenarios=gain.n,
        before=mean_points(before.values()),
        after=mean_points(after.values()),
        interval=gain.interval,
        worst_case_pp=worst,
        saving_per_thousand_usd=round(1000 * (was - now), 6) if other_judge else None,
        more_scenarios=more,
    )


def _agreed(rows: Sequence[Regraded], verdict: Callable[[Regraded], Verdict]) -> dict[int, float]:
    by_scenario = defaultdict[str, list[bool]](list)
    for row in rows:
        by_scenario[row.scenario].append(verdict(row) == row.label)
    return dict(enumerate(map(fmean, by_scenario.values())))


def _discerns(rows: Sequence[Regraded]) -> bool:
    """Where people pass most answers, a judge that passes them all agrees more, and is useless."""
    found = agreement([(row.after, row.label) for row in rows])
    return bool(found and found.interval and round(found.interval[0], 9) > 0)
