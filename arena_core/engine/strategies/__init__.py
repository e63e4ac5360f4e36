"""Which trials come next: in full, as a race, in finals, in a training or in a release check."""

from arena_core.domain.experiment import Experiment, Training
from arena_core.engine.budget import Stop
from arena_core.engine.contestants.bot import with_bot_variables
from arena_core.engine.context import Context
from arena_core.engine.reuse import Reuse
from arena_core.engine.strategies import release
from arena_core.engine.strategies.comparison import compare
from arena_core.engine.strategies.training import Trainer
from arena_core.store import choices


async def carry_out(context: Context, experiment: Experiment) -> Stop | None:
    """Buy whatever the experiment still lacks."""
    experiment = with_bot_variables(context.as_started(experiment))
    context.ledger.reuse = Reuse(experiment, context.gateway, context.job.id)
    async with context.endings:
        return await _by_its_strategy(context, experiment)


async def _by_its_strategy(context: Context, experiment: Experiment) -> Stop | None:
    if isinstance(experiment.strategy, Training):
        return await Trainer(context, experiment, experiment.strategy).train()
    if samples := context.chosen(choices.SAMPLES):
        await release.sample(context, experiment, samples)
        return None
    if approved := context.chosen(choices.APPROVED):
        await release.check(context, experiment, approved)
        return None
    return await compare(context, experiment, experiment.strategy)
