import json
from collections import Counter

import pytest

from arena_core.domain.contestant import CompetitorConfig, ManualVariant
from arena_core.engine.authors.duplicates import Questions
from arena_core.errors import Conflict
from arena_core.services import extending, results
from tests.demo_jobs import BASE_PROMPT, bought, config, finished, given, resumed


def sent_to(provider, model):
    return [body for body in provider.requests if body["model"] == model]


def test_a_comparison_goes_from_a_theme_to_a_winner_and_costs_what_was_billed(provider):
    job = finished(config(prefix="sim", stages=30), provider.key)
    report, bill = results.run(job.id), provider.stats()
    assert (job.status, report.decision.winner) == ("finished", "sim/premium")
    assert report.results.order == ["sim/premium", "sim/balanced", "sim/tiny"]
    assert report.results.standings[0].id == "sim/premium"
    assert report.costs.total_usd == pytest.approx(bill["cost_usd"])
    # The provider takes the writer's and the judge's probes for answers.
    calls = Counter(bill["by_role"])
    calls.update(competitor=-2, datagen=1, judge=1)
    assert {r: c.calls for r, c in report.costs.by_role.items() if c.calls} == calls
    assert bill["repeated"] == 0


def test_judges_never_see_a_model_name_or_the_prompt_under_test(provider):
    finished(config("variation", "sim"), provider.key)
    shown = json.dumps(
        [body["messages"] for body in sent_to(provider, "sim/judge")], ensure_ascii=False
    )
    assert "Rubric".lower() in shown
    assert "sim/" not in shown
    assert BASE_PROMPT not in shown


def test_every_prompt_gets_the_context_and_its_variables_literally(provider):
    scenarios = given(2, vars={"nome": "{{context}} \\1"})
    finished(
        config(
            "variation",
            "sim",
            basePrompt=BASE_PROMPT + " Nome: {{ nome }}.",
            customStages=scenarios,
        ),
        provider.key,
    )
    systems = [body["messages"][0]["content"] for body in sent_to(provider, "sim/m50")]
    assert len(systems) == 10
    assert all("Nome: {{context}} \\1." in text and "\n\nRegra " in text for text in systems)


def test_given_scenarios_come_first_and_keep_their_references(provider):
    seed = given(2, reference="Sim, pode.")
    job = finished(config(prefix="sim", stages=5, scenarioSeed=seed, duels=False), provider.key)
    specs = [stage["spec"] for stage in results.record(job.id)["stages"]]
    assert specs[:2] == seed
    assert [spec["origin"] for spec in specs[2:]] == ["ai"] * 3
    assert provider.stats()["by_role"] == {
        "datagen": 1 + 3,  # the categories first
        "gabarito": 3,
        "competitor": 15,
        "judge": 15,
    }


def test_near_duplicates_are_found_by_word_order():
    questions = Questions()
    questions.add("Preciso de jejum para o exame de sangue amanhã cedo?")
    assert questions.like("preciso de JEJUM para o exame de urina, hoje à")  # 7 of 10 words
    assert not questions.like("Preciso de jejum para o exame, hoje à noite, doutora?")  # 6 of 10
    assert not questions.like("cedo amanhã sangue de exame o para jejum de Preciso")


def test_listwise_judging_makes_one_call_a_judge_and_pass(provider):
    judges = ["sim/judge", "sim/judge-2"]
    wanted = config(prefix="sim", referenceJudging=None, judgeModelIds=judges, judgePasses=2)
    report = results.run(finished(wanted, provider.key).id)
    assert provider.stats()["by_role"] == {"datagen": 7, "competitor": 18, "judge": 24}
    assert report.results.missing == 0
    assert sum(row.points for row in report.results.points) == 6 * 2 * (2 + 1 + 0)


def test_a_lone_valid_answer_ranks_first_and_gets_a_verdict(provider):
    provider.set(model_faults={"sim/premium": "moderation", "sim/balanced": "moderation"})
    job = finished(config(prefix="sim", referenceJudging=False, stages=1), provider.key)
    judge = results.record(job.id)["stages"][0]["judge"]
    assert judge["rankedContestantIds"][0] == "sim/tiny"
    assert judge["judges"][0]["verdicts"][0]["contestantId"] == "sim/tiny"


