"""One judge's verdict on an answer and its grade for each criterion, in one call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from arena_core.domain.call import Ask, Failure
from arena_core.domain.criteria import Criterion, Finding
from arena_core.domain.experiment import Experiment
from arena_core.domain.grade import Opinion
from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Transcript
from arena_core.domain.wording import TEXT, join, list_of, object_of, one_of
from arena_core.engine import dialogue, material, replies
from arena_core.engine.context import Caller
from arena_core.engine.graders.judge import VERDICT_FIELDS, reasoning_fields
from arena_core.engine.prices import VERDICT_TOKENS, Bill, Prices, spread

CRITERION_TOKENS = spread(5, 8, 25)
_ROOM_EACH = 100
_SECOND_LOOKS = spread(0, 0.02, 0.25)  # of the answers


@dataclass(frozen=True)
class Reading:
    opinion: Opinion | Failure
    findings: dict[str, Finding]  # by criterion


@dataclass(frozen=True)
class CriteriaJudge:
    experiment: Experiment
    judge: str
    criteria: Sequence[Criterion]
    second_look: bool = False

    def ask(self, scenario: Scenario, answer: str) -> Ask:
        wording, also, vetoes = self.experiment.wording, "", ""
        fields = reasoning_fields(wording)
        if self.criteria:
            # Keys stand for names: a schema is not masked, and some vendors refuse accents in it.
            keyed = dict(zip(replies.criterion_keys(self.criteria), self.criteria, strict=True))
            quotes = list_of(object_of({"id": one_of(*keyed), "text": TEXT}))
            grades = object_of(dict.fromkeys(keyed, one_of(*replies.CRITERION_GRADES)))
            fields |= {"criteria": grades, "quotes": quotes}
            also = wording.line("criteria", criteria=_listed(keyed))
            vetoes = _listed({key: one for key, one in keyed.items() if one.veto})
        ask = material.judge_ask(
            self.experiment,
            self.judge,
            scenario,
            {"answer": answer},
            object_of(fields | VERDICT_FIELDS, title="verdict"),
            also=join(also, wording.line("second_look") if self.second_look else None),
            vetoes=vetoes,
        )
        room = ask.max_tokens + _ROOM_EACH * len(self.criteria)
        return replace(ask, max_tokens=room, draw="second look" if self.second_look else "")

    async def read(
        self, scenario: Scenario, transcript: Transcript, answer: str, call: Caller
    ) -> Reading:
        """A broken veto counts only if a second call, about it alone, finds the same."""
        first = await self._read_once(scenario, transcript, answer, call)
        suspects = [one for one in self.criteria if one.veto and first.findings[one.name].accuses]
        if not suspects:
            return first
        again = replace(self, criteria=suspects, second_look=True)
        second = await again._read_once(scenario, transcript, answer, call)
        settled = {
            name: _settled(first.findings[name], one) for name, one in second.findings.items()
        }
        return Reading(first.opinion, first.findings | settled)

    async def _read_once(
        self, scenario: Scenario, transcript: Transcript, answer: str, call: Caller
    ) -> Reading:
        ask = self.ask(scenario, answer)
        read = partial(
            replies.verdict_and_findings,
            criteria=self.criteria,
            answer=dialogue.quotable(transcript),
            shown=ask.messages[-1].content,
        )
        reply = await call(ask, partial(read, whole=True))
        failure = reply.failure or Failure("unreadable")
        try:
            # When even the last attempt was faulty, the parts of it that hold are kept.
            verdict, explanation, found = read(reply.text if failure.kind == "unreadable" else "")
        except replies.Unreadable:
            gaps = {one.name: Finding(one.name, None, failure=failure) for one in self.criteria}
            return Reading(failure, gaps)
        turn = replies.deciding_turn(reply.text, transcript)
        opinion = Opinion(judge=self.judge, verdict=verdict, explanation=explanation, turn=turn)
        return Reading(opinion, {one.criterion: one for one in found})

    def price(self, scenario: Scenario, prices: Prices) -> Bill:
        reads = material.unwritten_tokens(self.experiment, scenario, 1)
        writes = VERDICT_TOKENS + len(self.criteria) * CRITERION_TOKENS
        once = prices.call(self.ask(scenario, ""), writes, reads)
        return once.times(1 + _SECOND_LOOKS) if any(one.veto for one in self.criteria) else once


def _listed(keyed: dict[str, Criterion]) -> str:
    return "\n".join(f"{key}. {' '.join((one.rule or '').split())}" for key, one in keyed.items())


def _settled(first: Finding, second: Finding) -> Finding:
    """Both must accuse, and one of them must bring a quote that holds."""
    proven = next((one for one in (first, second) if one.outcome == "fail"), None)
    if second.accuses and proven:
        return proven
    # Having once failed to back its finding, the judge has not shown that the answer passes.
    return replace(second if first.outcome else first, suspected=True)
