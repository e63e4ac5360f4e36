"""What a training concludes, from its rounds and its holdout."""

from dataclasses import dataclass

from arena_core.domain.goal import Goal
from arena_core.domain.job import TrainingOutcome
from arena_core.scoring.bootstrap import Gap, differences, gap, mean_points
from arena_core.scoring.decision import Candidate
from arena_core.scoring.halving import enough
from arena_core.scoring.replacement import Replacing
from arena_core.scoring.results import Results

HOLDOUT_CURRENT = "holdout-control"
HOLDOUT_CHAMPION = "holdout-champion"

WITHOUT_RESULT = ("vetoed", "no_answer", "no_result")  # they recommend no prompt


@dataclass(frozen=True)
class Round:
    """A finished round, and the champion that it left."""

    number: int
    run_id: str
    winner_id: str
    prompt: str
    score: float  # on the training scenarios, so it flatters
    gain: float
    promoted: bool
    tried: int  # rewrites


@dataclass(frozen=True)
class Holdout:
    current_score: float
    champion_score: float
    gap: Gap
    better: list[int]  # scenarios
    worse: list[int]
    replacement: Candidate | None = None  # the champion, if the goal was to be as good

    @property
    def regressed(self) -> bool:
        return self.gap.mean < 0


def read_holdout(results: Results, goal: Goal | None = None) -> Holdout | None:
    """None while too many of its verdicts are missing to say anything."""
    if results.lacking or not results.owed or HOLDOUT_CHAMPION in results.criteria.unsettled:
        return None
    current, champion = results.grid[HOLDOUT_CURRENT], results.grid[HOLDOUT_CHAMPION]
    shared = [scenario for scenario in champion if scenario in current]
    change = dict(zip(shared, differences(champion, current), strict=True))
    return Holdout(
        current_score=mean_points([current[scenario] for scenario in shared]),
        champion_score=mean_points([champion[scenario] for scenario in shared]),
        gap=gap(champion, current),
        better=[scenario for scenario in shared if change[scenario] > 0],
        worse=[scenario for scenario in shared if change[scenario] < 0],
        replacement=_as_replacement(results, goal) if goal else None,
    )


def _as_replacement(results: Results, goal: Goal) -> Candidate:
    replacing = Replacing(results.grid, HOLDOUT_CURRENT, goal.margin)
    found = replacing.decide([HOLDOUT_CHAMPION], results.answer_costs, vetoed=results.vetoed)
    return found.candidates[0]


def has_champion(rounds: list[Round], goal: Goal | None) -> bool:
    """Whether there is anything to hold against the current contestant. A cheaper model may be
    as good with the prompt unchanged."""
    return any(one.promoted or (goal and goal.aim == "cheaper") for one in rounds)


def conclude(
    rounds: list[Round], holdout: Holdout | None, min_gain: float, goal: Goal | None = None
) -> TrainingOutcome:
    if not rounds:
        return "no_result"
    if goal and holdout and holdout.replacement:
        return _as_good(goal, holdout.replacement)
    if not has_champion(rounds, goal) or (holdout and holdout.regressed):
        return "keep"
    proven = holdout and holdout.gap.proven() and enough(holdout.gap.mean, min_gain)
    return "confirmed" if proven else "unconfirmed"


def _as_good(goal: Goal, found: Candidate) -> TrainingOutcome:
    """Only a worst case within the margin confirms, never the lack of a proven difference."""
    saving, must_save = found.saving_per_thousand_usd, goal.aim == "cheaper"
    if found.outcome == "safe" and (found.cheaper or not must_save):
        return "confirmed"
    no_cheaper = must_save and saving is not None and saving <= 0
    behind = found.outcome == "worse" or found.mean_diff_pp <= -goal.margin
    return "keep" if behind or no_cheaper else "unconfirmed"
