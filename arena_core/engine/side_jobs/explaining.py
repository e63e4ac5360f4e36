"""The work of an explanation: causes from a sample of the failures, then every failure assigned to
one of them, in batches."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from typing import TypeVar

from arena_core.domain.call import Ask
from arena_core.domain.causes import Assignment, Cause
from arena_core.engine.authors.causes import Analyst, labels, options
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Context
from arena_core.engine.prices import NONE, Bill, Prices, spread
from arena_core.engine.replies import causes as replies
from arena_core.engine.sweep import sweep
from arena_core.engine.trial_text import Case
from arena_core.store import explanations
from arena_core.store.explanations import Subject

T = TypeVar("T")

SAMPLE = 30  # a cause of one failure in ten is in it 96 times in 100
BATCH = 10
PAIRS = 6
_BATCHES_PRICED = 20
# Each is a low, a likely and a high figure.
_CAUSES_TOKENS = spread(100, 450, 1200)
_LISTED_TOKENS = spread(30, 220, 600)  # the causes, as each batch reads them
_ASSIGNMENT_TOKENS = spread(10, 20, 36)
_DIFFERENCES_TOKENS = spread(20, 90, 300)


def drawn(items: Sequence[T], most: int) -> list[T]:
    """At random, since a file's order may follow its subjects, and the same each time."""
    return [items[at] for at in sorted(Random(0).sample(range(len(items)), min(most, len(items))))]


@dataclass(frozen=True)
class Inquiry:
    """What is left to find out."""

    subject: Subject
    analyst: Analyst
    causes: list[Cause] | None  # None while they are to be proposed
    most_causes: int
    cases: list[Case]  # the failures to assign
    pairs: list[tuple[Case, Case]]  # failures, each with the rival's trial; empty if none is wanted

    @cached_property
    def batches(self) -> list[list[Case]]:
        return [self.cases[at : at + BATCH] for at in range(0, len(self.cases), BATCH)]

    def price(self, prices: Prices) -> Bill:
        bill, causes = Bill(), self.causes or []
        if not causes:
            bill.add(prices.call(self._proposal(), _CAUSES_TOKENS))
        if self.pairs:
            bill.add(prices.call(self.analyst.compare(self.pairs), _DIFFERENCES_TOKENS))
        priced = drawn(self.batches, _BATCHES_PRICED)
        for batch in priced:
            ask, writes = self.analyst.assign(causes, batch), len(batch) * _ASSIGNMENT_TOKENS
            each = prices.call(ask, writes, NONE if causes else _LISTED_TOKENS)
            bill.add(each, len(self.batches) / len(priced))
        return bill

    def largest(self) -> Ask:
        """Near enough: any other that is left to ask has fewer trials, or less of each."""
        if not self.causes:
            return self._proposal()
        if self.batches:
            return self.analyst.assign(self.causes, self.batches[0])
        return self.analyst.compare(self.pairs)

    async def work(self, context: Context) -> None:
        context.note(explanations.SUBJECT, self.subject)
        context.note(explanations.PROGRESS, (0, len(self.cases)))
        group, causes, done = CallGroup(context.job.id), self.causes, 0
        if not causes:
            read = partial(replies.causes, most=self.most_causes)
            if not (causes := await _asked(context, group, self._proposal, read)):
                raise context.stop_for_gaps()
            context.note(explanations.CAUSES, causes)
        if self.pairs:
            compare = partial(self.analyst.compare, self.pairs)
            if (said := await _asked(context, group, compare, replies.differences)) is not None:
                context.note(explanations.DIFFERENCES, said)

        async def step(position: int, group: CallGroup) -> None:
            nonlocal done
            await self._assign(context, group, causes, self.batches[position])
            done += len(self.batches[position])
            context.note(explanations.PROGRESS, (done, len(self.cases)))

        # A batch is as much text as that many calls, which keeps few of them in memory at once.
        await sweep(context, context.job.id, range(len(self.batches)), step, calls_each=BATCH)

    def _proposal(self) -> Ask:
        return self.analyst.propose(drawn(self.cases, SAMPLE), self.most_causes)

    async def _assign(
        self, context: Context, group: CallGroup, causes: list[Cause], batch: list[Case]
    ) -> None:
        read = partial(replies.assignments, labels=labels(len(batch)), options=options(causes))
        found = await _asked(context, group, partial(self.analyst.assign, causes, batch), read)
        unreadable: list[Assignment] = ["unreadable"] * len(batch)
        keys = [case.trial.id.key for case in batch]
        assigned = list(zip(keys, found or unreadable, strict=True))
        context.note(explanations.batch(keys), assigned)


async def _asked(
    context: Context, group: CallGroup, write: Callable[[], Ask], read: Callable[..., T]
) -> T | None:
    """None, and a gap, if no reply could be read."""
    ask = await asyncio.to_thread(write)
    reader = partial(read, shown=ask.messages[-1].content)
    reply = await context.caller(group)(ask, reader)
    if reply.failure:
        group.failed = True
        context.gaps.append(reply.failure)
        return None
    return reader(reply.text)
