"""The cases: ours, which are model-labelled, and pairs of answers that people rated."""

import csv
import tomllib
from dataclasses import dataclass
from pathlib import Path

from arena_core.domain.verdict import Verdict
from arena_core.i18n import Language

HALVES = ("tuning", "held_out")
# A rating of 3, in the middle of the scale, says neither that it is right nor that it is wrong.
_RATINGS: dict[Verdict, tuple[str, ...]] = {"resolve": ("4", "5"), "nao": ("1", "2")}
_PAIRS_EACH = 24


@dataclass(frozen=True)
class Case:
    kind: str
    language: Language
    context: str
    question: str
    reference: str
    answer: str
    verdict: Verdict


def written(half: str) -> list[Case]:
    text = Path(__file__).with_name(f"{half}.toml").read_text("utf-8")
    return [Case(**one) for one in tomllib.loads(text)["case"]]


def rated(file: Path, half: str) -> list[Case]:
    """Every other row. Few pairs are rated low, so only the first of each verdict are taken."""
    with file.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))[HALVES.index(half) :: 2]
    return [
        Case("rated", "pt", "", row["question"], row["first_answer"], row["second_answer"], verdict)
        for verdict, ratings in _RATINGS.items()
        for row in [row for row in rows if row["equivalent"] in ratings][:_PAIRS_EACH]
    ]
