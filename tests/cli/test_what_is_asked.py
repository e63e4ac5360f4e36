"""What contestants, judges and generators are sent, and what comes of a reply that was cut."""

import json

import pytest

from tests.demo_jobs import BASE_PROMPT, given

FIELD = {"competitorModelIds": ["sim/premium", "sim/tiny"], "judgeModelIds": ["sim/judge"]}


@pytest.fixture
def run(arena, provider, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)

    def start(command="compare", **fields):
        config = {"theme": "Clínica", "stages": 1, "duels": False, **FIELD, **fields}
        (tmp_path / "config.json").write_text(json.dumps(config))
        return arena(f"{command} --config config.json --budget 5 --json")

    return start


def sent(provider, *models):
    return [body["messages"] for body in provider.requests if body["model"] in models]


def test_a_comparison_gives_its_prompt_to_every_model_and_to_no_judge(run, provider):
    assert run(customStages=given(2), basePrompt=BASE_PROMPT).code == 0
    systems = [messages[0]["content"] for messages in sent(provider, "sim/premium", "sim/tiny")]
    assert sorted(systems) == [f"{BASE_PROMPT}\n\nRegra {n}." for n in (0, 0, 1, 1)]
    assert BASE_PROMPT not in str(sent(provider, "sim/judge"))


def test_a_column_reaches_only_those_whose_template_names_it(run, provider):
    values = {"label": "GABARITO", "plano": "Ouro", "item": "geladeira", "prazo": "trinta"}
    case = {"question": "Troco a {{item}}?", "rubric": "Diz {{prazo}} dias.", "vars": values}
    run(customStages=[case], basePrompt="Plano {{plano}}.", referenceJudging=True)
    assert sent(provider, "sim/tiny") == [
        [
            {"role": "system", "content": "Plano Ouro."},
            {"role": "user", "content": "Troco a geladeira?"},
        ]
    ]
    for messages in sent(provider, "sim/judge"):
        assert all(word in str(messages) for word in ("Ouro", "geladeira", "Diz trinta dias."))
    assert "GABARITO" not in str(provider.requests)


def test_a_scenario_that_nothing_can_grade_is_refused_before_spending(run, provider):
    cases = given(5, checks=["contains:{{esperado}}"], vars={"esperado": ""})
    assert "its checks are blank" in run(customStages=cases, judgeModelIds=[]).error["message"]
    more = {"scenarioSeed": cases, "stages": 6, "datagenModelId": "sim/writer"}
    refused = run(**more, checks=["contains:{{esperado}}"]).error["message"]
    assert "esperado, which generated scenarios lack" in refused
    unjudged = run(datagenModelId="sim/writer", judgeModelIds=[], checks=["equals:{{reference}}"])
    assert "needs a judge" in unjudged.error["message"]
    assert not provider.requests


def test_the_second_listwise_pass_can_change_a_verdict(run, arena):
    def verdicts(passes):
        noisy = {"judgeModelIds": ["sim/judge-noisy"], "judgePasses": passes}
        id = run(customStages=given(30), **noisy).data["runId"]
        stages = arena("runs show --json", id).data["run"]["stages"]
        return [stage["judge"]["verdictByContestant"] for stage in stages]

    assert verdicts(1) != verdicts(2)


@pytest.mark.parametrize(
    ("theme", "named"),
    [
        ("Atendimento de uma clínica de exames", "Brazilian Portuguese"),
        ("Customer service of a medical testing clinic", "English"),
        ("Atendimento em inglês de uma clínica de exames", None),
    ],
)
def test_the_generator_is_told_the_themes_language(run, provider, theme, named):
    assert run(theme=theme, datagenModelId="sim/writer").code == 0
    asked = sent(provider, "sim/writer")[0][1]["content"]
    assert f"Write every text in {named}" in asked if named else "Write every" not in asked


def test_a_scenario_in_another_language_is_not_used(run, arena):
    theme = "Atención al cliente de una tienda de muebles y electrodomésticos"
    done = run(theme=theme, datagenModelId="sim/writer")  # which cannot write Spanish
    assert done.code == 1
    assert "No scenario could be generated" in done.error["message"]


def test_scenarios_like_the_given_ones_are_written_from_them_and_not_the_theme(run, provider):
    own = {"scenarioSeed": given(2), "stages": 3, "likeGiven": True}
    run(theme="planilha_final_v2", datagenModelId="sim/writer", **own)
    asked = sent(provider, "sim/writer")[0][1]["content"]
    assert all(case["question"] in asked for case in given(2))
    assert "planilha" not in asked


def test_a_training_whose_model_never_answers_stops_before_any_rewrite(run, provider):
    provider.set(model_faults={"sim/m50": "moderation"})
    own = {"contestantModelId": "sim/m50", "optimizerModelId": "sim/writer"}
    own |= {"mode": "training", "basePrompt": BASE_PROMPT, "competitorModelIds": None}
    done = run("train", customStages=given(6), **own)
    assert done.code == 1
    assert "moderation" in done.error["message"]
    assert "rewriter" not in provider.stats()["by_role"]


ONLY_THE_FIRST = {"verdicts": [{"label": "A", "verdict": "resolve"}], "ranking": ["A"]}


def test_only_a_newcomer_is_judged_one_by_one_when_its_list_is_unreadable(
    run, arena, provider, writes
):
    id = run(customStages=given(5), duels=False).data["runId"]
    writes("listwise", lambda request: json.dumps(ONLY_THE_FIRST))
    provider.reset()
    arena("runs extend --model sim/m20 --budget 5", id)
    assert (
        sum("The labels are" not in asked[0]["content"] for asked in sent(provider, "sim/judge"))
        == 5
    )


def test_a_judge_that_cannot_keep_a_list_grades_the_answers_one_by_one(run, provider, writes):
    writes("listwise", lambda request: json.dumps(ONLY_THE_FIRST))
    done = run(customStages=given(5))
    assert "The labels are A, B." in sent(provider, "sim/judge")[0][0]["content"]
    assert done.data["decision"]["comparisons"][0]["n"] == 5


def test_the_same_answer_is_judged_once_and_gets_one_verdict(run, provider, writes):
    writes("answer", lambda request: "Pode, sim.")
    done = run(customStages=given(20), judgeModelIds=["sim/judge-noisy"])
    assert {str(asked).count("Pode, sim.") for asked in sent(provider, "sim/judge-noisy")} == {1}
    assert done.data["decision"]["comparisons"][0]["n"] == 20
    assert len(set(done.data["judgeScoreByContestant"].values())) == 1
