"""Grouping failed trials by their likely cause, by code, so that it costs no call and no wait."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from arena_core.domain.checks.stored import split
from arena_core.domain.text import folded
from arena_core.domain.verdict import VALUE
from arena_core.engine.trial_text import Case

Terms = dict[str, float]  # a text's words, weighted so that the squares add up to 1

_ALIKE = 0.3  # the mean cosine with a group from which a trial joins it
_STEM = re.compile(r"\b\w{4,6}")  # enough to join a word's forms, in any language with spaces
_READ_CHARS = 1000


def by_cause(cases: Sequence[Case]) -> list[list[Case]]:
    """Those that broke a veto first, then the groups that lose most points. Time grows with the
    square of the cases."""
    uses = Counter(case.trial.failed_check for case in cases)
    groups: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        groups[_known_cause(case, uses)].append(case)
    alike = _with_like_reasons(groups.pop("", []))

    def weight(group: list[Case]) -> tuple[bool, float]:
        vetoed = any(criterion.veto for case in group for criterion in case.broken)
        return vetoed, sum(1 - VALUE[case.verdict] for case in group)

    return sorted([*groups.values(), *alike], key=weight, reverse=True)


def _known_cause(case: Case, uses: Counter[str | None]) -> str:
    if case.broken:
        return f"criterion {max(case.broken, key=lambda one: one.veto).name}"
    if check := case.trial.failed_check:
        # A value that only one scenario expects says less than the kind of check.
        return f"check {check if uses[check] > 1 else split(check).name}"
    return ""


def _with_like_reasons(cases: Sequence[Case]) -> list[list[Case]]:
    texts = [case.reason or case.scenario.question for case in cases]
    stems = [set(_STEM.findall(folded(text[:_READ_CHARS]))) for text in texts]
    spread = Counter(stem for own in stems for stem in own)
    terms = [_weighted(own, spread, len(cases)) for own in stems]
    groups: list[list[int]] = []
    for at, own in enumerate(terms):
        likeness = [sum(_cosine(own, terms[other]) for other in one) / len(one) for one in groups]
        if (best := max(likeness, default=0)) >= _ALIKE:
            groups[likeness.index(best)].append(at)
        else:
            groups.append([at])
    return [[cases[at] for at in group] for group in groups]


def _weighted(stems: set[str], spread: Counter[str], texts: int) -> Terms:
    """Words that every reason uses count for little. Sorted, so that sums round alike."""
    weights = {stem: math.log((texts + 1) / spread[stem]) for stem in sorted(stems)}
    length = math.hypot(*weights.values())
    return {stem: weight / length for stem, weight in weights.items()}


def _cosine(one: Terms, other: Terms) -> float:
    return sum(weight * other.get(stem, 0) for stem, weight in one.items())
