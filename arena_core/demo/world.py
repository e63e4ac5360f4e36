"""The hidden truth of the simulation, and how it travels inside text.

An answer's quality is its latent: the skill of model and prompt, plus noise for the scenario,
the pairing and the call. The provider keeps no state, so a prompt carries its skill in a revision
line and an answer its latent in a ticket number.
"""

import math
import re
from random import Random
from statistics import NormalDist
from string import ascii_uppercase

from arena_core.domain.call import digest
from arena_core.domain.verdict import Verdict

SCENARIO_SD, PAIR_SD, CALL_SD = 0.9, 0.6, 0.5
RESOLVES_FROM, PARTIAL_FROM = 0.0, -1.0
REWRITE_MEAN, REWRITE_SD = -0.05, 0.35
TIE_WITHIN = 0.15

_ZERO, _STEPS = 50_000, 1000
_CODE = r"[A-Z]{3}-(\d{5})\b"
_REVISION = re.compile(rf"Rev\. {_CODE}")
_TICKET = re.compile(rf": {_CODE}")


def dice(*parts: object) -> Random:
    """Random numbers that depend on the parts alone."""
    return Random(int(digest(*parts), 16))


def latent(skill: float, question: str, contestant: object, call: Random) -> float:
    scenario = dice(question).gauss(0, SCENARIO_SD)
    pair = dice(question, contestant).gauss(0, PAIR_SD)
    return round(skill + scenario + pair + call.gauss(0, CALL_SD), 3)


def verdict_of(latent: float) -> Verdict:
    return "resolve" if latent >= RESOLVES_FROM else "parcial" if latent >= PARTIAL_FROM else "nao"


def expected_score(skill: float) -> float:
    """The points, 0 to 100, that this skill earns over endless scenarios."""
    spread = NormalDist(skill, math.hypot(SCENARIO_SD, PAIR_SD, CALL_SD))
    return 50 * (2 - spread.cdf(RESOLVES_FROM) - spread.cdf(PARTIAL_FROM))


def code(value: float, call: Random) -> str:
    """A number dressed as a ticket, such as KQD-51234 for 1.234."""
    digits = min(max(_ZERO + round(value * _STEPS), 10_000), 99_999)
    return f"{''.join(call.choices(ascii_uppercase, k=3))}-{digits}"


def prompt_skill(prompt: str) -> float:
    """What a prompt adds to a model's skill; 0 for any that was written by hand."""
    return _carried(_REVISION, prompt) or 0.0


def answer_latent(answer: str) -> float | None:
    return _carried(_TICKET, answer)


def revision(prompt: str) -> str:
    """The line that carries its skill, if it has one."""
    return ["", *(found[0] for found in _REVISION.finditer(prompt))][-1]


def unrevised(prompt: str) -> str:
    return _REVISION.sub("", prompt).rstrip()


def _carried(mark: re.Pattern[str], text: str) -> float | None:
    found = mark.findall(text)
    return (int(found[-1]) - _ZERO) / _STEPS if found else None
