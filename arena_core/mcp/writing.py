"""Tools that write scenarios."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from arena_core.mcp.replies import (
    as_json,
    explained,
    fitting,
    side_job_started,
)
from arena_core.mcp.tools import CANCEL_SECONDS, Budget, Offset, Tools, Wait, acts
from arena_core.services import jobs, writing

Order = Annotated[
    dict[str, Any],
    Field(description="model, count, and theme, prompt, like or documents; read_docs('writing')."),
]


class WritingTools(Tools):
    @explained()
    def estimate_writing(self, order: Order) -> str:
        """What write_scenarios would cost, in US dollars. Spends nothing."""
        return as_json(writing.plan_sent(order, self.key).price())

    @acts
    @explained()
    def write_scenarios(self, order: Order, budgetUsd: Budget) -> str:
        """Start writing scenarios to review before any run; poll get_writing. Spends money."""
        plan = writing.plan_sent(order, self.key).allowing(budgetUsd)
        return side_job_started(plan, writing.start)

    @explained()
    def get_writing(self, id: str, waitSeconds: Wait = 0, offset: Offset = 0) -> str:
        """The scenarios written so far, from offset on, and the sections that they leave
        uncovered. Waits up to waitSeconds for the end."""
        found = writing.get(jobs.wait(writing.find(id).id, waitSeconds).id).wire()
        return as_json(found | {"scenarios": fitting(found["scenarios"][offset:])})

    @acts
    @explained()
    def cancel_writing(self, id: str) -> str:
        """Stop writing scenarios. Those written are kept."""
        return self.get_writing(writing.cancel(id).id, CANCEL_SECONDS)

    @acts
    @explained()
    def resume_writing(self, id: str, extraBudgetUsd: Budget) -> str:
        """Write the scenarios that a stopped writing lacks; poll get_writing. Spends money."""
        seen = writing.find(id)
        plan = writing.plan_rest(seen, self.key).allowing(extraBudgetUsd)
        return side_job_started(plan, partial(writing.resume, seen))

    @acts
    @explained()
    def save_writing(
        self, id: str, name: str, add: bool = False, scenarios: list[dict[str, Any]] | None = None
    ) -> str:
        """Save a writing as a new set or, with add, at the end of a saved one. Give scenarios to
        save your edited list in place of all that was written."""
        return as_json(writing.save_sent(id, name, scenarios, add=add))
