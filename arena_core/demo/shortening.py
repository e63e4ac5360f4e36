"""A simulated model that shortens a prompt by dropping sentences."""

import re

from arena_core.demo import hidden, world
from arena_core.demo.request import Request, instructions

LOSS_PER_SHARE = 0.5  # of skill, had the whole prompt been cut
LOSS_SD = 0.15
MISTAKES = 0.1  # the chance that it takes a sentence that states a rule for padding

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


def shortened(request: Request) -> str:
    parent, dice = request.part("prompt"), request.dice
    before, _, after = instructions()["lines"]["shorter"].partition("{most}")
    most = int(request.user.rpartition(before)[2].partition(after)[0])
    passages = [text for tag, text in request.fenced if tag == "keep"]
    rules = {rule.statement for rule in hidden.rules()}
    sentences = _SENTENCE_END.split(world.unrevised(parent))

    def worth(sentence: str) -> tuple[bool, float]:
        return sentence in rules and dice.random() >= MISTAKES, dice.random()

    spare = [
        one
        for one in sentences[1:]
        if "{{" not in one and not any(one in kept or kept in one for kept in passages)
    ]
    for sentence in sorted(spare, key=worth):
        if len(" ".join(sentences)) > most:
            sentences.remove(sentence)
    text = " ".join(sentences)
    loss = LOSS_PER_SHARE * (1 - len(text) / len(parent)) + dice.gauss(0, LOSS_SD)
    return f"{text}\n\nRev. {world.code(world.prompt_skill(parent) - loss, dice)}"
