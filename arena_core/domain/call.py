"""One call to a model: what is asked, and what came of it."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

from arena_core.domain.contestant import Level
from arena_core.i18n import N_, _

Role = Literal["datagen", "gabarito", "competitor", "customer", "judge", "duel", "rewriter"]
ROLES: tuple[Role, ...] = get_args(Role)
ROLE_LABEL: dict[str, str] = {
    "datagen": N_("Scenarios"),
    "gabarito": N_("References"),
    "competitor": N_("Answers"),
    "customer": N_("Simulated customers"),
    "judge": N_("Verdicts"),
    "duel": N_("Finals"),
    "rewriter": N_("Rewrites"),
}

# exact: billed. estimated: tokens × catalogue price. unknown: may have been billed.
Accuracy = Literal["exact", "estimated", "unknown"]

FailureKind = Literal[
    "key",
    "credit",
    "rate_limit",
    "unavailable",
    "stalled",
    "certificate",
    "proxy",
    "not_found",
    "age",
    "forbidden",
    "rejected",
    "moderation",
    "bad_request",
    "empty",
    "timeout",
    "cut",
    "capped",
    "unreadable",
    "slow_check",
    "ungraded",
    "unrecorded",
    "raised",
    "bot_failed",
    "bot_refused",
    "in_doubt",
    "duplicate",
    "language",
    "unquoted",
    "answered",
    "invalid_arguments",
    "unknown_tool",
    "tool_loop",
    "customer",
]
FAILURE_LABEL: dict[str, str] = {
    "key": N_("The key was refused"),
    "credit": N_("No credit left"),
    "rate_limit": N_("The provider kept refusing: too many calls"),
    "unavailable": N_("The provider could not be reached"),
    "stalled": N_("The provider never began to reply"),
    "certificate": N_("The connection's security certificate is not trusted"),
    "proxy": N_("A proxy or firewall blocked the call"),
    "not_found": N_("No endpoint serves this model"),
    "age": N_("The account has not confirmed its age for this model"),
    "forbidden": N_("This account or region may not use this model"),
    "rejected": N_("The provider did not accept the request's settings"),
    "moderation": N_("Blocked by moderation"),
    "bad_request": N_("The model refused the request"),
    "empty": N_("Empty reply"),
    "timeout": N_("No complete reply in time"),
    "cut": N_("The reply broke off"),
    "capped": N_("The reply needed more room"),
    "unreadable": N_("The reply was not in the form asked for"),
    "duplicate": N_("The generator kept repeating other scenarios"),
    "language": N_("The generator kept writing in another language"),
    "unquoted": N_("The generator kept giving quotes that are not in the document"),
    "answered": N_("The generator found no question that the documents leave unanswered"),
    "slow_check": N_("This check's pattern is too slow on long answers"),
    "ungraded": N_("No check or judge applies to this scenario"),
    "raised": N_("The function failed"),
    "bot_failed": N_("The bot gave no usable reply"),
    "bot_refused": N_("The bot refused the call"),
    "in_doubt": N_("The bot may already have received this turn"),
    "unrecorded": N_("The scenario has no recorded answer"),
    "invalid_arguments": N_("It called a tool with invalid arguments"),
    "unknown_tool": N_("It called a tool that does not exist"),
    "tool_loop": N_("It kept calling tools and never answered"),
    "customer": N_("The simulated customer failed"),
}
_TRY_AGAIN = N_("Try again, or choose another model.")
_TEST_THE_BOT = N_("Try it in Settings or with arena endpoints test, then resume.")
NEXT_STEP: dict[str, str] = {
    "key": N_("Check the key, or create another, then {again}."),
    "credit": N_("Add credit or raise the key's limit, then {again}."),
    "rate_limit": N_("Wait a while, then {again}. A free model also has a daily quota."),
    "unavailable": N_("Check the connection, or wait a few minutes, then try again."),
    "stalled": N_("Check the connection, then {again}. A slow model may need a longer time limit."),
    "certificate": N_("Ask your IT team for the company's certificate, and set SSL_CERT_FILE."),
    "proxy": N_("Ask your IT team to allow the provider's address, or use another network."),
    "not_found": N_("Choose another model, or relax the price cap or the LGPD rules."),
    "age": N_("Confirm it in your OpenRouter settings and {again}, or choose another model."),
    "forbidden": N_("Check the key's restrictions at the provider, or choose another model."),
    "rejected": N_("Change the model's think level, temperature or cap, or choose another model."),
    "moderation": N_("Reword the scenario or the prompt, or choose another model."),
    "bad_request": N_("Shorten the scenario or the prompt, or choose a model that reads more."),
    "empty": N_("Lower the think level, or choose another model."),
    "timeout": N_("Raise the time limit, or choose a faster model."),
    "cut": _TRY_AGAIN,
    "capped": _TRY_AGAIN,
    "duplicate": N_("Broaden the theme, or choose another model to write the scenarios."),
    "language": N_("Choose another model to write the scenarios."),
    "unquoted": N_("Choose another model to write the scenarios."),
    "answered": N_("Choose another model to write the scenarios."),
    "unreadable": N_("Choose a model that supports structured output, or {again}."),
    "slow_check": N_("Simplify its pattern, then run again."),
    "ungraded": N_("Add a judge, or a check for this scenario, then run again."),
    "bot_failed": _TEST_THE_BOT,
    "bot_refused": _TEST_THE_BOT,
    "in_doubt": _TEST_THE_BOT,
    "raised": N_("Fix the function, then resume from Python."),
    "unrecorded": N_("Add the missing answers, or leave those scenarios out, then run again."),
    "invalid_arguments": N_("Describe the tool's parameters better, or choose another model."),
    "unknown_tool": N_("Check the tools that the prompt names, or choose another model."),
    "tool_loop": N_("Check the tool's results, raise maxToolSteps, or choose another model."),
    "customer": N_("Resume, or choose another model to play the customer."),
}
# Why a scenario that was written is not kept, and is asked for again.
REFUSED_SCENARIOS = frozenset({"duplicate", "language", "unquoted", "answered"})
# The model cannot be called until somebody changes something: waiting does not mend these.
LASTING_FAILURES = frozenset(
    {"certificate", "proxy", "not_found", "age", "forbidden", "bot_refused"}
)
# The run itself lacks something, so a resume would meet these again.
BUILT_IN_GAPS = ("slow_check", "ungraded", "unrecorded")
# Gaps: the failures for which nobody is scored. The rest are the model's own.
SERVICE_FAILURES = LASTING_FAILURES | {
    *BUILT_IN_GAPS,
    "key",
    "credit",
    "rate_limit",
    "unavailable",
    "stalled",
    "rejected",
    "bot_failed",
    "in_doubt",
    "raised",
    "customer",
}


def next_step(kind: str, resumable: bool = False) -> str:
    return _(NEXT_STEP[kind], again=again(resumable))


def again(resumable: bool) -> str:
    """Some jobs can only be started afresh."""
    return _("resume") if resumable else _("try again")


def digest(*parts: object) -> str:
    return _hashed(json.dumps(parts))


def _hashed(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, if the model wrote it well

    def parsed(self) -> dict[str, Any] | None:
        """The arguments, unless they are not a JSON object."""
        try:
            arguments = json.loads(self.arguments)
        except (ValueError, RecursionError):
            return None
        return arguments if isinstance(arguments, dict) else None

    def wire(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function}


Reasoning = tuple[dict[str, Any], ...]  # a model's own notes, which it needs back unedited
# The types of notes that came outside `reasoning_details`, named after the field to go back in.
THOUGHT, CALL_EXTRA = "reasoning_content", "extra_content"


@dataclass(frozen=True)
class Message:
    """Each later call of a conversation holds it again, so it keeps what it has worked out."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str | None = None  # of the call whose result this is
    reasoning: Reasoning = ()

    def wire(self) -> dict[str, Any]:
        """As an OpenAI chat message."""
        message: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.calls:
            message["content"] = self.content if self.content.strip() else None
            message["tool_calls"] = [call.wire() for call in self.calls]
        if self.call_id:
            message["tool_call_id"] = self.call_id
        for note in self.reasoning:
            if note.get("type") == THOUGHT:
                message[THOUGHT] = note["text"]
            elif note.get("type") == CALL_EXTRA:
                message["tool_calls"][note["call"]][CALL_EXTRA] = note["value"]
            else:
                message.setdefault("reasoning_details", []).append(note)
        return message

    @cached_property
    def in_key(self) -> str:
        """As JSON. A user's is only its text."""
        return json.dumps(self.content if self.role == "user" else self.wire())

    @cached_property
    def text(self) -> str:
        """All of it that a model reads."""
        if not self.calls:
            return self.content + (self.call_id or "")
        return json.dumps(self.wire(), ensure_ascii=False)


