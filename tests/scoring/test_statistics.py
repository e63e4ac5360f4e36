import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from arena_core.domain.experiment import Rewriting, Training
from arena_core.scoring import halving
from arena_core.scoring.bootstrap import gap, score_interval
from arena_core.scoring.decision import decide, rank, scenarios_to_settle
from arena_core.scoring.racing import clearly_beaten, looks

values = st.sampled_from([0.0, 0.5, 1.0])


def row(*verdicts):
    return dict(enumerate(verdicts))


def grids(contestants=3):
    rows = st.lists(st.tuples(*[values] * contestants), min_size=1, max_size=40)
    return rows.map(lambda r: {f"c{i}": row(*(one[i] for one in r)) for i in range(contestants)})


def test_twenty_ties_leave_seven_points_of_doubt():
    found = gap(row(*[1] * 20), row(*[1] * 20))
    assert found.mean == 0
    assert found.interval == pytest.approx((-7.14, 7.14), abs=0.01)
    assert not found.proven()


def test_under_five_pairs_there_is_no_test():
    found = gap(row(1, 1, 1, 1), row(0, 0, 0, 0))
    assert (found.mean, found.interval, found.p, found.proven()) == (100, None, None, False)


def test_the_interval_agrees_with_scipy_on_the_padded_sample():
    rng = np.random.default_rng(1)
    a, b = rng.choice([0, 0.5, 1], 200, p=[0.1, 0.2, 0.7]), rng.choice([0, 0.5, 1], 200)
    theirs = stats.bootstrap((np.append(a - b, -0.5),), np.mean, method="percentile", rng=rng)
    low = gap(row(*a), row(*b)).interval[0]
    assert low == pytest.approx(100 * theirs.confidence_interval.low, abs=0.6)


def test_a_missing_verdict_drops_the_scenario_from_the_pair():
    assert gap({0: 1, 1: 1, 2: 0}, {0: 1, 1: 1}).mean == 0


def test_missing_the_hard_scenarios_does_not_make_a_leader():
    skipped, thorough = row(1, 1, 0.5), row(1, 1, 1, 0, 0, 0)
    assert (
        rank({"skipped": skipped, "thorough": thorough}, ["skipped", "thorough"])[0] == "thorough"
    )


@given(grids(2))
def test_a_gap_is_the_mirror_of_its_reverse(grid):
    there, back = gap(grid["c0"], grid["c1"]), gap(grid["c1"], grid["c0"])
    assert there.mean == pytest.approx(-back.mean)
    assert not (there.proven() and back.proven())
    if there.interval:
        assert there.interval == pytest.approx((-back.interval[1], -back.interval[0]))
        assert there.interval[0] <= there.mean <= there.interval[1] or abs(there.mean) > 50


@given(st.lists(values, min_size=5, max_size=60))
def test_a_score_lies_inside_its_interval(verdicts):
    low, high = score_interval(verdicts)
    assert 0 <= low <= 100 * np.mean(verdicts) <= high <= 100
    assert low < high


@given(grids())
def test_the_leader_has_the_best_score_and_wins_only_by_beating_everyone(grid):
    decision = decide(grid, list(grid))
    assert sum(grid[decision.leader].values()) == max(sum(r.values()) for r in grid.values())
    beats_all = all(c.p_value is not None and c.p_value <= 0.025 for c in decision.comparisons)
    assert decision.winner == (decision.leader if beats_all else None)
    assert decision.contenders[0] == decision.leader


def test_an_inconclusive_run_names_no_winner():
    grid = {"a": row(*[1] * 30), "b": row(*[0] * 30)}
    assert decide(grid, ["a", "b"]).winner == "a"
    assert decide(grid, ["a", "b"], inconclusive=True).winner is None


def test_a_rival_with_no_verdicts_cannot_be_beaten():
    decision = decide({"a": row(*[1] * 30), "b": row(*[0] * 30), "c": {}}, ["c", "b", "a"])
    assert (decision.outcome, decision.contenders) == ("undecided", ["a", "c"])


def test_four_equals_on_ten_scenarios_rarely_give_a_winner():
    rng = np.random.default_rng(7)
    winners = 0
    for _ in range(500):
        latent = rng.normal(0, 0.9, 10) + rng.normal(0, 0.78, (4, 10))
        grid = {
            str(i): row(*(((one >= 0) * 1.0 + (one >= -1)) / 2)) for i, one in enumerate(latent)
        }
        winners += decide(grid, list(grid)).outcome == "winner"
    assert winners < 5


def test_more_scenarios_follow_the_formula_or_are_not_offered():
    ahead = gap(row(*[1] * 6, *[0] * 2, *[0.5] * 22), row(*[0] * 6, *[1] * 2, *[0.5] * 22))
    spread = (ahead.mean - ahead.interval[0]) / ahead.mean
    assert scenarios_to_settle(ahead) == np.ceil(30 * (2 * spread**2 - 1))
    assert scenarios_to_settle(gap(row(*[1] * 30), row(*[1] * 30))) is None


def test_a_race_looks_at_ten_and_then_ever_less_often():
    assert list(looks(60)) == [10, 15, 20, 25, 31, 38, 47, 58]
    assert list(looks(10)) == []


def test_a_race_keeps_the_last_rival_until_it_is_beyond_doubt():
    grid = {"a": row(*[1] * 10), "b": row(*[0] * 6, *[1] * 4), "c": row(*[0] * 10)}
    assert 0.001 < gap(grid["a"], grid["b"]).p <= 0.01
    assert clearly_beaten(grid, ["a", "b", "c"]) == ["c"]
    assert clearly_beaten(grid, ["a", "c"]) == ["c"]


def test_halving_drops_a_variant_that_cannot_catch_up():
    champion = row(1, 1, 1, 0.5)
    grid = {"lost": {0: 0.5}, "long": {0: 1}, "short": {0: 1}}
    lengths = {"lost": 1, "long": 90, "short": 10}
    assert halving.best_hopes(grid, lengths, champion, 1, keep=3) == ["short", "long"]
    plan = Training(None, 2, 1, 0.5, 3, True)
    assert halving.steps(plan, 20, 5) == [(5, 4), (1, 10), (1, 15), (1, 20)]
    assert halving.steps(plan, 20, 4)[0] == (4, 5)  # as stopped trainings of 0.1.0 have begun


def test_every_named_technique_gets_a_turn():
    def proposals(number, failures, named=False, reads=True):
        rewriting = Rewriting(None, "", techniques=tuple("abcdefghijk"), techniques_chosen=named)
        return halving.proposals(Training(rewriting, 2, 1, 0.5, 3, reads), number, failures)

    assert {*proposals(0, 9, named=True), *proposals(1, 9, named=True)} == set("abcdefghijk")
    assert proposals(1, 9, reads=False) == list("fghij")
    assert proposals(1, 9) == ["", "", "", "", "b"]
    assert proposals(0, 1) == ["", "a", "b", "c", "d"]
