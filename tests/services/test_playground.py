import asyncio
import json
import os
import shutil
import subprocess
import sys
import threading
import time

import pytest

from arena_core.domain.playground import Tryout
from arena_core.domain.prompt import NewPrompt
from arena_core.errors import InvalidInput, KeyRefused, NoCredit, Unreachable
from arena_core.services import jobs, playground, preferences, prompts

AWKWARD = (
    'It\'s "quoted" $HOME ${USER} $(echo run) `echo run` !! %s {a} C:\\1\\n \\\n'
    "JSON\n'''\n\"\"\"\n\tação 日本語 😀 \x1b[2J \x9b \u2028 end\r\n"
)


def create(body="Cliente: {{msg}} / {{nome}}", **fields):
    return prompts.create(NewPrompt(name="Support", body=body, **fields)).id


def test_a_value_goes_in_character_for_character_and_the_request_is_kept(provider):
    msg = 'recebi "Olá {{nome}}" {# em C:\\1'
    tryout = Tryout(models=["sim/tiny"], variables={"msg": msg, "nome": "Ana"})
    played = playground.run(id := create(), tryout, provider.key)
    [sent] = provider.requests
    assert sent["messages"] == [{"role": "user", "content": f"Cliente: {msg} / Ana"}]
    assert played.requests == {"sim/tiny": sent}
    assert played.job.id.startswith(f"prompt-{id}-")
    assert played.cost_usd == pytest.approx(provider.stats()["cost_usd"])


def test_with_a_message_the_prompt_is_the_system_prompt_of_the_default_model():
    played = playground.run(create(default_model="demo/tiny"), Tryout(message="Oi"))
    assert played.requests["demo/tiny"]["messages"] == [
        {"role": "system", "content": "Cliente: {{msg}} / {{nome}}"},
        {"role": "user", "content": "Oi"},
    ]
    assert played.answers[0].simulated


def test_a_session_keeps_the_exchange_rate_of_its_day():
    id, tryout = create(), Tryout(models=["demo/tiny"])
    for rate in (None, 5.0):
        preferences.set_brl_rate(str(rate or ""))
        playground.run(id, tryout)
    preferences.set_brl_rate("9")
    newer, older = (played.answers[0] for played in playground.history(id))
    assert newer.cost_brl == pytest.approx(5 * newer.cost_usd) and newer.cost_usd > 0
    assert older.wire()["costBrl"] is None


def test_a_failed_model_shows_its_cause_beside_the_others(provider):
    provider.set(model_faults={"sim/tiny": "moderation"})
    id = create()
    good, bad = playground.run(id, Tryout(models=["sim/budget", "sim/tiny"]), provider.key).answers
    assert (good.status, bad.status) == ("ok", "error") and good.text
    assert bad.error.startswith("Blocked by moderation")
    with pytest.raises(playground.NoAnswer, match="moderation"):
        playground.run(id, Tryout(models=["sim/tiny"]), provider.key)


def test_no_key_no_credit_and_the_operators_cap_each_stop_it(provider, monkeypatch):
    id, tryout = create(), Tryout(models=["sim/premium"])
    with pytest.raises(KeyRefused):
        playground.run(id, tryout)
    provider.set(credit_calls=0)
    with pytest.raises(NoCredit):
        playground.run(id, tryout, provider.key)
    provider.reset()
    monkeypatch.setenv("ARENA_MAX_RUN_USD", "0.000001")
    with pytest.raises(NoCredit, match="budget"):
        playground.run(id, tryout, provider.key)
    assert provider.requests == []


def test_an_lgpd_area_masks_personal_data_before_it_leaves():
    tryout = {"models": ["demo/tiny"], "message": "CPF 529.982.247-25"}
    played = playground.run(create(), Tryout.parse({**tryout, "compliance": {"area": "saude"}}))
    sent = played.requests["demo/tiny"]["messages"][1]["content"]
    assert sent.startswith("CPF ") and "529.982.247-25" not in sent


def test_variables_cannot_blow_a_prompt_up():
    tryout = Tryout(models=["demo/tiny"], variables={"a": "x" * 200_000})
    with pytest.raises(InvalidInput, match="variables"):
        playground.start(create("{{a}}" * 6000), tryout)


def test_live_text_is_the_whole_answer_so_far(monkeypatch):
    text, seen = "start " + "word " * 400, threading.Event()

    async def stream(*_call):
        yield {"choices": [{"delta": {"content": text}}]}
        await asyncio.to_thread(seen.wait, 30)
        yield {"choices": [{"delta": {}, "finish_reason": "stop"}]}

    monkeypatch.setattr("arena_core.demo.provider.stream", stream)
    job = playground.start(create(), Tryout(models=["demo/tiny"]))
    while not (answer := playground.get(job.id).answers[0]).text and not answer.error:
        time.sleep(0.02)
    seen.set()
    jobs.wait(job.id)
    assert (answer.status, answer.text) == ("running", text)


def test_a_session_outlives_its_prompt_and_deleting_it_erases_its_text(home):
    id = create("a secret recipe {{a}}")
    job = playground.run(id, Tryout(models=["demo/tiny"], variables={"a": "secret value"})).job
    prompts.delete(id)
    assert "secret recipe" in str(playground.get(job.id).requests)
    jobs.delete(job.id)
    assert not any(b"secret " in file.read_bytes() for file in home.glob("arena.db*"))


@pytest.mark.parametrize(
    ("language", "program"), [("curl", ["sh"]), ("python", [sys.executable, "-S", "-"])]
)
def test_an_exported_snippet_runs_as_it_is(provider, language, program):
    if language == "curl" and not shutil.which("curl"):
        pytest.skip("curl is not on the PATH")
    tryout = Tryout(models=["sim/tiny"], variables={"a": AWKWARD}, message=AWKWARD)
    code = playground.snippet(id := create(AWKWARD + "{{a}}"), tryout, language)
    env = {**os.environ, "OPENROUTER_API_KEY": provider.key, "no_proxy": "*"}
    done = subprocess.run(program, input=code.encode(), env=env, capture_output=True, check=True)
    [sent] = provider.requests
    assert [message["content"] for message in sent["messages"]] == [AWKWARD * 2, AWKWARD]
    assert sent == json.loads(playground.snippet(id, tryout, "json"))
    assert done.stdout.strip() and provider.key not in code


def test_a_snippet_keeps_the_cap_and_the_routing_that_were_tried(provider):
    tryout = Tryout(models=["sim/thinker"], max_tokens=250, compliance={"area": "saude"})
    playground.run(id := create(), tryout, provider.key)
    [tried], exported = provider.requests, json.loads(playground.snippet(id, tryout, "json"))
    assert exported["max_tokens"] == tried["max_tokens"] > 250
    assert exported["provider"] == tried["provider"] and exported["provider"]["zdr"] is True


def test_offline_there_is_a_snippet_unless_it_needs_routing():
    tryout, id = Tryout(models=["a/b"], max_tokens=250), create()
    assert json.loads(playground.snippet(id, tryout, "json"))["max_tokens"] == 250
    with pytest.raises(Unreachable):
        playground.snippet(id, tryout.changed(compliance={"area": "saude"}), "json")
