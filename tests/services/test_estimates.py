"""The estimate learns from earlier jobs, and the projection from the run so far."""

import pytest
from sqlalchemy import update

from arena_core.domain.call import Ask, Failure, Reply, opening
from arena_core.domain.contestant import CompetitorConfig
from arena_core.domain.usage import Span
from arena_core.engine.estimating.likeness import EDGE, Case, foresee, total
from arena_core.engine.tally import Tally
from arena_core.services import (
    baselines,
    checking,
    extending,
    planning,
    projection,
    regrading,
    watching,
)
from arena_core.store.database import writing
from arena_core.store.tables import JobRow
from tests.demo_jobs import bought, config, finished, given, resumed

MODELS = ["demo/premium", "demo/thinker"]


def cases(count=12, **fields):
    scenarios = given(count, reference="Sim, em jejum.")
    usual = {"customStages": scenarios, "stages": count, "competitorModelIds": MODELS}
    return config(**usual | {"duels": False} | fields)


def priced(config):
    return planning.plan(config).estimate


def span(estimate):
    return estimate.high / estimate.low


def test_history_narrows_the_range_round_the_bill_and_keeps_the_budget(provider):
    blind = priced(cases())
    bills = [watching.spent(finished(cases(count))) for count in (10, 11, 12)]
    learned = priced(cases())
    assert span(learned) < 3 < span(blind)
    assert learned.low < bills[-1] < learned.high
    assert learned.suggested_budget >= blind.suggested_budget
    assert learned.wire()["basis"] == {
        "jobs": 3,
        "calls": 4 * 33,
        "sameWork": True,
        "unseenModelIds": [],
    }

    other = priced(cases(theme="Cobrança", basePrompt="Explique em detalhe."))
    assert span(other) > 1.3 * span(learned) and not other.basis.same_work
    deeper = [{"modelId": id, "reasoningLevel": "high"} for id in MODELS]
    unseen = priced(cases(competitorModelIds=None, competitorConfigs=deeper)).basis
    assert "demo/thinker" in unseen.unseen_model_ids
    # The same models, as a provider serves them.
    assert not priced(config(prefix="sim")).basis.jobs

    with writing() as db:
        db.exec(update(JobRow).values(started_at="2001-01-01T00:00:00.000Z"))
    assert priced(cases()) == blind


def test_what_one_address_served_teaches_no_other(provider, monkeypatch):
    wanted = config(prefix="sim", customStages=given(2, reference="Sim."), stages=2, duels=False)
    finished(wanted, provider.key)
    assert priced(wanted).basis.jobs == 1
    monkeypatch.setenv("OPENROUTER_BASE_URL", provider.url.replace("127.0.0.1", "localhost"))
    assert priced(wanted).basis.jobs == 0


def test_answers_cut_by_a_cap_do_not_pass_for_short_ones(writes):
    writes("answer", lambda request: f"{request.key} " + "palavra " * 300)
    models = {"competitorModelIds": ["demo/premium"]}
    blind = priced(cases(**models)).by_role["competitor"]
    finished(cases(maxOutputTokens=50, **models))
    assert priced(cases(**models)).by_role["competitor"] == pytest.approx(blind, rel=0.05)


def test_failed_and_unreported_calls_give_no_lengths():
    tally = Tally(planning.plan(cases()).gateway.models, ())
    ask = Ask("competitor", "demo/thinker", opening(None, "Oi?"), 100)
    for reply in (
        Reply("x" * 39, tokens_in=5, tokens_out=500, cost_usd=1),
        Reply("x" * 999, accuracy="unknown"),
        Reply(failure=Failure("rate_limit")),
        Reply(failure=Failure("capped"), tokens_in=5, tokens_out=100, cost_usd=2),
    ):
        tally.sent(ask)
        tally.settled(ask, reply)
    (used,) = tally.lines
    assert (used.calls, used.measured, used.usd, used.under_way) == (2, 1, 3, 0)
    assert (used.written, used.thought) == pytest.approx((10, 490))


def test_the_range_holds_how_much_jobs_differ_and_widens_with_age():
    def deviation(scores, days=0, subject="new"):
        seen = (Case(str(n), days, "m", "", str(n), "p", 1000) for n in range(len(scores)))
        wanted = Case("", 0, "m", "", subject, "p", 1000)
        ((low, _likely, high),) = foresee(list(seen), scores, [wanted])
        return (high - low) / (2 * EDGE)

    alike, apart = (0.1, 0, -0.1) * 3, (1, 0, -1) * 3
    assert deviation(apart) > 0.7 > 0.3 > deviation(alike)
    assert deviation(apart, subject="0") < 0.6 * deviation(apart)
    assert deviation(alike, days=300) > 2 * deviation(alike)


