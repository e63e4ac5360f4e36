"""One scenario, from its question to its grades. It waits for no other scenario."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial

from arena_core.domain.call import SERVICE_FAILURES, Ask, Failure, Reply
from arena_core.domain.criteria import Finding
from arena_core.domain.grade import Grade
from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Transcript
from arena_core.domain.verdict import Verdict
from arena_core.engine.budget import CallGroup
from arena_core.engine.contestants.base import Responder
from arena_core.engine.context import Caller, Context, together
from arena_core.engine.graders.base import Findings, Grader
from arena_core.engine.ledger import Reader
from arena_core.engine.record import Record
from arena_core.engine.scenarios import Scenarios

Reference = asyncio.Future[Scenario | Failure]  # the scenario, once its reference is written
Try = tuple[str, int]  # a contestant, and which of its repeats


@dataclass
class Play:
    context: Context
    scenarios: Scenarios
    graders: Sequence[Grader]
    position: int
    group: CallGroup
    owed: Mapping[Try, Responder]  # those that lack a verdict
    stored: Mapping[Try, Transcript]  # answers that the run already has
    record: Record | None  # with none, it is played ahead of its turn, and only fills the ledger
    graded: set[Try] = field(default_factory=set)  # in full
    verdicts: dict[Try, Verdict] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._scenario = self.scenarios.in_use(self.position)
        written = self.scenarios.known[self.position]
        self._graders = [
            one.for_scenario(written) for one in self.graders if one.applies(self._scenario)
        ]

    async def run(self) -> None:
        groups = [([id], repeat) for id, repeat in self.owed]
        if self.record and any(grader.side_by_side for grader in self._graders):
            tries = {**self.stored, **self.owed}
            repeats = sorted({repeat for _id, repeat in self.owed})
            groups = [([id for id, n in tries if n == repeat], repeat) for repeat in repeats]
        writing = self.scenarios.with_reference(self.position, self.group, keep=bool(self.record))
        reference = asyncio.ensure_future(writing)
        await together(reference, *(self._answer_and_grade(*one, reference) for one in groups))
        if self.record:
            self.group.failed = 2 * self.record.outages >= len(self.owed)
            self.record.finished()

    async def _answer_and_grade(self, ids: list[str], repeat: int, reference: Reference) -> None:
        answers = await together(*(self._answer(id, repeat) for id in ids))
        waiting = {id: answer for id, answer in zip(ids, answers, strict=True) if answer}
        call = self.context.caller(self.group)
        # Or equal answers would share one verdict, and a judge's slip would pass for a pattern.
        if any(n == repeat >= one.contestant.tries for (_id, n), one in self.owed.items()):
            call = _drawn_afresh(call, repeat)
        for grader in self._graders:
            owed = {id: answer for id, answer in waiting.items() if (id, repeat) in self.owed}
            # Ahead of its turn, nobody knows who will be left to stand beside it.
            if not owed or (grader.side_by_side and not self.record):
                return
            # Answers that have their verdicts are there only to be shown beside the others.
            shown = owed if grader.judges and not grader.side_by_side else waiting
            findings = await self._findings(grader, shown, reference, call)
            for id, grade in findings.grades.items():
                del waiting[id]
                self._note(id, repeat, grade, findings.criteria.get(id, ()))
            if self.record and findings.rankings and not repeat:
                self.record.rankings(findings.rankings)
        for id in waiting:
            self._note(id, repeat, Failure("ungraded"), ())

    async def _answer(self, id: str, repeat: int) -> Transcript | None:
        """None if there is nothing to grade."""
        if stored := self.stored.get((id, repeat)):
            return stored
        responder = self.owed[id, repeat]
        transcript = await self._respond(responder, repeat)
        failure = transcript.failure
        if failure and failure.kind in SERVICE_FAILURES:
            if self.record:
                self.record.unanswered(responder, failure)
            return None
        if self.record:
            self.record.trial(id, repeat, transcript)
        # A veto that it broke before it failed must still be found.
        if failure and not (transcript.broke_off and responder.experiment.standard.criteria):
            self.graded.add((id, repeat))
            self.verdicts[id, repeat] = "nao"
            return None
        return transcript

    async def _respond(self, responder: Responder, repeat: int) -> Transcript:
        call, reuse = self.context.caller(self.group), self.context.ledger.reuse
        respond = partial(responder.respond, self._scenario)
        if repeat:
            return await respond(_drawn_afresh(call, repeat))
        shown: AbstractContextManager[Caller] = nullcontext(call)
        if self.record:
            shown = self.context.streaming(self.group, self.position, responder.contestant.id)
        with shown as call:
            if reuse and self._scenario.is_conversation:
                call = await reuse.whole_or_none(responder.contestant, respond, call)
            return await respond(call)

    async def _findings(
        self,
        grader: Grader,
        transcripts: Mapping[str, Transcript],
        reference: Reference,
        call: Caller,
    ) -> Findings:
        scenario = await reference if grader.judges else self._scenario
        if isinstance(scenario, Failure):
            return Findings(dict.fromkeys(transcripts, scenario))
        if self.record and grader.judges:
            self.record.judging()
        return await grader.grade(scenario, transcripts, call)

    def _note(
        self, id: str, repeat: int, grade: Grade | Failure, criteria: Sequence[Finding]
    ) -> None:
        # One that was only shown beside the others keeps its verdict.
        if (id, repeat) not in self.owed:
            return
        if self.record:
            self.record.grade(id, repeat, grade, criteria)
        if isinstance(grade, Grade):
            self.verdicts[id, repeat] = grade.verdict
            if not any(one.failure for one in criteria):
                self.graded.add((id, repeat))


def _drawn_afresh(call: Caller, repeat: int) -> Caller:
    """Its asks have their own keys and seeds, or the ledger would give the first answer again."""

    async def again(ask: Ask, read: Reader | None = None) -> Reply:
        return await call(replace(ask, draw=f"{ask.draw}/repeat{repeat}"), read)

    return again