@pytest.mark.parametrize("shortcut", [True, False])
def test_differing_verdicts_decide_a_duel_without_a_call(provider, shortcut):
    report = results.run(finished(config(prefix="sim", duelShortcut=shortcut), provider.key).id)
    verdicts, duels = report.results.verdicts, report.results.duels
    level = sum(
        verdicts[duel.scenario][duel.a] == verdicts[duel.scenario][duel.b] for duel in duels
    )
    assert 0 < level < len(duels) == 18
    assert provider.stats()["by_role"]["duel"] == 2 * (level if shortcut else 18)


def test_a_thinking_model_still_gives_a_full_answer():
    entries = [{"modelId": "demo/thinker", "reasoningLevel": level} for level in ("high", "off")]
    job = finished(config(competitorModelIds=None, competitorConfigs=entries, maxOutputTokens=500))
    thinking, direct = sorted(results.scenario(job.id, 0).answers, key=lambda a: -a.tokens_out)
    assert thinking.contestant_id == "llm__demo-thinker__high__tdef"
    assert thinking.tokens_out > 900 > direct.tokens_out
    assert (thinking.status, thinking.truncated) == ("ok", False)


def test_a_failed_check_needs_no_judge_and_checks_alone_can_judge(provider):
    wanted = config(prefix="sim", customStages=given(3), checks=["contains:impossível"])
    job = finished(wanted.changed(duels=False), provider.key)
    assert "judge" not in provider.stats()["by_role"]
    assert {(a.verdict, a.failed_check) for a in results.scenario(job.id, 0).answers} == {
        ("nao", "contains:impossível")
    }
    provider.reset()
    job = finished(
        wanted.changed(judge_model_ids=[], checks=["not-contains:impossível"]), provider.key
    )
    assert provider.stats()["by_role"] == {"competitor": 9}
    assert set(results.run(job.id).results.scores.values()) == {100}


def test_a_race_drops_the_beaten_and_stops_when_decided():
    report = results.run(finished(config(strategy="race", thrifty=True, stages=200)).id)
    left = report.results.gradebook.left_after
    assert report.decision.winner == "demo/premium"
    assert 10 <= left["demo/tiny"] <= left["demo/balanced"] < 100
    assert report.costs.by_role["competitor"].calls == left["demo/tiny"] + 2 * left["demo/balanced"]
    assert report.costs.by_role["duel"].calls == 0


@pytest.mark.parametrize("strategy", ["full", "race"])
def test_a_new_contestant_pays_only_for_its_own_answers(provider, strategy):
    job = finished(config(prefix="sim", duels=False, strategy=strategy), provider.key)
    provider.reset()
    bought(extending.adding(job.id, CompetitorConfig(model_id="sim/budget"), provider.key))
    assert provider.stats()["by_role"] == {"competitor": 6, "judge": 6}
    assert len(results.run(job.id).results.scores) == 4


def test_a_prompt_can_join_a_finished_prompt_test(provider):
    job = finished(config("variation", "sim", duels=False), provider.key)
    provider.reset()
    newcomer = ManualVariant(label="Curto", system_prompt="Seja breve.")
    bought(extending.adding(job.id, newcomer, provider.key))
    assert provider.stats()["by_role"] == {"competitor": 6, "judge": 6}


def test_the_scenarios_that_would_settle_it_are_offered_once(provider):
    close = config(prefix="sim", competitorModelIds=["sim/m80", "sim/m50"], stages=8, duels=False)
    job = finished(close.changed(budget_usd=1), provider.key)
    offer = extending.settling(job.id, provider.key)
    more, price = offer.more_scenarios, offer.plan.estimate
    provider.reset()
    assert bought(offer).status == "finished"
    assert provider.stats()["by_role"]["competitor"] == 2 * more
    assert price.low <= provider.stats()["cost_usd"] <= price.high
    with pytest.raises(Conflict):
        extending.settling(job.id, provider.key)


@pytest.mark.parametrize("mode", ["compare", "variation", "training"])
def test_running_a_finished_job_again_buys_nothing(provider, mode):
    job = finished(config(mode, "sim"), provider.key)
    before = results.result(job.id)
    provider.reset()
    assert results.result(resumed(job, provider.key).id) == before
    assert provider.stats()["received"] == 0
