"""Places and race points: among n ranked, place p earns n − p."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from arena_core.domain.verdict import VALUE, Verdict


@dataclass(frozen=True, slots=True)
class Placing:
    place: int
    points: float


@dataclass(frozen=True)
class PointsRow:
    id: str
    points: float
    mean_place: float | None
    medals: list[int]  # how often first, second, third, …


def placings(merit: Mapping[str, float]) -> dict[str, Placing]:
    """Equals take the best of their places and the mean of their points."""
    ordered = sorted(merit.values(), reverse=True)
    shared = {}
    for value in set(ordered):
        place, tied = ordered.index(value) + 1, ordered.count(value)
        shared[value] = Placing(place, len(ordered) - place - (tied - 1) / 2)
    return {id: shared[value] for id, value in merit.items()}


def consensus(orders: Sequence[Sequence[str]]) -> list[str]:
    """By mean position over several orders of the same ids; ties follow the first."""
    return sorted(orders[0], key=lambda id: sum(order.index(id) for order in orders))


def scenario_placings(
    verdicts: Mapping[str, Verdict], orders: Sequence[Sequence[str]] = ()
) -> dict[str, Placing]:
    """By verdict or, given listwise judges' orders, by those, with failed answers last."""
    if not orders:
        return placings({id: VALUE[verdict] for id, verdict in verdicts.items()})

    def by(order: Sequence[str]) -> dict[str, Placing]:
        return placings({id: -order.index(id) if id in order else -len(order) for id in verdicts})

    each = [by(order) for order in orders]
    return {
        id: Placing(placing.place, sum(judge[id].points for judge in each))
        for id, placing in by(consensus(orders)).items()
    }


def points_table(ids: Sequence[str], scenarios: Iterable[Mapping[str, Placing]]) -> list[PointsRow]:
    taken: dict[str, list[Placing]] = defaultdict(list)
    for scenario in scenarios:
        for id, placing in scenario.items():
            taken[id].append(placing)
    rows = []
    for id in ids:
        places = [placing.place for placing in taken[id]]
        medals = [places.count(place + 1) for place in range(len(ids))]
        points = sum(placing.points for placing in taken[id])
        rows.append(PointsRow(id, points, fmean(places) if places else None, medals))
    last = len(ids) + 1
    return sorted(rows, key=lambda r: (-r.points, r.mean_place or last, -r.medals[0], r.id))
