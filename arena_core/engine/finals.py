"""Finals: the best contestants' answers meet in pairs, in both orders."""

from itertools import combinations

from arena_core.domain.call import digest
from arena_core.domain.scenario import Scenario
from arena_core.domain.verdict import VALUE, DuelResult, Verdict
from arena_core.engine import asks, replies
from arena_core.engine.bench import Bench
from arena_core.engine.budget import Ticket
from arena_core.engine.context import together
from arena_core.engine.sweep import sweep
from arena_core.scoring.copeland import both_orders
from arena_core.scoring.decision import rank
from arena_core.scoring.results import Results
from arena_core.store import sheets
from arena_core.store.database import reading
from arena_core.store.tables import Choice, Duel
from arena_core.store.writer import Row

Pair = tuple[str, str]

_SWAPPED: dict[DuelResult, DuelResult] = {"a": "b", "b": "a", "tie": "tie"}


async def hold_finals(bench: Bench, results: Results, candidates: list[str]) -> None:
    context, config, run_id = bench.context, bench.config, bench.run_id
    shuffled = sorted(candidates, key=lambda id: digest(config.theme, id))
    finalists = rank(results.grid, shuffled)[: config.finalists]
    referenced = [at for at in results.verdicts if bench.scenarios.known[at].reference]
    if len(finalists) < 2 or not referenced:
        finalists = []
    # Not replayed: the scores choose the finalists, and filling gaps can change the scores.
    context.writer.put(Choice, job_id=run_id, name=sheets.FINALISTS, value=finalists)
    todo = _unplayed(results, finalists, referenced)
    if not todo:
        return
    context.emit("finals.started", run_id, finalists=finalists)
    done = 0

    def estimate(position: int) -> float:
        return len(todo[position]) * float(bench.prices.duel(bench.scenarios.known[position])[-1])

    async def step(position: int, ticket: Ticket) -> None:
        nonlocal done
        with reading() as db:
            texts = {row.contestant_id: row.text for row in sheets.answers(db, run_id, position)}
        scenario, verdicts = bench.scenarios.known[position], results.verdicts[position]
        duels = (_duel(bench, scenario, pair, texts, verdicts, ticket) for pair in todo[position])
        for (a, b), row in zip(todo[position], await together(*duels), strict=True):
            if row:
                context.writer.put(Duel, run_id=run_id, scenario=position, a=a, b=b, **row)
        done += 1
        context.emit("stage.dueled", run_id, stageIndex=position)
        context.emit("duel.progress", run_id, done=done, total=len(todo))

    calls = len(finalists) * (len(finalists) - 1)
    await sweep(context, run_id, todo, step, calls_each=calls, estimate=estimate)


def _unplayed(
    results: Results, finalists: list[str], positions: list[int]
) -> dict[int, list[Pair]]:
    """A failed or unjudged answer sits out."""
    fit = {(c.scenario, c.contestant) for c in results.sheet.cells if c.verdict and not c.failed}
    played = {(duel.scenario, duel.a, duel.b) for duel in results.sheet.duels}
    todo = {}
    for at in positions:
        present = sorted(id for id in finalists if (at, id) in fit)
        if pairs := [(a, b) for a, b in combinations(present, 2) if (at, a, b) not in played]:
            todo[at] = pairs
    return todo


async def _duel(
    bench: Bench,
    scenario: Scenario,
    pair: Pair,
    texts: dict[str, str],
    verdicts: dict[str, Verdict],
    ticket: Ticket,
) -> Row | None:
    """None if the judge failed, which is a gap and not a tie."""
    a, b = pair
    if texts[a] == texts[b]:
        return {"outcome": "tie"}
    if bench.config.duel_shortcut and verdicts[a] != verdicts[b]:
        return {"outcome": "a" if VALUE[verdicts[a]] > VALUE[verdicts[b]] else "b"}
    orders = [asks.duel(bench.config, scenario, texts[x], texts[y]) for x, y in (pair, (b, a))]
    said = await together(*(bench.context.ledger.ask(ask, ticket, replies.duel) for ask in orders))
    if failure := said[0].failure or said[1].failure:
        bench.context.gap(failure, ticket)
        return None
    (first, why_first), (second, why_second) = (replies.duel(reply.text) for reply in said)
    return {
        "outcome": both_orders(first, _SWAPPED[second]),
        "order1": first,
        "order2": _SWAPPED[second],
        "explanation1": why_first,
        "explanation2": why_second,
    }
