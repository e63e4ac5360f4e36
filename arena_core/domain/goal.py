"""A training's goal, when it is not a better prompt: one as good, that costs less to run."""

from dataclasses import dataclass
from typing import Literal

Aim = Literal["shorter", "cheaper"]


@dataclass(frozen=True)
class Goal:
    margin: float  # the points that the result may lose
    current_model: str  # in use today
    model: str  # that the result is to run on

    @property
    def aim(self) -> Aim:
        return "shorter" if self.model == self.current_model else "cheaper"
