import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_core.domain.call import Ask, opening
from arena_core.gateway import prefixes, prompt_cache
from arena_core.gateway.model_info import ModelInfo
from tests.gateway.conftest import row

PRICES = {
    "prompt": "0.001",
    "completion": "0.002",
    "input_cache_read": "0.0001",
    "input_cache_write": "0.00125",
}
MODEL = row("anthropic/marked") | {"pricing": PRICES}
MANUAL = "Confirme o pedido.\n" * 300


@pytest.fixture
async def call(provider, monkeypatch):
    """Takes a turn, and does `then` with the request in place of sending it."""
    monkeypatch.setattr(prompt_cache, "GATHER", 0)
    provider.models.append(MODEL)
    gateway = await provider.open(MODEL["id"])

    async def take(system, question, then):
        request = gateway.prepare(Ask("judge", MODEL["id"], opening(system, question), 10))
        async with gateway.turn(request) as request:
            request.on_sent()
            await then(request)
            return "cache_control" in json.dumps(request.body)

    return take


@pytest.mark.parametrize("fate", ["fails", "is cancelled", "stays silent"])
async def test_one_other_call_takes_the_place_of_a_first_that(fate, call, monkeypatch):
    monkeypatch.setattr(prompt_cache, "PATIENCE", 0.05 if fate == "stays silent" else 60)
    sent, alone = [], []

    async def send(request):
        sent.append(request)
        if len(sent) == 1:
            if fate == "is cancelled":
                asyncio.current_task().cancel()
            if fate != "fails":
                await asyncio.sleep(0.2)
        elif len(sent) == 2:
            await asyncio.sleep(0.001)
            alone.append(len(sent) == 2)
            request.on_first_word()

    calls = (call(MANUAL, f"Pergunta {n}", send) for n in range(6))
    await asyncio.wait_for(asyncio.gather(*calls, return_exceptions=True), 10)
    assert (len(sent), alone) == (6, [True])


async def test_nothing_is_written_until_an_unmarked_first_call_has_picked_the_endpoint(call):
    happened, later = [], []

    async def follow(request):
        happened.append("sent")
        request.on_first_word()

    async def lead(request):
        later.extend(asyncio.create_task(call(MANUAL, f"Pergunta {n}", follow)) for n in range(2))
        await asyncio.sleep(0.01)
        happened.append("routed")
        request.on_first_word()

    assert not await call(MANUAL, "Primeira", lead)
    assert await asyncio.gather(*later) == [True, True]
    assert happened == ["routed", "sent", "sent"]


async def test_calls_stop_going_one_by_one_to_a_model_that_is_down(call):
    running, at_once = set(), []

    async def fail(request):
        running.add(id(request))
        await asyncio.sleep(0.001)
        at_once.append(len(running))
        running.remove(id(request))

    await asyncio.gather(*(call(MANUAL, f"Pergunta {n}", fail) for n in range(30)))
    assert max(at_once) == 20


@pytest.mark.parametrize(("readers", "markers"), [(2, 0), (3, 3), (5, 3 * 20)])
async def test_it_stops_betting_on_markers_that_nobody_reads(readers, markers, call):
    async def answer(request):
        request.on_first_word()

    asks = [(f"{n}{MANUAL}", f"Resposta {one}") for n in range(20) for one in range(readers)]
    assert sum([await call(*ask, answer) for ask in asks]) == markers


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["\n", " " * 900, "ação " * 500, "\r\n", "x"]), max_size=30))
def test_markers_keep_the_text_and_leave_no_blank_part(pieces):
    text = "".join(pieces) or "x"
    body = {"messages": [{"role": "system", "content": text}]}
    (message,) = prefixes.marked(body["messages"], list(prefixes.cuts(body, "")))
    parts = [one["text"] for one in message["content"]] if text.strip() else [text]
    assert "".join(parts) == text and (text.isspace() or all(map(str.strip, parts)))


@pytest.mark.parametrize(
    ("billed", "read", "written", "price"),
    [
        (0.21, 900, 0, 1.02),
        (1.245, 0, 900, 1.02),
        (0.57, 900, 0, 1.02),  # an endpoint that reads at half price
        (1.02, 900, 0, 1.02),  # one that gives no discount
        (2.04, 900, 0, 2.04),  # a dearer one
    ],
)
def test_a_calls_price_is_its_bill_without_the_cache(billed, read, written, price):
    saved = ModelInfo.from_row(MODEL).cache_saving(billed, 1000, 10, read=read, written=written)
    assert billed + saved == pytest.approx(price)
