"""Tools that list and try models, bots and direct providers."""

from typing import Annotated, Any

from pydantic import Field

from arena_core.formats.models import row
from arena_core.mcp.replies import as_json, explained, side_job_started
from arena_core.mcp.tools import Budget, Limit, Tools, Wait, acts
from arena_core.services import (
    cheaper,
    endpoints,
    judge_tests,
    models,
    tested_judges,
)

Test = Annotated[
    dict[str, Any], Field(description="model (the judge), and any of level, language, compliance.")
]


class ModelTools(Tools):
    @explained()
    def list_models(self, search: str | None = None, limit: Limit = 20) -> str:
        """Models with prices and think levels. Search for "demo/" to get the simulated ones."""
        simulated = (search or "").startswith("demo/")
        every = models.demo() if simulated else models.available(self.key)
        found = list(filter(models.ModelFilter(search).admits, every))
        rows = [row(model) for model in found[:limit]]
        return as_json({"count": len(rows), "total": len(found), "models": rows})

    @explained()
    def list_endpoints(self) -> str:
        """The team's own bots (bot/NAME) and direct providers (direct/NAME/MODEL)."""
        return as_json({"endpoints": [one.wire() for one in endpoints.listing()]})

    @acts
    @explained()
    def test_endpoint(
        self, id: str, question: str | None = None, variables: dict[str, str] | None = None
    ) -> str:
        """Send one question to a bot or a direct provider, and get the exchange."""
        asked = {"id": id, "question": question, "variables": variables or {}}
        return as_json(endpoints.exchange(endpoints.Question.parse(asked)).wire())

    @explained()
    def cheaper_models(
        self,
        current: str,
        minContext: int = 0,
        tools: bool = False,
        lgpdArea: str | None = None,
        limit: int = 3,
    ) -> str:
        """A few cheaper models that could do the current one's job. To learn whether one does,
        compare them with `current` set: see read_docs('replacing')."""
        needs = cheaper.needs(current, minContext, tools, lgpdArea, limit)
        return as_json(cheaper.shortlist(needs, self.key).wire())

    @explained()
    def estimate_judge_test(self, test: Test) -> str:
        """What test_judge would cost, in US dollars, with the last result of the same test, if
        there is one. Spends nothing."""
        return as_json(judge_tests.price(judge_tests.plan_sent(test, self.key)))

    @acts
    @explained()
    def test_judge(self, test: Test, budgetUsd: Budget) -> str:
        """Start testing whether a judge catches planted errors; poll get_judge_test. It can expose
        a bad judge, and cannot prove a good one. Spends money."""
        plan = judge_tests.plan_sent(test, self.key).allowing(budgetUsd)
        return side_job_started(plan, judge_tests.start)

    @explained()
    def get_judge_test(self, id: str, waitSeconds: Wait = 0) -> str:
        """Its conclusion and the judge's mistakes. Waits up to waitSeconds for the end."""
        return as_json(tested_judges.get(id, waitSeconds).to_dict())
