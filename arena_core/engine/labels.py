"""People's verdicts as material for teaching a judge, and which of them may do what."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from arena_core.domain.scenario import Scenario
from arena_core.domain.text import plain_words, word_runs
from arena_core.domain.verdict import Verdict
from arena_core.store.trials import GradedTrial

_COPIED_WORDS = 8  # in a row


@dataclass(frozen=True)
class Label:
    """An answer that both a judge and a person graded."""

    trial: GradedTrial
    scenario: Scenario  # as written
    verdict: Verdict  # the override, else the first blind label
    note: str = ""
    blind: Verdict | None = None  # the first blind label

    @property
    def differs(self) -> bool:
        return self.verdict != self.trial.verdict

    @property
    def held_out(self) -> bool:
        """It depends on the scenario alone, so no label or verdict can move it."""
        return int(self.scenario.fingerprint, 16) % 2 == 1

    @property
    def said(self) -> str:
        """The contestant's own words."""
        own = [one.text for one in self.trial.messages if one.role == "assistant"]
        return "\n".join(own) or self.trial.text

    @property
    def exchange(self) -> tuple[str, str]:
        return plain_words(self.scenario.filled().question), plain_words(self.said)


@dataclass(frozen=True)
class Sides:
    teaching: list[Label]  # what a draft may see
    measuring: list[Label]

    @classmethod
    def of(cls, labels: Sequence[Label]) -> Self:
        """Overrides are given where the judge is wrong, so they never measure. Nor does a question
        and answer that a draft may have seen under another scenario. The same answer to another
        question does: it is where a rule that was drawn too wide does its harm."""
        teaching = [one for one in labels if not one.held_out]
        seen = {one.exchange for one in teaching}
        held_out = (one for one in labels if one.held_out and one.blind)
        return cls(teaching, [one for one in held_out if one.exchange not in seen])


class Passages:
    """The wording that belongs to a single labelled case. What several scenarios share, such as a
    required disclaimer, is a pattern that guidance may well quote."""

    def __init__(self, labels: Iterable[Label], besides: str = "") -> None:
        texts: dict[str, set[str]] = {}
        for one in labels:
            own = (one.scenario.question, one.scenario.reference or "", one.said)
            texts.setdefault(one.scenario.fingerprint, set()).update(own)
        self._texts, self._allowed = list(texts.values()), set(_runs(besides))

    def copied_in(self, guidance: str) -> str | None:
        wanted = [run for run in _runs(guidance) if run not in self._allowed]
        sought, scenarios = set(wanted), Counter[tuple[str, ...]]()
        for texts in self._texts:
            scenarios.update({run for text in texts for run in _runs(text) if run in sought})
        return next((" ".join(run) for run in wanted if scenarios[run] == 1), None)


def _runs(text: str) -> Iterable[tuple[str, ...]]:
    return word_runs(tuple(plain_words(text).split()), _COPIED_WORDS)
