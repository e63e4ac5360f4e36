"""Tools for standards, and for grading a run again."""

from typing import Annotated, Any

from pydantic import Field

from arena_core.domain.criteria import ready_criteria
from arena_core.formats.standards import read_rules, written
from arena_core.mcp.replies import (
    as_json,
    explained,
    fitting,
    run_started,
)
from arena_core.mcp.tools import Budget, Tools, acts
from arena_core.services import regrading, standards

Changes = Annotated[
    dict[str, Any],
    Field(description="Any of judgeModelIds, standard, houseRules, criteria and guidance."),
]


class GradingTools(Tools):
    def _regrading(self, id: str, changes: dict[str, Any]) -> regrading.Offer:
        wanted, notices = regrading.read_changes(changes)
        return regrading.offer(id, wanted, self.key, notices)

    @explained()
    def estimate_regrading(self, id: str, changes: Changes) -> str:
        """What regrade_run would cost, in US dollars. Spends nothing."""
        return as_json(self._regrading(id, changes).plan.price())

    @acts
    @explained()
    def regrade_run(self, id: str, changes: Changes, budgetUsd: Budget) -> str:
        """Grade a run's answers again, as a new run that buys no answer; poll run_status with the
        new id. Spends money."""
        offer = self._regrading(id, changes | {"budgetUsd": budgetUsd})
        return run_started(offer.plan, offer.start)

    @explained()
    def list_standards(self) -> str:
        """The saved standards, which a config names as `standard`, and the ready criteria."""
        ready = [one.wire() for one in ready_criteria()]
        return as_json(
            {"standards": fitting(map(written, standards.listing())), "readyCriteria": ready}
        )

    @acts
    @explained()
    def save_standard(self, name: str, standard: dict[str, Any], replace: bool = False) -> str:
        """Save houseRules, criteria and guidance under a name; see read_docs('standards')."""
        rules, notices = read_rules(standard)
        return as_json(
            written(standards.save(name, rules, replace=replace)) | {"warnings": notices}
        )
