"""A comparison of models or of prompts, in full or as a race."""

import asyncio
from dataclasses import replace

from arena_core.domain.experiment import Comparison, Experiment, Rewriting
from arena_core.domain.prompt_edits import squeezed
from arena_core.domain.usage import EXTENDED
from arena_core.engine.authors.rewriter import Brief, Rewriter
from arena_core.engine.budget import Stop
from arena_core.engine.context import Context, together
from arena_core.engine.estimating import history
from arena_core.engine.estimating.estimate import scenario_bill
from arena_core.engine.prices import LIKELY, Bill
from arena_core.engine.run import Run
from arena_core.engine.scenarios import Scenarios
from arena_core.engine.strategies.finals import hold_finals
from arena_core.engine.strategies.race import Race
from arena_core.engine.strategies.release import settle_regressions
from arena_core.engine.strategies.rewrites import enter, written
from arena_core.scoring.racing import FIRST_LOOK
from arena_core.store import announcements as news
from arena_core.store import choices, usage
from arena_core.store.database import reading

_WRITTEN_AHEAD = 100  # scenarios, while the prompts are being written


async def compare(context: Context, experiment: Experiment, plan: Comparison) -> Stop | None:
    run = Run(context, experiment, Scenarios(context, experiment), context.job.id)
    if run.copied:  # its prompts were written, and its race was run, in the run that it copies
        plan = Comparison()
    for contestant in experiment.contestants:
        run.enter(contestant)
    run.announce(news.RunStarted())
    race = Race(run) if plan.raced else None
    order = race.order if race else list(range(experiment.scenario_count))
    if plan.rewriting:
        first = order[: FIRST_LOOK if race else _WRITTEN_AHEAD]
        await together(_write_prompts(run, plan.rewriting), run.write_ahead(first))
        if len(run.contestants) < 2:
            raise Stop("no_prompts")
    await (race.hold() if race else run.play(order, run.field))
    await settle_regressions(run)
    if experiment.current:
        alive = [run.contestants[id] for id in run.field if id not in run.left_after]
        bill = scenario_bill(experiment, context.gateway.models, alive)
        context.note(choices.SCENARIO_PRICE, await _likely_price(context, bill))
    return await _finals(run, plan)


async def _likely_price(context: Context, bill: Bill) -> float:
    """As the offer to add it will be priced: by this job's calls, and those of earlier ones."""
    if not (first := context.chosen(usage.QUOTE)):
        return float(bill.total[LIKELY])
    job, work = context.job, replace(first.work, course=EXTENDED)
    own = usage.Past(job.id, 0, not context.gaps, first, context.ledger.tally.lines)

    def learned() -> float:
        with reading() as db:
            past = [own, *usage.past(db, work.subject, simulated=job.simulated)]
        quote = history.quote(bill, work, context.gateway.address, past)
        return float(history.cost(quote.lines)[LIKELY])

    return await asyncio.to_thread(learned)


async def _write_prompts(run: Run, rewriting: Rewriting) -> None:
    rewriter = Rewriter(run.experiment, rewriting)
    current = rewriting.current.changed(system_prompt=await rewriter.first_prompt(run.context))
    run.enter(current)
    seen = {squeezed(one.system_prompt) for one in (current, *run.experiment.contestants)}
    briefs = [Brief(current.system_prompt or "", technique) for technique in rewriting.techniques]
    enter(run, rewriting, current, await written(run, rewriter, briefs, seen))


async def _finals(run: Run, plan: Comparison) -> Stop | None:
    results = await run.results()
    if not results.owed:
        raise run.context.stop_for_gaps("no_scenarios")
    finals, decision = run.experiment.standard.finals, results.decision
    if not finals or decision.outcome == "inconclusive":
        return None
    try:
        await hold_finals(
            run, finals, results, decision.contenders if plan.raced else results.order
        )
    except Stop as stop:
        if stop.reason != "budget":
            raise
        return Stop("budget", phase="finals")  # the decision does not rest on the finals
    return None
