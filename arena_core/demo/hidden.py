"""A second simulated world, whose scenarios are subject to rules that the first prompt omits.

A question shows which rules apply to it, so the world needs no state. A contestant follows a rule,
mostly, only when its prompt states it. `learning` is how a rewriter comes to state one.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Any

from arena_core.demo import world
from arena_core.demo.request import Request
from arena_core.domain.verdict import Verdict
from arena_core.resources import DATA

RULES_PER_SCENARIO = (0.15, 0.60, 0.25)  # the chances of none, one and two
FOLLOWS_STATED, FOLLOWS_UNSTATED = 0.9, 0.2  # for a model of skill 0
SKILL_WEIGHT, HARM = 0.5, 0.4  # in standard deviations: of a unit of skill, of a harmful line
HABIT = 0.5  # the share of a model's luck with a question that no rewording changes
SLIPS = 0.05  # the share of answers that break no rule and are still only partly right
HINTS = 0.8  # the chance that the judge's reason points at a broken rule

_LATENT: dict[Verdict, float] = {"resolve": 0.5, "parcial": -0.5, "nao": -1.5}
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Rule:
    name: str
    asks: tuple[str, ...]
    statement: str
    fact: str
    wrong: str
    hint: str
    share: float  # of the draws of one rule


@cache
def book() -> dict[str, Any]:
    return tomllib.loads((DATA / "demo" / "hidden.toml").read_text("utf-8"))


@cache
def rules() -> list[Rule]:
    """The nth is n times rarer than the first."""
    listed = book()["rules"]
    total = sum(1 / rank for rank in range(1, len(listed) + 1))
    return [
        Rule(**{**one, "asks": tuple(one["asks"])}, share=1 / rank / total)
        for rank, one in enumerate(listed, 1)
    ]


def rules_of(question: str) -> list[Rule]:
    return [rule for rule in rules() if any(ask in question for ask in rule.asks)]


def holds(question: str) -> bool:
    """Whether the question is of this world."""
    return bool(rules_of(question)) or any(ask in question for ask in book()["plain"]["asks"])


def scenarios(count: int, seed: object) -> list[dict[str, str]]:
    """As a user would bring them, each with its reference."""
    dice, found = world.dice("hidden", seed), []
    for number in dice.sample(range(100_000, 1_000_000), count):
        left, drawn = list(rules()), []
        for _ in range(dice.choices(range(3), RULES_PER_SCENARIO)[0]):
            drawn += dice.choices(left, [rule.share for rule in left])
            left.remove(drawn[-1])
        asked = [dice.choice(rule.asks) for rule in drawn] or [dice.choice(book()["plain"]["asks"])]
        question = " ".join([dice.choice(book()["openers"]), *asked, f"Pedido {number}."])
        facts = " ".join(rule.fact for rule in drawn) or book()["plain"]["fact"]
        found.append({"question": question, "reference": facts})
    return found


def _chance(rule: Rule, prompt: str, skill: float) -> float:
    usual = FOLLOWS_STATED if rule.statement in prompt else FOLLOWS_UNSTATED
    harm = HARM * sum(line in prompt for line in book()["harmful"])
    return _NORMAL.cdf(_NORMAL.inv_cdf(usual) + SKILL_WEIGHT * skill - harm)


def true_score(prompt: str, skill: float = 0.0) -> float:
    """The points, 0 to 100, that a prompt earns over endless scenarios."""
    follows = {rule: _chance(rule, prompt, skill) for rule in rules()}
    right = 1 - SLIPS / 2
    one = sum(rule.share * right * p for rule, p in follows.items())
    two = sum(
        a.share * b.share / (1 - a.share) * (right * p * q + (p * (1 - q) + q * (1 - p)) / 2)
        for a, p in follows.items()
        for b, q in follows.items()
        if a is not b
    )
    under_none, under_one, under_two = RULES_PER_SCENARIO
    return 100 * (under_none * right + under_one * one + under_two * two)


def answer(request: Request) -> str:
    dice, applying = request.dice, rules_of(request.user)

    def follows(rule: Rule) -> bool:
        habit = world.dice(request.slug, request.user, rule.name)
        luck = habit.random() if habit.random() < HABIT else dice.random()
        return luck < _chance(rule, request.system, request.model.skill)

    kept = [rule for rule in applying if follows(rule)]
    verdict: Verdict = "parcial" if kept else "nao"
    if kept == applying:
        verdict = "parcial" if dice.random() < SLIPS else "resolve"
    said = " ".join(rule.fact if rule in kept else rule.wrong for rule in applying)
    return f"{said or book()['plain']['fact']}\n\nProtocolo: {world.code(_LATENT[verdict], dice)}"


def reason(question: str, answer: str, verdict: Verdict) -> str:
    """The judge's, which depends on the trial alone and not on how it was asked."""
    broken = [rule for rule in rules_of(question) if rule.fact not in answer]
    if verdict == "resolve" or not broken:
        return str(book()["right" if verdict == "resolve" else "slip"])
    dice = world.dice(question, answer)
    return " ".join(rule.hint for rule in broken if dice.random() < HINTS) or book()["vague"]
