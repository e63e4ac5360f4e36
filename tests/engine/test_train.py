import json

import pytest

from arena_core.demo.provider import prompt_skill
from arena_core.domain.call import Failure, Reply
from arena_core.engine.authors.rewriter import Brief
from arena_core.engine.strategies.training import split
from arena_core.services import drafting, jobs, results
from tests.asking import rewriter
from tests.demo_jobs import BASE_PROMPT, config, finished, given, resumed

PARENT = "Atenda {{nome}} com cuidado e informe o telefone 3333-0000 ao final."


def trained(wanted, key=None):
    return results.training(finished(wanted, key).id)[0]


def test_training_improves_the_prompt_and_the_holdout_says_by_how_much():
    training = trained(config("training", stages=100, customStages=given(100, reference="Sim.")))
    assert prompt_skill(training.champion_prompt) > 0
    assert (training.outcome, training.holdout.gap.n) == ("confirmed", 50)
    assert training.job.score == training.holdout.gap.mean


def test_the_holdout_reaches_no_rewriter_and_is_answered_once_by_each_side(provider):
    scenarios = given(20, reference="Sim.")
    training = trained(
        config("training", "sim", customStages=scenarios, iterations=3), provider.key
    )
    sent = [(b["model"], json.dumps(b["messages"], ensure_ascii=False)) for b in provider.requests]
    rewrites = " ".join(text for model, text in sent if model == "sim/writer")
    taught = {at for at, one in enumerate(scenarios) if one["question"] in rewrites}
    assert taught
    assert not taught & training.held_out
    for at in training.held_out:
        assert sum(m == "sim/m50" and scenarios[at]["question"] in text for m, text in sent) == 2
    assert provider.stats()["repeated"] == 0


def test_a_scenario_given_twice_is_never_on_both_sides():
    parts = split(config("training", customStages=given(20) * 2).experiment, 0.5)
    assert sorted(parts.training + parts.holdout) == list(range(20))


def test_techniques_rotate_between_rounds():
    wanted = config("training", iterations=2, stages=40, contestantModelId="demo/m20")
    training = trained(wanted.changed(feedback_driven=False))
    used = [
        [one.technique_id for one in results.run(done.run_id).results.gradebook.contestants][1:6]
        for done in training.rounds
    ]
    assert used[0][:4] == ["persona", "cot", "constraints", "format"]
    assert len({*used[0], *used[1]}) == 10


def test_with_no_scenarios_to_spare_a_gain_is_never_confirmed():
    training = trained(config("training", stages=12, customStages=given(12, reference="Sim.")))
    assert any(one.promoted for one in training.rounds)
    assert (training.outcome, training.holdout_run) == ("unconfirmed", None)


def test_a_champion_that_loses_on_the_holdout_is_not_recommended():
    scenarios = given(20, reference="Sim.")
    wanted = config("training", customStages=scenarios, optimizerModelId="demo/writer-null")
    for theme in range(30):  # each theme holds other scenarios out
        training = trained(wanted.changed(theme=f"Clínica {theme}", iterations=2))
        if training.holdout and training.holdout.regressed:
            break
    assert training.best_prompt != BASE_PROMPT
    assert (training.outcome, training.champion_prompt) == ("keep", BASE_PROMPT)


def test_a_rewriter_that_always_fails_ends_with_the_original(provider):
    provider.set(model_faults={"sim/writer": "moderation"})
    training = trained(config("training", "sim", customStages=given(20)), provider.key)
    assert (training.job.status, training.outcome) == ("finished", "keep")
    assert training.ended_because == "no_rewrites"
    assert [row.rejected for row in results.run(training.runs[0].id).rejected] == ["failed"] * 5


def test_a_rewriter_that_is_down_leaves_the_training_resumable(provider):
    provider.set(model_faults={"sim/writer": "down"})
    job = finished(config("training", "sim", customStages=given(20)), provider.key)
    assert (job.stopped_reason, job.outcome, jobs.can_resume(job)) == ("service", "no_result", True)
    provider.set(model_faults={})
    assert resumed(job, provider.key).status == "finished"
    assert provider.stats()["repeated"] == 0


def test_a_budget_that_ends_mid_round_still_pays_for_the_holdout():
    wanted = config("training", stages=40, contestantModelId="demo/m20")
    budget = 0.8 * results.result(finished(wanted).id)["totalCostUsd"]
    training = trained(wanted.changed(budget_usd=budget))
    assert (training.job.status, training.ended_because) == ("finished", "budget")
    assert not jobs.can_resume(training.job)
    assert training.holdout.gap.n == 20
    before = results.result(training.job.id)
    assert before["totalCostUsd"] <= budget
    after = results.result(resumed(training.job, no_budget=True).id)
    assert after["totalCostUsd"] == before["totalCostUsd"]  # no round may follow the holdout


def test_with_no_base_prompt_one_is_drafted_as_the_control():
    training = trained(config("training", basePrompt=None, iterations=2))
    assert training.base == drafting.draft(
        drafting.Draft(task=training.job.theme, model="demo/writer")
    )


def test_a_rewrite_that_breaks_a_rule_is_tried_twice_and_never_runs(provider):
    job = finished(config("variation", "sim", maxPromptChars=len(BASE_PROMPT)), provider.key)
    assert job.stopped_reason == "no_prompts"
    assert [row.rejected for row in results.run(job.id).rejected] == ["too_long"] * 4
    assert provider.stats()["by_role"]["rewriter"] == 8


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(PARENT + " Seja breve."), None),
        (Reply(f"```\n{PARENT} Seja breve.\n```"), None),
        (Reply(PARENT + " Seja", truncated=True), "cut_off"),
        (Reply(failure=Failure("empty")), "too_short"),
        (Reply("{{nome}} 3333-0000"), "too_short"),
        (Reply(PARENT.replace(" e ", "  e\n")), "duplicate"),
        (Reply(PARENT.replace("{{nome}}", "o paciente")), "variables"),
        (Reply(PARENT + " Use {{data}}."), "variables"),
        (Reply(PARENT.replace("3333-0000", "3333 0000")), "passage"),
        (Reply(PARENT + " x" * 30), "too_long"),
    ],
)
def test_rewrites_are_held_to_the_rules(reply, reason):
    wanted = config("variation", basePrompt=PARENT, keepPassages=["3333-0000"], maxPromptChars=100)
    found = rewriter(wanted).read(Brief(PARENT, "cot"), reply, set()).rejection
    assert (found and found.reason) == reason
