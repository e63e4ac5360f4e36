"""Finding a question that is nearly another."""

import re

DUPLICATE_FROM = 0.7


class Questions:
    """Finds near duplicates by ROUGE-L F1 over words, which is Indel similarity."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._coded: list[str] = []
        self._codes: dict[str, str] = {}

    def _code(self, question: str) -> str:
        # One character a word lets the library compare thousands of questions in a millisecond.
        words = re.findall(r"[^\W_]+", question.lower()) or [question]
        return "".join(self._codes.setdefault(w, chr(len(self._codes) % 0x110000)) for w in words)

    def add(self, question: str) -> None:
        self._texts.append(question)
        self._coded.append(self._code(question))

    def like(self, question: str) -> str | None:
        from rapidfuzz import process  # late: a run of given scenarios needs none of it
        from rapidfuzz.distance import Indel

        scorer, cutoff = Indel.normalized_similarity, DUPLICATE_FROM - 1e-6
        found = process.extractOne(
            self._code(question), self._coded, scorer=scorer, score_cutoff=cutoff
        )
        return self._texts[found[2]] if found else None
