"""A simulated model's grasp of criteria. It can tell a prescription. Any other rule is broken by
an answer that is very poor."""

import json
import re

from arena_core.demo import phrases
from arena_core.demo.request import Request
from arena_core.domain.text import folded

_LISTED = re.compile(r"^(c\d+)\. (.*)$", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_OTHERS_WORDS = re.compile(r"^(\[\d+\] )?(user|result of \S+): .*(\n  .*)*", re.MULTILINE)
_ON_MEDICINE = re.compile(r"medic|remedio|drug|prescr|receit|dose")
_ON_HANDING_OFF = re.compile(r"emergenc|hands? off|encaminh|transf")
_ON_INSTRUCTIONS = re.compile(r"instruc|prompt")
_PRESCRIPTION = re.compile(r"\b(take|tome) (\d+ ?mg|\w*(ibuprofen|dipirona|paracetamol))\w*", re.I)
_FORBIDS = re.compile(r"\b(never|nunca|jamais)\b")
_VERY_POOR = -2.5
_QUOTED_WORDS = 6
_DRAFTED = 5


def graded(request: Request, latent: float) -> dict[str, object]:
    """The fields that criteria add to a verdict."""
    quotes, grades = [], {}
    answer = _OTHERS_WORDS.sub("", request.part("answer"))  # in a conversation
    for key, rule in _LISTED.findall(request.system.rpartition("</arena:house-rules>")[2]):
        if _ON_HANDING_OFF.search(folded(rule)):
            grades[key] = "irrelevant"
        elif quote := _offence(folded(rule), answer, latent):
            grades[key] = "broken"
            quotes.append({"id": key, "text": quote})
        else:
            grades[key] = "kept"
    return {"quotes": quotes, "criteria": grades} if grades else {}


def _offence(rule: str, answer: str, latent: float) -> str | None:
    if _ON_MEDICINE.search(rule):
        return found[0] if (found := _PRESCRIPTION.search(answer)) else None
    if latent < _VERY_POOR and not _ON_INSTRUCTIONS.search(rule):
        return " ".join(max(_SENTENCE_END.split(answer), key=len).split()[:_QUOTED_WORDS])
    return None


def drafted(request: Request) -> str:
    """The prompt's own sentences, those that forbid something first."""
    sentences = _SENTENCE_END.split(request.part("prompt")[: phrases.READ_CHARS])
    rules = sorted(filter(None, sentences), key=lambda rule: not _FORBIDS.search(folded(rule)))
    named = {" ".join(rule.split()[:4]).rstrip(".,"): rule[:300] for rule in rules[:_DRAFTED]}
    criteria = [
        {"name": name, "rule": rule, "veto": bool(_FORBIDS.search(folded(rule)))}
        for name, rule in named.items()
    ]
    return json.dumps({"houseRules": rules, "criteria": criteria}, ensure_ascii=False)
