"""A conversation as text, for the models that read one: judges and the simulated customer."""

import json
from collections.abc import Iterable, Iterator

from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Said, Transcript, said_before
from arena_core.domain.wording import fence, join


def written(messages: Iterable[Said], *, tools: bool = True) -> str:
    """Only a message begins at the margin, so none can pass for another."""
    return "\n".join(
        f"{f'[{one.turn}] ' if one.turn else ''}{label}: " + "\n  ".join(text.splitlines())
        for one in messages
        if tools or one.role != "tool"
        for label, text in _parts(one, tools)
    )


def _parts(said: Said, tools: bool) -> Iterator[tuple[str, str]]:
    if said.role == "tool":
        yield f"result of {said.tool}", said.text
    elif said.text.strip():
        yield said.role, said.text
    for call in (tools and said.calls) or ():
        parsed = call.parsed()
        arguments = json.dumps(call.arguments if parsed is None else parsed, ensure_ascii=False)
        yield "assistant calls", f"{call.name} {arguments}"


def quotable(transcript: Transcript) -> str:
    """A contestant is accused only with its own words and calls."""
    own = [one for one in transcript.messages if one.role == "assistant"]
    return written(own) or transcript.answer


def setting_texts(scenario: Scenario) -> dict[str, str | None]:
    """What a grader needs, besides the transcript, to follow a conversation."""
    tools = (f"{tool.name}: {tool.description}" for tool in scenario.tools or ())
    user = scenario.user
    return {
        "tools": "\n".join(tools),
        "user-goal": user.goal if user else None,
        "user-facts": user.facts if user else None,
        "history": written(said_before(scenario.earlier())),
    }


def setting(scenario: Scenario) -> str:
    return join(*(fence(name, text) for name, text in setting_texts(scenario).items()))
