"""A job that only writes scenarios. Each is stored as soon as it is accepted."""

from arena_core.domain.experiment import Experiment
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Context
from arena_core.engine.scenarios import Scenarios
from arena_core.engine.sweep import sweep


async def write(context: Context, experiment: Experiment) -> None:
    scenarios = Scenarios(context, context.as_started(experiment))
    positions = range(len(experiment.given), experiment.scenario_count)

    async def step(position: int, group: CallGroup) -> None:
        if await scenarios.ready(position, group):
            context.rows(group.run_id).scenario_finished(position)

    await sweep(context, context.job.id, positions, step, calls_each=1)
    if not any(position in scenarios.known for position in positions):
        raise context.stop_for_gaps("no_scenarios")
