"""Who competes: a model with its prompt and settings, or something that answers in its own way."""

import hashlib
import re
from collections.abc import Sequence
from typing import Literal, get_args

from pydantic import Field

from arena_core.domain.base import Filled, Model, Name
from arena_core.domain.origin import Origin

Level = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
LEVELS: tuple[Level, ...] = get_args(Level)

RECORDED, FUNCTION, BOT = "recorded/", "function/", "bot/"
# An id that starts with one of these and a slash is answered by engine/contestants/KIND.py, in
# its own way: no prompt or setting of ours reaches it.
KINDS = ("bot", "function", "recorded")
_LABEL_CHARS = 200


def kind_of(id: str) -> str:
    return next((kind for kind in KINDS if id.startswith(f"{kind}/")), "model")


def is_model(id: str) -> bool:
    return kind_of(id) == "model"


def is_bot(id: str) -> bool:
    return kind_of(id) == "bot"


class Contestant(Model):
    id: str
    label: str
    model_id: str
    system_prompt: str | None = None
    technique_id: str | None = None
    is_original: bool | None = None
    parent_contestant_id: str | None = None
    origin: Origin | None = None  # of a training's rewrite
    temperature: float | None = None
    reasoning_level: Level | None = None
    # Set only on the one in use today: how many points its replacement may lose.
    margin: float | None = None
    repeats: int | None = None  # how often it is asked each scenario, if more than once
    fitted: bool | None = None  # its prompt was written from failures on these very scenarios

    @property
    def settings(self) -> tuple[object, ...]:
        """All that decides how it answers."""
        return self.model_id, self.system_prompt, self.temperature, self.reasoning_level

    @property
    def tries(self) -> int:
        return self.repeats or 1


class CompetitorConfig(Model):
    model_id: Name
    label: Name | None = None
    system_prompt: Filled | None = None  # in place of the base prompt
    temperature: float | None = Field(default=None, ge=0, le=2)
    reasoning_level: Level | None = None
    # The marks of the scenarios that its prompt was written from, or true for the run's own. It
    # cannot win a run that has any of them.
    fitted: bool | list[str] | None = None

    @property
    def id(self) -> str:
        if not is_model(self.model_id):
            return self.model_id
        slug = re.sub(r"[^a-z0-9]+", "-", self.model_id.lower()).strip("-")
        temperature = "def" if self.temperature is None else f"{round(self.temperature, 2):g}"
        settings = f"llm__{slug}__{self.reasoning_level or 'def'}__t{temperature}"
        return "__".join(filter(None, (settings, self._prompt_mark)))

    @property
    def name(self) -> str:
        temperature = None if self.temperature is None else f"t={self.temperature:g}"
        parts = (self.model_id, self.reasoning_level, temperature, self._prompt_mark)
        return self.label or " · ".join(filter(None, parts))

    @property
    def _prompt_mark(self) -> str | None:
        text = self.system_prompt
        return text and "p" + hashlib.blake2b(text.encode(), digest_size=4).hexdigest()


class ManualVariant(Model):
    label: Name
    system_prompt: Filled


def crossed(
    models: Sequence[CompetitorConfig], prompts: Sequence[ManualVariant], *, with_base: bool
) -> list[CompetitorConfig]:
    """Each model under each prompt and, `with_base`, under the base prompt too."""
    field = []
    for one in models:
        takes_prompts = is_model(one.model_id) and not one.system_prompt
        if with_base or not takes_prompts:
            field.append(one)
        for prompt in prompts if takes_prompts else ():
            label = f"{one.name} · {prompt.label}"[:_LABEL_CHARS]
            field.append(one.changed(label=label, system_prompt=prompt.system_prompt))
    return field
