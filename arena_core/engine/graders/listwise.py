"""Judges that read all of a scenario's answers at once, where there is no reference."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from arena_core.domain.call import Ask, Failure, digest
from arena_core.domain.grade import Grade, Opinion, Ranking
from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Transcript
from arena_core.domain.wording import LETTERS, list_of, object_of, one_of
from arena_core.engine import material, replies
from arena_core.engine.context import Caller, together
from arena_core.engine.graders.base import Findings, Grader
from arena_core.engine.graders.judge import VERDICT_FIELDS
from arena_core.engine.prices import COMPARING_TOKENS, Bill, Prices
from arena_core.scoring.points import consensus

Ranked = tuple[Ranking, dict[str, Opinion]]  # one judge's, with its opinions by contestant


class ListwiseJudge(Grader):
    judges = side_by_side = True

    def applies(self, scenario: Scenario) -> bool:
        if scenario.is_conversation:  # each takes its own course, and is judged on its own
            return False
        standard = self.standard
        referenced = scenario.reference or standard.reference_writer
        return bool(standard.judges and standard.listwise_passes and not referenced)

    def ask(self, judge: str, scenario: Scenario, answers: Sequence[str]) -> Ask:
        label = one_of(*LETTERS[: len(answers)])
        graded = object_of({"label": label, **VERDICT_FIELDS})
        fields = {"verdicts": list_of(graded), "ranking": list_of(label)}
        return material.judge_ask(
            self.experiment,
            judge,
            scenario,
            material.lettered(answers),
            object_of(fields, title="listwise"),
            max_tokens=400 + 150 * len(answers),
            also=self.experiment.wording.line("labels", labels=", ".join(label["enum"])),
        )

    async def grade(
        self, scenario: Scenario, transcripts: Mapping[str, Transcript], call: Caller
    ) -> Findings:
        # Answers that are the same are shown once, so that they cannot get different verdicts.
        authors: dict[str, list[str]] = defaultdict(list)
        for id in sorted(transcripts):
            authors[transcripts[id].answer].append(id)
        answers = {ids[0]: answer for answer, ids in authors.items()}
        panel = (self._rank(judge, scenario, answers, call) for judge in self.standard.judges)
        rankings, opinions = [], []
        for ranked in await together(*panel):
            if isinstance(ranked, Failure):
                # A judge that cannot keep a list may still grade the answers one by one.
                passed_on = ranked.kind == "unreadable"
                return Findings({} if passed_on else dict.fromkeys(transcripts, ranked))
            ranking, by_id = ranked
            order = [id for shown in ranking.order for id in authors[answers[shown]]]
            rankings.append(ranking.changed(order=order))
            opinions.append(by_id)
        grades = {
            id: Grade.of_panel([by_id[shown] for by_id in opinions])
            for shown, answer in answers.items()
            for id in authors[answer]
        }
        return Findings(grades, rankings)

    async def _rank(
        self, judge: str, scenario: Scenario, answers: Mapping[str, str], call: Caller
    ) -> Ranked | Failure:
        ids = sorted(answers)
        random.Random(digest(scenario.fingerprint, judge)).shuffle(ids)
        # The second pass is the first reversed, which cancels a liking for a position.
        passes = [ids, ids[::-1]][: self._passes(len(ids))]
        asks = [self.ask(judge, scenario, [answers[id] for id in shown]) for shown in passes]
        read = partial(replies.listwise, count=len(ids), shown=asks[0].messages[-1].content)
        orders, said = [], {id: list[Opinion]() for id in ids}
        replied = await together(*(call(ask, read) for ask in asks))
        for shown, reply in zip(passes, replied, strict=True):
            if reply.failure:
                return reply.failure
            places, verdicts = read(reply.text)
            orders.append([shown[place] for place in places])
            for id, (verdict, reason) in zip(shown, verdicts, strict=True):
                said[id].append(Opinion(judge=judge, verdict=verdict, explanation=reason))
        letters = dict(zip(LETTERS, ids, strict=False))
        opinions = {id: _of_both_passes(said[id], letter) for letter, id in letters.items()}
        return Ranking(judge=judge, order=consensus(orders), letters=letters), opinions

    def _passes(self, answers: int) -> int:
        return min(self.standard.listwise_passes, answers)

    def price(self, scenario: Scenario, trials: int, prices: Prices) -> Bill:
        bill, reads = Bill(), material.unwritten_tokens(self.experiment, scenario, trials)
        for judge in self.standard.judges:
            ask = self.ask(judge, scenario, [""] * trials)
            bill.add(prices.call(ask, trials * COMPARING_TOKENS, reads), self._passes(trials))
        return bill


def _of_both_passes(opinions: list[Opinion], letter: str) -> Opinion:
    grade = Grade.of_panel(opinions)
    return opinions[0].changed(verdict=grade.verdict, explanation=grade.explanation, letter=letter)
