"""How the simulated server behaves and misbehaves, and its own account of what it served."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from arena_core.demo.provider import Completion

PassingFault = Literal["429", "5xx", "reset", "stall", "cut", "bad_json"]
Barrier = Literal["404", "age", "region", "proxy"]  # the model cannot be called at all
Quirk = Literal["prose", "no_usage", "overthinks"]  # it replies, and is billed
Fault = PassingFault | Barrier | Quirk | Literal["down", "silent", "moderation"]


class Switches(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    pace: float = Field(default=0, ge=0, description="scales the latency; 1 is realistic")
    fixed_tokens: bool = Field(default=False, description="time replies as if of typical length")
    latency_draw: int | None = Field(
        default=None, description="under one number, a model's nth call takes as long after a reset"
    )
    limit: int | None = Field(default=None, ge=0, description="429 past this many calls at once")
    limit_source: Literal["upstream", "platform", "in_flight"] = Field(
        default="upstream", description="whose 429 it is: upstream or platform; in_flight is a 402"
    )
    retry_after: float | None = Field(default=None, ge=0, description="seconds, sent with a 429")
    per_minute: int | None = Field(default=None, ge=1, description="a new account's, per model")
    minute_s: float = Field(default=60, gt=0, description="how long that minute lasts")
    queues: bool = Field(default=False, description="serve one call at a time, as Ollama does")
    reading_speed: float | None = Field(
        default=None, gt=0, description="prompt tokens read a second, before the first byte"
    )
    fault_rate: float = Field(default=0, ge=0, le=1, description="the share of calls that fail")
    fault_mix: list[PassingFault] = Field(
        default=list(get_args(PassingFault)), min_length=1, description="how they fail; JSON list"
    )
    fault_seed: int = Field(default=0, description="picks which calls fail")
    model_faults: dict[str, Fault] = Field(default={}, description='as {"sim/judge": "prose"}')
    credit_calls: int | None = Field(default=None, ge=0, description="402 after this many calls")
    key_limit_calls: int | None = Field(default=None, ge=0, description="403 after this many calls")
    key: str | None = Field(default=None, description="the only key accepted; any if unset")
    spent_key: str | None = Field(default=None, description="a key that always gets 402")
    revoked: bool = Field(default=False, description="401, with the key in its message")
    gone: bool = Field(default=False, description="reset every connection")
    record: bool = Field(default=False, description="keep requests for GET /requests")


@dataclass
class Books:
    """A call is counted and billed only when it is served in full."""

    received: int = 0
    by_role: Counter[str] = field(default_factory=Counter)
    served: Counter[str] = field(default_factory=Counter)  # by request
    arrivals: Counter[str] = field(default_factory=Counter)  # by model
    attempts: Counter[str] = field(default_factory=Counter)  # by request
    by_minute: Counter[tuple[str, int]] = field(default_factory=Counter)  # by model and minute
    refusals: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    requests: list[Any] = field(default_factory=list)
    headers: list[dict[str, str]] = field(default_factory=list)
    cost_usd: float = 0
    busy_s: float = 0
    first_call: float | None = None
    last_call: float | None = None
    running: int = 0
    peak: int = 0

    @contextmanager
    def slot(self) -> Iterator[None]:
        started = time.time()
        self.first_call = self.first_call or started
        self.running += 1
        self.peak = max(self.peak, self.running)
        try:
            yield
        finally:
            self.running -= 1
            self.last_call = time.time()
            self.busy_s += self.last_call - started

    def bill(self, completion: Completion) -> None:
        self.by_role[completion.role] += 1
        self.served[completion.key] += 1
        self.cost_usd += completion.usage["cost"]

    def stats(self) -> dict[str, Any]:
        calls = self.by_role.total()
        return {
            "received": self.received,
            "calls": calls,
            "by_role": dict(self.by_role),
            "cost_usd": self.cost_usd,
            "repeated": calls - len(self.served),
            "refusals": dict(self.refusals),
            "faults": dict(self.faults),
            "busy_s": self.busy_s,
            "first_call": self.first_call,
            "last_call": self.last_call,
            "running": self.running,
            "peak_concurrency": self.peak,
        }
