"""One test case: a question, what is needed to answer it, and how to judge the answer."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from arena_core.domain import template
from arena_core.domain.base import Filled, Model, Name, Text
from arena_core.domain.call import Message, digest
from arena_core.domain.checks import Check, filled_check
from arena_core.domain.conversation import History, SimulatedUser, sendable
from arena_core.domain.criteria import Criterion
from arena_core.domain.limits import MAX_CONTESTANTS, MAX_FIELD_CHARS, MAX_TURNS
from arena_core.domain.tools import Tools
from arena_core.errors import InvalidInput
from arena_core.i18n import _, number


class Scenario(Model):
    question: Filled
    product_context: Text = ""
    max_tokens: int | None = Field(default=None, ge=1, le=1_000_000)
    rubric: Text | None = None
    reference: Text | None = None
    origin: Literal["ai", "import"] | None = None
    category: Name | None = None
    vars: dict[Name, Text] | None = None
    personal: list[Name] | None = None  # the variables whose values no model may see
    checks: list[Check] | None = Field(default=None, max_length=50)
    # Recorded answers, by contestant. Only graders see them.
    answers: dict[Name, Text] | None = Field(default=None, max_length=MAX_CONTESTANTS)
    source: Text | None = None  # where it came from, for people: no model sees it
    history: History | None = None  # before the question
    follow_ups: list[Filled] | None = Field(default=None, max_length=MAX_TURNS - 1)
    user: SimulatedUser | None = None  # carries on after the question and the follow-ups
    tools: Tools | None = None

    @model_validator(mode="before")
    @classmethod
    def _customer_may_open(cls, data: Any) -> Any:
        user = data.get("user") if isinstance(data, dict) else None
        if isinstance(user, dict) and not data.get("question"):
            return {**data, "question": user.get("goal"), "user": {**user, "opens": True}}
        return data

    @model_validator(mode="after")
    def _customer_gets_a_turn(self) -> Self:
        if self.user and self.user.opens and self.follow_ups:
            raise ValueError(_("followUps need a question to follow"))
        if self.user and self.user.max_turns <= len(self.script):
            raise ValueError(
                _(
                    "user.maxTurns must be over {n}, or the customer never speaks",
                    n=len(self.script),
                )
            )
        return self

    @model_validator(mode="after")
    def _marks_its_own_variables(self) -> Self:
        if unknown := [name for name in self.personal or () if name not in (self.vars or {})]:
            raise ValueError(
                _("personal names {name}, which is not one of its variables", name=unknown[0])
            )
        return self

    @property
    def is_conversation(self) -> bool:
        return bool(self.history or self.follow_ups or self.user or self.tools)

    @property
    def script(self) -> list[str]:
        """The user's turns that are written down."""
        return [] if self.user and self.user.opens else [self.question, *(self.follow_ups or ())]

    @property
    def most_turns(self) -> int:
        return self.user.max_turns if self.user else len(self.script)

    def earlier(self) -> list[Message]:
        """The history, as it is sent. `filled` puts its system messages in the context."""
        return sendable(self.history or ())

    @property
    def fingerprint(self) -> str:
        """The same for scenarios that ask a contestant the same thing."""
        asked = (self.question, self.product_context, sorted((self.vars or {}).items()))
        if not self.is_conversation:
            return digest(*asked)
        return digest(*asked, self.model_dump(include={"history", "follow_ups", "user", "tools"}))

    @property
    def mark(self) -> str:
        """Its fingerprint, short enough to list thousands."""
        return self.fingerprint[:12]

    @property
    def identity(self) -> str:
        """The same only for a scenario given twice: asked the same, and graded the same."""
        return digest(self.fingerprint, sorted(self.checks or ()), self.rubric, self.reference)

    def filled(self) -> Self:
        """With its variables put in. Call it once: a value may itself hold braces."""
        for_graders = self._for_graders()
        return self.model_copy(
            update={
                **self._filled_conversation(),
                "question": for_graders["question"],
                "product_context": for_graders[template.CONTEXT],
                "reference": self.reference and for_graders["reference"],
                "rubric": self.rubric and _fill(self.rubric, for_graders),
                "checks": self.checks and self.filled_checks(self.checks),
            }
        )

    def _filled_conversation(self) -> dict[str, object]:
        values, user = self.vars or {}, self.user
        if user:
            texts = user.model_dump(include={"goal", "persona", "facts"}, exclude_none=True)
            user = user.model_copy(update={k: _fill(text, values) for k, text in texts.items()})
        said = (one for one in self.history or () if not one.instructs)
        history = [one.model_copy(update={"content": _fill(one.content, values)}) for one in said]
        follow_ups = [_fill(text, values) for text in self.follow_ups or ()]
        return {"history": history or None, "follow_ups": follow_ups or None, "user": user}

    def filled_checks(self, checks: Iterable[str]) -> list[str]:
        """Checks, such as a run's own, as they apply to this scenario, which is not yet filled."""
        values = self._for_graders()
        return [one for check in checks if (one := _fill_check(check, values))]

    def filled_criterion(self, criterion: Criterion) -> Criterion:
        """The same for a criterion. It loses its check if that leaves nothing to look for."""
        values, rule, check = self._for_graders(), criterion.rule, criterion.check
        filled = {
            "rule": rule and _fill(rule, values),
            "check": check and _fill_check(check, values),
        }
        return criterion.model_copy(update=filled)

    def _for_graders(self) -> dict[str, str]:
        """What a rubric or a check may name: the variables, and the scenario's own texts."""
        values = self.vars or {}
        instructions = (one.content for one in self.history or () if one.instructs)
        context = "\n\n".join(filter(None, (self.product_context, *instructions)))
        own = {"question": self.question, template.CONTEXT: context}
        if self.reference or "reference" not in values:
            own["reference"] = self.reference or ""
        return {**values, **{name: _fill(text, values) for name, text in own.items()}}


def _fill(text: str, values: Mapping[str, str]) -> str:
    return template.render(_fits(text, values), values)


def _fill_check(check: str, values: Mapping[str, str]) -> str | None:
    try:
        return filled_check(_fits(check, values), values)
    except ValueError as error:
        raise InvalidInput.at({check[:80]: str(error)}) from None


def _fits(text: str, values: Mapping[str, str]) -> str:
    if template.rendered_length(text, values) > MAX_FIELD_CHARS:
        message = _(
            "With its variables filled in, a scenario's text is over the limit of {most}"
            " characters.",
            most=number(MAX_FIELD_CHARS),
        )
        raise InvalidInput(message)
    return text
