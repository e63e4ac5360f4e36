"""Before a long job spends: one tiny call to each model, to learn that it can be called."""

import asyncio
from collections.abc import Callable

from arena_core.domain.call import LASTING_FAILURES, Ask, opening
from arena_core.domain.contestant import Level
from arena_core.domain.experiment import Experiment
from arena_core.engine.budget import CallGroup, Stop
from arena_core.engine.context import Context, together
from arena_core.engine.estimating.estimate import roles_by_model
from arena_core.engine.runner import Work
from arena_core.gateway.catalogue import is_remote
from arena_core.store.calls import UNCALLABLE, Trouble
from arena_core.store.regrading import COPIED

LONG_TRIALS = 50
# A refusal comes sooner than a reply does, so the work need not wait for the replies.
HEAD_START_SECONDS = 0.5
_QUESTION, _TOKENS = "Reply with OK.", 16

Replacements = Callable[[list[str]], dict[str, str]]  # by the model that each replaces


def probed(work: Work, experiment: Experiment, replacements: Replacements) -> Work:
    """The work, which stops at once if a model that it cannot do without refuses."""

    async def run(context: Context) -> Stop | None:
        short = experiment.scenario_count * experiment.planned_contestants < LONG_TRIALS
        copied = context.chosen(COPIED)
        if short or copied or context.ledger.paid["competitor"]:
            return await work(context)
        refused: dict[str, str] = {}  # the kind of failure, by model
        probes = asyncio.create_task(_probe_all(context, experiment, refused, replacements))
        try:
            await asyncio.wait([probes], timeout=HEAD_START_SECONDS)
            if refused or probes.done():
                await probes
            return await work(context)
        finally:
            probes.cancel()
            await asyncio.gather(probes, return_exceptions=True)

    return run


async def _probe_all(
    context: Context, experiment: Experiment, refused: dict[str, str], replacements: Replacements
) -> None:
    roles = roles_by_model(experiment)

    async def probe(model: str) -> None:
        level: Level = "minimal" if context.gateway.models[model].must_think else "off"
        ask = Ask(roles[model], model, opening(None, _QUESTION), _TOKENS, level=level)
        failure = await context.ledger.probe(ask, CallGroup(context.job.id, priority=-1))
        if failure and failure.kind in LASTING_FAILURES:
            refused[model] = failure.kind

    await together(*map(probe, filter(is_remote, roles)))
    if not refused:
        return
    models = sorted(refused)
    offered = await asyncio.to_thread(replacements, models)
    context.note(UNCALLABLE, [Trouble(id, refused[id], "", offered.get(id)) for id in models])
    # A comparison is still worth its price while two contestants can answer, the current one
    # among them.
    answering = [one for one in experiment.contestants if one.model_id not in refused]
    current_refused = experiment.current and experiment.current not in answering
    if len(answering) < 2 or current_refused or any(roles[id] != "competitor" for id in models):
        raise context.ledger.stop(Stop("model", ", ".join(models)))
