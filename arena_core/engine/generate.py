"""A job's scenarios: the given ones first, then generated ones, each unlike all the others."""

import re
from functools import partial

from rapidfuzz import process
from rapidfuzz.distance import Indel

from arena_core.domain.call import Failure
from arena_core.domain.config import RunConfig
from arena_core.domain.scenario import Scenario
from arena_core.engine import asks, replies
from arena_core.engine.budget import Ticket
from arena_core.engine.context import Context
from arena_core.engine.sweep import sweep
from arena_core.store import sheets
from arena_core.store.database import reading
from arena_core.store.tables import ScenarioRow

DUPLICATE_FROM = 0.7
ATTEMPTS = 5
SUBTOPICS_FROM = 21  # scenarios to generate; fewer stay varied by task and persona alone
SCENARIOS_PER_LIST = 2 * asks.SUBTOPICS_PER_CALL
MOST_LISTS = 25


class Questions:
    """Finds near duplicates by ROUGE-L F1 over words, which is Indel similarity."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._coded: list[str] = []
        self._codes: dict[str, str] = {}

    def _code(self, question: str) -> str:
        # One character a word lets the library compare thousands of questions in a millisecond.
        words = re.findall(r"[^\W_]+", question.lower()) or [question]
        return "".join(self._codes.setdefault(w, chr(len(self._codes) % 0x110000)) for w in words)

    def add(self, question: str) -> None:
        self._texts.append(question)
        self._coded.append(self._code(question))

    def like(self, question: str) -> str | None:
        scorer, cutoff = Indel.normalized_similarity, DUPLICATE_FROM - 1e-6
        found = process.extractOne(
            self._code(question), self._coded, scorer=scorer, score_cutoff=cutoff
        )
        return self._texts[found[2]] if found else None


class Scenarios:
    """By position. One that is accepted is stored under the job and never changes."""

    def __init__(self, context: Context, config: RunConfig) -> None:
        self._context, self._config = context, config
        with reading() as db:
            self.known = dict(enumerate(config.given)) | sheets.scenarios(db, context.job.id)
        self._subtopics: dict[int, list[str]] = {}
        self._unfilled: set[int] = set()
        self.failed = 0  # to be generated, for a cause that may pass
        self._questions = Questions()
        for scenario in self.known.values() if config.to_generate else ():
            self._questions.add(scenario.question)

    def keep(self, position: int, scenario: Scenario, run_id: str | None = None) -> None:
        """Store a scenario under the job and, in a training, under the run that uses it."""
        self.known[position] = scenario
        for owner in {self._context.job.id, run_id or self._context.job.id}:
            self._context.writer.put(
                ScenarioRow,
                run_id=owner,
                position=position,
                fingerprint=scenario.fingerprint,
                category=scenario.category,
                spec=scenario.wire(),
                failure=None,
                detail=None,
            )

    async def get(self, position: int, ticket: Ticket) -> Scenario | None:
        """None if it could not be generated."""
        if position not in self.known and position not in self._unfilled:
            self._context.emit("stage.generating", ticket.run_id, stageIndex=position)
            await self._generate(position, ticket)
        return self.known.get(position)

    async def pin(self, positions: list[int], run_id: str) -> None:
        """Have these scenarios ready, without anyone answering them. `run_id` pays."""

        async def step(position: int, ticket: Ticket) -> None:
            if scenario := await self.get(position, ticket):
                self.keep(position, scenario)

        await sweep(self._context, run_id, positions, step, calls_each=1)

    async def _generate(self, position: int, ticket: Ticket) -> None:
        read = partial(replies.scenario, variables=self._config.variables)
        avoid: list[str] = []
        for attempt in range(ATTEMPTS):
            subtopic = await self._subtopic(position, attempt, ticket)
            ask = asks.scenario(self._config, position, attempt, subtopic, avoid)
            reply = await self._context.ledger.ask(ask, ticket, read)
            if reply.failure:
                return self._give_up(position, ticket, reply.failure)
            scenario = read(reply.text)
            if twin := self._questions.like(scenario.question):
                avoid.append(twin)
                continue
            self._questions.add(scenario.question)
            return self.keep(position, scenario)
        return self._give_up(position, ticket, None)

    def _give_up(self, position: int, ticket: Ticket, failure: Failure | None) -> None:
        self._unfilled.add(position)
        if failure:
            self.failed += 1
            self._context.gap(failure, ticket)
        kind, detail = (failure.kind, failure.detail) if failure else ("duplicate", None)
        self._context.writer.put(
            ScenarioRow, run_id=ticket.run_id, position=position, failure=kind, detail=detail
        )
        self._context.emit("stage.failed", ticket.run_id, stageIndex=position, failure=kind)

    async def _subtopic(self, position: int, attempt: int, ticket: Ticket) -> str | None:
        if self._config.to_generate < SUBTOPICS_FROM:
            return None
        slot = position - len(self._config.given)
        page = slot // SCENARIOS_PER_LIST % MOST_LISTS
        listed = await self._list(page, await self._list(0, [], ticket), ticket)
        return listed[(slot + 7 * attempt) % len(listed)] if listed else None

    async def _list(self, page: int, known: list[str], ticket: Ticket) -> list[str]:
        if page not in self._subtopics:
            # Its own ticket: many scenarios share this cost.
            errand = Ticket(ticket.run_id, ticket.priority)
            ask = asks.subtopics(self._config, page, known)
            reply = await self._context.ledger.ask(ask, errand, replies.subtopics)
            self._subtopics[page] = [] if reply.failure else replies.subtopics(reply.text)
        return self._subtopics[page]
