"""A lesson: drafting guidance, then grading labelled answers with and without a change."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena_core.domain.call import Ask, Failure, Reply
from arena_core.domain.experiment import Experiment
from arena_core.domain.transcript import Transcript
from arena_core.domain.verdict import Verdict
from arena_core.engine import material
from arena_core.engine.authors import guidance
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Caller, Context, together
from arena_core.engine.graders import graders
from arena_core.engine.graders.criteria_judge import CRITERION_TOKENS
from arena_core.engine.labels import Label, Sides
from arena_core.engine.ledger import Reader
from arena_core.engine.prices import VERDICT_TOKENS, Bill, Prices, spread
from arena_core.engine.reuse import Reuse
from arena_core.engine.sweep import sweep
from arena_core.gateway.gateway import Gateway
from arena_core.scoring.decision import too_many_missing
from arena_core.scoring.teaching import Regraded
from arena_core.store.choices import Key

_FINDS_A_RULE = spread(0, 1, 1)  # or there is nothing to try


@dataclass(frozen=True)
class Tried:
    """What a lesson changed, and what came of it."""

    guidance: str
    judges: tuple[str, ...]
    changed: bool  # a draft may find nothing to add
    other_judge: bool
    rows: tuple[Regraded, ...] = ()  # none if it was not measured


TRIED = Key("tried", Tried)


@dataclass(frozen=True)
class Lesson:
    before: Experiment
    after: Experiment
    labels: Sequence[Label]
    measuring: Sequence[Label]  # none for a draft alone
    writer: str | None = None  # drafts the guidance of `after`

    def guided(self, text: str) -> "Lesson":
        standard = replace(self.after.standard, guidance=text)
        return replace(self, after=replace(self.after, standard=standard))

    def draft_ask(self, writer: str) -> Ask:
        return guidance.ask(self.before, writer, Sides.of(self.labels).teaching)

    async def regraded(self, label: Label, call: Caller) -> Regraded | Failure:
        """The stored verdict is no "before": it may be a listwise judge's, or follow older
        wording. Both sides are graded now, and alike."""
        (before, was), (after, now) = await together(
            _graded(self.before, label, call), _graded(self.after, label, call)
        )
        if isinstance(before, Failure):
            return before
        if isinstance(after, Failure):
            return after
        said = label.blind or label.verdict
        return Regraded(label.scenario.fingerprint, said, before, after, was, now)


async def _graded(
    experiment: Experiment, label: Label, call: Caller
) -> tuple[Verdict | Failure, float]:
    """On its own, as the run's graders would, with the price of its calls."""
    paid = []

    async def counted(ask: Ask, read: Reader | None = None) -> Reply:
        reply = await call(ask, read)
        paid.append(reply.price_usd)  # a prompt cache may have favoured either side
        return reply

    trial, scenario = label.trial, material.in_use(experiment, label.scenario)
    said = {trial.contestant_id: Transcript((Reply(trial.text),), messages=tuple(trial.messages))}
    for grader in graders(experiment):
        if grader.applies(scenario) and not grader.side_by_side:
            found = await grader.for_scenario(label.scenario).grade(scenario, said, counted)
            if grade := found.grades.get(trial.contestant_id):
                return grade if isinstance(grade, Failure) else grade.verdict, sum(paid)
    return Failure("ungraded"), 0


async def teach(context: Context, lesson: Lesson) -> None:
    context.ledger.reuse = Reuse(lesson.before, context.gateway, context.job.id)
    if lesson.writer:
        lesson = lesson.guided(await _draft(context, lesson, lesson.writer))
    was, now = lesson.before.standard, lesson.after.standard
    tried = Tried(now.guidance, now.judges, now != was, now.judges != was.judges)
    context.note(TRIED, tried)
    if lesson.measuring and tried.changed:
        context.note(TRIED, replace(tried, rows=await _measure(context, lesson)))


async def _draft(context: Context, lesson: Lesson, writer: str) -> str:
    ask = await asyncio.to_thread(lesson.draft_ask, writer)
    reply = await context.caller(CallGroup(context.job.id))(ask, guidance.rules)
    if reply.failure:
        raise context.stop_for_gaps(cause=reply.failure)
    known = context.gateway.policy.known
    return await asyncio.to_thread(
        guidance.written, lesson.before, reply.text, lesson.labels, known
    )


async def _measure(context: Context, lesson: Lesson) -> tuple[Regraded, ...]:
    by_position = defaultdict[int, list[Label]](list)
    for label in lesson.measuring:
        by_position[label.trial.scenario].append(label)
    progress = context.rows(context.job.id)
    rows: list[Regraded] = []

    async def step(position: int, group: CallGroup) -> None:
        labels, call = by_position[position], context.caller(group)
        progress.scenario(position, labels[0].scenario)
        for found in await together(*(lesson.regraded(one, call) for one in labels)):
            if isinstance(found, Failure):
                context.gaps.append(found)
                group.failed = True
            else:
                rows.append(found)
        progress.scenario_finished(position)

    def chars(position: int) -> int:
        first = by_position[position][0]
        return len(first.scenario.product_context) + len(first.trial.text)

    calls = 2 * max(map(len, by_position.values()))
    await sweep(context, context.job.id, by_position, step, calls_each=calls, chars=chars)
    if too_many_missing(len(context.gaps), len(lesson.measuring)):
        raise context.stop_for_gaps()
    return tuple(sorted(rows))


async def price(lesson: Lesson, gateway: Gateway) -> tuple[Bill, list[Ask]]:
    """From the very requests, since the answers exist. What an earlier job bought is free. With
    the bill comes each model's longest request."""
    prices, reuse, bill = Prices(gateway.models), Reuse(lesson.before, gateway), Bill()
    drafts, longest = list[Ask](), dict[str, Ask]()
    if lesson.writer:
        drafts.append(await asyncio.to_thread(lesson.draft_ask, lesson.writer))
        bill.add(guidance.price(drafts[0], prices))
        lesson = lesson.guided(lesson.before.standard.guidance + guidance.TYPICAL)
    writes = VERDICT_TOKENS + len(lesson.before.standard.criteria) * CRITERION_TOKENS

    async def rehearse(ask: Ask, read: Reader | None = None) -> Reply:
        if (reply := await reuse.rehearse(ask, read)).failure:
            bill.add(prices.call(ask, writes), _FINDS_A_RULE if drafts else 1)
            longest[ask.model] = max(ask, longest.get(ask.model, ask), key=lambda it: len(it.text))
        return reply

    for label in lesson.measuring:
        await lesson.regraded(label, rehearse)
    return bill, [*drafts, *longest.values()]
