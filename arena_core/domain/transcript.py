"""What a contestant said on one scenario, and what that took."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, Self

from arena_core.domain.base import Model
from arena_core.domain.call import Failure, Message, Reply, ToolCall
from arena_core.domain.checks import Turn


class Said(Model):
    """One message of a conversation. A turn is a user's message and all that answers it."""

    turn: int  # from 1; the history is turn 0
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    calls: tuple[ToolCall, ...] | None = None
    tool: str | None = None  # whose result this is
    latency_ms: int | None = None
    cost_usd: float | None = None

    @classmethod
    def of_reply(cls, turn: int, reply: Reply, calls: tuple[ToolCall, ...]) -> Self:
        return cls(
            turn=turn,
            role="assistant",
            text=reply.text,
            calls=calls or None,
            latency_ms=reply.latency_ms,
            cost_usd=None if reply.accuracy == "unknown" else reply.price_usd,
        )


def said_before(history: Sequence[Message]) -> list[Said]:
    tools = {call.id: call.name for message in history for call in message.calls}
    return [
        Said(
            turn=0,
            role=one.role,
            text=one.content,
            calls=one.calls or None,
            tool=tools.get(one.call_id or ""),
        )
        for one in history
        if one.role != "system"
    ]


@dataclass(frozen=True, slots=True)
class Transcript:
    turns: tuple[Reply, ...]  # the contestant's, in order
    timed: bool = True  # false if nobody knows how long they took
    messages: tuple[Said, ...] = ()  # from the question on; none unless it is a conversation

    @classmethod
    def of(cls, *turns: Reply) -> Self:
        return cls(turns)

    @property
    def failure(self) -> Failure | None:
        return self.turns[-1].failure

    @property
    def broke_off(self) -> bool:
        """It failed in a conversation, after saying or calling something."""
        return bool(self.failure) and len(self.messages) > 1

    @property
    def answer(self) -> str:
        """The last thing that it said. What came of a reply that failed is no answer."""
        texts = (one.text for one in reversed(self.turns) if one.text.strip())
        return "" if self.failure else next(texts, "")

    def by_turn(self) -> list[Turn]:
        """The contestant's own part, as checks read it."""
        own = (one for one in self.messages if one.role == "assistant")
        turns = [list(said) for _number, said in groupby(own, lambda one: one.turn)]
        return [
            Turn(
                "\n\n".join(one.text for one in said if one.text.strip()),
                [(call.name, call.parsed() or {}) for one in said for call in one.calls or ()],
            )
            for said in turns
        ] or [Turn(self.answer)]

    @property
    def turn_count(self) -> int:
        return self.messages[-1].turn if self.messages else 1

    @property
    def truncated(self) -> bool:
        return any(turn.truncated for turn in self.turns)

    @property
    def reused(self) -> bool:
        return any(turn.reused for turn in self.turns)

    @property
    def cost_known(self) -> bool:
        return all(turn.accuracy != "unknown" for turn in self.turns)

    @property
    def cost_usd(self) -> float:
        """Without prompt caches, so that it is the same whichever call went first."""
        return sum(turn.price_usd for turn in self.turns)

    @property
    def latency_ms(self) -> int:
        return sum(turn.latency_ms for turn in self.turns)

    @property
    def tokens_in(self) -> int:
        return sum(turn.tokens_in for turn in self.turns)

    @property
    def tokens_out(self) -> int:
        return sum(turn.tokens_out for turn in self.turns)

    @property
    def provider(self) -> str | None:
        return self.turns[-1].provider
