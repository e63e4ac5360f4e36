"""Whether a rewrite copies a scenario, which would teach it the test and not the task."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from arena_core.domain.checks.stored import split
from arena_core.domain.scenario import Scenario
from arena_core.domain.text import folded, word_runs

_RUN = 8  # words in a row that nobody writes alike by chance
_FEWEST_WORDS = 4  # a shorter answer, such as a label or a figure, may well be in a general rule
_COMMON = 3  # what so many scenarios share is a rule of the task
_MOST_OF_QUESTION = 0.75
_WORD = re.compile(r"\w+")

Words = tuple[str, ...]


def copied(prompt: str, scenarios: Sequence[Scenario], allowed: Sequence[str]) -> str | None:
    """The question or answer that the prompt copies, if any. What is in `allowed` is no copy."""
    own, known = _words(prompt), _words("\n".join(allowed))
    spans = range(_FEWEST_WORDS, _RUN + 1)
    new = {run for n in spans for run in set(word_runs(own, n)).difference(word_runs(known, n))}
    old_lines = {_words(line) for text in allowed for line in text.splitlines()}
    lines = [_words(one) for one in prompt.splitlines() if _words(one) not in old_lines]
    uses = Counter(text for one in scenarios for text in (one.reference, *(one.checks or ())))
    sources: dict[Words, dict[str, None]] = defaultdict(dict)  # the texts that hold each run
    for one in scenarios:
        checks = (split(check) for check in one.checks or () if uses[check] < _COMMON)
        expected = (check.value for check in checks if not check.negated)
        is_label = uses[one.reference] >= _COMMON and len(_words(one.reference or "")) < _RUN
        answers = list(filter(None, (None if is_label else one.reference, *expected)))
        for text in (*answers, one.question):
            words = _words(text)
            # A short question, such as "how much is it", is also how a rule names its subject.
            size = _RUN if text is one.question else max(_FEWEST_WORDS, min(_RUN, len(words)))
            found = new.intersection(word_runs(words, size))
            if found and _holds(own, words):
                return text
            for run in sorted(found):
                sources[run][text] = None
        if answer := _beside_its_question(lines, one.question, answers):
            return answer
    return next((next(iter(texts)) for texts in sources.values() if len(texts) < _COMMON), None)


def _beside_its_question(lines: list[Words], question: str, answers: list[str]) -> str | None:
    """A short answer is a copy only in a line that also repeats its question."""
    asked = set(_words(question))
    if len(asked) < _FEWEST_WORDS:
        return None
    repeat = [one for one in lines if len(asked.intersection(one)) > _MOST_OF_QUESTION * len(asked)]
    return next((one for one in answers for line in repeat if _holds(line, _words(one))), None)


def _words(text: str) -> Words:
    return tuple(_WORD.findall(folded(text)))


def _holds(text: Words, part: Words) -> bool:
    return bool(part) and f" {' '.join(part)} " in f" {' '.join(text)} "
