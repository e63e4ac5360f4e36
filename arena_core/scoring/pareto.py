"""Rewrites that lost their round, and are still the best on some scenarios."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena_core.scoring.bootstrap import Scores
from arena_core.scoring.halving import gain


@dataclass(frozen=True)
class Candidate:
    label: str
    prompt: str
    parent: str  # the champion that it was written to beat
    scores: Scores  # on the scenarios that it reached


def worth_keeping(candidates: Sequence[Candidate], champion: Scores) -> list[Candidate]:
    """Those that beat the champion on a scenario where none does better, and that do not lose to
    it overall. The one with most such scenarios comes first."""
    best = {at: max((one.scores.get(at, 0) for one in candidates), default=0) for at in champion}

    def wins(one: Candidate) -> int:
        return sum(champion[at] < one.scores.get(at, 0) == best[at] for at in champion)

    kept = [one for one in candidates if wins(one) and gain(one.scores, champion) >= 0]
    return sorted(kept, key=wins, reverse=True)
