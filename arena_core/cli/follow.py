"""Staying with a job until it ends: progress, signals, the result and the exit code."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any

from arena_core.cli import diff, output, views
from arena_core.cli.main import INTERRUPTED
from arena_core.cli.output import options
from arena_core.errors import Conflict
from arena_core.formats import changes, estimates, job_names
from arena_core.formats.events import ndjson
from arena_core.i18n import _
from arena_core.services import caps, diffs, events, jobs, results, troubles, watching
from arena_core.services.gates import Gate
from arena_core.services.jobs import Job

GATE_FAILED = 9
EXIT_OF_STOP = {"budget": 7, "cancelled": INTERRUPTED, "interrupted": 128 + signal.SIGTERM}
_TICK_SECONDS = 0.25
_RETELL_SECONDS = 30  # how long a slow job will take

Watcher = Callable[[Job], None]


def follow(
    job: Job,
    gate: Gate | None = None,
    after: int = 0,
    warnings: Sequence[str] = (),
    shown: Sequence[str] = (),
) -> int:
    """`after` is the last event from before a resume. `shown` are the warnings printed so far."""
    terms = told_terms(job, warnings, shown)
    watch = partial(_events, after=after) if options.output_format == "ndjson" else _bar
    return _conclude(stay_with(job, watch), gate, terms)


def told_terms(job: Job, warnings: Sequence[str], shown: Sequence[str]) -> dict[str, Any]:
    terms = caps.terms(job, warnings)
    for warning in terms.get("warnings", ()):
        if warning not in shown:
            output.warn(warning)
    return terms


def stay_with(
    job: Job, watch: Callable[[Job], AbstractContextManager[Watcher]] | None = None
) -> Job:
    """Until it ends, passing on any signal."""
    output.note(_("Started {id}. Ctrl-C stops it and keeps what was paid for.", id=job.id))
    with _signals() as received, (watch or _bar)(job) as show:
        heeded, told = 0, dict[str, float]()
        while job.status == "running":
            job = jobs.wait(job.id, _TICK_SECONDS)
            show(job)
            if job.status == "running":
                _tell(job, told)
            if len(received) > heeded and job.status == "running":
                heeded = len(received)
                _stop(job, received[-1])
    return job


def _tell(job: Job, told: dict[str, float]) -> None:
    """Notices are lines of their own, so that a log has them too. `told` has when each was."""
    now = time.monotonic()
    if troubles.SLOW in told and now < told[troubles.SLOW] + _RETELL_SECONDS:
        return
    for subject, notice in troubles.notices(job).items():
        if subject == troubles.SLOW or subject not in told:
            told[subject] = now
            output.warn(notice)


@contextmanager
def _signals() -> Iterator[list[int]]:
    """The signals so far. A handler must not touch the database, which it may have interrupted."""
    received: list[int] = []

    def remember(number: int, _frame: object) -> None:
        if number == signal.SIGINT and number in received:
            if sys.stderr.isatty():
                output.console(sys.stderr).show_cursor()
            os._exit(INTERRUPTED)
        received.append(number)

    before = {one: signal.signal(one, remember) for one in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _stop(job: Job, signal_number: int) -> None:
    if signal_number == signal.SIGTERM:
        jobs.shutdown()
        return
    output.note(_("Stopping and saving. Press Ctrl-C again to quit at once."))
    with suppress(Conflict):  # it ended meanwhile
        jobs.cancel(job.id)


@contextmanager
def _bar(job: Job) -> Iterator[Watcher]:
    if options.quiet or not sys.stderr.isatty():
        yield lambda _job: None
        return
    from rich import progress as bars

    counts = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    columns = (bars.SpinnerColumn(), watching.unit(job), *counts, "{task.description}")
    console = output.console(sys.stderr)
    with bars.Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
        task = bar.add_task("", total=None)

        def show(job: Job) -> None:
            now = watching.progress(job)
            spent = estimates.so_far(now.spent_usd, now.final_usd)
            bar.update(task, completed=now.done, total=now.total, description=spent, refresh=True)

        yield show


@contextmanager
def _events(job: Job, after: int) -> Iterator[Watcher]:
    output.line({"type": "start", "command": options.command, job_names.id_field(job): job.id})
    reader = events.Reader(job.id, after)

    def show(job: Job) -> None:
        behind = True
        while behind:
            batch = reader.read()
            behind, ended = batch.behind, job.status != "running" and batch.ending
            for update in [*batch.updates, ended] if ended else batch.updates:
                output.line(ndjson(update, options.verbose))

    yield show


def _conclude_check(found: diffs.Diff, terms: dict[str, Any]) -> int:
    """Also after a resume, which must not look as if a blocked check had passed."""
    job, data = found.job, changes.wire(found) | terms
    error = diffs.error_of(job)
    if found.outcome == "passed" and not error:
        output.result(data, partial(diff.show, found))
        return 0
    if options.output_format == "text":
        diff.show(found)
    said = (f"{found.headline}.", jobs.why_stopped(job), views.resume_hint(job))
    output.failure(error.code if error else "gate", " ".join(filter(None, said)), data=data)
    if job.stopped_reason in ("cancelled", "interrupted"):
        return EXIT_OF_STOP[job.stopped_reason]
    return error.exit_code if error else GATE_FAILED


def _conclude(job: Job, gate: Gate | None, terms: dict[str, Any]) -> int:
    if found := diffs.if_check(job):
        return _conclude_check(found, terms)
    data, hint = results.result(job.id) | terms, views.resume_hint(job)
    error = jobs.error_of(job)
    failures = gate.failures(job) if gate and not job.stopped_reason else []
    if not error and not failures:
        output.result(data, partial(views.outcome, job))
        if hint:
            output.note(hint)
        return EXIT_OF_STOP.get(job.stopped_reason or "", 0)
    if options.output_format == "text":
        views.outcome(job)
    message = " ".join(filter(None, (str(error or ""), *failures, hint)))
    output.failure(error.code if error else "gate", message, data)
    return error.exit_code if error else GATE_FAILED
