"""Under Saúde, every request that leaves is recorded and searched."""

import json
import re
import secrets

import pytest

from arena_core.domain.playground import Tryout
from arena_core.domain.prompt import NewPrompt
from arena_core.services import jobs, playground, prompts, results
from tests.demo_jobs import config, finished, given, resumed

HEALTH = {"area": "saude"}
CPF, PHONE, EMAIL = "529.982.247-25", "(11) 98765-4321", "maria.silva@example.com"
# Only the word before it says that this is a phone, and an answer repeats it without that word.
LANDLINE = "33334444"
OTHERS = ["11.222.333/0001-81", "12.ABC.345/01DE-35", "700 0000 0000 0005", "01310-100"]
VALUES = [CPF, PHONE, EMAIL, LANDLINE, *OTHERS]
PROMPT = f"Atenda o paciente. Nosso número é {PHONE}; a taxa é R$ 1.250,00."
SCENARIOS = [
    {
        "question": f"Qual é o ramal da ouvidoria para o caso {n}? Meu CPF é {CPF}.",
        "productContext": (
            f"Use o telefone.\n{LANDLINE} é o ramal da ouvidoria, com {EMAIL}.\n{'; '.join(OTHERS)}"
        ),
        "rubric": f"Cita {EMAIL}.",
    }
    for n in range(20)
]


@pytest.fixture(autouse=True)
def fixed_salt(monkeypatch):
    """The stand-ins are part of each request, so they seed what the simulated models say."""
    monkeypatch.setattr(secrets, "token_bytes", lambda _size=None: b"salt 0")


def sent(provider):
    """The text of all requests, once each is known to be routed and free of identifiers."""
    for body in provider.requests:
        routing = body["provider"]
        assert (routing["zdr"], routing["data_collection"]) == (True, "deny")
        assert routing["only"] == ["sim"]
    text = json.dumps([provider.requests, provider.headers], ensure_ascii=False)
    assert [one for one in VALUES if one in text or re.sub(r"\W", "", one) in text] == []
    return text


def stand_ins(text, kind):
    return set(re.findall(rf"\[{kind}_\w{{8}}\]", text))


def test_a_comparison_sends_no_identifier_and_keeps_its_stand_ins_when_resumed(provider):
    seeded = {"scenarioSeed": SCENARIOS[:4], "scenarioBrief": f"A clínica atende em {PHONE}."}
    provider.set(credit_calls=12)
    job = finished(config(prefix="sim", compliance=HEALTH, **seeded), provider.key)
    assert job.stopped_reason == "credit"
    before = stand_ins(sent(provider), "CPF")
    provider.reset()
    provider.set(credit_calls=None)
    assert resumed(job, provider.key).status == "finished"
    assert len(before) == 1 and stand_ins(sent(provider), "CPF") == before

    record = results.record(job.id)
    idle = {role for role, cost in record["costByRole"].items() if not cost["calls"]}
    assert idle == {"customer", "rewriter"}
    answers = " ".join(one["text"] for stage in record["stages"] for one in stage["responses"])
    assert LANDLINE in answers and EMAIL in answers
    assert not stand_ins(json.dumps(record), "[A-Z]+")


def test_a_training_sends_no_identifier_and_its_champion_keeps_the_real_ones(provider):
    fields = {"customStages": SCENARIOS, "basePrompt": PROMPT, "iterations": 2, "minGain": 0}
    job = finished(config("training", "sim", compliance=HEALTH, **fields), provider.key)
    text = sent(provider)
    assert "arena:trial" in text and "R$ 1.250,00" in text
    assert len(stand_ins(text, "PHONE")) == 2
    champion = results.result(job.id)["championPrompt"]
    assert champion.startswith(PROMPT) and champion != PROMPT


def test_a_playground_call_sends_no_identifier(provider):
    prompt = prompts.create(
        NewPrompt(name="Ouvidoria", body="O ramal da ouvidoria é {{ramal}}. {{nome}}")
    )
    message = f"Qual é o ramal da ouvidoria? O telefone {LANDLINE} serve? Meu CPF é {CPF}."
    variables = {"ramal": LANDLINE, "nome": "Zulmira"}
    tryout = {"models": ["sim/premium"], "variables": variables, "message": message}
    played = playground.run(prompt.id, Tryout.parse({**tryout, "compliance": HEALTH}), provider.key)
    assert len(stand_ins(sent(provider), "PHONE")) == 1
    assert "Zulmira" not in sent(provider)
    assert LANDLINE in played.answers[0].text


def test_deleting_a_run_leaves_no_text_in_the_files_of_an_open_database(home):
    def stored(word):
        return any(word.encode() in file.read_bytes() for file in home.glob("arena.db*"))

    job = finished(config(theme="Xavante", customStages=given(5, rubric="Zulmira " * 900)))
    words = ("Xavante", "Zulmira", "Protocolo")  # the last is in every answer
    assert all(map(stored, words))
    jobs.delete(job.id)
    assert not any(map(stored, words))
