"""Writing prompts: a base from the task, and rewrites, which code holds to the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena_core.domain import template
from arena_core.domain.call import SERVICE_FAILURES, Failure, Reply
from arena_core.domain.config import RunConfig
from arena_core.domain.contestant import Contestant, Level
from arena_core.domain.stops import REJECTIONS
from arena_core.domain.techniques import techniques
from arena_core.engine import asks, replies
from arena_core.engine.bench import Bench
from arena_core.engine.budget import Ticket
from arena_core.engine.context import Context, together
from arena_core.i18n import language
from arena_core.store.trainings import BASE

_FEWEST_CHARS = 40
_FEWEST_SHARE = 0.3


@dataclass(frozen=True)
class Rejection:
    reason: str  # a key of REJECTIONS
    detail: str = ""


def rejection(config: RunConfig, parent: str, reply: Reply, seen: set[str]) -> Rejection | None:
    """Why a rewrite may not run, if so."""
    if failure := reply.failure:
        return (
            Rejection("too_short") if failure.kind == "empty" else Rejection("failed", failure.kind)
        )
    text = replies.prompt(reply.text)
    longest = config.max_prompt_chars
    if reply.truncated:
        return Rejection("cut_off")
    if len(text) < max(
        min(_FEWEST_CHARS, len(parent)), _FEWEST_SHARE * min(len(parent), longest or len(parent))
    ):
        return Rejection("too_short")
    if longest and len(text) > longest:
        return Rejection("too_long", f"{len(text)} > {longest}")
    if changed := set(template.variables(text)) ^ set(template.variables(parent)):
        return Rejection("variables", " ".join(f"{{{{{name}}}}}" for name in sorted(changed)))
    if lost := [passage for passage in config.keep_passages or () if passage not in text]:
        return Rejection("passage", lost[0][:200])
    return Rejection("duplicate") if squeezed(text) in seen else None


def squeezed(prompt: str) -> str:
    return " ".join(prompt.split()).casefold()


async def draft_prompt(
    context: Context, model: str, task: str, level: Level | None = None, keep: Sequence[str] = ()
) -> str:
    ticket = Ticket(context.job.id)
    reply = await context.ledger.ask(asks.draft(model, task, level, keep), ticket, _not_blank)
    if reply.failure or reply.truncated:
        context.gap(reply.failure or Failure("cut"), ticket)
        raise context.stop_for_gaps("no_draft")
    text = replies.prompt(reply.text)
    # A passage that the draft left out is added, or no rewrite could be held to it.
    return "\n\n".join([text, *(passage for passage in keep if passage not in text)])


async def base_prompt(context: Context, config: RunConfig) -> str:
    """The user's own, or one drafted from the theme."""
    base = config.base or context.choices.get(BASE)
    if base is None:
        level, keep = config.levels.rewriter, config.keep_passages or ()
        base = await draft_prompt(context, config.rewriter or "", config.theme, level, keep)
    return context.choose(BASE, lambda: base)


def _not_blank(text: str) -> None:
    if not replies.prompt(text):
        raise replies.Unreadable("no prompt")


async def rewrite(
    bench: Bench,
    parent: Contestant,
    technique_ids: Sequence[str],
    seen: set[str],
    lessons: str = "",
    draw: str = "",
) -> list[Contestant]:
    """Enter one variant for each technique, and return those that may run. `seen` grows."""
    context, config, prompt = bench.context, bench.config, parent.system_prompt or ""
    ticket = Ticket(bench.run_id, priority=-1)
    texts: dict[str, str] = {}
    refused: dict[str, Rejection | None] = dict.fromkeys(technique_ids)

    async def attempt(technique: str) -> Reply:
        earlier = refused[technique]
        why = f"{REJECTIONS[earlier.reason]}. {earlier.detail}".strip() if earlier else None
        ask = asks.rewrite(config, prompt, technique, lessons, draw, why)
        return await context.ledger.ask(ask, ticket)

    name = f"rewrites {bench.run_id}"
    if name not in context.choices and technique_ids:
        context.emit("variants.generating", bench.run_id)
        todo = list(technique_ids)
        for _try in range(2):
            # Checked in a fixed order, so that which twin is the duplicate never depends on speed.
            for id, reply in zip(todo, await together(*map(attempt, todo)), strict=True):
                if reply.failure and reply.failure.kind in SERVICE_FAILURES:
                    context.gap(reply.failure, ticket)
                    raise context.stop_for_gaps()
                texts[id] = replies.prompt(reply.text)
                refused[id] = rejection(config, prompt, reply, seen)
                if not refused[id]:
                    seen.add(squeezed(texts[id]))
            todo = [id for id in todo if refused[id]]
        context.emit("variants.generated", bench.run_id)

    def written() -> list[tuple[str, str, list[str] | None]]:
        return [
            (id, texts[id], [why.reason, why.detail] if why else None)
            for id, why in refused.items()
        ]

    variants = []
    for i, (id, text, why) in enumerate(context.choose(name, written)):
        label = techniques()[id].name[language()]
        variant = config.prompt_contestant(
            f"v{i}", label, text, technique_id=id, parent_contestant_id=parent.id
        )
        if why:
            bench.enter(variant, rejected=why[0], rejected_detail=why[1])
        else:
            bench.enter(variant)
            seen.add(squeezed(text))
            variants.append(variant)
    return variants
