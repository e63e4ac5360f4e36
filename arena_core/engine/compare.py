"""A comparison of models or of prompts, in full or as a race."""

import random
from itertools import pairwise

from arena_core.domain.config import RunConfig
from arena_core.engine.bench import Bench
from arena_core.engine.budget import Stop
from arena_core.engine.context import Context, together
from arena_core.engine.finals import hold_finals
from arena_core.engine.generate import Scenarios
from arena_core.engine.rewrite import base_prompt, rewrite, squeezed
from arena_core.scoring.racing import FIRST_LOOK, clearly_beaten, looks

_WRITTEN_AHEAD = 100  # scenarios, while the prompts are being written


async def compare(context: Context, config: RunConfig) -> Stop | None:
    bench = Bench(context, config, Scenarios(context, config), context.job.id)
    for contestant in config.fixed_contestants():
        bench.enter(contestant)
    context.emit("run.started", bench.run_id)
    order = list(range(config.scenario_count))
    if config.strategy == "race":
        shuffled = context.choose(
            "order", lambda: random.Random(config.theme).sample(order, len(order))
        )
        order = shuffled + order[len(shuffled) :]
    if config.techniques:
        first = order[: FIRST_LOOK if config.strategy == "race" else _WRITTEN_AHEAD]
        await together(_write_variants(bench), bench.write_ahead(first))
    if len(bench.contestants) < 2:
        raise Stop("no_prompts")

    if config.strategy == "race":
        await _race(bench, order, planned=len(context.choices["order"]))
    else:
        await bench.play(order, list(bench.contestants))
    return await _finals(bench)


async def _write_variants(bench: Bench) -> None:
    control = bench.config.control(await base_prompt(bench.context, bench.config))
    bench.enter(control)
    seen = {
        squeezed(one.system_prompt or "") for one in (control, *bench.config.fixed_contestants())
    }
    await rewrite(bench, control, bench.config.techniques, seen)


async def _race(bench: Bench, order: list[int], planned: int) -> None:
    """Scenarios added later, to settle it, come after the last look."""
    alive, played = list(bench.contestants), 0
    for n, following in pairwise([*looks(planned), planned]):
        await together(bench.play(order[played:n], alive), bench.write_ahead(order[n:following]))
        played = n
        for id in await bench.choose(f"look {n}", lambda now: clearly_beaten(now.grid, alive)):
            alive.remove(id)
            bench.enter(bench.contestants[id], left_after=n)
        if len(alive) == 1:
            return
    await bench.play(order[played:], alive)


async def _finals(bench: Bench) -> Stop | None:
    results = await bench.results()
    if not results.owed:
        raise bench.context.stop_for_gaps("no_scenarios")
    decision = results.decision
    if not bench.config.holds_finals or decision.outcome == "inconclusive":
        return None
    raced = bench.config.strategy == "race"
    try:
        await hold_finals(bench, results, decision.contenders if raced else results.order)
    except Stop as stop:
        if stop.reason != "budget":
            raise
        return Stop("budget", phase="finals")  # the decision does not rest on the finals
    return None
