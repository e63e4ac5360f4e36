"""What the steps of a running job share: its ledger, choices, events and live text."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Protocol, TypeVar, cast

from arena_core.domain.call import Ask, Failure, Reply
from arena_core.domain.experiment import Experiment
from arena_core.domain.job import Job
from arena_core.domain.preview import Preview
from arena_core.domain.stops import StopReason
from arena_core.domain.wording import current_wording
from arena_core.engine.budget import CallGroup, Stop
from arena_core.engine.ledger import Ledger, Reader
from arena_core.gateway.gateway import Gateway
from arena_core.scoring.results import Results
from arena_core.store import choices, jobs, run_rows
from arena_core.store.announcements import Announcement, TrialStarted
from arena_core.store.calls import UNANSWERED, Trouble
from arena_core.store.choices import Key
from arena_core.store.database import reading
from arena_core.store.job_writer import JobWriter
from arena_core.store.run_writer import RunWriter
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


class Caller(Protocol):
    """Asks a model, through the job's ledger and budget."""

    async def __call__(self, ask: Ask, read: Reader | None = None, /) -> Reply: ...


@dataclass
class _Stream:
    whole: bool  # show all of it, not only its end
    parts: list[str] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)


class Context:
    def __init__(self, job: Job, gateway: Gateway, retry_errors: bool = False) -> None:
        self.job, self.gateway, self.retry_errors = job, gateway, retry_errors
        with reading() as db:
            self._choices = jobs.choices(db, job.id)
            self.last_event = jobs.last_event(db, job.id)
        self.writer = Writer()
        self._rows = JobWriter(self.writer, job.id)
        self.ledger = Ledger(job, gateway, self.writer, retry_errors)
        self.gaps: list[Failure] = []  # what a resume would try again
        self.endings = AsyncExitStack()  # what a run or a training must wind up before it ends
        self._streams: dict[tuple[str, int, str], _Stream] = {}
        self._shown = False
        if self.chosen(UNANSWERED):  # they are about to be asked again
            self.note(UNANSWERED, [])

    def chosen(self, key: Key[T]) -> T | None:
        return key.read(self._choices[key.name]) if key.name in self._choices else None

    def choose(self, key: Key[T], decide: Callable[[], T]) -> T:
        """Decide once. A resumed job gets the same value."""
        if key.name not in self._choices:
            self.note(key, decide())
        return key.read(self._choices[key.name])

    def note(self, key: Key[T], value: T) -> None:
        """Store a value, in place of any earlier one."""
        self._choices[key.name] = key.stored(value)
        self._rows.choice(key, value)

    def unanswered(self, model: str, failure: Failure) -> None:
        others = [one for one in self.chosen(UNANSWERED) or () if one.model != model]
        self.note(UNANSWERED, [*others, Trouble(model, failure.kind, failure.detail)])

    def as_started(self, experiment: Experiment) -> Experiment:
        """So that all of a job's trials are asked and graded alike, across an upgrade."""
        wording = self.choose(choices.WORDING, current_wording)
        if first := bool(self.chosen(choices.FIRST_RELEASE)):  # its price had nothing bought ahead
            experiment = replace(experiment, strategy=replace(experiment.strategy, thrifty=True))
        return replace(experiment, wording=wording.over(current_wording()), first_release=first)

    def announce(self, news: Announcement, run_id: str | None = None) -> None:
        """With no run, it is about the job as a whole."""
        self.last_event += 1
        own = None if self.job.kind == "training" else self.job.id
        self._rows.event(self.last_event, run_id or own, news)

    def rows(self, run_id: str) -> RunWriter:
        return RunWriter(self.writer, run_id)

    async def results(self, run_id: str, only: Collection[int] | None = None) -> Results:
        """`only` narrows them to the scenarios at those positions."""

        def read() -> Results:
            with reading() as db:
                return Results(run_rows.gradebook(db, run_id, only))

        await self.ledger.commit()
        return await asyncio.to_thread(read)

    def caller(self, group: CallGroup) -> Caller:
        async def call(ask: Ask, read: Reader | None = None) -> Reply:
            return await self.ledger.ask(ask, group, read)

        return call

    @contextmanager
    def streaming(
        self, group: CallGroup, scenario: int, contestant: str, whole: bool = False
    ) -> Iterator[Caller]:
        """A caller whose replies are shown as they are written. A retry starts afresh."""
        key = (group.run_id, scenario, contestant)

        def watch() -> Callable[[str], None]:
            if key not in self._streams:
                started = TrialStarted(scenario=scenario, contestant_id=contestant)
                self.announce(started, group.run_id)
            stream = self._streams[key] = _Stream(whole)
            return stream.parts.append

        async def call(ask: Ask, read: Reader | None = None) -> Reply:
            return await self.ledger.ask(
                ask, group, read, None if ask.role == "customer" else watch
            )

        try:
            yield call
        finally:
            self._streams.pop(key, None)

    def stop_for_gaps(self, reason: StopReason = "service", cause: Failure | None = None) -> Stop:
        last = cause or next(reversed(self.gaps), None)
        detail = f"{last.kind}: {last.detail}".strip(": ") if last else None
        return self.ledger.stop(Stop(reason, detail))

    def show_streams(self) -> None:
        writing = ((key, stream) for key, stream in self._streams.items() if stream.parts)
        previews = [_preview(*key, stream) for key, stream in islice(writing, _MOST_PREVIEWS)]
        if previews or self._shown:
            self._rows.previews(previews)
        self._shown = bool(previews)


def _preview(run_id: str, scenario: int, contestant: str, stream: _Stream) -> Preview:
    text = "".join(stream.parts)
    return Preview(
        run_id=run_id,
        scenario=scenario,
        contestant_id=contestant,
        chars=len(text),
        chars_per_sec=round(len(text) / max(time.monotonic() - stream.started, 0.001)),
        text=text if stream.whole else text[-_PREVIEW_CHARS:],
    )
