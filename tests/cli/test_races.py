"""Races that meet a stall, change their leader, or get a newcomer."""

import json
import random
from pathlib import Path

import pytest

from arena_core.gateway import retries
from arena_core.gateway.deadline import Deadline
from arena_core.gateway.gateway import Gateway
from arena_core.store.database import writing
from arena_core.store.tables import ChoiceRow
from arena_core.store.usage import USED


@pytest.fixture
def race(arena, provider, writes, monkeypatch):
    """Each model is right on the scenarios whose place in the race is in its range."""
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)

    def run(count, flags="", **right):
        order = [f"Capital {n}?" for n in random.Random("Capitals").sample(range(count), count)]

        def answer(request):
            place = order.index(request.user) if request.user in order else 0
            return "Paris" if place in right.get(request.slug, range(count)) else "Rome"

        writes("answer", answer)
        Path("cases.json").write_text(
            json.dumps([{"question": f"Capital {n}?"} for n in range(count)])
        )
        models = ",".join(f"sim/{name}" for name in right)
        cast = f"--theme Capitals --scenarios cases.json --models {models} --check equals:Paris"
        return arena(f"compare {cast} --strategy race --budget 5 --json {flags}").data

    return run


@pytest.mark.parametrize("stalled", ["sim/premium", "sim/tiny"])
def test_a_race_waits_for_a_stalled_model_and_one_resume_decides_it(
    arena, race, provider, monkeypatch, stalled
):
    monkeypatch.setitem(retries.RETRIES, "stalled", 0)
    usual, faults = Gateway._deadline, {stalled: "stall"}

    def deadline(gateway, request):
        """Short for the stalled model alone, so that a busy machine fails no other call."""
        if request.ask.model not in faults:
            return usual(gateway, request)
        return Deadline(0.05, prompt_chars=0, thinking_tokens=0, max_tokens=1, queue=None)

    monkeypatch.setattr(Gateway, "_deadline", deadline)
    provider.set(model_faults=faults)
    first = race(15, premium=range(15), tiny=())
    assert first["decision"]["outcome"] == "inconclusive"
    assert [(one["id"], one["failure"]) for one in first["decision"]["gaps"]] == [
        (stalled, "stalled")
    ]
    faults.clear()
    provider.set(model_faults=faults)
    decision = arena("runs resume --json", first["runId"]).data["decision"]
    assert (decision["winner"], decision["comparisons"][0]["n"]) == ("sim/premium", 15)


def test_one_dropped_by_an_early_leader_goes_on_until_the_last_leader_beats_it(race):
    late = range(10, 30)
    decision = race(30, m20=range(10), m50=[*range(4), *late], m90=late)["decision"]
    assert (decision["outcome"], decision["leader"]) == ("undecided", "sim/m50")
    assert {one["against"]: one["n"] for one in decision["comparisons"]}["sim/m90"] == 30


def test_a_newcomers_price_includes_the_scenarios_that_the_leader_must_now_meet(
    arena, race, provider
):
    id = race(24, "--thrifty", premium=range(24), tiny=())["runId"]
    with writing() as db:  # with no history, prices add up
        db.delete(db.get(ChoiceRow, (id, USED.name)))
    cast = "compare --scenarios cases.json --check equals:Paris --dry-run --json --models"
    alone = {
        name: arena(cast, f"sim/{name}").data["estimate"]["point"] for name in ("premium", "m20")
    }
    priced = arena("runs extend --model sim/m20 --dry-run --json", id).data["estimate"]["point"]
    assert priced == pytest.approx(alone["m20"] + alone["premium"] * 14 / 24)
    provider.reset()
    arena("runs extend --model sim/m20 --budget 5", id)
    assert provider.stats()["calls"] == 24 + 14


def test_the_estimate_has_both_paces_and_is_that_of_the_chosen_one(arena):
    cast = "--theme Clínica --datagen demo/writer --judge demo/judge --stages 200 --dry-run --json"
    raced = f"compare {cast} --models demo/m90,demo/m20 --strategy race"
    fast, thrifty = (arena(raced, flag).data["estimate"] for flag in ("--no-thrifty", "--thrifty"))
    paces = fast["paces"]
    assert paces == thrifty["paces"]
    assert paces["fast"]["usd"] == fast["point"] > thrifty["point"] == paces["thrifty"]["usd"]
    assert paces["fast"]["seconds"] < paces["thrifty"]["seconds"]
    assert "paces" not in arena(raced, "--strategy", "full").data["estimate"]


@pytest.mark.parametrize(
    ("share", "env", "fast"),
    [
        (1, {}, True),
        (0.5, {}, False),
        (1, {"ARENA_MAX_RUN_USD": "0.05"}, False),
        (1, {"OPENROUTER_MAX_CONCURRENCY": "2"}, False),
    ],
)
def test_the_fast_time_is_promised_only_with_room_to_buy_ahead(
    arena, monkeypatch, share, env, fast
):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    cast = "--theme Clínica --datagen demo/writer --judge demo/judge --stages 200 --dry-run --json"
    raced = f"compare {cast} --models demo/m90,demo/m20 --strategy race"
    budget = share * arena(raced).data["estimate"]["high"] * 1.25
    paces = arena(raced, "--budget", f"{budget:.2f}").data["estimate"]["paces"]
    assert (paces["fast"]["seconds"] < paces["thrifty"]["seconds"]) == fast


def test_a_run_whose_current_contestant_has_no_verdict_ends_and_can_be_read(
    arena, race, provider, monkeypatch
):
    monkeypatch.setitem(retries.RETRIES, "service", 0)
    provider.set(model_faults={"sim/tiny": "down"})
    ran = race(6, "--current sim/tiny", premium=range(6), tiny=())
    assert (ran["status"], ran["decision"]["outcome"]) == ("finished", "inconclusive")
    assert "Inconclusive" in arena("runs show", ran["runId"]).out
