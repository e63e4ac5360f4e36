"""The choices that steer a job. Each is made once and stored, so a resume takes the same path."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import TypeAdapter
from sqlmodel import Session

from arena_core.domain.criteria import Criterion
from arena_core.domain.goal import Goal
from arena_core.domain.origin import Origin
from arena_core.domain.stops import TrainingEnd
from arena_core.domain.suite import Answer, Approved
from arena_core.domain.wording import Wording
from arena_core.scoring.newcomers import Finish
from arena_core.scoring.training import Round
from arena_core.store.tables import ChoiceRow

T = TypeVar("T")


@dataclass(frozen=True)
class Key(Generic[T]):
    """A choice's stored name, and the type of its value."""

    name: str
    shape: type[T]

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.shape)

    def read(self, stored: object) -> T:
        return self._adapter.validate_python(stored)

    def of(self, db: Session, job_id: str) -> T | None:
        row = db.get(ChoiceRow, (job_id, self.name))
        return self.read(row.value) if row and row.value is not None else None

    def row(self, job_id: str, value: T) -> ChoiceRow:
        return ChoiceRow(job_id=job_id, name=self.name, value=self.stored(value))

    def stored(self, value: T) -> object:
        return self._adapter.dump_python(value, mode="json")


@dataclass(frozen=True)
class Split:
    """A training's scenarios, by position."""

    training: tuple[int, ...] = ()
    holdout: tuple[int, ...] = ()


class Rejection(NamedTuple):
    reason: str  # a key of domain.stops.REJECTIONS
    detail: str = ""


class Rewrite(NamedTuple):
    technique: str  # empty for an edit or a merge
    prompt: str
    rejection: Rejection | None
    origin: Origin | None = None


WORDING = Key("wording", Wording)
LANGUAGE = Key("language", str)  # of the generated scenarios
FIRST_RELEASE = Key("first release", bool)  # its comparisons sent every column, and no prompt
BASE_PROMPT = Key("base", str)
RACE_ORDER = Key("order", list[int])
RACERS = Key("racers", list[str])
SPLIT = Key("split", Split)
GOAL = Key("goal", Goal)
MIN_GAIN = Key("min gain", float)
TRAINING_END = Key[TrainingEnd]("end", TrainingEnd)  # type: ignore[arg-type]
CRITERIA = Key("criteria", list[Criterion])  # of a run, so that scoring need not read its config
BRL_RATE = Key("brl rate", float)  # when a prompt was tried in the playground; 0 for none
SCENARIO_PRICE = Key("scenario price", float)  # of one more, as last estimated
FINALISTS = Key("finalists", list[str])
TOPPED_UP = Key("topped up", int)  # how many more scenarios were asked for, to settle a run
SETTLED = Key("settled", bool)
FINISH = Key("finish", Finish)
SAMPLES = Key("samples", int)  # of a suite's baseline: how often it asks each scenario
SOURCE_SET = Key("source set", str)  # of a baseline: the saved set that it has the scenarios of
APPROVED = Key("approved", Approved)  # of a release check
APPROVED_ANSWERS = Key("approved answers", dict[int, Answer])  # of a check from a file
SETTLES_REGRESSIONS = Key("settles regressions", bool)  # it asks again where a rival looks worse
RECORDED = Key("recorded", dict[str, Any])  # an imported record's own figures


def rewrites(run_id: str) -> Key[list[Rewrite]]:
    return Key(f"rewrites {run_id}", list[Rewrite])


def round_order(number: int) -> Key[list[int]]:
    return Key(f"round {number} order", list[int])


def round_survivors(number: int, step: int) -> Key[list[str]]:
    return Key(f"round {number} step {step}", list[str])


def round_merge(number: int) -> Key[list[Rewrite]]:
    return Key(f"round {number} merge", list[Rewrite])


def round_result(number: int) -> Key[Round]:
    return Key(f"round {number}", Round)


def request_to(model: str) -> Key[dict[str, Any]]:
    """In the playground, the body as it left."""
    return Key(model, dict[str, Any])
