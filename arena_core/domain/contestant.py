"""Who competes: a model, its settings and, when prompts are under test, a system prompt."""

import re
from typing import Literal, get_args

from pydantic import Field

from arena_core.domain.base import Filled, Model, Name

Level = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
LEVELS: tuple[Level, ...] = get_args(Level)


class Contestant(Model):
    id: str
    label: str
    model_id: str
    system_prompt: str | None = None
    technique_id: str | None = None
    is_original: bool | None = None
    parent_contestant_id: str | None = None
    temperature: float | None = None
    reasoning_level: Level | None = None


class CompetitorConfig(Model):
    model_id: Name
    temperature: float | None = Field(default=None, ge=0, le=2)
    reasoning_level: Level | None = None

    @property
    def id(self) -> str:
        slug = re.sub(r"[^a-z0-9]+", "-", self.model_id.lower()).strip("-")
        temperature = "def" if self.temperature is None else f"{round(self.temperature, 2):g}"
        return f"llm__{slug}__{self.reasoning_level or 'def'}__t{temperature}"

    @property
    def label(self) -> str:
        temperature = None if self.temperature is None else f"t={self.temperature:g}"
        return " · ".join(filter(None, (self.model_id, self.reasoning_level, temperature)))


class ManualVariant(Model):
    label: Name
    system_prompt: Filled
