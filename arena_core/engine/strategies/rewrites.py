"""Entering rewrites of a prompt in a run."""

from collections.abc import Sequence

from arena_core.domain.contestant import Contestant
from arena_core.domain.experiment import Rewriting
from arena_core.domain.techniques import techniques
from arena_core.engine.authors.rewriter import Brief, Rewriter
from arena_core.engine.run import Run
from arena_core.i18n import _, language
from arena_core.store import announcements as news
from arena_core.store import choices
from arena_core.store.choices import Rewrite


async def written(
    run: Run, rewriter: Rewriter, briefs: Sequence[Brief], seen: set[str], draw: str = ""
) -> list[Rewrite]:
    """The run's rewrites, one for each brief. Once written, they stay."""
    context, key = run.context, choices.rewrites(run.id)
    rewrites = context.chosen(key)
    if rewrites is None and briefs:
        run.announce(news.RewritesStarted())
        rewrites = await rewriter.rewrites(context, run.id, briefs, seen, draw)
        context.note(key, rewrites)
        run.announce(news.RewritesFinished())
    return rewrites or []


def enter(
    run: Run, rewriting: Rewriting, parent: Contestant, rewrites: Sequence[Rewrite], round: int = 0
) -> list[Contestant]:
    """Those that may run are returned."""
    entered = []
    for i, (technique, prompt, rejection, origin) in enumerate(rewrites):
        if technique:
            id, label = f"v{i}", techniques()[technique].name[language()]
        elif origin and origin.kind == "merge":
            id, label = "merge", _("Merge {round}", round=round + 1)
        elif origin and origin.kind == "shortening":
            id, label = f"v{i}", _("Shorter {round}.{n}", round=round + 1, n=i + 1)
        else:
            id, label = f"v{i}", _("Edit {round}.{n}", round=round + 1, n=i + 1)
        lineage = {"technique_id": technique or None, "parent_contestant_id": parent.id}
        contestant = rewriting.contestant(id, label, prompt, origin=origin, **lineage)
        if rejection:
            run.reject(contestant, rejection)
        else:
            run.enter(contestant)
            entered.append(contestant)
    return entered
