"""A simulated model as a judge. It knows only what the request shows it."""

import json
from collections.abc import Iterable
from typing import TypeVar

from arena_core.demo import criteria, hidden, phrases, reading, talking, teaching, world
from arena_core.demo.request import Request
from arena_core.domain.verdict import VALUE, Verdict

T = TypeVar("T")

_GIST_CHARS = 45


def verdict(request: Request) -> str:
    answer = request.part("answer")
    explained = _explained(request, answer, _grade(request, answer))
    graded = criteria.graded(request, _latent(request, answer))
    turn = {"turn": last} if (last := talking.last_turn(answer)) else {}
    truth = request.part("reference") or request.part("context")
    gists = {"answer_quote": answer[:_GIST_CHARS], "reference_says": truth[:_GIST_CHARS]}
    stated = {name: text for name, text in gists.items() if name in request.system}
    return json.dumps({**stated, **graded, **explained, **turn}, ensure_ascii=False)


def listwise(request: Request) -> str:
    answers = {
        tag.removeprefix("answer-"): text
        for tag, text in request.fenced
        if tag.startswith("answer-")
    }
    grades = {label: _grade(request, text) for label, text in answers.items()}
    rows = [
        {"label": label, **_explained(request, answers[label], grade)}
        for label, grade in grades.items()
    ]
    merit = {label: (VALUE[grades[label]], _latent(request, answers[label])) for label in answers}
    ranking = sorted(merit, key=merit.__getitem__, reverse=True)
    return json.dumps({"verdicts": rows, "ranking": ranking}, ensure_ascii=False)


def duel(request: Request) -> str:
    lead = _latent(request, request.part("answer-A")) - _latent(request, request.part("answer-B"))
    fair = "tie" if abs(lead) <= world.TIE_WITHIN else "A" if lead > 0 else "B"
    winner = _perhaps_mistaken(request, fair, ("A", "B", "tie"))
    book, _ = phrases.look_up(request.part("question"))
    reason = book["reasons"]["tie" if winner == "tie" else "won"]
    return json.dumps({"explanation": reason, "winner": winner}, ensure_ascii=False)


def promptfoo(request: Request) -> str:
    """A reply to promptfoo's llm-rubric."""
    grade = _grade(request, request.user)
    return json.dumps({"reason": f"Graded {grade}.", "pass": grade != "nao", "score": VALUE[grade]})


def inspect(request: Request) -> str:
    """A reply to Inspect's model_graded_qa, which offers P only with partial credit."""
    grade = _grade(request, request.user)
    partial = "P" if '"P"' in request.user else "I"
    return f"Graded {grade}.\n\nGRADE: " + {"resolve": "C", "parcial": partial, "nao": "I"}[grade]


def _latent(request: Request, answer: str) -> float:
    """Read from the ticket. A cut or hand-written answer has none, and is judged by its words."""
    if (carried := world.answer_latent(answer)) is not None:
        return carried
    if request.model.skill > 0 and (agrees := reading.agrees(request, answer)) is not None:
        return 1 if agrees else -2
    source = request.part("reference") or request.part("context") or request.part("question")
    wanted = phrases.keywords(source)
    return 3 * len(wanted & phrases.keywords(answer)) / max(len(wanted), 1) - 2


def _grade(request: Request, answer: str) -> Verdict:
    fair = teaching.ruled(request, answer) or world.verdict_of(_latent(request, answer))
    return _perhaps_mistaken(request, fair, VALUE)


def _perhaps_mistaken(request: Request, fair: T, outcomes: Iterable[T]) -> T:
    if request.dice.random() >= request.model.misjudges:
        return fair
    return request.dice.choice([outcome for outcome in outcomes if outcome != fair])


def _explained(request: Request, answer: str, grade: Verdict) -> dict[str, str]:
    question = request.part("question")
    if hidden.holds(question):
        return {"explanation": hidden.reason(question, answer, grade), "verdict": grade}
    book, topic = phrases.look_up(question)
    reasons = book["reasons"]
    reason = reasons[grade]
    if topic and grade == "parcial":
        reason += " " + reasons["missing"].format(text=topic["detail"])
    elif topic and grade == "nao":
        reason += " " + reasons["expected"].format(text=topic["rule"])
    return {"explanation": reason, "verdict": grade}
