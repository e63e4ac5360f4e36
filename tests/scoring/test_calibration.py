import csv
import random
from itertools import product
from statistics import fmean

import pytest
from pytest import approx

from arena_core.domain.verdict import VALUE
from arena_core.resources import ROOT
from arena_core.scoring.calibration import agreement, swaps

LLMBAR = ROOT.parent / "shared" / "data" / "evaluation" / "llmbar_judge_verdicts.csv"
# LLMBar picks one of two answers: as a verdict on the first, with no usable pick in the middle.
AS_VERDICT = {"1": "resolve", "": "parcial", "2": "nao"}


def kappa_by_pairing(pairs):
    """From the definition: the mean distance, against that of every possible pairing."""
    judge, human = ([VALUE[verdict] for verdict in side] for side in zip(*pairs, strict=True))
    seen = fmean(abs(a - b) for a, b in zip(judge, human, strict=True))
    return 1 - seen / fmean(abs(a - b) for a, b in product(judge, human))


def test_a_small_table_by_hand():
    pairs = [("resolve", "resolve"), ("resolve", "parcial"), ("parcial", "nao"), ("nao", "nao")]
    found = agreement(pairs)
    assert found.table == [[1, 1, 0], [0, 0, 1], [0, 0, 1]]
    assert (found.exact, found.bias, found.kappa, found.still_needed) == approx((0.5, 25, 0.5, 26))


def test_kappa_is_undefined_when_only_one_verdict_was_ever_given():
    found = agreement([("resolve", "resolve")] * 40)
    assert (found.exact, found.kappa, found.interval) == (1, None, None)


def test_perfect_agreement_on_few_labels_still_leaves_doubt():
    low, high = agreement([(verdict, verdict) for verdict in VALUE] * 4).interval
    assert low < 0.9 < high == 1


def test_the_interval_holds_the_true_kappa_about_95_times_in_100():
    population = [(v, v) for v in VALUE] * 8 + [("resolve", "parcial"), ("parcial", "nao")] * 3
    truth, draw = kappa_by_pairing(population), random.Random(1)
    intervals = [agreement(draw.choices(population, k=50)).interval for _ in range(200)]
    assert 0.9 <= fmean(low <= truth <= high for low, high in intervals) <= 0.99


def test_only_duels_judged_in_both_orders_count():
    assert swaps([("a", "a"), ("a", "b"), ("tie", "b"), (None, None)]) == (3, 2)


@pytest.mark.skipif(not LLMBAR.exists(), reason="the LLMBar verdicts are not here")
@pytest.mark.parametrize(("judge", "accuracy"), [("GPT-4", 0.955), ("ChatGPT", 0.815)])
def test_llmbar(judge, accuracy):
    def pairs_of(rows):
        picks = product(rows, (f"{judge}_original", f"{judge}_swapped"))
        return [(AS_VERDICT[row[pick]], AS_VERDICT[row["human_label"]]) for row, pick in picks]

    rows = list(csv.DictReader(LLMBAR.read_text("utf-8").splitlines()))
    natural = [row for row in rows if row["subset"] == "Natural"]
    assert agreement(pairs_of(natural)).exact == approx(accuracy)
    assert agreement(pairs_of(rows)).kappa == approx(kappa_by_pairing(pairs_of(rows)))
    orders = [(row[f"{judge}_original"], row[f"{judge}_swapped"]) for row in rows]
    changed = orders.count(("1", "2")) + orders.count(("2", "1"))
    named = {"1": "a", "2": "b"}
    assert swaps((named.get(x), named.get(y)) for x, y in orders).changed == changed > 0
