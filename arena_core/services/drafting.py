"""Drafts that take one call: a prompt from a task, and a standard from a prompt."""

import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from sqlmodel import Session

from arena_core.domain.base import Filled, Model, Name
from arena_core.domain.restrictions import Compliance
from arena_core.domain.standard import Rules
from arena_core.domain.wording import current_wording
from arena_core.engine import runner
from arena_core.engine.authors import prompts, standards
from arena_core.engine.context import Context
from arena_core.engine.prices import LIKELY, Prices
from arena_core.engine.runner import Work
from arena_core.errors import ArenaError
from arena_core.gateway.catalogue import is_demo
from arena_core.gateway.gateway import Gateway
from arena_core.services import jobs, planning
from arena_core.services.jobs import Job
from arena_core.store.tables import JobRow

T = TypeVar("T")

_MOST_USD = 0.5  # set aside from a monthly cap while it runs


class Draft(Model):
    task: Filled
    model: Name
    compliance: Compliance | None = None


class StandardDraft(Model):
    prompt: Filled
    model: Name
    compliance: Compliance | None = None


def draft(wanted: Draft, key: str | None = None) -> str:
    ask = prompts.draft_ask(current_wording(), wanted.model, wanted.task)
    return one_call(
        wanted.model, wanted.compliance, key, lambda context: prompts.draft(context, ask)
    )[0]


def draft_standard(wanted: StandardDraft, key: str | None = None) -> tuple[Rules, float]:
    """The rules, for a person to edit, and what they cost."""
    ask = standards.ask(current_wording(), wanted.model, wanted.prompt)
    return one_call(
        wanted.model, wanted.compliance, key, lambda context: standards.draft(context, ask)
    )


def standard_price(wanted: StandardDraft, key: str | None = None) -> float:
    """What drafting will probably cost."""
    policy = planning.policy_without_config(wanted.compliance)
    gateway = runner.call(Gateway.inspect([wanted.model], planning.usable_key(key), policy))
    ask = standards.ask(current_wording(), wanted.model, wanted.prompt)
    return float(standards.price(ask, Prices(gateway.models)).total[LIKELY])


def one_call(
    model: str,
    compliance: Compliance | None,
    key: str | None,
    write: Callable[[Context], Awaitable[T]],
) -> tuple[T, float]:
    """One paid call, recorded in the ledger like any other."""
    gateway = planning.open_gateway([model], key, planning.policy_without_config(compliance))
    job = JobRow(id=str(uuid.uuid4()), kind="draft", simulated=is_demo(model))

    def store(db: Session) -> JobRow:
        db.add(job)
        return job

    return bought(partial(jobs.launch, job.id, store, gateway, expected_usd=_MOST_USD), write)


def bought(
    start: Callable[[Work], Job], write: Callable[[Context], Awaitable[T]]
) -> tuple[T, float]:
    """What a draft's job wrote, once it has ended, and what that cost."""
    written: list[tuple[T, float]] = []

    async def work(context: Context) -> None:
        written.append((await write(context), context.ledger.billed))

    ended = jobs.wait(start(work).id)
    trouble = jobs.error_of(ended) or ArenaError(jobs.why_stopped(ended))
    jobs.delete(ended.id)  # no page lists drafts, so only the cost is kept
    if not written:
        raise trouble
    return written[0]
