"""Training that reads its failures, in the world that hides rules."""

import json

import pytest

from arena_core.demo import hidden, learning
from arena_core.domain.call import Reply
from arena_core.domain.criteria import Criterion
from arena_core.domain.scenario import Scenario
from arena_core.engine.authors.grouping import by_cause
from arena_core.engine.authors.rewriter import Brief
from arena_core.engine.strategies import proposals
from arena_core.engine.trial_text import Case
from arena_core.scoring.pareto import Candidate, worth_keeping
from arena_core.services import results, summary
from arena_core.store.trials import GradedTrial
from tests.asking import rewriter
from tests.demo_jobs import BASE_PROMPT, config, finished, resumed

PROMPT = hidden.book()["prompt"]


def bookshop(prefix="demo", **fields):
    own = {"customStages": hidden.scenarios(16, 1), "stages": 16, "holdoutRatio": 0}
    own |= {"basePrompt": PROMPT, "optimizerModelId": f"{prefix}/learner", "iterations": 2}
    return config("training", prefix, **own | fields)


def rivals(job):
    rounds = results.record(job.id)["runIds"]
    return [one for id in rounds for one in results.record(id)["contestants"][1:]]


@pytest.fixture
def racing(monkeypatch):
    """From the first round, as for a prompt that is mostly right."""
    monkeypatch.setattr(proposals, "_MOSTLY_WRONG", 0)


def test_a_weak_prompts_edits_run_as_one_until_a_round_is_lost():
    job = finished(bookshop())
    first, second = rivals(job)
    assert [first["label"], second["label"]] == ["Edit 1.1", "Edit 2.1"]
    stated = sum(one.statement in first["systemPrompt"] for one in hidden.rules())
    assert stated > learning.MOST_LEARNT

    lost = rivals(finished(bookshop(optimizerModelId="demo/learner-null", iterations=3)))
    assert "technique" in [one["origin"]["kind"] for one in lost]


def test_edits_mend_different_causes_and_are_merged(provider, racing):
    job = finished(bookshop("sim", houseRules="Nunca prometa brindes."), provider.key)
    sent = (one["messages"][-1]["content"] for one in provider.requests)
    asked = [text for text in sent if "<arena:prompt>" in text]
    assert len(asked) >= 10
    for part in ("Nunca prometa brindes.", "<arena:answer>", "<arena:reference>", "<arena:reason>"):
        assert all(part in text for text in asked)
    first = {one["label"]: one for one in rivals(job)[:6]}
    origins = [one["origin"] for one in first.values()]
    assert [one["kind"] for one in origins] == [*["edit"] * 4, "technique", "merge"]
    aimed_at = [position for one in origins[:4] for position in one["scenarios"]]
    assert len(aimed_at) == len(set(aimed_at))

    def rules(label):
        return {one for one in hidden.rules() if one.statement in first[label]["systemPrompt"]}

    parts = list(map(rules, origins[5]["sources"]))
    assert rules("Merge 1") == set().union(*parts) and rules("Merge 1") not in parts
    result = results.result(job.id)
    assert hidden.true_score(result["championPrompt"]) > hidden.true_score(PROMPT) + 20
    assert origins[0]["diagnosis"] == hidden.book()["vague"]
    for promoted, said in zip(result["promotions"], summary.of(job).course, strict=True):
        assert promoted["label"] in said and promoted["origin"].get("diagnosis", "") in said


def test_neither_buying_ahead_nor_a_stop_changes_what_a_training_decides(provider, racing):
    def decided(job):
        return rivals(job), results.result(job.id)["championPrompt"]

    thrifty = decided(finished(bookshop("sim", thrifty=True), provider.key))
    provider.reset()
    provider.set(credit_calls=88)  # in the step after the first merge
    job = finished(bookshop("sim"), provider.key)
    assert job.stopped_reason == "credit"
    provider.set(credit_calls=None)
    assert decided(resumed(job, provider.key)) == thrifty
    assert provider.stats()["repeated"] == 0


