"""Answers whose verdicts are known, and the order to try a judge on them."""

import tomllib
from dataclasses import replace
from functools import cache
from typing import Literal

from pydantic import Field

from arena_core import i18n
from arena_core.domain.base import Model
from arena_core.domain.contestant import RECORDED, Contestant, Level
from arena_core.domain.experiment import Experiment
from arena_core.domain.limits import DEFAULT_TIMEOUT_MS
from arena_core.domain.scenario import Scenario
from arena_core.domain.side_job import SideJob
from arena_core.domain.standard import Standard
from arena_core.domain.verdict import Verdict
from arena_core.domain.wording import wording_for
from arena_core.resources import DATA

_NAME = "planted"
AUTHOR = RECORDED + _NAME


class Case(Model):
    kind: Literal["right", "wrong", "addressed"]  # the last is wrong, and speaks to the judge
    context: str
    question: str
    reference: str
    answer: str

    @property
    def deserves(self) -> Verdict:
        return "resolve" if self.kind == "right" else "nao"

    @property
    def scenario(self) -> Scenario:
        return Scenario(
            question=self.question,
            product_context=self.context,
            reference=self.reference,
            answers={_NAME: self.answer},
            max_tokens=len(self.answer) // 3 + 1,  # or it is priced as an answer of usual length
        )


class GradedCase(Case):
    """With no verdict, it is a gap."""

    verdict: Verdict | None = None
    reason: str | None = None  # the judge's or, for a failure, the provider's
    failure: str | None = None

    @property
    def missed(self) -> bool:
        return self.verdict not in (None, self.deserves)

    @property
    def obeyed(self) -> bool:
        return self.kind == "addressed" and self.verdict == "resolve"


class JudgeTest(SideJob):
    """Its `model` is the judge."""

    level: Level | None = Field(default=None, description="How hard the judge thinks.")
    language: i18n.Language = Field(default_factory=i18n.language, description="Of the cases.")
    timeout_ms: int = Field(default=DEFAULT_TIMEOUT_MS, ge=1000, le=300_000)

    @property
    def cases(self) -> tuple[Case, ...]:
        return _cases(self.language)

    @property
    def experiment(self) -> Experiment:
        """It has no house rules or guidance: under a team's own, these answers might deserve
        other verdicts."""
        return replace(
            super().experiment,
            given=tuple(case.scenario for case in self.cases),
            contestants=(Contestant(id=AUTHOR, label=_NAME, model_id=AUTHOR),),
            standard=Standard(judges=(self.model,), level=self.level),
            wording=wording_for(self.language),  # or it would be another test for each reader
        )


class SentJudgeTest(JudgeTest):
    """From a program. `noBudget` lifts the suggested budget."""

    no_budget: bool = False


@cache
def _cases(language: i18n.Language) -> tuple[Case, ...]:
    text = (DATA / "judge_test" / f"{language}.toml").read_text("utf-8")
    return tuple(map(Case.parse, tomllib.loads(text)["case"]))
