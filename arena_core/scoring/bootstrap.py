"""The one statistical test: a bootstrap over scenarios, padded with one imagined loss.

The padding keeps small samples honest: without it, five lucky scenarios look like certainty.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

ALPHA = 0.025  # one-sided
MIN_PAIRS = 5
_RESAMPLES = 10_000
_SEED = 1337
_IMAGINED_LOSS = -0.5
_FULL_LOSS = -1.0

Scores = Mapping[int, float]  # one contestant's verdict values, by scenario


@lru_cache(maxsize=65_536)
def _resample(counts: tuple[tuple[float, int], ...], alpha: float) -> tuple[float, float]:
    import numpy as np  # late, so that listing runs stays quick

    # Drawing counts of the few distinct values takes the same time at any sample size.
    values, weights = np.array(counts).T
    n = int(weights.sum())
    means = np.random.default_rng(_SEED).multinomial(n, weights / n, _RESAMPLES) @ values / n
    return float(np.quantile(means, alpha, method="inverted_cdf")), float(np.mean(means <= 1e-9))


def _low_and_p(values: Collection[float], pad: float, alpha: float = ALPHA) -> tuple[float, float]:
    # Rounded, so that equal means of repeats count as one value.
    counts = Counter[float]()
    for value, times in Counter((*values, pad)).items():
        counts[round(value, 12)] += times
    return _resample(tuple(sorted(counts.items())), alpha)


@dataclass(frozen=True)
class Gap:
    """How far one contestant is ahead of another, in points, on the scenarios they share."""

    n: int
    mean: float
    interval: tuple[float, float] | None  # 95%; None under MIN_PAIRS, where there is no test
    p: float | None

    def proven(self, alpha: float = ALPHA) -> bool:
        return self.p is not None and self.p <= alpha


def differences(a: Scores, b: Scores) -> list[float]:
    """A scenario that either side has no verdict for is left out, never filled in."""
    return [value - b[scenario] for scenario, value in a.items() if scenario in b]


def mean_points(values: Collection[float]) -> float:
    return 100 * sum(values) / len(values) if values else 0.0


def p_value(a: Scores, b: Scores, by: float = 0) -> float:
    """That `a` leads by more than `by` points; 1 where there is no test."""
    d = [value - by / 100 for value in differences(a, b)]
    return _low_and_p(d, _IMAGINED_LOSS - by / 100)[1] if len(d) >= MIN_PAIRS else 1


def worst_case(d: Collection[float], alpha: float = ALPHA) -> float | None:
    """The lowest plausible mean of these differences, in points. The imagined loss is a full one,
    or a candidate that now and then fails outright would pass on a sample that missed it."""
    return round(100 * _low_and_p(d, _FULL_LOSS, alpha)[0], 2) if len(d) >= MIN_PAIRS else None


def gap(a: Scores, b: Scores) -> Gap:
    d = differences(a, b)
    if len(d) < MIN_PAIRS:
        return Gap(len(d), mean_points(d), None, None)
    low, p = _low_and_p(d, _IMAGINED_LOSS)
    high = 0.0 - _low_and_p([-value for value in d], _IMAGINED_LOSS)[0]
    return Gap(len(d), mean_points(d), (100 * low, 100 * high), p)


def score_interval(values: Collection[float]) -> tuple[float, float] | None:
    """The 95% interval of one contestant's score."""
    if len(values) < MIN_PAIRS:
        return None
    low = _low_and_p(values, 0.0)[0]
    high = 0.0 - _low_and_p([-value for value in values], -1.0)[0]
    return 100 * low, 100 * high
