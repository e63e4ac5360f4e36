"""Tools that price, start, follow and stop runs and trainings."""

from contextlib import suppress
from typing import Annotated, Any

import anyio
from anyio.to_thread import run_sync
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from arena_core.errors import Conflict
from arena_core.formats import estimates
from arena_core.formats.config_file import take_config
from arena_core.i18n import _
from arena_core.mcp.replies import as_json, explained, launch, run_started, status
from arena_core.mcp.tools import CANCEL_SECONDS, Budget, Tools, Wait, acts
from arena_core.services import field, jobs, planning, results, runs, watching
from arena_core.services.jobs import Job

Config = Annotated[
    dict[str, Any], Field(description="arena-config@1 or a RunConfig; see read_docs('config').")
]
_TICK_SECONDS = 1.0


class RunTools(Tools):
    @explained()
    def estimate_cost(self, config: Config) -> str:
        """What a config would cost, in US dollars: low, point and high. Spends nothing."""
        parsed, notices = take_config(config)
        plan = planning.plan(parsed, self.key, notices)
        advice = {"suggestedBudgetUsd": plan.estimate.suggested_budget, "warnings": plan.warnings}
        return as_json(plan.estimate.wire() | advice)

    def _plan(
        self, config: dict[str, Any], budget: float, training: bool | None = None
    ) -> planning.Plan:
        parsed, notices = take_config(config)
        if training is not None:
            planning.require_mode(parsed, training)
        return planning.plan(parsed.changed(budget_usd=budget), self.key, notices)

    async def _run(self, config: Config, budget: float, training: bool, context: Context) -> str:
        with explained():
            plan = await run_sync(self._plan, config, budget, training)
            job, terms = await run_sync(launch, plan, runs.start)
            try:
                job = await _until_ended(job, context)
            except anyio.get_cancelled_exc_class():
                with suppress(Conflict):  # the caller gave up, so stop spending
                    jobs.cancel(job.id)
                raise
            outcome = as_json(await run_sync(status, job) | terms)
        if job.status == "error":
            raise ToolError(outcome)
        return outcome

    @acts
    async def run_benchmark(self, config: Config, budgetUsd: Budget, context: Context) -> str:
        """Compare models or prompts and wait for the decision. Spends money. For a job that may
        outlast your timeout, use start_run."""
        return await self._run(config, budgetUsd, False, context)

    @acts
    async def train_prompt(self, config: Config, budgetUsd: Budget, context: Context) -> str:
        """Improve a system prompt over several rounds and wait for it. Spends money. For a job
        that may outlast your timeout, use start_run."""
        return await self._run(config, budgetUsd, True, context)

    @acts
    @explained()
    def start_run(self, config: Config, budgetUsd: Budget) -> str:
        """Start a job of any mode and return its id at once; poll run_status. Spends money."""
        return run_started(self._plan(config, budgetUsd), runs.start)

    @explained()
    def run_status(self, id: str, waitSeconds: Wait = 0) -> str:
        """A job's progress or, once it has ended, its result. Waits up to waitSeconds for that."""
        return as_json(status(jobs.wait(jobs.get(id).id, waitSeconds)))

    @acts
    @explained()
    def cancel_run(self, id: str) -> str:
        """Stop a run or a training. What was paid for is kept."""
        return as_json(status(jobs.wait(jobs.cancel(id).id, CANCEL_SECONDS)))

    @acts
    @explained()
    def remove_contestant(self, id: str, contestant: str, undo: bool = False) -> str:
        """Set a run's contestant aside, by its id or label, and get the decision without it: for
        one whose grades are missing. Its answers are kept, and undo puts it back."""
        field.set_aside(id, contestant, aside=not undo)
        return as_json(results.result(id))


async def _until_ended(job: Job, context: Context) -> Job:
    told = -1.0
    while job.status == "running":
        now = await run_sync(watching.progress, job)
        # Each notification must be ahead of the last, and they keep a client from timing out.
        told = max(now.done, told + 0.001)
        cost = estimates.so_far(now.spent_usd, now.final_usd)
        await context.report_progress(told, now.total, _("Cost: {usd}", usd=cost))
        job = await run_sync(jobs.wait, job.id, _TICK_SECONDS)
    return job
