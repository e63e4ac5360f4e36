"""A playground session: one prompt, answered by a few models side by side."""

from collections.abc import Sequence
from functools import partial

from arena_core.domain.call import Ask
from arena_core.engine.budget import Ticket
from arena_core.engine.context import Context, together


async def play(context: Context, asks: Sequence[Ask]) -> None:
    """It fails only if every model does."""
    await together(*(_answer(context, ask) for ask in asks))
    if len(context.gaps) == len(asks):
        raise context.stop_for_gaps("no_answer")


async def _answer(context: Context, ask: Ask) -> None:
    ticket, cell = Ticket(context.job.id), (context.job.id, 0, ask.model)
    # The body as it leaves, with personal data masked and the routing filled in.
    context.choose(ask.model, lambda: context.gateway.prepare(ask).body)
    try:
        watch = partial(context.start_stream, *cell, whole=True)
        reply = await context.ledger.ask(ask, ticket, watch=watch)
    finally:
        context.end_stream(*cell)
    if reply.failure:
        context.gap(reply.failure, ticket)
