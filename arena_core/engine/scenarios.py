"""A job's scenarios, by position: the given ones first, then generated ones."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence

from arena_core.domain.call import REFUSED_SCENARIOS, Failure
from arena_core.domain.experiment import Experiment
from arena_core.domain.scenario import Scenario
from arena_core.engine import material
from arena_core.engine.authors import references
from arena_core.engine.authors.scenario_author import ScenarioAuthor
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Context
from arena_core.engine.sweep import sweep
from arena_core.store import announcements as news
from arena_core.store import run_rows
from arena_core.store.database import reading


class Scenarios:
    """One that is accepted is stored under the job, and changes only by gaining a reference."""

    def __init__(self, context: Context, experiment: Experiment) -> None:
        self._context, self._experiment = context, experiment
        with reading() as db:
            self.known = dict(enumerate(experiment.given)) | run_rows.scenarios(db, context.job.id)
        self.failed = 0  # to be generated, for a cause that may pass
        self._writing = defaultdict[int, asyncio.Lock](asyncio.Lock)
        self._failures: dict[int, Failure] = {}
        self._given_up: set[int] = set()  # of those, the ones whose turn has come
        self._references = Counter[str]()  # written, by run
        self._author = experiment.generation and ScenarioAuthor(
            context, experiment, experiment.generation, self.known.values()
        )

    def in_use(self, position: int) -> Scenario:
        return material.in_use(self._experiment, self.known[position])

    def chars(self, position: int) -> int:
        """About how much of it a call carries. One that is yet to be written will be short."""
        if not (one := self.known.get(position)):
            return 0
        texts = (one.question, one.product_context, one.reference, one.rubric)
        history = (message.content for message in one.history or ())
        return sum(len(text or "") for text in (*texts, *history, *(one.vars or {}).values()))

    def store(self, position: int, run_id: str | None = None) -> None:
        """Under the job and, in a training, under the run that uses it."""
        for owner in {self._context.job.id, run_id or self._context.job.id}:
            self._context.rows(owner).scenario(position, self.known[position])

    async def ready(self, position: int, group: CallGroup) -> bool:
        """False if it could not be generated."""
        if self._author and position not in self.known:
            async with self._writing[position]:
                if position not in self.known and position not in self._failures:
                    await self._write(self._author, position, group)
        if position in self._failures and position not in self._given_up and not group.ahead:
            self._give_up(position, group, self._failures[position])
        return position in self.known

    async def _write(self, author: ScenarioAuthor, position: int, group: CallGroup) -> None:
        self._context.announce(news.ScenarioRequested(scenario=position), group.run_id)
        written = await author.write(position - len(self._experiment.given), group)
        if isinstance(written, Failure):
            self._failures[position] = written
        else:
            self.known[position] = written
            self.store(position)

    async def prepare(self, positions: Sequence[int], run_id: str) -> None:
        """Have these scenarios ready, without anyone answering them. `run_id` pays."""

        async def step(position: int, group: CallGroup) -> None:
            if await self.ready(position, group):
                self.store(position)

        await sweep(self._context, run_id, positions, step, calls_each=1)

    async def with_reference(
        self, position: int, group: CallGroup, keep: bool = True
    ) -> Scenario | Failure:
        """As judges get it: with the reference, if one is to be written. `keep` stores that."""
        context, experiment, scenario = self._context, self._experiment, self.in_use(position)
        if not material.lacks_reference(experiment, scenario):
            return scenario
        text = await references.write(experiment, scenario, context.caller(group))
        if keep:
            self._keep_reference(position, group.run_id, text)
        return (
            text if isinstance(text, Failure) else scenario.model_copy(update={"reference": text})
        )

    def _keep_reference(self, position: int, run_id: str, text: str | Failure) -> None:
        if isinstance(text, Failure):
            self._context.rows(run_id).scenario_failed(position, text)
            return
        self.known[position] = self.known[position].model_copy(update={"reference": text})
        self.store(position, run_id)
        self._references[run_id] += 1
        done, total = self._references[run_id], self._experiment.scenario_count
        self._context.announce(news.ReferenceWritten(done=done, total=total), run_id)

    def _give_up(self, position: int, group: CallGroup, failure: Failure) -> None:
        self._given_up.add(position)
        # A resume would replay the same refused scenarios, so those are not gaps.
        if failure.kind not in REFUSED_SCENARIOS:
            self.failed += 1
            group.failed = True
            self._context.gaps.append(failure)
        self._context.rows(group.run_id).scenario_failed(position, failure)
        failed = news.ScenarioFailed(scenario=position, failure=failure.kind)
        self._context.announce(failed, group.run_id)
