"""How trials are graded."""

from dataclasses import dataclass

from pydantic import Field

from arena_core.domain.base import Model, Name, Text
from arena_core.domain.contestant import Level
from arena_core.domain.criteria import Criteria, Criterion
from arena_core.domain.limits import MAX_JUDGES


class Rules(Model):
    """The part of a standard that a team writes, and may save by name."""

    house_rules: Text | None = None
    criteria: Criteria | None = None
    guidance: Text | None = None

    @property
    def empty(self) -> bool:
        return not (self.criteria or (self.house_rules or self.guidance or "").strip())


class JudgedRules(Rules):
    """With the judges that are to apply them, if any were chosen."""

    judge_model_ids: list[Name] | None = Field(None, min_length=1, max_length=MAX_JUDGES)

    @property
    def rules(self) -> Rules:
        return Rules.parse(dict(self))


@dataclass(frozen=True)
class Finals:
    size: int
    shortcut: bool  # verdicts that differ decide a duel without a call


@dataclass(frozen=True)
class Standard:
    checks: tuple[str, ...] = ()  # for every scenario, besides its own
    judges: tuple[str, ...] = ()
    level: Level | None = None  # how hard judges and the reference writer think
    reference_writer: str | None = None  # None when missing references are not written
    # How many times answers with no reference are judged side by side; 0 judges each alone.
    listwise_passes: int = 0
    finals: Finals | None = None
    house_rules: str = ""  # what the assistant must and must not do, whoever answers
    criteria: tuple[Criterion, ...] = ()
    guidance: str = ""  # for judges
