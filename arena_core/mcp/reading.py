"""Tools that read results and the manual."""

from collections.abc import Iterable
from typing import Any, Literal

from arena_core.formats import changes as changed
from arena_core.mcp import replies
from arena_core.mcp.replies import BRIEF, as_json, explained, fitting
from arena_core.mcp.tools import Tools
from arena_core.services import diffs, manual, results, sql


def _until_too_long(stages: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """All of them, or enough to show that the record will not fit."""
    taken, chars = [], 0
    for one in stages:
        taken.append(one)
        if (chars := chars + len(as_json(one))) > replies.MOST_CHARS:
            break
    return taken


class ReadingTools(Tools):
    @explained()
    def diff_runs(
        self, a: str, b: str, contestantA: str | None = None, contestantB: str | None = None
    ) -> str:
        """Which scenarios changed from run a to run b. Those under worse and better may be noise.
        Spends nothing."""
        return as_json(changed.wire(diffs.between(a, b, contestantA, contestantB), BRIEF))

    @explained()
    def get_result(self, id: str, kind: Literal["run", "session"] | None = None) -> str:
        """The record of a run or a training. A long one comes without its scenarios and answers:
        read those with run_sql."""
        record = results.record(id, "training" if kind == "session" else kind, _until_too_long)
        if len(whole := as_json(record)) <= replies.MOST_CHARS:
            return whole
        omitted = [
            name for name in ("stages", "pinnedStages", "criterionGrades") if record.pop(name, None)
        ]
        given = ("customStages", "scenarioSeed")
        omitted += [f"config.{name}" for name in given if record["config"].pop(name, None)]
        return as_json(record | {"omitted": omitted})

    @explained()
    def run_sql(self, query: str) -> str:
        """One read-only SQLite query over the v_ views; read_docs('sql') lists their columns."""
        found = sql.query(query)
        rows = fitting(found.rows)
        truncated = found.truncated or len(rows) < len(found.rows)
        return as_json({"columns": found.columns, "rows": rows, "truncated": truncated})

    @explained()
    def read_docs(self, topic: str | None = None) -> str:
        """A page of the manual or, with no topic, the list of pages."""
        page = {"topic": topic, "content": manual.read(topic)} if topic else None
        return as_json(page or {"topics": manual.index()})
