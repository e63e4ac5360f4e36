"""What a race buys ahead changes its time and its bill, and nothing else."""

import asyncio
import random
from collections import Counter
from dataclasses import replace

import pytest

from arena_core.demo import provider as simulated
from arena_core.domain.contestant import CompetitorConfig
from arena_core.engine.strategies import race
from arena_core.gateway import retries
from arena_core.services import extending, jobs, planning, results
from arena_core.store import calls
from arena_core.store.database import reading, writing
from arena_core.store.job_writer import JobWriter
from arena_core.store.jobs import JobFilter
from arena_core.store.tables import CallRow, now
from tests.demo_jobs import bought, config, finished, given, resumed

FIELD = ["demo/m90", "demo/m50", "demo/m20"]
VETO = [{"name": "Promessas", "rule": "Nunca promete o resultado do exame.", "veto": True}]


class Served:
    """The demo models, each call after a delay of its own."""

    def __init__(self, stream):
        self._stream = stream
        self.reset(0)

    def reset(self, seed, cancel_at=None):
        self.dice, self.cancel_at = random.Random(seed), cancel_at
        self.calls, self.usd = Counter(), 0

    async def stream(self, body, *settings):
        await asyncio.sleep(self.dice.expovariate(1 / 0.003))
        completion = simulated.complete(body)
        self.calls[completion.role, body["model"]] += 1
        self.usd += completion.usage["cost"]
        if self.calls.total() == self.cancel_at:
            await asyncio.to_thread(lambda: jobs.cancel(jobs.listing(JobFilter()).rows[0][0].id))
            await asyncio.sleep(1)  # so that it is abandoned
        async for chunk in self._stream(body, *settings):
            yield chunk


@pytest.fixture
def served(monkeypatch):
    served = Served(simulated.stream)
    monkeypatch.setattr(simulated, "stream", served.stream)
    monkeypatch.setattr(race, "_STEER_EVERY_SECONDS", 0.01)
    return served


def raced(count=32, scenario=(), **fields):
    own = {"customStages": given(count, **dict(scenario)), "competitorModelIds": FIELD}
    return config(**{"strategy": "race", "duels": False, **own, **fields})


def outcome(job):
    """All that is scored and shown, but for latencies and the learned price of more scenarios."""
    found = results.run(job.id).results
    trials = sorted(one._replace(latency_ms=0) for one in found.gradebook.trials)
    book = replace(found.gradebook, trials=trials, marks=sorted(found.gradebook.marks))
    return job.status, job.gaps, found.decision, replace(book, money=None)


KINDS = {
    "references and repeats": {"repeats": 2, "count": 16},
    "listwise": {"referenceJudging": False},
    "conversations and a veto": {
        "scenario": {"followUps": ["E depois?"]},
        "criteria": VETO,
        "count": 16,
    },
    "replacing": {"current": "demo/m90", "margin": 10, "count": 20},
}


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
def test_fast_thrifty_and_interrupted_races_end_alike(served, seed, kind):
    wanted = raced(theme=f"Clínica {seed}", **KINDS[kind])
    thrifty = outcome(finished(wanted.changed(thrifty=True)))
    needed = served.calls

    served.reset(seed)
    fast = finished(wanted)
    assert outcome(fast) == thrifty
    assert served.calls > needed
    assert results.run(fast.id).costs.total_usd == pytest.approx(served.usd)
    served.reset(seed)
    assert outcome(resumed(fast)) == thrifty
    assert not served.calls

    served.reset(seed + 1, cancel_at=random.Random(seed).randrange(10, needed.total() // 2))
    stopped = finished(wanted.changed(thrifty=seed == 1))
    assert stopped.status == "aborted"
    assert outcome(resumed(stopped)) == thrifty


def test_a_budget_that_suffices_for_the_thrifty_race_suffices_for_the_fast_one(served):
    thrifty = outcome(finished(raced(thrifty=True)))
    needed, budget = served.calls, 1.5 * served.usd
    served.reset(0)
    assert outcome(finished(raced(budgetUsd=budget))) == thrifty
    assert served.calls == needed


def test_the_suggested_budget_buys_ahead_unless_lost_calls_hold_most_of_it(served):
    thrifty = outcome(finished(raced(thrifty=True)))
    needed, usd = served.calls, served.usd
    budget = planning.plan(raced()).estimate.suggested_budget
    served.reset(0)
    finished(raced(budgetUsd=budget))
    assert served.calls > needed

    stopped = finished(raced(budgetUsd=1e-9))
    lost = {"key": "lost", "role": "judge", "model": "demo/judge", "status": "sent"}
    lost |= {"run_id": stopped.id, "started_at": now(), "reserved_usd": budget - 1.5 * usd}
    with writing() as db:
        db.add(CallRow(job_id=stopped.id, seq=1000, **lost))
    served.reset(0)
    assert outcome(resumed(stopped, budget_usd=budget)) == thrifty
    assert served.calls == needed


def test_a_failure_ahead_of_a_turn_that_never_comes_is_no_gap(served, writes, monkeypatch):
    wanted = raced(30, competitorModelIds=["demo/m90", "demo/m20"])
    thrifty = finished(wanted.changed(thrifty=True))
    played = {one.position for one in results.run(thrifty.id).results.gradebook.scenarios}
    unplayed = [f"exame {n} amanhã" for n in range(30) if n not in played]
    _role, usual, _tokens = simulated._JOBS["verdict"]
    writes("verdict", lambda asked: "?" if any(q in asked.user for q in unplayed) else usual(asked))
    monkeypatch.setitem(retries.RETRIES, "unreadable", 0)
    stored, settled = [], JobWriter.settled

    def store(rows, attempt, reply, **how):
        stored.append(reply.failure)
        settled(rows, attempt, reply, **how)

    monkeypatch.setattr(JobWriter, "settled", store)
    served.reset(0)
    fast = finished(wanted)
    # From the first, so that a crash at any moment would leave no trouble either.
    assert {failure.detail for failure in stored if failure} == {calls.ABANDONED}
    assert served.calls["judge", "demo/judge"] > 2 * len(played) + 1
    assert outcome(fast) == outcome(thrifty)
    with reading() as db:
        assert not calls.troubles(db, fast)


def test_with_few_slots_nothing_is_bought_for_one_that_leaves(served, monkeypatch):
    monkeypatch.setenv("OPENROUTER_MAX_CONCURRENCY", "2")
    job = finished(raced(scenario={"reference": "Sim."}))
    played = len(results.run(job.id).results.gradebook.trials)
    answers = sum(served.calls["competitor", model] for model in FIELD)
    assert job.status == "finished"
    assert played < 70
    assert answers == played


def test_what_was_bought_for_the_winner_is_used_when_a_newcomer_makes_it_go_on(served):
    job = finished(raced(30, competitorModelIds=["demo/m90", "demo/m20"]))
    assert len(results.run(job.id).results.gradebook.scenarios) < 30
    job = bought(extending.adding(job.id, CompetitorConfig(model_id="demo/m50")))
    assert len(results.run(job.id).results.grid["demo/m90"]) == 30
    assert served.calls["competitor", "demo/m90"] == 30


def test_the_simulated_judge_quotes_the_contestant_and_not_its_customer():
    long = "E depois, se eu precisar remarcar o exame para outro dia da semana que vem? " * 9
    own = {"followUps": [long.replace("?", ",")]}
    job = finished(raced(8, own, criteria=VETO, competitorModelIds=["demo/m20", "demo/tiny"]))
    assert results.run(job.id).results.vetoed
    assert not job.gaps
