"""How the tools answer."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError

from arena_core.errors import ArenaError
from arena_core.formats import changes as changed
from arena_core.formats import job_names
from arena_core.services import caps, diffs, jobs, preflight, results, watching
from arena_core.services.jobs import Job
from arena_core.services.planning import Config, Plan, Priced

MOST_CHARS = 100_000  # of a record or of rows; more would flood the caller's context
BRIEF = 20  # scenarios of each kind that come with their answers


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def fitting(rows: Iterable[object]) -> list[object]:
    """The first ones, up to MOST_CHARS."""
    kept, room = [], MOST_CHARS
    for one in rows:
        if (room := room - len(as_json(one))) < 0:
            break
        kept.append(one)
    return kept


@contextmanager
def explained() -> Iterator[None]:
    """The SDK hides the text of any error but its own."""
    try:
        yield
    except ArenaError as error:
        raise ToolError(str(error)) from None


def status(job: Job) -> dict[str, Any]:
    head = {job_names.id_field(job): job.id, "status": job.status}
    if job.status == "running":
        now = watching.progress(job)
        counts = {"done": now.done, "total": now.total, "totalCostUsd": now.spent_usd}
        return head | counts | watching.projected(job)
    error = jobs.error_of(job)
    found = diffs.if_check(job)
    result = changed.wire(found, BRIEF) if found else results.result(job.id)
    return result | ({"error": str(error)} if error else {})


def launch(
    plan: Priced[Config], start: Callable[[Priced[Config]], Job]
) -> tuple[Job, dict[str, Any]]:
    """The job, once the preflight has cleared it, and the terms that it runs under."""
    job = start(plan := preflight.clear(plan))
    return job, caps.terms(job, plan.warnings)


def run_started(plan: Plan, start: Callable[[Plan], Job]) -> str:
    job, terms = launch(plan, start)
    return as_json({"id": job.id, **status(job), **terms})


def side_job_started(
    plan: Priced[Config], start: Callable[[Priced[Config]], Job], id_field: str = "id"
) -> str:
    job, terms = launch(plan, start)
    return as_json({id_field: job.id, **terms})
