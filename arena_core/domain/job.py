"""A job, which is what spends, or one of its runs, as readers see it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from arena_core.domain.limits import MONTHLY_ANSWERS
from arena_core.domain.stops import Phase, StopReason

Kind = Literal[
    "run", "training", "playground", "draft", "writing", "explanation", "judge_test", "lesson"
]
Status = Literal["running", "finished", "aborted", "error"]
Part = Literal["whole", "round", "holdout"]  # what a run is of its job

DecisionOutcome = Literal["winner", "undecided", "inconclusive"]
ReplacementOutcome = Literal["switch", "stay", "not_shown", "vetoed", "inconclusive"]
CheckOutcome = Literal["passed", "blocked", "inconclusive"]
RunOutcome = DecisionOutcome | ReplacementOutcome | CheckOutcome | Literal["scored"]
TrainingOutcome = Literal["confirmed", "unconfirmed", "keep", "vetoed", "no_answer", "no_result"]
Outcome = RunOutcome | TrainingOutcome


@dataclass(frozen=True)
class Job:
    """A training's run reads like a job: it has its own progress, and its training's name."""

    id: str
    kind: Kind
    part: Part = "whole"
    training_id: str | None = None  # of a round or a holdout
    round: int | None = None  # from 0; a holdout comes after the last one planned
    name: str = ""
    theme: str = ""
    mode: str | None = None
    status: Status = "running"
    started_at: str = ""
    finished_at: str | None = None
    stopped_reason: StopReason | None = None
    stopped_phase: Phase | None = None
    error: str | None = None
    planned_scenarios: int = 0
    planned_contestants: int = 0
    planned_rounds: int = 0
    rounds_done: int = 0
    budget_usd: float | None = None
    gaps: int = 0
    cancel_requested: bool = False
    simulated: bool = False
    imported: bool = False
    release_check: bool = False
    human_verdicts: bool = True
    monthly_answers: int = MONTHLY_ANSWERS
    prompt_id: str | None = None
    prompt_version: int | None = None
    outcome: Outcome | None = None
    leader: str | None = None
    score: float | None = None

    @property
    def owner_id(self) -> str:
        """Whose ledger, events and lock it uses: its training's, or its own."""
        return self.training_id or self.id

    @property
    def has_runs(self) -> bool:
        """Whether it tests contestants, and so has a result and a page."""
        return self.kind in ("run", "training")

    @property
    def resumable(self) -> bool:
        """Whether its kind goes on from where it stopped. The others are started again."""
        return self.has_runs or self.kind in ("writing", "explanation")

    @property
    def changeable(self) -> bool:
        """Whether it can be run again or added to, once it has ended."""
        return self.has_runs and self.part == "whole" and not self.imported


class Ending(NamedTuple):
    status: Status
    stopped_reason: StopReason | None = None
    stopped_phase: Phase | None = None
    error: str | None = None
