"""Judges that read one answer at a time. If one of a panel fails there is no verdict: a smaller
panel for some answers would hold contestants to different standards."""

from collections.abc import Mapping
from functools import partial

from arena_core.domain.call import Ask, Failure
from arena_core.domain.grade import Grade, Opinion
from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Transcript
from arena_core.domain.verdict import VALUE
from arena_core.domain.wording import TEXT, Schema, Wording, object_of, one_of
from arena_core.engine import material, replies
from arena_core.engine.context import Caller, together
from arena_core.engine.graders.base import Findings, Grader
from arena_core.engine.prices import VERDICT_TOKENS, Bill, Prices

VERDICT_FIELDS = {"explanation": TEXT, "verdict": one_of(*VALUE)}


def reasoning_fields(wording: Wording) -> dict[str, Schema]:
    """What a judge writes before its verdict, so that the verdict follows from it."""
    return {name: TEXT for name in wording.reply_fields("verdict") if name != "verdict"}


class Judge(Grader):
    judges = True

    def applies(self, scenario: Scenario) -> bool:
        return bool(self.standard.judges)

    def ask(self, judge: str, scenario: Scenario, answer: str) -> Ask:
        fields = reasoning_fields(self.experiment.wording) | VERDICT_FIELDS
        schema = object_of(fields, title="verdict")
        return material.judge_ask(self.experiment, judge, scenario, {"answer": answer}, schema)

    async def grade(
        self, scenario: Scenario, transcripts: Mapping[str, Transcript], call: Caller
    ) -> Findings:
        return Findings(
            {id: await self._grade(scenario, id, one, call) for id, one in transcripts.items()}
        )

    async def _grade(
        self, scenario: Scenario, id: str, transcript: Transcript, call: Caller
    ) -> Grade | Failure:
        judges = self.standard.judges
        answer = material.answer(self.experiment, scenario, id, transcript)
        asks = [self.ask(judge, scenario, answer) for judge in judges]
        read = partial(replies.verdict, shown=asks[0].messages[-1].content)
        said = await together(*(call(ask, read) for ask in asks))
        opinions = []
        for judge, reply in zip(judges, said, strict=True):
            if reply.failure:
                return reply.failure
            verdict, explanation = read(reply.text)
            turn = replies.deciding_turn(reply.text, transcript)
            opinions.append(
                Opinion(judge=judge, verdict=verdict, explanation=explanation, turn=turn)
            )
        return Grade.of_panel(opinions)

    def price(self, scenario: Scenario, trials: int, prices: Prices) -> Bill:
        bill, reads = Bill(), material.unwritten_tokens(self.experiment, scenario, 1)
        for judge in self.standard.judges:
            bill.add(prices.call(self.ask(judge, scenario, ""), VERDICT_TOKENS, reads), trials)
        return bill
