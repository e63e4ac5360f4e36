"""Tools for why a contestant fails, and for trying a fix."""

from typing import Annotated

from pydantic import Field

from arena_core.mcp.replies import BRIEF, as_json, explained, run_started, side_job_started
from arena_core.mcp.tools import Budget, Tools, Wait, acts
from arena_core.services import explaining, failures, fixing, jobs, preflight, runs

Who = Annotated[str | None, Field(description="An id or a label; by default the leader.")]
Spend = Annotated[
    Budget | None, Field(description="The cap in US dollars. Without it, only the price is given.")
]


class FailureTools(Tools):
    @explained()
    def get_failures(self, id: str, contestant: Who = None, waitSeconds: Wait = 0) -> str:
        """A contestant's failures by cause, and the scenarios that everyone fails. Waits up to
        waitSeconds for an explanation under way. Spends nothing."""
        if attempt := failures.of(id, contestant).attempt:
            jobs.wait(attempt.id, waitSeconds)
        return as_json(failures.wire(failures.of(id, contestant), BRIEF))

    @acts
    @explained()
    def explain_failures(
        self,
        id: str,
        contestant: Who = None,
        model: str | None = None,
        again: bool = False,
        budgetUsd: Spend = None,
    ) -> str:
        """Have a model group a contestant's failures by cause; poll get_failures. Spends money."""
        asked = explaining.Asked.parse({"model": model, "again": again, "budgetUsd": budgetUsd})
        if not (offer := explaining.offer(failures.of(id, contestant), asked, self.key)):
            return self.get_failures(id, contestant)
        if not budgetUsd:
            return as_json(offer.plan.price())
        return side_job_started(offer.plan, offer.start)

    @acts
    @explained()
    def draft_fix(
        self,
        id: str,
        cause: int,
        contestant: Who = None,
        model: str | None = None,
        budgetUsd: Spend = None,
    ) -> str:
        """The changed prompt that a cause, by its number, calls for. Spends money."""
        wanted = fixing.Drafting.parse({"cause": cause, "model": model, "budgetUsd": budgetUsd})
        offer = fixing.offer_draft(failures.of(id, contestant), wanted, self.key)
        if not budgetUsd:
            return as_json(offer.plan.price())
        plan = preflight.clear(offer.plan)
        return as_json(offer.buy(plan).wire() | {"warnings": plan.warnings})

    @acts
    @explained()
    def try_fix(
        self,
        id: str,
        prompt: str | None = None,
        contestant: Who = None,
        set: str | None = None,
        budgetUsd: Spend = None,
    ) -> str:
        """Test a changed prompt against the contestant's own, as a new run; poll run_status. A
        gain is proof only on a saved set of fresh scenarios. Spends money."""
        wanted = {"prompt": prompt, "contestant": contestant, "set": set, "budgetUsd": budgetUsd}
        plan = fixing.plan_test(id, fixing.Trying.parse(wanted), self.key)
        if not budgetUsd:
            return as_json(plan.price())
        return run_started(plan, runs.start)
