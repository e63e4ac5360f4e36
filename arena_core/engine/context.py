"""What the steps of a running job share: its ledger, choices, events and live text."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar, cast

from arena_core.domain.call import Failure
from arena_core.engine.budget import Stop, Ticket
from arena_core.engine.ledger import Ledger
from arena_core.gateway.gateway import Gateway
from arena_core.scoring.results import Results
from arena_core.store import jobs, sheets
from arena_core.store.database import reading
from arena_core.store.tables import Choice, Event, Job, Live, now
from arena_core.store.writer import Writer

T = TypeVar("T")

_MOST_PREVIEWS = 32
_PREVIEW_CHARS = 600


async def together(*steps: Awaitable[T]) -> list[T]:
    """Like gather, but a failure waits for the other steps, whose calls are already paid for."""
    results = await asyncio.gather(*steps, return_exceptions=True)
    failures = [result for result in results if isinstance(result, BaseException)]
    if failures:
        raise next((one for one in failures if not isinstance(one, Stop)), failures[0])
    return cast(list[T], results)


@dataclass
class _Stream:
    whole: bool  # show all of it, not only its end
    parts: list[str] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)


class Context:
    def __init__(self, job: Job, gateway: Gateway, retry_errors: bool = False) -> None:
        self.job, self.gateway, self.retry_errors = job, gateway, retry_errors
        with reading() as db:
            self.choices = jobs.choices(db, job.id)
            self.last_event = jobs.last_event(db, job.id)
        self.writer = Writer()
        self.ledger = Ledger(job, gateway, self.writer, retry_errors)
        self.gaps: list[Failure] = []  # what a resume would try again
        self._streams: dict[tuple[str, int, str], _Stream] = {}
        self._shown = False

    def choose(self, name: str, decide: Callable[[], T]) -> T:
        """Decide once. A resumed job gets the same value, which must be plain JSON."""
        if name not in self.choices:
            self.choices[name] = decide()
            self.writer.put(Choice, job_id=self.job.id, name=name, value=self.choices[name])
        return cast(T, self.choices[name])

    def emit(self, type: str, run_id: str | None, **data: Any) -> None:
        self.last_event += 1
        self.writer.put(
            Event,
            job_id=self.job.id,
            seq=self.last_event,
            run_id=run_id,
            type=type,
            at=now(),
            data=data,
        )

    async def results(self, run_id: str) -> Results:
        await self.ledger.commit()
        with reading() as db:
            return Results(sheets.sheet(db, run_id))

    def gap(self, failure: Failure, ticket: Ticket) -> None:
        ticket.failed = True
        self.gaps.append(failure)

    def stop_for_gaps(self, reason: str = "service") -> Stop:
        last = self.gaps[-1] if self.gaps else None
        detail = f"{last.kind}: {last.detail}".strip(": ") if last else None
        return self.ledger.stop(Stop(reason, detail))

    def start_stream(
        self, run_id: str, scenario: int, contestant: str, whole: bool = False
    ) -> Callable[[str], None]:
        """Show an answer as it is written, until `end_stream`. A retry starts it afresh."""
        key = (run_id, scenario, contestant)
        if key not in self._streams:
            self.emit("competitor.started", run_id, stageIndex=scenario, contestantId=contestant)
        stream = self._streams[key] = _Stream(whole)
        return stream.parts.append

    def end_stream(self, run_id: str, scenario: int, contestant: str) -> None:
        self._streams.pop((run_id, scenario, contestant), None)

    def show_streams(self) -> None:
        writing = ((key, stream) for key, stream in self._streams.items() if stream.parts)
        previews = [_preview(*key, stream) for key, stream in islice(writing, _MOST_PREVIEWS)]
        if previews or self._shown:
            self.writer.put(Live, job_id=self.job.id, previews=previews)
        self._shown = bool(previews)


def _preview(run_id: str, scenario: int, contestant: str, stream: _Stream) -> dict[str, Any]:
    text = "".join(stream.parts)
    return {
        "runId": run_id,
        "stageIndex": scenario,
        "contestantId": contestant,
        "chars": len(text),
        "charsPerSec": round(len(text) / max(time.monotonic() - stream.started, 0.001)),
        "preview": text if stream.whole else text[-_PREVIEW_CHARS:],
    }
