"""What a job was quoted and what it then used, kept side by side for later estimates to learn from.

Neither holds any text."""

from dataclasses import dataclass
from typing import NamedTuple

from arena_core.domain.base import Model
from arena_core.domain.call import Role
from arena_core.domain.contestant import Level

# Words of a course.
COMPARISON, RACED, TRAINING = "comparison", "raced", "training"
EXTENDED, REGRADED, SAMPLED, CHECKED = "extended", "regraded", "sampled", "checked"


class Span(NamedTuple):
    low: float
    likely: float
    high: float


class Line(NamedTuple):
    """The calls that are priced and counted together."""

    role: Role
    model: str
    level: Level | None


@dataclass(frozen=True)
class Quoted:
    """A line before the job. The last two figures are learned, and the others are not."""

    line: Line
    address: str  # where its calls go: a simulator and a real provider never teach each other
    calls: Span
    # Of an average call:
    chars: Span
    written: Span  # visible tokens, if no cap cuts them
    thought: Span
    billed: Span  # its cost ÷ its list price
    usd: Span
    expected_calls: Span
    expected_usd: Span


@dataclass(frozen=True)
class Work:
    """What makes two jobs alike."""

    subject: str  # a digest of its theme and scenarios
    prompts: str  # a digest of what its models are told
    course: str  # what decides how many calls it makes
    again: bool = False  # its subject was run lately, so some verdicts may be reused


@dataclass(frozen=True)
class Quote:
    work: Work
    lines: tuple[Quoted, ...]


class Basis(Model):
    """The earlier calls that an estimate rests on."""

    jobs: int = 0
    calls: int = 0
    same_work: bool = False  # one of those jobs had the same scenarios and prompts
    unseen_model_ids: tuple[str, ...] = ()  # with no call in their role and think level


@dataclass
class Used:
    """A line's calls so far. Probes and reused replies are no part of it."""

    line: Line
    under_way: int = 0
    calls: int = 0  # that gave a reply
    cut: int = 0  # replies that were cut short, or lost, and so hide their length
    usd: float = 0  # with the attempts that had to be repeated
    outgrown_usd: float = 0  # of it, the attempts that needed more room
    measured: int = 0  # calls whose tokens the provider reported; the rest are sums over them
    chars: int = 0
    tokens_in: int = 0
    written: float = 0
    thought: float = 0
    listed_usd: float = 0
