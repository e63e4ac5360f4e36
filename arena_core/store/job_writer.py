"""Writing a job's own rows: its calls, choices, events and previews."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TypeVar

from arena_core.domain.call import Reply, Role
from arena_core.domain.preview import Preview
from arena_core.store.announcements import Announcement
from arena_core.store.choices import Key
from arena_core.store.tables import CallRow, ChoiceRow, EventRow, LiveRow, ReusableRow, now
from arena_core.store.writer import Writer

T = TypeVar("T")


@dataclass(frozen=True)
class Attempt:
    """One try at a model call, as it is known before it is sent."""

    seq: int
    run_id: str
    key: str
    role: Role
    model: str
    reserved_usd: float
    started_at: str = field(default_factory=now)


@dataclass(frozen=True)
class JobWriter:
    writer: Writer
    job_id: str

    def sent(self, attempt: Attempt) -> None:
        self.writer.put(CallRow, job_id=self.job_id, **vars(attempt), status="sent")

    def settled(self, attempt: Attempt, reply: Reply, *, final: bool = False) -> None:
        """A failure may be bought again, unless it is `final`."""
        failure = reply.failure
        self.writer.put(
            CallRow,
            job_id=self.job_id,
            **vars(attempt),
            status=("error" if final else "failed") if failure else "ok",
            failure=failure.kind if failure else None,
            detail=failure.detail if failure else "",
            text=reply.text,
            truncated=reply.truncated,
            cost_usd=reply.cost_usd,
            accuracy=reply.accuracy,
            upstream_usd=reply.upstream_usd,
            tokens_in=reply.tokens_in,
            tokens_out=reply.tokens_out,
            cached_tokens=reply.cached_tokens,
            cache_write_tokens=reply.cache_write_tokens,
            cache_saved_usd=reply.cache_saved_usd,
            latency_ms=reply.latency_ms,
            provider=reply.provider,
            served_model=reply.served_model,
            generation_id=reply.generation_id,
            tool_calls=[asdict(one) for one in reply.calls] or None,
            reasoning=list(reply.reasoning) or None,
        )

    def reused(self, attempt: Attempt, first: Reply, source_id: str) -> None:
        self.settled(attempt, replace(first, cost_usd=0, upstream_usd=0, generation_id=None))
        mark = {"reused_from": source_id, "saved_usd": first.cost_usd}
        self.writer.put(CallRow, job_id=self.job_id, seq=attempt.seq, **mark)

    def reusable(self, key: str, seq: int, price_usd: float) -> None:
        self.writer.put(ReusableRow, key=key, job_id=self.job_id, seq=seq, price_usd=price_usd)

    def choice(self, key: Key[T], value: T) -> None:
        self.writer.put(ChoiceRow, job_id=self.job_id, name=key.name, value=key.stored(value))

    def event(self, seq: int, run_id: str | None, news: Announcement) -> None:
        self.writer.put(
            EventRow,
            job_id=self.job_id,
            seq=seq,
            run_id=run_id,
            type=news.type,
            at=now(),
            data=news.model_dump(by_alias=True),
        )

    def previews(self, previews: Sequence[Preview]) -> None:
        self.writer.put(LiveRow, job_id=self.job_id, previews=[one.wire() for one in previews])