def test_the_run_so_far_corrects_a_history_that_no_longer_holds(writes):
    finished(cases(10))
    writes("answer", lambda request: f"{request.key} " + "palavra " * 400)
    wanted = cases(24, budgetUsd=0.25)
    before, job = priced(wanted), finished(wanted)
    final = projection.final_cost(job, watching.spent(job))
    bill = watching.spent(resumed(job, no_budget=True))
    assert job.stopped_reason == "budget" and before.high < final.low < bill < final.high
    assert final.likely == pytest.approx(bill, rel=0.1)


def test_a_regrading_is_priced_without_the_verdicts_that_it_will_reuse():
    job = finished(cases(4, reuse=True))
    changes = regrading.Changes(judge_model_ids=["demo/judge-2"])
    first = regrading.offer(job.id, changes).plan.estimate
    finished(cases(4, reuse=True, judgeModelIds=["demo/judge-2"]))
    again = regrading.offer(job.id, changes).plan.estimate
    assert first.point > 0 and first.reused_usd is None
    assert again.point == pytest.approx(0, abs=1e-9) and again.reused_usd > 0


def test_a_check_pays_for_its_answers_and_may_reuse_every_verdict():
    job = finished(cases(4, competitorModelIds=["demo/premium"], reuse=True))
    bought(baselines.creating("SAC", job.id))
    offer = checking.offer("SAC")
    least = {one.line.role: one.expected_calls.low for one in offer.plan.quote.lines}
    assert least["judge"] == 0 < least["competitor"]
    estimate = offer.plan.estimate
    assert estimate.reused_usd is None  # no answer of a check is known beforehand
    assert estimate.low <= watching.spent(bought(offer)) <= estimate.high


def test_an_extension_is_priced_without_the_references_that_it_will_reuse():
    shared = {"customStages": given(16), "referenceModelId": "demo/writer", "reuse": True}
    rivals = ["demo/premium", "demo/m20"]
    race = finished(cases(16, competitorModelIds=rivals, strategy="race", thrifty=True, **shared))
    newcomer = CompetitorConfig(model_id="demo/balanced")
    first = extending.adding(race.id, newcomer).plan.estimate
    finished(cases(16, competitorModelIds=["demo/tiny"], **shared))
    again = extending.adding(race.id, newcomer).plan.estimate
    assert first.by_role["gabarito"] > 0  # for the scenarios that the race ended without
    assert again.by_role["gabarito"] == pytest.approx(0, abs=1e-9) and again.reused_usd > 0


def test_lines_err_apart_in_price_and_together_in_calls():
    by_price, by_calls = (Span(9, 9, 9), Span(1, 2, 3)), (Span(6, 9, 12), Span(2, 2, 2))
    assert total([by_price] * 4, together=0) == pytest.approx([54, 72, 90])
    assert total([by_price] * 4, together=1) == pytest.approx([36, 72, 108])
    assert total([by_calls] * 4, together=0) == pytest.approx([48, 72, 96])
    low, _likely, high = total([(by_calls[0], by_price[1])], together=1)
    assert 6 < low < 9 and 27 < high < 36
    assert total([], together=1).tolist() == [0, 0, 0]


def test_conversations_that_end_alike_narrow_the_calls_expected():
    talks = [one | {"user": {"goal": one["question"], "maxTurns": 5}} for one in given(4)]
    wanted = cases(4, customStages=talks)
    blind = priced(wanted)
    bills = [watching.spent(finished(wanted)) for _ in range(3)]
    learned = priced(wanted)
    assert span(learned) < 3 < span(blind)
    assert learned.low < bills[-1] < learned.high


def test_a_race_that_could_not_buy_ahead_may_end_early_and_thrift_stays_cheaper():
    race = {"strategy": "race", "competitorModelIds": ["demo/premium", "demo/tiny"]}
    job = finished(cases(32, budgetUsd=0.03, **race))
    final = projection.final_cost(job, watching.spent(job))
    assert job.stopped_reason == "budget"
    assert final.low <= watching.spent(resumed(job, budget_usd=0.1)) < final.likely / 2
    paces = priced(cases(32, **race)).paces
    assert paces.thrifty.usd <= paces.fast.usd
