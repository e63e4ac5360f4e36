"""Who takes part in the wizard's run: its contestants, and the models in the other roles."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from arena_core.domain.contestant import is_model
from arena_core.errors import InvalidInput
from arena_core.i18n import _
from arena_core.services.models import is_demo
from arena_core.ui.wizard import questions
from arena_core.ui.wizard.questions import ABOUT_TODAY, OF_MODE, Question, Row
from arena_core.ui.wizard.values import Values

_ONE_MODEL = (
    "contestantModelId",
    "datagenModelId",
    "referenceModelId",
    "optimizerModelId",
    "userModelId",
)


class Lineup(Values):
    asked: Question = "model"  # which of a comparison's questions
    new_model: str | None = None  # after the change, in "worse"; a training's cheaper one
    new_prompt: str = ""
    demo: bool = True
    demo_until_key: bool = True  # nobody asked for demo models
    needs_models: bool = True  # empty roles are yet to get a suggestion
    # By role: the models that nobody chose, and its models before and after the filters.
    suggested: dict[str, Any] = Field(default={})
    filtered: dict[str, tuple[Any, Any]] = Field(default={})

    @property
    def question(self) -> Question:
        return self.asked if self.mode == "compare" else OF_MODE[self.mode]

    def lineup(self) -> list[Row]:
        """A comparison's contestants, the current one first if the question has one."""
        prompt = self.get("basePrompt") or ""
        if self.question == "model":
            variants = self.get("manualVariants") or ()
            rows = self.competitors
            return questions.each_with_each(rows, variants, with_base=bool(prompt.strip()))
        if not self.model:
            raise InvalidInput.at({"contestantModelId": _("choose the one that you use")})
        if self.question == "worse":
            return questions.before_and_after(self.model, prompt, self.new_model, self.new_prompt)
        if not (rivals := [row for row in self.competitors if row["modelId"] != self.model]):
            raise InvalidInput.at({"competitorModelIds": _("choose one that might replace yours")})
        return [{"modelId": self.model}, *rivals]

    def _take_apart(self, question: Question) -> None:
        """The reverse of `lineup`."""
        self.asked, rows = question, self.competitors
        self.set("manualVariants", None)  # a comparison's config does not use them
        if question in ABOUT_TODAY:
            self.set("contestantModelId", rows.pop(0)["modelId"])
            self.set("current", None)
        if question == "worse":
            after = rows.pop()
            self.new_model = None if after["modelId"] == self.model else after["modelId"]
            self.new_prompt = after.get("systemPrompt", "")
        self.set_competitors(rows)

    @property
    def model(self) -> str | None:
        """The assistant's."""
        model: str | None = self.get("contestantModelId")
        return model

    def choose_model(self, id: str | None) -> None:
        self._forget_suggestions()
        self.set("contestantModelId", id)
        self._keep_from_judging(id)

    def choose_cheaper(self, id: str | None) -> None:
        self.new_model, self.needs_models = id, True
        self._keep_from_judging(id)

    @property
    def cheaper_goal(self) -> bool:
        return self.mode == "training" and self.get("goal") == "cheaper"

    def _keep_from_judging(self, id: str | None) -> None:
        self.set("judgeModelIds", [judge for judge in self.get("judgeModelIds") if judge != id])
        if self.mode == "compare" and self.get("datagenModelId") == id:
            self.set("datagenModelId", None)

    def _forget_suggestions(self) -> None:
        """They were made to suit other choices."""
        for role, models in self.suggested.items():
            if role in self.cast and self.cast[role] == models:
                self.assign(role, [] if isinstance(models, list) else None)
        self.suggested, self.needs_models = {}, True

    @property
    def competitors(self) -> list[Row]:
        listed = [{"modelId": id} for id in self.get("competitorModelIds") or ()]
        return [dict(one) for one in self.get("competitorConfigs") or listed]

    def set_competitors(self, rows: list[Row]) -> None:
        rows = [{name: value for name, value in row.items() if value is not None} for row in rows]
        for name, value in questions.as_fields(rows).items():
            self.set(name, value)

    @property
    def contestants(self) -> list[str]:
        """The models that answer, and the recorded answers."""
        rivals = [row["modelId"] for row in self.competitors]
        ids = {
            "model": rivals,
            "cheaper": [self.model, *rivals],
            "worse": [self.model, self.new_model],
        }
        tested = [self.model, self.new_model if self.cheaper_goal else None]
        return list(dict.fromkeys(filter(None, ids.get(self.question, tested))))

    def choose_competitors(self, ids: list[str]) -> None:
        kept = [row for row in self.competitors if row["modelId"] in ids]
        known = {row["modelId"] for row in kept}
        self.set_competitors(
            kept + [{"modelId": id} for id in dict.fromkeys(ids) if id not in known]
        )

    @property
    def chosen_models(self) -> list[str]:
        rivals = [row["modelId"] for row in self.competitors]
        chosen = [*rivals, *self.get("judgeModelIds"), *map(self.get, _ONE_MODEL), self.new_model]
        return list(dict.fromkeys(filter(is_model, filter(None, chosen))))

    def remove_models(self, unwanted: Callable[[str], bool]) -> list[str]:
        """Take them out of every role, and say which they were."""
        rivals, judges = [row["modelId"] for row in self.competitors], self.get("judgeModelIds")
        if removed := list(filter(unwanted, self.chosen_models)):
            if rivals:
                self.choose_competitors([id for id in rivals if id not in removed])
            self.set("judgeModelIds", [id for id in judges if id not in removed])
            for role in (*_ONE_MODEL, "newModel"):
                if self.cast[role] in removed:
                    self.assign(role, None)
        self.needs_models |= bool(removed) or not self.chosen_models
        return removed

    @property
    def cast(self) -> dict[str, Any]:
        """The models, by role."""
        roles = {role: self.get(role) for role in ("judgeModelIds", *_ONE_MODEL)}
        return {"competitors": self.competitors, "newModel": self.new_model, **roles}

    def assign(self, role: str, models: Any) -> None:
        if role == "competitors":
            self.set_competitors(models)
        elif role == "newModel":
            self.new_model = models
        else:
            self.set(role, models)

    def unfilter(self) -> None:
        """Bring back what the filters removed, except in roles that were chosen again since."""
        for role, (before, after) in self.filtered.items():
            if role in self.cast and self.cast[role] == after:
                self.assign(role, before)
        self.filtered = {}

    def use_demo(self, demo: bool) -> None:
        self.demo, self.demo_until_key, self.needs_models = demo, False, True
        self.remove_models(lambda id: is_demo(id) != demo)
        if not demo and self.is_example("basePrompt"):  # to leave room for the real one
            del self.values["basePrompt"]
