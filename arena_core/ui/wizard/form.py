"""Everything that the wizard has been told. Widgets only show it and write to it."""

import secrets
from typing import Literal, Self

from pydantic import Field, ValidationError

from arena_core.domain.contestant import is_model
from arena_core.domain.prompt import Prompt
from arena_core.domain.scenario import Scenario
from arena_core.errors import InvalidInput
from arena_core.formats import config_scenarios
from arena_core.formats.config import RunConfig, usage
from arena_core.i18n import _
from arena_core.privacy import lgpd
from arena_core.privacy.masking import clipped
from arena_core.services import planning
from arena_core.services.models import is_demo
from arena_core.ui.wizard import questions
from arena_core.ui.wizard.lineup import Lineup
from arena_core.ui.wizard.questions import ABOUT_TODAY, QUESTIONS, Question
from arena_core.ui.wizard.values import mended

QUESTION, ASSISTANT, SCENARIOS, JUDGING, REVIEW = range(5)
_THEME_CHARS = 300  # of the prompt, where it stands for the theme


class Form(Lineup):
    step: int = Field(default=QUESTION, ge=QUESTION, le=REVIEW)
    name: str = ""
    source: Literal["generated", "own", "both"] = "generated"
    checks_only: bool = False
    set_id: str | None = None  # the saved set that the scenarios are
    set_seen: str = ""  # when it had last changed
    edited: bool = False  # since it was filled in or run
    scenarios: list[Scenario] = Field(default=[], exclude=True)
    picking: bool = Field(default=False, exclude=True)  # they come from the picker on screen
    unread_budget: str = Field(default="", exclude=True)  # typed, but not an amount
    id: str = Field(default_factory=secrets.token_hex)

    @classmethod
    def of(cls, config: RunConfig) -> Self:
        if config.compliance:
            lgpd.area_id(config.compliance.area)  # refuses one that the wizard could not show
        bare = config.model_copy(update={"custom_stages": None, "scenario_seed": None})
        values = config_scenarios.written(bare)
        form = cls(
            name=values.pop("name", ""),
            values=values,
            step=REVIEW,
            source="own" if config.custom_stages else "both" if config.given else "generated",
            scenarios=config.given,
            checks_only=not config.judge_model_ids,
            demo=any(map(is_demo, planning.models_of(config))),
            demo_until_key=False,
            needs_models=False,
            whole=True,
        )
        if config.mode == "compare":
            form._take_apart(questions.asked_by(config))
        if config.cheaper_model:
            form.values["goal"], form.new_model = config.aim, config.cheaper_model
        return form

    @classmethod
    def recalled(cls, text: str | None) -> Self:
        """From `model_dump_json`. What is damaged goes back to its default."""
        try:
            form = cls.model_validate_json(text or "{}")
        except ValidationError:
            return cls()
        if (values := mended(form.values)) is None:
            return cls()
        form.values = values
        return form

    def config(self) -> RunConfig:
        """Raises InvalidInput, naming each field. With no budget, the estimate will give one."""
        foreign = {*usage.FOREIGN[self.mode], *["repeats"] * (self.mode == "training")}
        values = {name: value for name, value in self.values.items() if name not in foreign}
        if self.mode == "compare":
            values |= questions.as_fields(rows := self.lineup())
            if self.question in ABOUT_TODAY:
                values["current"] = rows[0].get("label", self.model)
        if self.cheaper_goal:
            if not self.new_model:
                raise InvalidInput.at({"goal": _("choose the cheaper model")})
            values["goal"] = f"cheaper:{self.new_model}"
        if not (self.get("theme") or "").strip():
            values["theme"] = clipped(self.get("basePrompt") or "", _THEME_CHARS)
        typed = [row for row in self.get("criteria") or () if any(row.values())]
        graded_by = {"checks": self.get("checks"), "criteria": typed or None}
        values |= config_scenarios.read(graded_by, {})[0]
        if self.source != "generated":
            if not self.scenarios:
                raise InvalidInput.at({"customStages": _("choose a set or a file, or paste cells")})
            values["customStages" if self.source == "own" else "scenarioSeed"] = self.scenarios
        if self.name.strip():
            values["name"] = self.name
        if self.checks_only:
            values["judgeModelIds"] = []
        return usage.trim(RunConfig.parse(values))[0]  # the steps hide what is not used

    def use_prompt(self, prompt: Prompt) -> None:
        self.replace_example_theme(": ".join(filter(None, (prompt.name, prompt.description))))
        self.set("basePrompt", prompt.body)
        self.set("keepPassages", None)
        self.prompt = (prompt.id, prompt.version)
        if model := prompt.default_model:
            self.use_demo(is_demo(model))
            self.choose_model(model)

    def ask(self, question: Question) -> None:
        if question == self.question:
            return
        self.set("mode", QUESTIONS[question].mode)
        self.asked, self.whole = question, False
        self.set("budgetUsd", None)  # it was an amount for another kind of run
        self.set("current", None)
        if self.model and not is_model(self.model):  # only a replace run can start from one
            self.set("contestantModelId", None)
        self._forget_suggestions()
        if question == "cheaper":
            self.set_competitors([])
        if question == "model" and self.model and self.competitors:
            self.choose_competitors([*self.contestants, self.model])
        untouched = self.source == "generated" and self.is_example("theme")
        if question in ABOUT_TODAY and untouched and not self.demo:
            self.source = "own"  # an assistant that is in use has real questions
