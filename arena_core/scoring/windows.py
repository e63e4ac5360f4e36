"""How far ahead of its looks a race buys each contestant's trials.

A window reaches about as far as the contestant is likely to last, by the verdicts that have come
in so far. It steers only spending, so it needs no rigour. `benchmarks.windows` weighs the choices.
"""

import math
from collections.abc import Sequence

from arena_core.scoring.bootstrap import MIN_PAIRS, Scores, differences
from arena_core.scoring.decision import Grid
from arena_core.scoring.racing import looks

FIRST_WINDOW = 31  # the fifth look
_GROWTH = 8  # times the verdicts that a forecast rests on
_SLACK = 2  # times the scenarios after which it could well be out
_NEARLY_ALL = 0.6  # past this share, the rest costs less than waiting for it later would
# The standard errors by which a look drops a rival, and the last rival.
_Z, _Z_LAST = 2.33, 3.09


def windows(
    grid: Grid, leader: str, rivals: Sequence[str], total: int, margin: float = 0
) -> dict[str, int]:
    """In scenarios from the start. A rival leaves when proven `margin` points behind the leader,
    who is needed for as long as any rival is."""
    found = {id: _window(grid[leader], grid[id], margin, _Z) for id in rivals}
    if found and not margin:
        last = max(found, key=found.__getitem__)
        found[last] = _window(grid[leader], grid[last], margin, _Z_LAST)
    found = {id: _rounded(reach, total) for id, reach in found.items()}
    return {**found, leader: max(found.values(), default=0)}


def front_runner(grid: Grid, ids: Sequence[str]) -> str:
    """Two imagined middling verdicts keep a lucky first one from leading."""
    return max(ids, key=lambda id: (sum(grid[id].values()) + 1) / (len(grid[id]) + 2))


def _window(leader: Scores, rival: Scores, margin: float, z: float) -> int:
    d = [*differences(leader, rival), -0.5]  # with the test's imagined loss
    if len(d) <= MIN_PAIRS:
        return FIRST_WINDOW
    mean = sum(d) / len(d)
    spread = math.sqrt(sum((one - mean) ** 2 for one in d) / len(d))
    lead = mean - margin / 100 + spread / math.sqrt(len(d))  # on the high side
    lasts = _SLACK * (z * spread / lead) ** 2 if lead > 0 else math.inf
    return max(FIRST_WINDOW, round(min(lasts, _GROWTH * (len(d) - 1))))


def _rounded(reach: int, total: int) -> int:
    """A look waits for all its scenarios, so buying only some of them would save no time."""
    look = next((look for look in looks(total) if look >= reach), total)
    return total if look > max(FIRST_WINDOW, _NEARLY_ALL * total) else look