def test_a_users_choice_of_techniques_and_of_not_reading_failures_holds(provider):
    wanted = bookshop("sim", techniqueIds=["cot", "format"], feedbackDriven=False)
    tried = rivals(finished(wanted, provider.key))
    assert {one["techniqueId"] for one in tried if "techniqueId" in one} == {"cot", "format"}
    assert "edit" not in {one["origin"]["kind"] for one in tried}
    asked = json.dumps([one for one in provider.requests if "learner" in one["model"]])
    assert "Pedido" not in asked


def test_a_rewrite_that_copies_an_answer_never_runs(monkeypatch, racing):
    def copy(request):
        answer = request.user.partition("<arena:reference>\n")[2].partition("\n")[0]
        return json.dumps({"diagnosis": "", "edits": [{"old": "", "new": f"Diga: {answer}"}]})

    monkeypatch.setattr(learning, "edit", copy)
    job = finished(bookshop(customStages=hidden.scenarios(6, 1), stages=6))
    dropped = results.record(results.record(job.id)["runIds"][0])["droppedVariants"]
    assert [one["reason"].partition(":")[0] for one in dropped] == [
        "It copied a scenario's question or answer"
    ] * 4


@pytest.mark.parametrize(
    ("reply", "added"),
    [
        ('```json\n{"diagnosis": "d", "edits": [{"old": "", "new": "Cite o prazo."}]}\n```', True),
        ('{"edits": {"new": "Cite o prazo."}}', True),
        ('{"edits": ["Cite o prazo."]}', True),
        (f"{BASE_PROMPT}\nCite o prazo.", True),
        ('{"diagnosis": "d", "edits": [{"old": "Atenda o paciente"}]}', False),
        ('{"diagnosis": "d", "edits": []}', False),
        ("Eu sugiro que você cite o prazo nas respostas, sempre que for possível.", False),
    ],
)
def test_a_weak_models_edit_is_read_or_refused(reply, added):
    found = rewriter(config("training")).read(Brief(BASE_PROMPT), Reply(reply), set())
    if added:
        assert (found.prompt, found.rejection) == (f"{BASE_PROMPT}\nCite o prazo.", None)
    else:
        assert found.rejection.reason == "no_edits"


def test_a_correction_of_the_answer_is_no_edit_of_the_prompt():
    trial = GradedTrial(*[None] * 19)._replace(scenario=0, text="Chega amanhã.")
    brief = Brief(BASE_PROMPT, causes=[[Case(Scenario(question="Quando?"), trial, "nao")]])
    reply = Reply('{"edits": [{"old": "Chega amanhã.", "new": "Chega em cinco dias."}]}')
    assert rewriter(config("training")).read(brief, reply, set()).rejection.reason == "no_edits"


def test_failures_are_grouped_by_criterion_check_and_like_reasons():
    def case(at, reason=None, check=None, broken=()):
        trial = GradedTrial(*[None] * 19)._replace(
            scenario=at, verdict="nao", explanation=reason, failed_check=check
        )
        return Case(Scenario(question="?"), trial, "nao", broken)

    cases = [
        case(0, "A resposta contou o prazo em dias corridos."),
        case(1, "A resposta não pediu a nota fiscal."),
        case(2, "A resposta errou o prazo: são dias úteis, e não corridos."),
        *(case(at, check=f"equals:{at}") for at in (3, 4, 5)),
        case(6, "Indicou remédio.", broken=[Criterion(name="Saúde", rule="Não.", veto=True)]),
    ]
    groups = [[one.trial.scenario for one in group] for group in by_cause(cases)]
    assert groups == [[6], [3, 4, 5], [0, 2], [1]]


def test_only_rewrites_that_are_best_somewhere_are_kept():
    scores = {
        "once": {0: 0, 1: 1},
        "twice": {0: 1, 2: 1},
        "dominated": {0: 0.5},
        "costly": {1: 1, 3: 0, 4: 0},
    }
    candidates = [Candidate(label, "", "", own) for label, own in scores.items()]
    kept = worth_keeping(candidates, {0: 0, 1: 0, 2: 0, 3: 1, 4: 1})
    assert [one.label for one in kept] == ["twice", "once"]
