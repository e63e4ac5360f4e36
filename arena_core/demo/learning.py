"""A simulated rewriter that learns the hidden rules from the failures that a request shows it.

It counts what the text holds, wherever and however it is laid out, and knows nothing of who asks.
"""

import json
import re
from collections.abc import Sequence

from arena_core.demo import hidden, world
from arena_core.demo.hidden import Rule
from arena_core.demo.request import Request

LEARNS = 0.3  # the chance that one clue gives a rule away
MOST_LEARNT = 3  # in one reply
FORGETS = 0.03  # each rule that the prompt stated
HARMS, MENDS = 0.15, 0.25  # the chances of adding a harmful line, and of dropping each
COPIES_RULE, COPIES_HARM = 0.9, 0.5  # from another prompt that it is asked to merge

_BLOCK = re.compile(r"```\n(.*?)\n```", re.DOTALL)


def clues(rule: Rule, text: str) -> int:
    """A failure is its question with the judge's reason or the wrong answer. It gives up to two
    clues: a reason that points at the rule, and the reference."""
    questions = sum(map(text.count, rule.asks))
    reasons = min(questions, text.count(rule.hint))
    failures = max(reasons, min(questions, text.count(rule.wrong)))
    return reasons + min(failures, text.count(rule.fact))


def improved(request: Request, parent: str, others: Sequence[str] = ()) -> str:
    """The parent, with what the request teaches and what the other prompts state."""
    dice, text = request.dice, world.unrevised(parent)
    if request.model.rewrites_matter:
        text = _edited(request, text, "\n".join(others))
    # As a real model never repeats itself to the letter.
    return f"{text}\n\nRev. {world.code(0, dice)}"


def _edited(request: Request, parent: str, others: str) -> str:
    dice, harmful = request.dice, hidden.book()["harmful"]
    statements = [rule.statement for rule in hidden.rules()]
    lost = dict.fromkeys(statements, FORGETS) | dict.fromkeys(harmful, MENDS)
    copied = dict.fromkeys(statements, COPIES_RULE) | dict.fromkeys(harmful, COPIES_HARM)

    lines = [line for line in parent.split("\n") if dice.random() >= lost.get(line, 0)]
    lines += [line for line, p in copied.items() if line in others and dice.random() < p]
    noticed = [
        rule.statement
        for rule in hidden.rules()
        if rule.statement not in parent
        and dice.random() >= (1 - LEARNS) ** clues(rule, request.user)
    ]
    lines += dice.sample(noticed, min(len(noticed), MOST_LEARNT))
    if dice.random() < HARMS:
        lines.append(dice.choice(harmful))
    return "\n".join(line for at, line in enumerate(lines) if not line or line not in lines[:at])


def rewrite(request: Request) -> str:
    """The first prompt that the request holds is the one to edit; any others are to be merged."""
    parent, *others = (text for tag, text in request.fenced if tag.startswith("prompt"))
    return improved(request, parent, others)


def edit(request: Request) -> str:
    """The same change, as lines to drop and lines to add."""
    parent = request.part("prompt")
    *lines, _blank, revision = improved(request, parent).split("\n")
    before = world.unrevised(parent).split("\n")
    edits = [{"old": line, "new": ""} for line in before if line and line not in lines]
    edits += [{"old": "", "new": line} for line in lines if line not in before]
    reply = {
        "diagnosis": hidden.book()["vague"],
        "edits": edits or [{"old": "", "new": revision}],
    }
    return json.dumps(reply, ensure_ascii=False)


def gepa(request: Request) -> str:
    """A reply to GEPA's reflection, whose first code block is the prompt."""
    return f"```\n{improved(request, _BLOCK.findall(request.user)[0])}\n```"
