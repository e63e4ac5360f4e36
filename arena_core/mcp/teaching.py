"""Tools for teaching a run's judge from people's labels."""

from typing import Annotated, Any

from pydantic import Field

from arena_core.formats.standards import written
from arena_core.mcp.replies import (
    as_json,
    explained,
    fitting,
    side_job_started,
)
from arena_core.mcp.tools import Budget, Tools, Wait, acts
from arena_core.services import jobs, teaching

Lesson = Annotated[
    dict[str, Any] | None,
    Field(description="guidance or judgeModelIds to try; with neither, guidance is drafted."),
]


class TeachingTools(Tools):
    @explained()
    def get_labels(self, id: str, waitSeconds: Wait = 0) -> str:
        """Where people and a run's judge differ, and its lessons, newest first. Waits up to
        waitSeconds for the latest to end. See read_docs('teaching')."""
        for latest in teaching.of_run(id)[:1]:
            jobs.wait(latest.job.id, waitSeconds)
        found = teaching.overview(id)
        return as_json(
            found | {name: fitting(found[name]) for name in ("disagreements", "lessons")}
        )

    @explained()
    def estimate_lesson(self, id: str, lesson: Lesson = None) -> str:
        """What teach_judge would cost, in US dollars. Spends nothing."""
        return as_json(teaching.offer_sent(id, lesson or {}, self.key).plan.price())

    @acts
    @explained()
    def teach_judge(self, id: str, budgetUsd: Budget, lesson: Lesson = None) -> str:
        """Try guidance or a cheaper judge on a run's held-out labels; poll get_labels. Each try
        needs stronger proof. Advise a change only if it is recommended. Spends money."""
        offer = teaching.offer_sent(id, (lesson or {}) | {"budgetUsd": budgetUsd}, self.key)
        return side_job_started(offer.plan, offer.start, "lessonId")

    @acts
    @explained()
    def keep_lesson(self, id: str, lessonId: str, standard: str, replace: bool = False) -> str:
        """Save a recommended lesson in the standard of this name."""
        return as_json(
            written(teaching.save(teaching.get(id, lessonId), standard, replace=replace))
        )
