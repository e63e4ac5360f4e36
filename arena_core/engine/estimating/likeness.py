"""Foreseeing a figure of a job from what it was in earlier ones, by how alike they are.

A figure is a score: 0 where the quote thought it likely, in standard deviations of the quote. It is
taken to be a sum of effects (of the team, the model, the subject, the prompts, chance), which two
jobs share where they agree. That is a Gaussian process. How much subjects, prompts and reruns
matter differs from team to team, so several sizes of each are weighed by how well they explain
the history. What the history cannot tell, such as the effect of a first change of prompt, stays
as wide as it began.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena_core.domain.usage import Span

Matrix = NDArray[np.float64]

EDGE = 1.645  # standard deviations: nine figures in ten lie within it
BETWEEN_CALLS = 0.6  # the standard deviation of the logarithm of a model's lengths in one job

# Variances. With no history they add up to about 1, which is the quote's own range.
_TEAM, _MODEL, _LEVEL = 0.3, 0.25, 0.1
_SUBJECT, _PROMPTS, _ON_ONE_MODEL = 0.15, 0.15, 0.25  # the last is a share of the other two
_JOB, _LINE, _CALL = 0.02, 0.01, 0.5
_SIZES = {0.25: 0.25, 0.6: 0.35, 1.3: 0.35, 3.0: 0.05}  # of an effect, and how usual each is
_FADING_DAYS = 365  # models and teams change: this far apart, two jobs share a third as much

_ENDS = (0.05, 0.5, 0.95)
_NORMAL = np.array([NormalDist().inv_cdf((n + 0.5) / 99) for n in range(99)])
_SCALES = np.array(list(product(_SIZES, repeat=3))) ** 2
_ODDS = np.log(list(product(_SIZES.values(), repeat=3))).sum(axis=1)


class Case(NamedTuple):
    job: str
    days_ago: int
    model: str  # or several, between spaces, for a figure that is their average
    level: str
    subject: str
    prompts: str
    calls: float  # that its figure is the average of


def foresee(seen: Sequence[Case], scores: Sequence[float], wanted: Sequence[Case]) -> Matrix:
    """A low, a likely and a high score for each wanted case."""
    if not seen:
        return np.tile([-EDGE, 0, EDGE], (len(wanted), 1))
    return _foresee(tuple(seen), tuple(scores), tuple(wanted))


@lru_cache(maxsize=256)  # a wizard asks the same at each rerun
def _foresee(seen: tuple[Case, ...], scores: tuple[float, ...], wanted: tuple[Case, ...]) -> Matrix:
    n, known = len(seen), np.array(scores)
    together = _covariances([*seen, *wanted])
    among, across = together[:, :n, :n], together[:, :n, n:]
    sides = np.concatenate([np.broadcast_to(known[:, None], (len(among), n, 1)), across], axis=2)
    solved = np.linalg.solve(among, sides)
    fit = _ODDS - (solved[:, :, 0] @ known + np.linalg.slogdet(among)[1]) / 2
    weights = np.exp(fit - fit.max())
    weights /= weights.sum()

    means = np.einsum("gnw,gn->gw", across, solved[:, :, 0])
    explained = np.einsum("gnw,gnw->gw", across, solved[:, :, 1:])
    variances = np.einsum("gww->gw", together[:, n:, n:]) - explained
    # The mixture's own quantiles: an unlikely large size would swell its variance.
    draws = means[:, :, None] + np.sqrt(variances)[:, :, None] * _NORMAL
    odds = np.broadcast_to(weights[:, None, None], draws.shape)
    return np.quantile(draws, _ENDS, axis=(0, 2), weights=odds, method="inverted_cdf").T


def independent(a: Matrix, b: Matrix) -> Matrix:
    """The product of two ranges (low, likely, high) that are seldom both at their ends."""
    if not (likely := a[1] * b[1]):
        return a * b
    with np.errstate(divide="ignore"):
        away = np.hypot(np.log(a / a[1]), np.log(b / b[1]))
    return np.asarray(likely * np.exp(away * [-1, 0, 1]))


def total(lines: Sequence[tuple[Span, Span]], together: float) -> Matrix:
    """The range of a bill, from each line's calls and their price. A look or a round moves the
    calls of all lines at once. `together` is the correlation between two lines' prices."""
    calls, each = np.reshape(lines, (-1, 2, 3)).swapaxes(0, 1)
    by_calls = each[:, 1] @ calls
    if not (likely := by_calls[1]):
        return np.asarray((calls * each).sum(axis=0))
    away = calls[:, [1]] * (each - each[:, [1]]) / likely
    strays = np.sqrt(together * away.sum(axis=0) ** 2 + (1 - together) * (away**2).sum(axis=0))
    return independent(by_calls, (1 + strays * [-1, 0, 1]).clip(min=0))


def _covariances(cases: Sequence[Case]) -> Matrix:
    """One matrix for each choice of sizes."""
    job, days, model, level, subject, prompts, calls = map(np.array, zip(*cases, strict=True))
    lasting = np.exp(-abs(days[:, None] - days) / _FADING_DAYS)
    one_model = _shared(model.tolist())
    of_work = 1 + _ON_ONE_MODEL * one_model
    fixed = _TEAM + one_model * (_MODEL + _LEVEL * _same(level))
    scaled = [
        _SUBJECT * _same(subject) * of_work * lasting,
        _PROMPTS * _same(prompts) * of_work * lasting,
        _JOB * _same(job) + np.diag(_LINE + _CALL / calls),
    ]
    return np.asarray(fixed * lasting + np.tensordot(_SCALES, scaled, axes=1))


def _same(values: Matrix) -> Matrix:
    return np.asarray(values[:, None] == values, dtype=float)


def _shared(models: Sequence[str]) -> Matrix:
    fields = [one.split(" ") for one in models]
    names = sorted({name for field in fields for name in field})
    shares = np.array([[(name in field) / len(field) for name in names] for field in fields])
    return np.asarray(shares @ shares.T)
