"""One scenario, from its question to its verdicts. It waits for no other scenario."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Any

from arena_core.domain.call import SERVICE_FAILURES, Failure
from arena_core.domain.scenario import Scenario
from arena_core.engine import asks
from arena_core.engine.budget import Ticket
from arena_core.engine.context import together
from arena_core.engine.judge import Panel
from arena_core.store.tables import Answer, ScenarioRow, now
from arena_core.store.writer import Row

if TYPE_CHECKING:
    from arena_core.engine.bench import Bench

_UNJUDGED = dict.fromkeys(("verdict", "explanation", "votes", "failed_check", "failure", "detail"))


class Stage:
    def __init__(self, bench: "Bench", position: int, scenario: Scenario, ticket: Ticket) -> None:
        self.bench, self.position, self.scenario, self.ticket = bench, position, scenario, ticket
        self.context, self.config = bench.context, bench.config
        self._judging = False

    async def play(self, ids: list[str]) -> None:
        bench = self.bench
        earlier = bench.entrants.get(self.position)
        everyone = bench.entrants[self.position] = list(dict.fromkeys([*(earlier or ()), *ids]))
        bench.scenarios.keep(self.position, self.scenario, bench.run_id)
        self._note(entrants=everyone, **({} if earlier else {"started_at": now()}))
        if not earlier:
            self._emit("stage.generated")
        if self.config.ranks(self.scenario):
            await self._listwise(everyone)
        else:
            reference = asyncio.ensure_future(self._reference())
            await together(reference, *(self._pointwise(id, reference) for id in ids))
        self._note(finished_at=now())
        self._emit("stage.judged", totalCostUsd=self.context.ledger.billed)

    async def _reference(self) -> Failure | None:
        if self.scenario.reference or not self.config.reference_writer:
            return None
        ask = asks.reference(self.config, self.scenario)
        reply = await self.context.ledger.ask(ask, self.ticket)
        if failure := reply.failure:
            self._note(failure=failure.kind, detail=failure.detail)
            return failure
        self.scenario = self.scenario.model_copy(update={"reference": reply.text})
        self.bench.scenarios.keep(self.position, self.scenario, self.bench.run_id)
        self.bench.references += 1
        done, total = self.bench.references, self.config.scenario_count
        self.context.emit(
            "stage.gabarito", self.bench.run_id, stageIndex=-1, done=done, total=total
        )
        return None

    async def _answer(self, id: str) -> str | None:
        """The text, if it needs a judge."""
        context, cell = self.context, (self.bench.run_id, self.position, id)
        ask = asks.answer(self.config, self.bench.contestants[id], self.scenario)
        try:
            watch = partial(context.start_stream, *cell)
            reply = await context.ledger.ask(ask, self.ticket, watch=watch)
        finally:
            context.end_stream(*cell)
        failure = reply.failure
        if failure and failure.kind in SERVICE_FAILURES:
            context.gap(failure, self.ticket)
            return None
        figures = ("truncated", "latency_ms", "cost_usd", "tokens_in", "tokens_out", "provider")
        row = {name: getattr(reply, name) for name in figures}
        status, text = ("error", "") if failure else ("ok", reply.text)
        if (self.position, id) not in self.bench.answered:
            self._put(id, **row, **_UNJUDGED, status=status, text=text)
            self._emit("competitor.finished", contestantId=id)
        failed = failure and {"verdict": "nao", "failure": failure.kind, "detail": failure.detail}
        if ruling := failed or self._panel().by_checks(text):
            self._rule(id, ruling)
            return None
        return text

    async def _pointwise(self, id: str, reference: asyncio.Future[Failure | None]) -> None:
        if (text := await self._answer(id)) is not None:
            failure = await reference
            self._rule(id, failure or await self._start_judging().pointwise(text))

    async def _listwise(self, ids: list[str]) -> None:
        texts = await together(*map(self._answer, ids))
        answers = {id: text for id, text in zip(ids, texts, strict=True) if text is not None}
        found = await self._start_judging().listwise(answers) if answers else ({}, [])
        if isinstance(found, Failure):
            # Verdicts from before a contestant was added still stand.
            for id in answers.keys() - self.bench.settled[self.position]:
                self._rule(id, found)
            return
        rulings, rankings = found
        for id, ruling in rulings.items():
            self._rule(id, ruling)
        self._note(rankings=rankings)

    def _panel(self) -> Panel:
        return Panel(self.context.ledger, self.config, self.scenario, self.ticket)

    def _start_judging(self) -> Panel:
        if not self._judging:
            self._judging = True
            self._emit("stage.judging")
        return self._panel()

    def _rule(self, id: str, ruling: Row | Failure) -> None:
        if isinstance(ruling, Failure):
            self.context.gap(ruling, self.ticket)
            ruling = {"failure": ruling.kind, "detail": ruling.detail}
        else:
            self.bench.settled[self.position].add(id)
        self._put(id, **{**_UNJUDGED, **ruling})

    def _put(self, id: str, **columns: Any) -> None:
        key = {"run_id": self.bench.run_id, "scenario": self.position, "contestant_id": id}
        self.context.writer.put(Answer, **key, **columns)

    def _note(self, **columns: Any) -> None:
        key = {"run_id": self.bench.run_id, "position": self.position}
        self.context.writer.put(ScenarioRow, **key, **columns)

    def _emit(self, type: str, **data: Any) -> None:
        self.context.emit(type, self.bench.run_id, stageIndex=self.position, **data)
