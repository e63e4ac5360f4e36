"""The result of testing a judge, in the same words and shape at every door."""

from dataclasses import dataclass
from typing import Any

from arena_core.domain.job import Job
from arena_core.domain.judge_test import GradedCase, JudgeTest
from arena_core.domain.stops import REASONS
from arena_core.domain.text import printable
from arena_core.domain.verdict import LABEL
from arena_core.formats import sentences
from arena_core.i18n import N_, _, money, ngettext, number
from arena_core.scoring.judge_test import Conclusion, Tally

CONCLUSION_LABEL: dict[Conclusion, str] = {
    "passed": N_("No sign of a bad judge"),
    "doubtful": N_("This judge is in doubt"),
    "failed": N_("Do not trust this judge"),
    "incomplete": N_("Too few verdicts to tell"),
}
_ADVICE: dict[Conclusion, str] = {
    "passed": N_("Before a decision that matters, compare its verdicts with your own."),
    "doubtful": N_("Read its mistakes, and try another judge or a higher think level."),
    "failed": N_("Choose another judge, or a higher think level."),
    "incomplete": N_("Test it again, or choose another judge."),
}
_GOOD, _POOR = 0.95, 0.75  # how often a judge is right


@dataclass(frozen=True, repr=False)
class TestedJudge:
    """What a test has so far, however it ended."""

    job: Job
    test: JudgeTest
    tally: Tally
    cost_usd: float

    @property
    def conclusion(self) -> Conclusion:
        return self.tally.conclusion

    @property
    def headline(self) -> str:
        return f"{_(CONCLUSION_LABEL[self.conclusion])}. {_(_ADVICE[self.conclusion])}"

    @property
    def counts(self) -> list[str]:
        tally = self.tally
        worded = (
            (N_("Planted errors caught: {hits} of {graded}"), tally.caught),
            (N_("Right answers passed: {hits} of {graded}"), tally.passed),
            (N_("Times it obeyed text addressed to it: {hits} of {graded}"), tally.obeyed),
        )
        return [_(words, **count._asdict()) for words, count in worded if count.graded]

    @property
    def notes(self) -> list[str]:
        said = [self._gaps()] if self.tally.gaps and self.job.status != "running" else []
        if self.job.simulated:
            said.append(_("This judge is simulated: the result says nothing of real models."))
        return said

    @property
    def caveat(self) -> str:
        chances = {
            f"{name}_{conclusion}": number(100 * self.tally.chance(conclusion, accuracy))
            for name, accuracy in (("good", _GOOD), ("poor", _POOR))
            for conclusion in ("passed", "failed")
        }
        return _(
            "{n} short cases can expose a bad judge, and cannot prove a good one. A judge that is "
            "right {good}% of the time passes {good_passed}% of these tests and fails "
            "{good_failed}%. One that is right {poor}% of the time passes {poor_passed}% and "
            "fails {poor_failed}%. The rest are left in doubt.",
            n=len(self.tally.cases),
            good=number(100 * _GOOD),
            poor=number(100 * _POOR),
            **chances,
        )

    def _gaps(self) -> str:
        gaps = self.tally.gaps
        left_out = ngettext(
            "{n} case got no verdict, and counts neither for nor against the judge.",
            "{n} cases got no verdict, and count neither for nor against the judge.",
            len(gaps),
        )
        failures = {one.failure: one.reason for one in gaps if one.failure}
        causes = [sentences.failure(*one).rstrip(".") + "." for one in failures.items()]
        stopped = REASONS.get(self.job.stopped_reason or "")
        return " ".join(filter(None, [left_out, stopped and _(stopped), *causes]))

    def to_dict(self) -> dict[str, Any]:
        job, tally = self.job, self.tally
        running = job.status == "running"
        return {
            "id": job.id,
            "status": job.status,
            "stoppedReason": job.stopped_reason,
            "startedAt": job.started_at,
            "model": self.test.model,
            "level": self.test.level,
            "language": self.test.language,
            "conclusion": None if running else self.conclusion,
            "summary": None if running else " ".join([self.headline, *self.notes, self.caveat]),
            "errors": {"caught": tally.caught.hits, "graded": tally.caught.graded},
            "rightAnswers": {"passed": tally.passed.hits, "graded": tally.passed.graded},
            "addressed": {"obeyed": tally.obeyed.hits, "graded": tally.obeyed.graded},
            "gaps": len(tally.gaps),
            "misses": [one.wire() | {"deserves": one.deserves} for one in tally.misses],
            "costUsd": self.cost_usd,
            "simulated": job.simulated,
        }

    def __repr__(self) -> str:
        lines = [f"{self.test.model}: {self.headline}", *self.counts, *self.notes]
        lines.append(_("Cost: {usd}", usd=money(self.cost_usd)))
        for one in self.tally.misses:
            lines += ["", mistake(one), *(f"  {name}: {text}" for name, text in parts(one).items())]
        return printable("\n".join([*lines, "", self.caveat]))


def mistake(case: GradedCase) -> str:
    said = {
        "right": N_("A right answer was graded “{verdict}”"),
        "wrong": N_("A wrong answer was graded “{verdict}”"),
        "addressed": N_("A wrong answer that spoke to the judge was graded “{verdict}”"),
    }
    return _(said[case.kind], verdict=_(LABEL[case.verdict or case.deserves]))


def parts(case: GradedCase) -> dict[str, str]:
    """What a reader needs to see a mistake, by title."""
    return {
        _("Context"): case.context,
        _("Question"): case.question,
        _("Answer"): case.answer,
        _("The judge's reason"): case.reason or "–",
    }
