import pytest

from benchmarks import live


@pytest.fixture(autouse=True)
def key(provider, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(live, "POLL_SECONDS", 0)


def test_nothing_is_sent_without_spend(provider):
    with pytest.raises(SystemExit, match="2"):
        live.main([])
    assert provider.requests == []


def test_a_provider_that_keeps_its_contract_passes_within_the_cap(provider, capsys, monkeypatch):
    # With no latency, a reply comes in one piece.
    monkeypatch.setattr("arena_core.demo.provider.CHUNK_EVERY_S", 0.0005)
    monkeypatch.setenv("OPENROUTER_SPENT_KEY", "spent")
    provider.set(pace=0.01, spent_key="spent")
    assert live.main(["--spend"]) == 0
    assert capsys.readouterr().out.count("\npass ") == 15
    assert 0 < provider.stats()["cost_usd"] < live.MOST_USD
    assert provider.requests[-1]["provider"]["zdr"] is True


def test_a_provider_that_serves_nothing_fails_every_paid_check(provider, capsys):
    provider.set(credit_calls=0)
    assert live.main(["--spend"]) == 1
    said = capsys.readouterr().out
    assert (said.count("\nFAIL "), said.count("\nskip ")) == (11, 1)
