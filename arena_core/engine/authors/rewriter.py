"""Rewriting a prompt: by a technique, by an edit that mends its failures, or to shorten it. Code
holds each rewrite to the rules."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from arena_core.domain import template
from arena_core.domain.call import SERVICE_FAILURES, Ask, Reply, opening
from arena_core.domain.copying import copied
from arena_core.domain.experiment import Experiment, Rewriting
from arena_core.domain.language import NAMES, language_in
from arena_core.domain.origin import Origin
from arena_core.domain.prompt_edits import edited, merged, squeezed
from arena_core.domain.scenario import Scenario
from arena_core.domain.stops import REJECTIONS
from arena_core.domain.techniques import techniques
from arena_core.domain.text import excerpt
from arena_core.domain.wording import TEXT, fence, join, list_of, object_of
from arena_core.engine import material, replies
from arena_core.engine.authors.prompts import draft, draft_ask, passages
from arena_core.engine.budget import CallGroup
from arena_core.engine.context import Context, together
from arena_core.engine.trial_text import Case
from arena_core.privacy.masking import clipped
from arena_core.store import choices
from arena_core.store.choices import Rejection, Rewrite

MOST_TRIALS = 8  # in one request
TRIAL_CHARS = 16_000  # that they share
_FEWEST_CHARS = 40
_FEWEST_SHARE = 0.3  # of the prompt that it rewrites
_MOST_SHARE = 0.95  # of the prompt that it shortens
_DIAGNOSIS_CHARS = 500
_TRIES = 2
_EDITS = object_of(
    {"diagnosis": TEXT, "edits": list_of(object_of({"old": TEXT, "new": TEXT}))}, title="edit"
)


@dataclass(frozen=True)
class Brief:
    """What one rewrite is to do."""

    prompt: str
    technique: str = ""  # with none, it is an edit or a shortening
    causes: Sequence[Sequence[Case]] = ()  # failed trials; the first group is the one to mend
    cause: str = ""  # that group's, if someone has put it in words
    sources: Sequence[str] = ()  # the labels of earlier rewrites that the prompt builds on
    shorten_to: int = 0  # characters
    joins: bool = False  # with the other such edits of its prompt, into one rewrite

    @property
    def edits(self) -> bool:
        """Whether the reply is a list of edits, and not a whole prompt."""
        return not (self.technique or self.shorten_to)

    def quotes_an_answer(self, text: str) -> bool:
        """And not the prompt: a small model may set out to correct the answer itself."""
        quoted, cases = squeezed(text), (case for group in self.causes for case in group)
        return quoted not in squeezed(self.prompt) and any(
            quoted in squeezed(case.answer) for case in cases
        )

    def origin(self, diagnosis: str) -> Origin:
        if self.shorten_to:
            return Origin(kind="shortening")
        return Origin(
            kind="technique" if self.technique else "edit",
            diagnosis=excerpt(diagnosis, _DIAGNOSIS_CHARS) or None,
            scenarios=sorted({case.trial.scenario for group in self.causes[:1] for case in group}),
            sources=list(self.sources),
        )


@dataclass(frozen=True)
class Rewriter:
    experiment: Experiment
    rewriting: Rewriting
    scenarios: Sequence[Scenario] = field(default=(), repr=False)  # that no rewrite may copy

    def ask(self, brief: Brief, draw: str = "", rejected: Rejection | None = None) -> Ask:
        wording, rewriting = self.experiment.wording, self.rewriting
        why = rejected and f"{REJECTIONS[rejected.reason]}. {rejected.detail}".strip()
        if brief.technique:
            instruction = techniques()[brief.technique].instruction
            job, task = "rewrite", wording.line("technique", instruction=instruction)
        elif brief.shorten_to:
            job, task = "shorten", wording.line("shorter", most=brief.shorten_to)
        else:
            language = brief.causes and language_in(brief.prompt)
            named = wording.line("edit_language", name=NAMES[language]) if language else None
            job, task = "edit", join(wording.line("edit"), named)
        user = join(
            fence("theme", self.experiment.theme),
            # Before the prompt, or a small model takes the last answer for the text to change.
            self._failures(brief) if brief.causes else None,
            fence("prompt", brief.prompt),
            passages(wording, rewriting.keep_passages),
            task,
            wording.line("length", most=rewriting.max_chars) if rewriting.max_chars else None,
            wording.line("rejected", reason=why) if why else None,
        )
        return Ask(
            "rewriter",
            rewriting.model,
            opening(wording.instructions(job), user),
            max_tokens=1500 if brief.edits else 1200 + len(brief.prompt) // 2,
            temperature=0.4,
            level=rewriting.level,
            schema=_EDITS if brief.edits else None,
            draw=draw,
        )

    def _failures(self, brief: Brief) -> str:
        wording = self.experiment.wording
        numbered = [(n, case) for n, group in enumerate(brief.causes, 1) for case in group]
        shown = numbered[:MOST_TRIALS]
        room = TRIAL_CHARS // max(len(shown), MOST_TRIALS // 2)
        return join(
            material.house_rules(self.experiment, "rules_for_rewriters"),
            fence("cause", brief.cause),
            *(case.written(room, wording.line("cause_number", number=n)) for n, case in shown),
            wording.line("lessons") if brief.technique else None,
        )

    async def first_prompt(self, context: Context) -> str:
        """The user's own, or one drafted from the theme."""
        experiment, rewriting = self.experiment, self.rewriting
        prompt = rewriting.current.system_prompt or context.chosen(choices.BASE_PROMPT)
        if prompt is None:
            keep = rewriting.keep_passages
            ask = draft_ask(
                experiment.wording, rewriting.model, experiment.theme, rewriting.level, keep
            )
            text = await draft(context, ask)
            # A passage that the draft left out is added, or no rewrite could be held to it.
            prompt = join(text, *(passage for passage in keep if passage not in text))
        context.note(choices.BASE_PROMPT, prompt)
        return prompt

    async def rewrites(
        self, context: Context, run_id: str, briefs: Sequence[Brief], seen: set[str], draw: str = ""
    ) -> list[Rewrite]:
        """One for each brief, rejected ones included, but one in all for those that join. `seen`
        holds the squeezed prompts that none may repeat."""
        written = await self._each(context, run_id, briefs, seen, draw)
        pairs = zip(briefs, written, strict=True)
        parts = [one for brief, one in pairs if brief.joins and not one.rejection]
        prompts = [one.prompt for one in parts]
        prompt, count = await asyncio.to_thread(self.merge, briefs[0].prompt, prompts, seen)
        if not count:
            return written
        origin = Origin.of_parts("edit", [one.origin for one in parts[:count]])
        others = [one for one in written if one not in parts[:count]]
        return [Rewrite("", prompt, None, origin), *others]

    def merge(self, parent: str, parts: Sequence[str], seen: set[str]) -> tuple[str, int]:
        """Of as many of the first parts as the rules allow, and their number: 0 if not even two.
        Each part was already held not to copy."""
        rules = replace(self, scenarios=())
        for count in range(len(parts), 1, -1):
            prompt = merged(parent, parts[:count])
            if not rules.rejection(parent, prompt, seen):
                return prompt, count
        return parent, 0

    async def _each(
        self, context: Context, run_id: str, briefs: Sequence[Brief], seen: set[str], draw: str
    ) -> list[Rewrite]:
        call, seen = context.caller(CallGroup(run_id, priority=-1)), set(seen)
        written = [Rewrite(brief.technique, "", None) for brief in briefs]
        todo = list(range(len(briefs)))

        async def reply_to(at: int) -> Reply:
            return await call(
                await asyncio.to_thread(self.ask, briefs[at], draw, written[at].rejection)
            )

        for _try in range(_TRIES):
            # Checked in a fixed order, so that which twin is the duplicate never depends on speed.
            for at, reply in zip(todo, await together(*map(reply_to, todo)), strict=True):
                if reply.failure and reply.failure.kind in SERVICE_FAILURES:
                    context.gaps.append(reply.failure)
                    raise context.stop_for_gaps()
                written[at] = await asyncio.to_thread(self.read, briefs[at], reply, seen)
                if not written[at].rejection:
                    seen.add(squeezed(written[at].prompt))
            todo = [at for at in todo if written[at].rejection]
        return written

    def read(self, brief: Brief, reply: Reply, seen: set[str]) -> Rewrite:
        """The prompt that a reply comes to, and why it may not run, if so."""
        text, diagnosis, rejection = replies.prompt(reply.text), "", _unusable(reply)
        if brief.edits and not rejection:
            try:
                diagnosis, edits = replies.edits(reply.text, brief.prompt)
            except replies.Unreadable:
                edits = []
            edits = [one for one in edits if not brief.quotes_an_answer(one.old)]
            text = edited(brief.prompt, edits) if edits else text
            rejection = None if edits else Rejection("no_edits")
        rejection = rejection or self.rejection(brief.prompt, text, seen, brief.shorten_to)
        return Rewrite(brief.technique, text, rejection, brief.origin(diagnosis))

    def rejection(
        self, parent: str, text: str, seen: set[str], shorten_to: int = 0
    ) -> Rejection | None:
        """Why a prompt may not run, if so."""
        longest = self.rewriting.max_chars
        expected = min(shorten_to or len(parent), longest or len(parent))
        if len(text) < max(min(_FEWEST_CHARS, len(parent)), _FEWEST_SHARE * expected):
            return Rejection("too_short")
        if longest and len(text) > longest:
            return Rejection("too_long", f"{len(text)} > {longest}")
        if shorten_to and len(text) > _MOST_SHARE * len(parent):
            return Rejection("not_shorter")
        if changed := set(template.variables(text)) ^ set(template.variables(parent)):
            return Rejection("variables", " ".join(f"{{{{{name}}}}}" for name in sorted(changed)))
        if lost := [passage for passage in self.rewriting.keep_passages if passage not in text]:
            return Rejection("passage", lost[0][:200])
        if squeezed(text) in seen or squeezed(text) == squeezed(parent):
            return Rejection("duplicate")
        if self.scenarios and (copy := copied(text, self.scenarios, self._own_words(parent))):
            return Rejection("copied", clipped(copy, 200))
        return None

    def _own_words(self, parent: str) -> list[str]:
        """What the team has itself written for every scenario."""
        standard = self.experiment.standard
        criteria = (one.rule or one.check or "" for one in standard.criteria)
        prompts = (parent, self.experiment.prompt_text, *self.rewriting.keep_passages)
        return [*prompts, standard.house_rules, *standard.checks, *criteria]


def _unusable(reply: Reply) -> Rejection | None:
    if failure := reply.failure:
        empty = failure.kind == "empty"
        return Rejection("too_short") if empty else Rejection("failed", failure.kind)
    return Rejection("cut_off") if reply.truncated else None
