"""A scenario as the test's own models see it: never a model's name or the prompt under test."""

from collections.abc import Mapping, Sequence

from arena_core.domain import template
from arena_core.domain.call import Ask, Role, opening
from arena_core.domain.contestant import is_model
from arena_core.domain.experiment import Experiment
from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Transcript
from arena_core.domain.wording import LETTERS, Schema, fence, join, object_of
from arena_core.engine import conversation_size, dialogue
from arena_core.engine.prices import NONE, REFERENCE_TOKENS, Range


def in_use(experiment: Experiment, scenario: Scenario) -> Scenario:
    """With its variables filled in and the run's checks and tools added. Only the variables that a
    prompt names are kept: any other column may be the answer key."""
    if experiment.first_release:  # it filled in only the prompt, and kept every column
        checks = [*experiment.standard.checks, *(scenario.checks or ())]
        return scenario.model_copy(update={"checks": checks})
    values = scenario.vars or {}
    named = template.named(experiment.prompt_text, values).values()
    filled = scenario.filled()
    checks = [*scenario.filled_checks(experiment.standard.checks), *(filled.checks or ())]
    tools = {tool.name: tool for tool in (*experiment.tools, *(scenario.tools or ()))}
    kept = {key: values[key] for key in named}
    return filled.model_copy(
        update={"vars": kept, "checks": checks, "tools": list(tools.values()) or None}
    )


def variables(scenario: Scenario) -> str:
    """Sorted, so that an ask's key survives storage that reorders an object."""
    return "\n".join(f"{name}: {value}" for name, value in sorted((scenario.vars or {}).items()))


def case(scenario: Scenario) -> str:
    return join(
        fence("context", scenario.product_context),
        fence("variables", variables(scenario)),
        dialogue.setting(scenario),
        fence("question", scenario.question if scenario.script else None),
        fence("rubric", scenario.rubric),
    )


def answer(experiment: Experiment, scenario: Scenario, id: str, transcript: Transcript) -> str:
    """A bot is not given the scenario's tools, so it must not lose for never calling them."""
    unseen = any(one.id == id and not is_model(one.model_id) for one in experiment.contestants)
    note = experiment.wording.line("unseen_calls") if unseen and scenario.tools else None
    return join(note, dialogue.written(transcript.messages) or transcript.answer)


def house_rules(experiment: Experiment, line: str) -> str:
    """With the line that tells this reader what to make of them; empty if there are none."""
    rules = fence("house-rules", experiment.standard.house_rules)
    return rules and f"{experiment.wording.line(line)}\n{rules}"


def lettered(answers: Sequence[str]) -> dict[str, str]:
    return {f"answer-{LETTERS[i]}": text for i, text in enumerate(answers)}


def judge_ask(
    experiment: Experiment,
    judge: str,
    scenario: Scenario,
    answers: Mapping[str, str],
    schema: Schema,
    *,
    role: Role = "judge",
    max_tokens: int = 512,
    also: str = "",
    vetoes: str = "",
) -> Ask:
    """The schema's title names the instructions. The case goes first, so that providers can cache
    it. `also` ends the instructions, and `vetoes` are said again at the very end."""
    wording, guidance = experiment.wording, experiment.standard.guidance
    names_turn = scenario.is_conversation and schema["title"] == "verdict"
    if names_turn:
        schema = object_of(schema["properties"] | {"turn": {"type": "integer"}}, title="verdict")
    instructions = join(
        wording.instructions(schema["title"]),
        house_rules(experiment, "rules_for_judges"),
        guidance and wording.line("guidance", guidance=guidance),
        wording.line("conversation") if scenario.is_conversation else None,
        also,
        wording.line("turn") if names_turn else None,
    )
    fenced = [fence(name, text or " ") for name, text in answers.items()]
    reference = fence("reference", scenario.reference)
    closing = _closing(experiment, scenario, vetoes) if schema["title"] == "verdict" else ""
    # A judge that reads the answer last tends to take it for the truth.
    shown = [*fenced, reference, closing] if closing else [reference, *fenced]
    return Ask(
        role,
        judge,
        opening(instructions, join(case(scenario), *shown)),
        max_tokens=max_tokens,
        temperature=0,
        level=experiment.standard.level,
        schema=schema,
    )


def _closing(experiment: Experiment, scenario: Scenario, vetoes: str) -> str:
    standard = experiment.standard
    comparable = (scenario.reference or "").strip() and not scenario.is_conversation
    applies = {
        "compare": comparable,
        "assess": not comparable,
        "rules": scenario.rubric or standard.house_rules or standard.guidance or standard.criteria,
        "explain": True,
        "vetoes": vetoes,
    }
    asked = experiment.wording.close(*filter(applies.get, applies))
    return asked and join(asked, vetoes)


def unwritten_tokens(experiment: Experiment, scenario: Scenario, answers: int) -> Range:
    """What a judge will read that does not exist yet: the answers, and perhaps the reference."""
    reference = REFERENCE_TOKENS if lacks_reference(experiment, scenario) else NONE
    return answers * conversation_size.of(experiment, scenario).whole + reference


def lacks_reference(experiment: Experiment, scenario: Scenario) -> bool:
    """Whether one is to be written. Nobody can foresee a course that later turns or tools set."""
    foreseeable = not (scenario.follow_ups or scenario.user or scenario.tools or experiment.tools)
    return bool(experiment.standard.reference_writer) and foreseeable and not scenario.reference
