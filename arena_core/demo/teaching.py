"""How a simulated judge is taught. A rule ties a word of an answer to a verdict. The drafter finds
one only in the cases that it is shown, and the judge follows one only if its guidance states it."""

import json
import re
from collections import Counter
from typing import NamedTuple, cast

from arena_core.demo import phrases
from arena_core.demo.request import Request
from arena_core.domain.verdict import Verdict

_RULE = re.compile(r'["“](\w+)["”][^\n"“]*\b(resolve|parcial|nao)\b')
_ANSWER = re.compile(r"<arena:answer>(.*?)</arena:answer>", re.DOTALL)
_IN_ENGLISH = 'An answer that says "{word}" is graded {verdict}.'
_IN_PORTUGUESE = 'Uma resposta que diz "{word}" recebe {verdict}.'
_MOST_RULES = 6


class _Case(NamedTuple):
    words: set[str]  # of the answer
    verdict: str  # the person's
    differs: bool
    noted: set[str]


def ruled(request: Request, answer: str) -> Verdict | None:
    """What the first rule of the guidance that fits the answer says."""
    if not (rules := _RULE.findall(request.system.partition("guidance on grading:")[2])):
        return None
    words = phrases.words(answer)
    return next((cast(Verdict, verdict) for word, verdict in rules if word.lower() in words), None)


def drafted(request: Request) -> str:
    """Rule after rule, the one that explains the most disagreements. It takes a note that names
    the word, or two answers that share it, and no case against it. Like a real model, it will
    find patterns in noise."""
    cases, rules = _cases(request), list[str]()
    sentence = _IN_PORTUGUESE if "Portuguese" in request.user[-100:] else _IN_ENGLISH
    while len(rules) < _MOST_RULES:
        support = Counter[tuple[str, str]]()
        for case in cases:
            for word in sorted(case.words) if case.differs else ():
                support[word, case.verdict] += 1 + 2 * (word in case.noted)
        sound = (
            (word, verdict)
            for (word, verdict), count in support.most_common()
            if count > 1 and all(one.verdict == verdict for one in cases if word in one.words)
        )
        if not (best := next(sound, None)):
            break
        rules.append(sentence.format(word=best[0], verdict=best[1]))
        cases = [one for one in cases if best[0] not in one.words]
    return json.dumps({"rules": rules}, ensure_ascii=False)


def _cases(request: Request) -> list[_Case]:
    cases, latest = [], dict[str, str]()
    for tag, text in request.fenced:
        latest[tag] = text
        if tag == "person":
            verdict, _colon, note = text.partition(":")
            differs = not latest["judge"].startswith(verdict)
            words = phrases.keywords("".join(_ANSWER.findall(latest["trial"])))
            cases.append(_Case(words, verdict, differs, phrases.words(note)))
    return cases
