"""The playground: one prompt, answered by a few models side by side."""

from collections.abc import Sequence

from arena_core.domain.call import Ask
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Context, together
from arena_core.store import choices


async def play(context: Context, asks: Sequence[Ask]) -> None:
    """It fails only if every model does."""
    await together(*(_answer(context, ask) for ask in asks))
    if len(context.gaps) == len(asks):
        raise context.stop_for_gaps("no_answer")


async def _answer(context: Context, ask: Ask) -> None:
    # The body as it leaves, with personal data masked and the routing filled in.
    request = await context.gateway.prepare_aside(ask)
    context.note(choices.request_to(ask.model), request.body)
    with context.streaming(CallGroup(context.job.id), 0, ask.model, whole=True) as call:
        reply = await call(ask)
    if reply.failure:
        context.gaps.append(reply.failure)