def opening(system: str | None, user: str) -> tuple[Message, ...]:
    """The messages of a single question."""
    asked = Message("user", user)
    return (Message("system", system), asked) if system else (asked,)


@dataclass(frozen=True, slots=True)
class Ask:
    role: Role
    model: str
    messages: tuple[Message, ...]
    max_tokens: int  # for the visible reply; the gateway adds the thinking allowance
    temperature: float | None = None
    level: Level | None = None
    schema: dict[str, Any] | None = None  # a JSON Schema, whose title names it
    draw: str = ""  # tells apart several samples of one request; it varies the seed
    grow_to: int | None = None  # a cut reply is asked for again with more room, up to this
    user_cap: int | None = None  # on visible tokens, whatever is left of the thinking allowance
    tools: tuple[dict[str, Any], ...] = ()  # OpenAI-style definitions
    # For a bot, which may remember: the conversation that this turn is sent in, at most once.
    conversation: str = ""
    variables: dict[str, str] = field(default_factory=dict)  # what a bot's body may name
    current: bool = False  # it is for the contestant in use today, whose answers may be reused
    goes_on: bool = False  # a later ask will probably begin with all of these messages

    @property
    def key(self) -> str:
        """What was asked, without routing or price: the ledger never buys one key twice."""
        # The system message keeps its place when there is none.
        said = (one.in_key for one in self.messages if one.role != "system")
        settings = (self.max_tokens, self.temperature, self.level, self.draw + self.conversation)
        before = json.dumps((self.role, self.model, self.system)).removesuffix("]")
        after = json.dumps((*settings, *self.tools)).removeprefix("[")
        return _hashed(", ".join((before, *said, after)))

    @property
    def system(self) -> str | None:
        return self.messages[0].content if self.messages[0].role == "system" else None

    @property
    def text(self) -> str:
        """All that the model reads."""
        tools = json.dumps(self.tools, ensure_ascii=False) if self.tools else ""
        return "".join(message.text for message in self.messages) + tools


