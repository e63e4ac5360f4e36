import pytest

from arena_core.demo import caching
from arena_core.demo.provider import complete, through_cache
from arena_core.demo.request import Refused

MARK = {"cache_control": {"type": "ephemeral"}}


@pytest.fixture
def send(monkeypatch):
    """Gives the tokens read and written, and the price of the input as a share of the listed."""
    caches = caching.Caches()

    def call(model, at, question="Oi", tokens=2048, marked=True, **more):
        monkeypatch.setattr(caching, "monotonic", lambda: at)
        system = [{"type": "text", "text": "abc " * tokens, **(MARK if marked else {})}]
        messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
        body = {"model": f"sim/{model}", "messages": messages, **more}
        usage = through_cache(complete(body), body, caches, pace=1).usage
        details = usage.get("prompt_tokens_details", {})
        share = (usage["cost"] * 1e6 - usage["completion_tokens"] * 1.5) / (0.5 * tokens)
        read, written = (details.get(name, 0) for name in ("cached_tokens", "cache_write_tokens"))
        return read, written, round(share, 2)

    return call


@pytest.mark.parametrize(
    ("model", "miss", "hit"),
    [
        ("m80-marker", (0, 2048, 1.25), (2048, 0, 0.1)),
        ("m80-automatic", (0, 0, 1), (2048, 0, 0.25)),
    ],
)
def test_an_entry_is_read_from_its_first_token_until_it_expires(send, model, miss, hit):
    times = (0, 0, 200, 400, 701)
    charged = [send(model, at, f"{n}", session_id="s") for n, at in enumerate(times)]
    assert charged == [miss, miss, hit, hit, miss]


@pytest.mark.parametrize(
    ("model", "how"),
    [("m80-marker", {"marked": False}), ("m80-automatic", {"tokens": 1000}), ("long-marker", {})],
)
def test_nothing_is_cached_without_a_marker_or_under_the_minimum(send, model, how):
    assert {send(model, at, session_id="s", **how) for at in (0, 60)} == {(0, 0, 1)}


def test_without_a_session_each_endpoint_writes_its_own(send):
    written = [send("m80-marker", 20 * n, f"Pergunta {n}")[1] for n in range(12)]
    assert sum(map(bool, written)) == caching.ENDPOINTS


def test_a_fifth_marker_is_refused():
    parts = [{"type": "text", "text": "Oi", **MARK}] * 5
    with pytest.raises(Refused, match="At most 4"):
        complete({"model": "sim/m80-marker", "messages": [{"role": "user", "content": parts}]})
