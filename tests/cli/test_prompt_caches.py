import json
import sqlite3
from contextlib import closing

import pytest

from tests.demo_jobs import config, finished, given

MANUAL = "\n".join(f"Regra {n}: confirme o pedido médico antes de agendar." for n in range(200))


@pytest.fixture
def run(arena, provider, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)
    provider.set(pace=0.01)  # so that calls sent together miss together

    def call(kind, **fields):
        usual = {
            "stages": 1,
            "competitorModelIds": [f"sim/m80-{kind}", "sim/m80"],
            "judgeModelIds": [f"sim/judge-{kind}"],
            "duels": False,
            "budgetUsd": 5,
        }
        file = tmp_path / "config.json"
        file.write_text(json.dumps(config(prefix="sim", **usual | fields).wire()))
        provider.reset()
        result = arena("compare --json -c", file).data
        assert result["totalCostUsd"] == pytest.approx(provider.stats()["cost_usd"])
        return result

    return call


def rows(home, query):
    with closing(sqlite3.connect(home / "arena.db")) as db:
        return db.execute(query).fetchall()


def text(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def prices_are_the_listed_ones(home):
    prices = rows(home, "SELECT cost_usd, (tokens_in * 0.5 + tokens_out * 1.5) / 1e6 FROM trial")
    return prices and all(price == pytest.approx(listed) for price, listed in prices)


@pytest.mark.parametrize("kind", ["marker", "automatic"])
def test_a_shared_manual_is_read_from_the_cache_by_every_role(run, kind, home, provider, arena):
    result = run(kind, customStages=given(10, productContext=MANUAL))
    misses = f"""SELECT role, sum(cached_tokens = 0) FROM v_calls
        WHERE model LIKE '%{kind}' GROUP BY role"""
    found = dict(rows(home, misses))
    assert found.pop("judge") <= 3  # verdicts start one by one, so sharing shows later
    assert found == {"competitor": 1, "gabarito": 1}
    assert result["promptCache"]["savedUsd"] > 0.7 * result["totalCostUsd"]
    assert prices_are_the_listed_ones(home)
    assert "prompt caches saved" in arena("runs show", result["runId"]).out

    cached, plain = (
        [one for one in provider.requests if one["model"] == f"sim/m80{suffix}"]
        for suffix in (f"-{kind}", "")
    )
    assert {text(one["messages"][0]) for one in cached + plain} == {MANUAL}
    assert len({one["session_id"] for one in cached}) == 1
    assert ("cache_control" in json.dumps(cached)) == (kind == "marker")
    assert "session_id" not in json.dumps(plain) and "cache_control" not in json.dumps(plain)


def test_a_shared_prompt_is_marked_before_each_scenarios_own_context(run, home, provider):
    run("marker", basePrompt=MANUAL, customStages=given(4))
    written = "SELECT count(*) FROM v_calls WHERE role = 'competitor' AND cache_write_tokens > 0"
    assert rows(home, written) == [(1,)]
    sent = [one["messages"][0] for one in provider.requests if one["model"] == "sim/m80-marker"]
    assert sorted(map(text, sent)) == [f"{MANUAL}\n\nRegra {n}." for n in range(4)]


def test_what_no_other_call_reads_is_not_marked(run, provider):
    own = [{"question": "Posso?", "productContext": f"{n}{MANUAL}"} for n in range(4)]
    run("marker", customStages=own, judgeModelIds=["sim/judge"])
    assert "cache_control" not in json.dumps(provider.requests)


def test_each_turn_reads_the_conversation_so_far(run, home, provider):
    script = given(1, productContext=MANUAL, followUps=["E o preço?", "Obrigado."])
    run("marker", customStages=script)
    turns = """SELECT cached_tokens, cache_write_tokens, tokens_in FROM call
        WHERE model = 'sim/m80-marker' ORDER BY seq"""
    first, second, last = rows(home, turns)
    assert first[:2] == (0, first[2])
    assert second[:2] == (first[2], second[2] - first[2])
    assert last[:2] == (second[2], 0)
    assert prices_are_the_listed_ones(home)


def test_a_reused_answer_keeps_its_uncached_price(run, home):
    fields = {"basePrompt": MANUAL, "customStages": given(3), "current": "sim/m80-marker"}
    run("marker", **fields, reuse=True)
    second = run("marker", **fields, reuse=True)
    assert second["reusedByRole"]["competitor"] == 3 and "promptCache" not in second
    assert prices_are_the_listed_ones(home)


def test_a_resumed_conversation_keeps_its_uncached_price(arena, provider, monkeypatch, home):
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)
    provider.set(credit_calls=2)
    script = given(1, productContext=MANUAL, followUps=["E o preço?", "Obrigado."])
    fields = {"competitorModelIds": ["sim/m80-marker"], "stages": 1, "budgetUsd": 5}
    job = finished(config(prefix="sim", customStages=script, **fields), provider.key)
    assert job.stopped_reason == "credit"
    provider.set(credit_calls=None)
    result = arena("runs resume --json", job.id).data
    assert result["totalCostUsd"] == pytest.approx(provider.stats()["cost_usd"])
    assert prices_are_the_listed_ones(home)
