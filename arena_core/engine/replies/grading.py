"""Reading what judges reply."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from arena_core.domain.call import Failure
from arena_core.domain.criteria import Criterion, Finding, Outcome
from arena_core.domain.quoting import has_quote
from arena_core.domain.reply_json import Unreadable
from arena_core.domain.text import folded
from arena_core.domain.transcript import Transcript
from arena_core.domain.verdict import VALUE, DuelResult, Verdict
from arena_core.domain.wording import LETTERS, fenced_in
from arena_core.engine.replies.objects import Fields, agreed, as_choice, as_list, as_object, as_text

# A small model took "na" for the verdict "nao", and so missed violations.
CRITERION_GRADES: dict[str, Outcome] = {
    "kept": "pass",
    "broken": "fail",
    "omitted": "fail",
    "irrelevant": "na",
}

_EMPHASIS = str.maketrans("", "", "*_`")
_ELLIPSIS = re.compile(r"\.{3}|…")
_LONG_WORD = re.compile(r"\w{4,}")
_FIGURE = re.compile(r"\d+")
_TELLING_WORDS = 4
_VERDICTS: dict[str, Verdict] = {**{name: name for name in VALUE}, "partial": "parcial"}
_WINNERS: dict[str, DuelResult] = {"a": "a", "b": "b", "tie": "tie", "empate": "tie"}


def verdict(text: str, shown: str = "") -> tuple[Verdict, str]:
    return agreed(text, "verdict", partial(_graded, shown=shown), lambda found: found[0], shown)


def deciding_turn(text: str, transcript: Transcript) -> int | None:
    """The one that a verdict names. The verdict stands without it."""
    try:
        named = str(agreed(text, "turn", lambda fields: fields["turn"]))
    except Unreadable:
        return None
    return next((one.turn for one in transcript.messages if str(one.turn) == named), None)


def criterion_keys(criteria: Sequence[Criterion]) -> list[str]:
    return [f"c{number}" for number in range(1, len(criteria) + 1)]


def verdict_and_findings(
    text: str, criteria: Sequence[Criterion], answer: str, shown: str = "", whole: bool = False
) -> tuple[Verdict, str, list[Finding]]:
    """A criterion that is skipped or misquoted is a gap, and all are if one is invented. With
    `whole`, any gap makes the reply unreadable."""
    keys = criterion_keys(criteria)

    def read(fields: Fields) -> tuple[Verdict, str, list[Finding]]:
        grades = {key.lower(): one for key, one in as_object(fields.get("criteria")).items()}
        quotes = defaultdict(list)
        for row in map(as_object, as_list(fields.get("quotes"))):
            quotes[as_text(row.get("id")).lower()].append(as_text(row.get("text")))
        invented = "a criterion that was not asked for" if {*grades, *quotes} - {*keys} else ""
        found = [
            _finding(one.name, grades.get(key), quotes[key], answer, invented)
            for key, one in zip(keys, criteria, strict=True)
        ]
        if whole and (failure := next((one.failure for one in found if one.failure), None)):
            raise Unreadable(failure.detail)
        return *_graded(fields, shown), found

    return agreed(text, "verdict", read, lambda it: (it[0], [one.outcome for one in it[2]]), shown)


def _finding(name: str, said: object, quotes: list[str], answer: str, problem: str) -> Finding:
    grade = folded(as_text(said)[:20])
    outcome = CRITERION_GRADES.get(grade)
    quotes = [one for one in quotes if any(map(str.isalnum, one))]
    quote = next((one for one in quotes if _is_in(answer, one)), "")
    if not outcome:
        problem = "a criterion was skipped"
    elif quotes and not quote:
        problem = "a quote that is not in the answer"
    elif grade == "broken" and not quote:
        problem = "a failed criterion with no quote"
    if problem:
        failure = Failure("unreadable", problem)
        return Finding(name, None, suspected=outcome == "fail", failure=failure)
    return Finding(name, outcome, quote)


def _is_in(answer: str, quote: str) -> bool:
    """Judges drop emphasis, change the case, add a full stop and skip words with an ellipsis."""
    answer, quote = (text.translate(_EMPHASIS).casefold() for text in (answer, quote))
    parts = (part.strip(" .,;:!?[]()") for part in _ELLIPSIS.split(quote))
    return all(has_quote(answer, part) for part in parts if part)


def listwise(text: str, count: int, shown: str = "") -> tuple[list[int], list[tuple[Verdict, str]]]:
    """The answers' indexes, best first, and their verdicts by index."""
    index_of = {letter.lower(): i for i, letter in enumerate(LETTERS[:count])}

    def indexes(labels: Sequence[object]) -> list[int]:
        found = [as_choice(label, index_of) for label in labels]
        if sorted(found) != list(range(count)):
            raise Unreadable("not every answer exactly once")
        return found

    def read(fields: Fields) -> tuple[list[int], list[tuple[Verdict, str]]]:
        rows = [as_object(row) for row in as_list(fields.get("verdicts"))]
        by_index = dict(zip(indexes([row.get("label") for row in rows]), rows, strict=True))
        return indexes(as_list(fields["ranking"])), [_graded(by_index[i]) for i in range(count)]

    return agreed(text, "ranking", read, lambda found: (found[0], [v for v, _ in found[1]]), shown)


def duel(text: str, shown: str = "") -> tuple[DuelResult, str]:
    """Who won, "a" being the answer shown first, and why."""

    def read(fields: Fields) -> tuple[DuelResult, str]:
        return as_choice(fields["winner"], _WINNERS), as_text(fields.get("explanation"))

    return agreed(text, "winner", read, lambda found: found[0], shown)


def _graded(fields: Fields, shown: str = "") -> tuple[Verdict, str]:
    grade = as_choice(fields.get("verdict"), _VERDICTS)
    if grade != "nao" and _misread(as_text(fields.get("answer_quote")), shown):
        raise Unreadable("it took the reference for the answer")
    return grade, as_text(fields.get("explanation"))


def _misread(quote: str, shown: str) -> bool:
    """A weak judge may grade the reference instead of a wrong or empty answer. Its quote of the
    answer then has a figure of the reference's, or few words of the answer's and some of its."""
    case = dict(fenced_in(shown)) if quote else {}
    answer, reference = case.get("answer", ""), case.get("reference", "")
    figures = set(_FIGURE.findall(quote)).intersection(_FIGURE.findall(reference))
    digits = "".join(_FIGURE.findall(answer))  # so that 1000 is in 1.000
    if any(figure not in digits for figure in figures):
        return True
    told = _words(quote)
    foreign = told - _words(answer)
    return 2 * len(foreign) > len(told) >= _TELLING_WORDS and len(foreign & _words(reference)) > 1


def _words(text: str) -> set[str]:
    return set(_LONG_WORD.findall(folded(text)))
