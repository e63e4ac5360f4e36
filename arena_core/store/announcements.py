"""What a running job announces. Each is stored as a row of ids and counts, never text, under the
names that programs get (docs/reference/rest.md)."""

from typing import Annotated, ClassVar

from pydantic import Field

from arena_core.domain.base import Model
from arena_core.domain.stops import Phase

Position = Annotated[int, Field(serialization_alias="stageIndex")]
RoundNumber = Annotated[int, Field(serialization_alias="iteration")]


class Announcement(Model):
    type: ClassVar[str]


class RunStarted(Announcement):
    type = "run.started"


class RunFinished(Announcement):
    type = "run.finished"


class Spent(Announcement):
    type = "run.spend"
    spent_usd: float


class BudgetEnded(Announcement):
    type = "run.budget"
    phase: Phase | None
    projected_usd: float | None
    remaining_usd: float


class Paced(Announcement):
    """It repeats for as long as it is true."""

    type = "run.paced"
    model_id: str
    calls_per_minute: int | None
    seconds_left: float


class RewritesStarted(Announcement):
    type = "variants.generating"


class RewritesFinished(Announcement):
    type = "variants.generated"


class _OfScenario(Announcement):
    scenario: Position


class ScenarioRequested(_OfScenario):
    type = "stage.generating"


class ScenarioFailed(_OfScenario):
    type = "stage.failed"
    failure: str


class ScenarioStarted(_OfScenario):
    type = "stage.generated"


class ReferenceWritten(_OfScenario):
    type = "stage.gabarito"
    scenario: Position = -1
    done: int
    total: int


class TrialStarted(_OfScenario):
    type = "competitor.started"
    contestant_id: str


class TrialFinished(_OfScenario):
    type = "competitor.finished"
    contestant_id: str
    repeat: int = 0


class JudgingStarted(_OfScenario):
    type = "stage.judging"


class ScenarioGraded(_OfScenario):
    type = "stage.judged"
    total_cost_usd: float


class FinalsStarted(Announcement):
    type = "finals.started"
    finalists: list[str]


class ScenarioDuelled(_OfScenario):
    type = "stage.dueled"


class FinalsProgressed(Announcement):
    type = "duel.progress"
    done: int
    total: int


class TrainingStarted(Announcement):
    type = "session.started"


class _OfRound(Announcement):
    round: RoundNumber


class RoundStarted(_OfRound):
    type = "iteration.started"
    run_id: str


class RoundFinished(_OfRound):
    type = "iteration.finished"
    run_id: str
    winner_contestant_id: str


class ChampionPromoted(_OfRound):
    type = "iteration.promoted"
    run_id: str
    champion_id: str
    gain: float


class TrainingConverged(_OfRound):
    type = "session.converged"


class HoldoutRead(Announcement):
    type = "session.holdout"
