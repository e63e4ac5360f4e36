"""What a run or a training is to do. Each setting sits in the part that uses it, so an experiment
cannot hold one that its kind of run would ignore."""

from dataclasses import dataclass, field
from functools import cached_property

from arena_core.domain import template
from arena_core.domain.contestant import Contestant, Level, is_model
from arena_core.domain.goal import Goal
from arena_core.domain.limits import DEFAULT_OUTPUT_TOKENS, DEFAULT_TOOL_STEPS
from arena_core.domain.passage import Passage
from arena_core.domain.restrictions import Compliance, PriceCap
from arena_core.domain.scenario import Scenario
from arena_core.domain.scenario_kinds import Kind
from arena_core.domain.standard import Standard
from arena_core.domain.tools import Tool
from arena_core.domain.wording import Wording, current_wording

CURRENT_ID = "original"  # of the prompt that rewrites start from


@dataclass(frozen=True)
class Documents:
    """What scenarios are written from."""

    passages: tuple[Passage, ...]
    in_context: bool = True  # else the contestant gets nothing: it has its own retrieval
    unanswered: bool = True  # some questions are to have no answer in them


@dataclass(frozen=True)
class Generation:
    """Scenarios that a model writes, after the given ones."""

    count: int
    model: str
    level: Level | None = None
    brief: str | None = None
    like_given: bool = False  # the given scenarios, and not the theme, say what to write
    assistant_prompt: str | None = None  # of the assistant that they are for
    documents: Documents | None = None
    kinds: tuple[Kind, ...] = ("question",)  # they take turns


@dataclass(frozen=True)
class Rewriting:
    """Prompts that a model writes, for one model under test."""

    current: Contestant  # with no prompt, one is drafted from the theme
    model: str
    level: Level | None = None
    techniques: tuple[str, ...] = ()
    techniques_chosen: bool = False  # by the user, so each of them must get a turn
    keep_passages: tuple[str, ...] = ()
    max_chars: int | None = None

    @property
    def drafts(self) -> bool:
        return not self.current.system_prompt

    def contestant(self, id: str, label: str, prompt: str, **more: object) -> Contestant:
        """The model under test, with another prompt."""
        named = {"id": id, "label": label, "system_prompt": prompt, "is_original": None}
        return self.current.model_copy(update=named | more)


@dataclass(frozen=True)
class Comparison:
    raced: bool = False
    rewriting: Rewriting | None = None
    thrifty: bool = False  # a race waits at each look, and buys nothing ahead


@dataclass(frozen=True)
class Training:
    rewriting: Rewriting
    rounds: int
    min_gain: float
    holdout_ratio: float
    patience: int
    reads_failures: bool
    goal: Goal | None = None  # if not a better prompt; `rewriting` is for the goal's model
    thrifty: bool = False  # a round waits at each step, and buys nothing ahead

    @property
    def shortens(self) -> bool:
        return bool(self.goal and self.goal.aim == "shorter")


@dataclass(frozen=True)
class Limits:
    timeout_ms: int
    answer_tokens: int | None = None
    budget_usd: float | None = None
    price_cap: PriceCap | None = None
    compliance: Compliance | None = None
    tool_steps: int = DEFAULT_TOOL_STEPS
    reuse: bool = True  # what earlier jobs bought

    def answer_cap(self, scenario: Scenario) -> int:
        """The room that an answer gets at first."""
        caps = filter(None, (self.answer_tokens, scenario.max_tokens))
        return min(caps, default=DEFAULT_OUTPUT_TOKENS)

    def user_cap(self, scenario: Scenario) -> int | None:
        """The cap that the user set, if any. A generated scenario's is only our guess."""
        own = None if scenario.origin == "ai" else scenario.max_tokens
        return min(filter(None, (self.answer_tokens, own)), default=None)


@dataclass(frozen=True)
class Experiment:
    theme: str
    given: tuple[Scenario, ...]
    generation: Generation | None
    contestants: tuple[Contestant, ...]  # those known before any model is called
    standard: Standard
    strategy: Comparison | Training
    limits: Limits
    wording: Wording = field(default_factory=current_wording, repr=False)
    tools: tuple[Tool, ...] = ()  # for every scenario, besides its own
    customer_model: str | None = None  # plays the simulated customers
    first_release: bool = False  # started it, and so it goes on sending every column
    bot_variables: tuple[str, ...] = ()  # the columns that its bots' bodies name

    @property
    def to_generate(self) -> int:
        return self.generation.count if self.generation else 0

    @property
    def scenario_count(self) -> int:
        return len(self.given) + self.to_generate

    @property
    def tested(self) -> list[Contestant]:
        """The known contestants or, if every prompt is yet to be written, the model under test."""
        rewriting = self.strategy.rewriting
        known = list(self.contestants) or ([rewriting.current] if rewriting else [])
        replaced = self.current if self.goal and self.goal.aim == "cheaper" else None
        return [*known, replaced] if replaced else known

    @property
    def tested_models(self) -> list[str]:
        return list(dict.fromkeys(one.model_id for one in self.tested if is_model(one.model_id)))

    @property
    def staff(self) -> list[str]:
        """The models that write, judge or play the customer."""
        writers = (self.generation, self.strategy.rewriting)
        others = (self.standard.reference_writer, self.customer_model)
        models = (*self.standard.judges, *others, *(one.model for one in writers if one))
        return [model for model in models if model]

    @property
    def goal(self) -> Goal | None:
        return self.strategy.goal if isinstance(self.strategy, Training) else None

    @property
    def current(self) -> Contestant | None:
        """The one in use today, if the question is whether another can replace it."""
        if (goal := self.goal) and (rewriting := self.strategy.rewriting):
            model = goal.current_model
            today = {"id": "current", "label": model, "model_id": model, "margin": goal.margin}
            return rewriting.current.changed(**today)
        return next((one for one in self.contestants if one.margin is not None), None)

    def reuses_answers_of(self, contestant: Contestant) -> bool:
        """Only of the model that others are measured against. One that runs alone, as in a
        release check, is itself in question. A holdout renames it, so its settings tell."""
        base = next((one for one in self.contestants if one.id == CURRENT_ID), None)
        if not (today := self.current or base) or self.planned_contestants < 2:
            return False
        return is_model(today.model_id) and today.settings == contestant.settings

    @property
    def techniques(self) -> tuple[str, ...]:
        return self.strategy.rewriting.techniques if self.strategy.rewriting else ()

    @property
    def unwritten_prompts(self) -> int:
        rewriting = self.strategy.rewriting
        return rewriting.drafts + len(rewriting.techniques) if rewriting else 0

    @property
    def planned_contestants(self) -> int:
        return len(self.contestants) + self.unwritten_prompts

    @cached_property
    def prompt_text(self) -> str:
        """All the prompts under test. A drafted one keeps the variables that the theme names."""
        rewriting = self.strategy.rewriting
        prompts = [one.system_prompt or "" for one in self.contestants]
        if self.generation and self.generation.assistant_prompt:
            prompts.append(self.generation.assistant_prompt)
        prompts += ["{{" + name + "}}" for name in self.bot_variables]
        return "\n".join([*prompts, self.theme if rewriting and rewriting.drafts else ""])

    @cached_property
    def variables(self) -> list[str]:
        """What the prompts under test need from each scenario."""
        return [name for name in template.variables(self.prompt_text) if name != template.CONTEXT]
