"""Verdicts on answers: by checks, by each judge alone, or by judges that see them all."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from arena_core.domain.call import Failure, digest
from arena_core.domain.checks import first_failed
from arena_core.domain.config import RunConfig
from arena_core.domain.scenario import Scenario
from arena_core.domain.verdict import panel_verdict
from arena_core.engine import asks, replies
from arena_core.engine.budget import Ticket
from arena_core.engine.context import together
from arena_core.engine.ledger import Ledger
from arena_core.scoring.points import consensus
from arena_core.store.writer import Row

Vote = dict[str, Any]  # judge, verdict, explanation and, from a listwise judge, the letter


def _ruling(votes: list[Vote]) -> Row:
    """The answer's columns for a panel's votes."""
    verdict = panel_verdict([vote["verdict"] for vote in votes])
    reason = next((vote for vote in votes if vote["verdict"] == verdict), votes[0])["explanation"]
    return {"verdict": verdict, "explanation": reason, "votes": votes}


@dataclass(frozen=True)
class Panel:
    """The judges of one scenario. If one of them fails there is no verdict: a smaller panel for
    some answers would hold contestants to different standards."""

    ledger: Ledger
    config: RunConfig
    scenario: Scenario
    ticket: Ticket

    def by_checks(self, answer: str) -> Row | Failure | None:
        """The ruling, if the checks settle it."""
        checks = [*(self.config.checks or ()), *(self.scenario.checks or ())]
        try:
            failed = first_failed(checks, answer)
        except TimeoutError:
            return Failure("timeout", "regex")
        if failed:
            return {"verdict": "nao", "failed_check": failed}
        return None if self.config.judge_model_ids else {"verdict": "resolve"}

    async def pointwise(self, answer: str) -> Row | Failure:
        votes = []
        judges = self.config.judge_model_ids
        questions = [asks.verdict(self.config, judge, self.scenario, answer) for judge in judges]
        said = await together(
            *(self.ledger.ask(q, self.ticket, replies.verdict) for q in questions)
        )
        for judge, reply in zip(judges, said, strict=True):
            if reply.failure:
                return reply.failure
            verdict, explanation = replies.verdict(reply.text)
            votes.append({"judge": judge, "verdict": verdict, "explanation": explanation})
        return _ruling(votes)

    async def listwise(
        self, answers: Mapping[str, str]
    ) -> tuple[dict[str, Row], list[Row]] | Failure:
        """Each answer's ruling, and each judge's ranking."""
        ranked = await together(*(self._rank(id, answers) for id in self.config.judge_model_ids))
        rankings, votes = [], []
        for one in ranked:
            if isinstance(one, Failure):
                return one
            rankings.append(one[0])
            votes.append(one[1])
        return {id: _ruling([by_id[id] for by_id in votes]) for id in answers}, rankings

    async def _rank(
        self, judge: str, answers: Mapping[str, str]
    ) -> tuple[Row, dict[str, Vote]] | Failure:
        ids = sorted(answers)
        random.Random(digest(self.scenario.fingerprint, judge)).shuffle(ids)
        # The second pass is the first reversed, which cancels a liking for a position.
        passes = [ids, ids[::-1]][: min(self.config.judge_passes, len(ids))]
        read = partial(replies.listwise, count=len(ids))
        questions = [
            asks.listwise(self.config, judge, self.scenario, [answers[id] for id in shown])
            for shown in passes
        ]
        said = await together(*(self.ledger.ask(q, self.ticket, read) for q in questions))
        good = [
            (shown, *read(r.text)) for shown, r in zip(passes, said, strict=True) if not r.failure
        ]
        if said[0].failure and not good:
            return said[0].failure
        shown, _order, grades = good[0]
        letters = dict(zip(asks.LETTERS, shown, strict=False))
        votes = {
            id: {"judge": judge, "verdict": verdict, "explanation": reason, "letter": letter}
            for (letter, id), (verdict, reason) in zip(letters.items(), grades, strict=True)
        }
        order = consensus([[seen[i] for i in places] for seen, places, _grades in good])
        return {"judge": judge, "order": order, "letters": letters}, votes