@dataclass(frozen=True, slots=True)
class Failure:
    kind: FailureKind
    detail: str = ""  # the provider's own words, with the key removed
    retry_after: float | None = None

    @property
    def resumable(self) -> bool:
        """A resume may fill the gap that it leaves."""
        return self.kind not in BUILT_IN_GAPS

    @property
    def may_pass(self) -> bool:
        """By itself, as an outage does. One model that cannot be called is no outage."""
        return self.resumable and self.kind not in LASTING_FAILURES

    @property
    def of_an_attempt(self) -> bool:
        """The contestant was asked. Else it had no answer on record, or no customer to answer."""
        return self.kind not in ("unrecorded", "customer")


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    failure: Failure | None = None
    truncated: bool = False  # cut by the output cap
    tokens_in: int = 0
    tokens_out: int = 0
    cached_tokens: int = 0  # of tokens_in, read from the provider's prompt cache
    cache_write_tokens: int = 0
    cache_saved_usd: float = 0.0  # negative if it paid more, to write
    cost_usd: float = 0.0
    accuracy: Accuracy = "exact"
    upstream_usd: float = 0.0  # the part of cost_usd billed to the user's own provider key
    latency_ms: int = 0
    provider: str | None = None
    served_model: str | None = None
    generation_id: str | None = None
    received: str = ""  # the start of a bot's whole body, for a test of it; never stored
    calls: tuple[ToolCall, ...] = ()
    reasoning: Reasoning = ()
    reused: bool = False  # another job bought it, and the cost is what that one paid

    @property
    def price_usd(self) -> float:
        """What it would have cost with no prompt cache."""
        return self.cost_usd + self.cache_saved_usd
