from arena_core.scoring.teaching import Regraded, measure, risk

AGREED = [("resolve",) * 3] * 12 + [("nao",) * 3] * 12
MENDED, BROKEN = ("nao", "resolve", "nao"), ("nao", "nao", "resolve")


def rows(verdicts, now=1.0):
    return [Regraded(str(n), *said, 1.0, now) for n, said in enumerate(verdicts)]


def test_later_tries_need_more_proof_and_all_share_five_percent():
    five = rows(AGREED + [MENDED] * 5)
    assert [measure(five, n).outcome for n in (1, 3)] == ["better", "unproven"]
    assert measure(rows(AGREED + [BROKEN] * 6)).outcome == "worse"
    assert 0.049 < sum(map(risk, range(1, 1000))) < 0.05


def test_many_labels_on_one_scenario_count_once():
    found = measure(rows(AGREED) + [Regraded("same", *MENDED)] * 20)
    assert (found.outcome, found.labels, found.scenarios, found.before) == ("unproven", 44, 25, 96)


def test_a_judge_that_passes_everything_is_not_recommended():
    lenient = [("resolve", "nao", "resolve")] * 20 + [("nao", "resolve", "resolve")] * 4
    found = measure(rows(lenient))
    assert (found.outcome, found.before, found.recommended) == ("undiscerning", 0, False)


def test_a_cheaper_judge_is_held_to_the_worst_case():
    few = measure(rows(AGREED, now=0.5), other_judge=True)
    assert (few.outcome, few.saving_per_thousand_usd) == ("unproven", 500)
    enough = AGREED + AGREED[: few.more_scenarios]
    assert measure(rows(enough, now=0.5), other_judge=True).outcome == "cheaper"
    erratic = AGREED + [MENDED, BROKEN] * 4
    more = measure(rows(erratic, now=0.5), other_judge=True).more_scenarios
    assert measure(rows((erratic * 20)[: 32 + more], 0.5), other_judge=True).outcome == "cheaper"
    assert measure(rows(enough, now=1), other_judge=True).outcome == "unproven"
    assert measure(rows(enough, now=0.5)).outcome == "unproven"  # shorter guidance must be better
