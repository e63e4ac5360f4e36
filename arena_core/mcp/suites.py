"""Tools for suites and their release checks."""

from typing import Annotated, Any

from pydantic import Field

from arena_core.mcp.replies import (
    as_json,
    explained,
    fitting,
    run_started,
)
from arena_core.mcp.tools import Budget, Offset, Tools, acts
from arena_core.services import baselines, checking, suites

Candidate = Annotated[
    dict[str, Any] | None,
    Field(description="Any of prompt (NAME@LABEL), basePrompt and model; the rest is as approved."),
]


class SuiteTools(Tools):
    def _begin(self, offer: baselines.Offer | checking.Offer, budget: float) -> str:
        return run_started(offer.plan.allowing(budget), offer.start)

    @explained()
    def list_suites(self, name: str | None = None) -> str:
        """The suites or, by its name, one with its approvals and checks; read_docs('suites')."""
        if name:
            return as_json(suites.details(name))
        return as_json({"suites": fitting(one.wire() for one in suites.listing())})

    @acts
    @explained()
    def create_suite(
        self, name: str, runId: str, budgetUsd: Budget, contestant: str | None = None
    ) -> str:
        """Make a suite from a finished run or training; poll run_status. Spends money on more
        answers of the approved contestant."""
        return self._begin(baselines.creating(name, runId, contestant, self.key), budgetUsd)

    @acts
    @explained()
    def add_to_suite(self, name: str, runId: str, scenario: Offset, budgetUsd: Budget) -> str:
        """Add a run's scenario, by its position from 0; poll run_status. Spends money."""
        return self._begin(baselines.adding(name, runId, scenario, self.key), budgetUsd)

    def _checking(self, name: str, candidate: Candidate) -> checking.Offer:
        return checking.offer(name, checking.Candidate.parse(candidate or {}), self.key)

    @explained()
    def estimate_check(self, name: str, candidate: Candidate = None) -> str:
        """What check_suite would cost, in US dollars. Spends nothing."""
        return as_json(self._checking(name, candidate).plan.price())

    @acts
    @explained()
    def check_suite(self, name: str, budgetUsd: Budget, candidate: Candidate = None) -> str:
        """Start a release check; poll run_status for what broke. Release only if its outcome is
        'passed'. Spends money."""
        return self._begin(self._checking(name, candidate), budgetUsd)

    @acts
    @explained()
    def approve_run(self, name: str, runId: str, note: str, budgetUsd: Budget) -> str:
        """Make a run a suite's new baseline, so that what it broke no longer blocks. Only when a
        person has asked for it. Spends money."""
        return self._begin(baselines.approving(name, runId, note, key=self.key), budgetUsd)
