"""A graded trial written out whole, for a model that is to learn from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from arena_core.domain.checks.kinds import KINDS
from arena_core.domain.checks.stored import split
from arena_core.domain.criteria import Criterion
from arena_core.domain.scenario import Scenario
from arena_core.domain.verdict import Verdict
from arena_core.domain.wording import fence
from arena_core.engine import dialogue, material
from arena_core.privacy.known import Known
from arena_core.privacy.masking import cut
from arena_core.store.trials import GradedTrial

MOST_CHARS = 4000

_GRADE: dict[Verdict, str] = {"resolve": "right", "parcial": "partly right", "nao": "wrong"}
_CELL_CHARS = 200  # a longer one is a text, such as a context
_GAP = " […] "
_SENTENCE = re.compile(r"(?<=[.!?])\s+(?=[A-ZÀ-Ý])|\n")
_WORD = re.compile(r"\w{4,}|\d+")


@dataclass(frozen=True)
class Case:
    """A trial, with all that explains its verdict."""

    scenario: Scenario  # as `material.in_use` gives it
    trial: GradedTrial
    verdict: Verdict  # the one that counts, which may be a person's
    broken: Sequence[Criterion] = ()
    cells: Mapping[str, str] | None = None  # all its variables, also those that nobody is shown

    @property
    def answer(self) -> str:
        return dialogue.written(self.trial.messages) or self.trial.text

    @property
    def reason(self) -> str:
        """The judge's, unless a person said otherwise."""
        trial = self.trial
        if trial.status == "error":
            return f"It gave no usable reply ({trial.failure})."
        said = trial.explanation if self.verdict == trial.verdict else None
        cut_short = "The length limit cut it short." if trial.truncated else None
        return " ".join(filter(None, (said, cut_short)))

    def written(self, most_chars: int = MOST_CHARS, label: str = "") -> str:
        """Its texts share `most_chars`, and the short ones stay whole. A label is ours."""
        scenario, texts = self.scenario, self._texts()
        room = _fair_share([len(text) for text in texts.values()], most_chars)
        subject = f"{scenario.question} {scenario.reference or ''} {self.reason}"
        texts["context"] = _passages(texts["context"], room, subject, self._whole)
        parts = [fence(name, _ends(text, room, self._whole)) for name, text in texts.items()]
        grade = f"Graded: {_GRADE[self.verdict]}"
        return "\n".join(filter(None, ("<arena:trial>", label, *parts, grade, "</arena:trial>")))

    @cached_property
    def _whole(self) -> Known:
        """Any cell may be personal, and masking would not know the second half of one."""
        cells = (self.cells or {}).values()
        return Known(("ID", cell) for cell in cells if len(cell) <= _CELL_CHARS)

    def _texts(self) -> dict[str, str]:
        scenario, trial = self.scenario, self.trial
        texts: Mapping[str, str | None] = {
            "context": scenario.product_context,
            "variables": material.variables(scenario),
            **dialogue.setting_texts(scenario),
            "question": None if trial.messages else scenario.question,
            "answer": self.answer or "(nothing)",
            "reference": scenario.reference,
            "rubric": scenario.rubric,
            "failed-check": trial.failed_check and _spelled_out(trial.failed_check),
            "broken-criteria": "\n".join(
                f"{one.name}: {one.rule or _spelled_out(one.check or '')}" for one in self.broken
            ),
            "reason": self.reason,
        }
        return {name: text or "" for name, text in texts.items()}


def _spelled_out(check: str) -> str:
    """Small models cannot read a bare check. Always in English: it is part of a call's key."""
    parts = split(check)
    kind = KINDS[parts.kind]
    demand = kind.must_not if parts.negated else kind.must
    return f"The answer {demand[0].lower()}{demand[1:]}: {parts.value}".rstrip(": ")


def _fair_share(lengths: Sequence[int], total: int) -> int:
    """The length at which to cut the longest texts, so that all fit in `total`."""
    for done, length in enumerate(sorted(lengths)):
        if length > (share := total // (len(lengths) - done)):
            return share
        total -= length
    return max(lengths)


def _ends(text: str, most: int, whole: Known) -> str:
    """Its start and its end, where answers conclude. No cut splits what masking must find."""
    if len(text) <= most:
        return text
    tail = most // 3
    window = text[-most:]
    end = window[len(cut(window, most - tail, whole)) :]
    return cut(text, most - tail, whole) + _GAP + (end.lstrip() if len(end) < most else "")


def _sentences(text: str, whole: Known) -> list[str]:
    inside = {at for one in whole.find(text) for at in range(one.start, one.end)}
    breaks = [one.end() for one in _SENTENCE.finditer(text) if one.start() not in inside]
    return [text[start:end].strip() for start, end in pairwise([0, *breaks, len(text)])]


def _passages(text: str, most: int, subject: str, whole: Known) -> str:
    """Of a long text, the sentences that share most words with the subject, in their order."""
    if len(text) <= most:
        return text
    wanted, sentences = set(_WORD.findall(subject.casefold())), _sentences(text, whole)
    shared = [len(wanted.intersection(_WORD.findall(one.casefold()))) for one in sentences]
    kept = []
    for at in sorted(range(len(sentences)), key=lambda at: -shared[at]):
        if sentences[at] and (size := len(sentences[at]) + len(_GAP)) <= most:
            kept.append(at)
            most -= size
    return _GAP.join(sentences[at] for at in sorted(kept)) or text
