"""The fields of a RunConfig, under the names that released programs send."""

from typing import Any, Literal

from pydantic import Field, PositiveFloat, model_validator

from arena_core.domain.base import Filled, Model, Name, Text
from arena_core.domain.checks import Check
from arena_core.domain.contestant import CompetitorConfig, Level, ManualVariant
from arena_core.domain.criteria import Criteria
from arena_core.domain.limits import (
    DEFAULT_TIMEOUT_MS,
    DEFAULT_TOOL_STEPS,
    MAX_CONTESTANTS,
    MAX_JUDGES,
    MAX_MONTHLY_ANSWERS,
    MAX_REPEATS,
    MAX_SCENARIOS,
)
from arena_core.domain.restrictions import Compliance, PriceCap
from arena_core.domain.scenario import Scenario
from arena_core.domain.scenario_kinds import KindChoice
from arena_core.domain.standard import Rules
from arena_core.domain.tools import Tools

Mode = Literal["compare", "variation", "training"]

DEFAULT_SCENARIOS: dict[Mode, int] = {"compare": 5, "variation": 5, "training": 40}
_SCENARIOS_FOR_A_GOAL = 120  # a holdout of 20 could never show that a result is as good
DEFAULT_MARGIN = 10.0
DEFAULT_TECHNIQUES = ("persona", "cot", "constraints", "format")


def default_scenarios(mode: Mode, goal: object) -> int:
    as_good = mode == "training" and goal not in (None, "better")
    return _SCENARIOS_FOR_A_GOAL if as_good else DEFAULT_SCENARIOS[mode]


class Reasoning(Model):
    competitor: Level | None = None
    judge: Level | None = None  # references and duels too
    rewriter: Level | None = None
    datagen: Level | None = None


class ConfigFields(Model):
    mode: Mode = "compare"
    name: Name | None = None  # in the list of runs
    theme: Filled
    stages: int = Field(ge=1, le=MAX_SCENARIOS)
    strategy: Literal["full", "race"] = "full"
    thrifty: bool = False  # a race or a training waits at each look, and buys nothing ahead
    repeats: int = Field(default=1, ge=1, le=MAX_REPEATS)  # how often each scenario is asked
    reuse: bool = True  # references, verdicts and the current contestant's answers of earlier runs

    datagen_model_id: Name | None = None
    scenario_brief: str | None = Field(default=None, max_length=4000)
    custom_stages: list[Scenario] | None = Field(None, min_length=1, max_length=MAX_SCENARIOS)
    scenario_seed: list[Scenario] | None = Field(None, max_length=MAX_SCENARIOS)
    scenario_kind: KindChoice | None = None
    like_given: bool = False  # the generator takes the given scenarios as its examples
    tools: Tools | None = None
    max_tool_steps: int = Field(default=DEFAULT_TOOL_STEPS, ge=1, le=50)  # in one turn
    user_model_id: Name | None = None  # plays the simulated customers

    competitor_model_ids: list[Name] | None = Field(None, min_length=1, max_length=MAX_CONTESTANTS)
    competitor_configs: list[CompetitorConfig] | None = Field(
        None, min_length=1, max_length=MAX_CONTESTANTS
    )
    current: Name | None = None  # the contestant in use today, by its id or label
    margin: float = Field(default=DEFAULT_MARGIN, gt=0, le=50)  # points that it may be behind

    contestant_model_id: Name | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    base_prompt: Text | None = None
    library_prompt: Name | None = None  # NAME, NAME@LABEL or NAME@3; planning makes it the base
    prompt_optimization: bool = True
    optimizer_model_id: Name | None = None
    technique_ids: list[Name] | None = Field(None, max_length=MAX_CONTESTANTS)
    manual_variants: list[ManualVariant] | None = Field(None, max_length=MAX_CONTESTANTS)
    keep_passages: list[Filled] | None = Field(None, max_length=50)
    max_prompt_chars: int | None = Field(default=None, ge=40)

    goal: Name | None = Field(
        default=None,
        description="better (the default), or as good within `margin`: shorter, or cheaper:MODEL",
    )
    iterations: int = Field(default=5, ge=2, le=10)
    min_gain: float = Field(default=1, ge=0, le=100)
    holdout_ratio: float = Field(default=0.5, ge=0, le=0.5)
    patience: int = Field(default=3, ge=1, le=10)
    feedback_driven: bool = True

    judge_model_ids: list[Name] = Field(default=[], max_length=MAX_JUDGES)
    reference_judging: bool | None = None
    reference_model_id: Name | None = None
    judge_passes: Literal[1, 2] = 1
    checks: list[Check] | None = Field(None, max_length=50)
    house_rules: Text | None = None
    criteria: Criteria | None = None
    guidance: Text | None = None
    standard: Name | None = None  # a saved one; planning puts its wording in the three above
    duels: bool | None = None
    finalists: int = Field(default=3, ge=0, le=12)
    duel_shortcut: bool = True

    reasoning: Reasoning | None = None
    max_output_tokens: int | None = Field(default=None, ge=50, le=1_000_000)
    timeout_ms: int = Field(default=DEFAULT_TIMEOUT_MS, ge=1000, le=300_000)
    concurrency: int | None = Field(default=None, ge=1, le=32)  # recorded; the limiter adapts
    compliance: Compliance | None = None
    budget_usd: PositiveFloat | None = None
    max_price_per_m_tok: PriceCap | None = None
    monthly_answers: int | None = Field(default=None, ge=1, le=MAX_MONTHLY_ANSWERS)

    @model_validator(mode="before")
    @classmethod
    def _single_judge(cls, data: Any) -> Any:
        if isinstance(data, dict) and "judgeModelId" in data and "judgeModelIds" not in data:
            return {**data, "judgeModelIds": [data["judgeModelId"]]}
        return data

    @property
    def given(self) -> list[Scenario]:
        return self.custom_stages or self.scenario_seed or []

    @property
    def scenario_count(self) -> int:
        return len(self.given) if self.custom_stages else max(self.stages, len(self.given))

    @property
    def to_generate(self) -> int:
        return self.scenario_count - len(self.given)

    @property
    def base(self) -> str | None:
        return (self.base_prompt or "").strip() or None

    @property
    def aim(self) -> str:
        """The goal, without its model."""
        return (self.goal or "better").partition(":")[0] if self.mode == "training" else "better"

    @property
    def cheaper_model(self) -> str:
        return (self.goal or "").partition(":")[2].strip() if self.aim == "cheaper" else ""

    @property
    def levels(self) -> Reasoning:
        return self.reasoning or Reasoning()

    @property
    def rules(self) -> Rules:
        return Rules(house_rules=self.house_rules, criteria=self.criteria, guidance=self.guidance)
