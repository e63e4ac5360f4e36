"""Writing a first prompt from the task."""

from collections.abc import Sequence

from arena_core.domain.call import Ask, Failure, opening
from arena_core.domain.contestant import Level
from arena_core.domain.wording import Wording, fence, join
from arena_core.engine import replies
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Context


def passages(wording: Wording, keep: Sequence[str]) -> str:
    return join(*(fence("keep", passage) for passage in keep), wording.line("keep")) if keep else ""


def draft_ask(
    wording: Wording, model: str, task: str, level: Level | None = None, keep: Sequence[str] = ()
) -> Ask:
    return Ask(
        "rewriter",
        model,
        opening(wording.instructions("draft"), join(fence("task", task), passages(wording, keep))),
        max_tokens=1200 + sum(map(len, keep)) // 2,
        temperature=0.4,
        level=level,
    )


async def draft(context: Context, ask: Ask) -> str:
    reply = await context.caller(CallGroup(context.job.id))(ask, _not_blank)
    if reply.failure or reply.truncated:
        context.gaps.append(reply.failure or Failure("cut"))
        raise context.stop_for_gaps("no_draft")
    return replies.prompt(reply.text)


def _not_blank(text: str) -> None:
    if not replies.prompt(text):
        raise replies.Unreadable("no prompt")
