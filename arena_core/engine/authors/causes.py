"""What a model is asked about a contestant's failures: their causes, which has which, and what a
rival does instead. It is never asked for a count."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena_core.domain.call import Ask, opening
from arena_core.domain.causes import REMEDIES, Assignment, Cause
from arena_core.domain.language import NAMES
from arena_core.domain.wording import (
    LETTERS,
    TEXT,
    Schema,
    Wording,
    fence,
    join,
    list_of,
    object_of,
    one_of,
)
from arena_core.engine.trial_text import Case
from arena_core.privacy.masking import clipped

# Characters. These bound the bill, however long the trials are.
_PROMPT_CHARS = 4000
_SAMPLED_CHARS = 2000
_ASSIGNED_CHARS = 1200
_RIVAL_CHARS = 800
_TOKENS_EACH = 60  # of an assignment, with room for spacing


def labels(count: int) -> list[str]:
    return [f"f{n}" for n in range(1, count + 1)]


def options(causes: Sequence[Cause]) -> dict[str, Assignment]:
    """What a failure may be assigned to, by the id that the model sees. Were causes numbered
    like the trials, a small model would pair them off in order."""
    lettered = {LETTERS[place]: place for place in range(len(causes))}
    return {**lettered, "none": "unassigned"}


@dataclass(frozen=True)
class Analyst:
    wording: Wording
    model: str
    language: str  # a key of NAMES
    prompt: str | None  # the contestant's
    house_rules: str

    def propose(self, sample: Sequence[Case], most: int) -> Ask:
        has_tools = any(case.scenario.tools for case in sample)
        remedy = one_of(*(one for one in REMEDIES if has_tools or one != "tool"))
        cause = {"description": TEXT, "name": TEXT, "advice": TEXT, "remedy": remedy}
        material = join(
            fence("prompt", clipped(self.prompt or "", _PROMPT_CHARS)),
            fence("house-rules", clipped(self.house_rules, _PROMPT_CHARS)),
            *(case.written(_SAMPLED_CHARS) for case in sample),
            self.wording.line("most_causes", most=most),
            self._language,
        )
        return self._ask("causes", material, {"causes": list_of(object_of(cause))}, 1500)

    def assign(self, causes: Sequence[Cause], cases: Sequence[Case]) -> Ask:
        """The causes go first, so that providers can cache them."""
        ids, names = list(options(causes)), labels(len(cases))
        listed = (f"{id}. {c.name}: {c.description}" for id, c in zip(ids, causes, strict=False))
        material = join(
            fence("causes", "\n".join(listed)),
            *(case.written(_ASSIGNED_CHARS, n) for n, case in zip(names, cases, strict=True)),
            self.wording.line("failure_labels", labels=", ".join(names)),
        )
        each = object_of({"mistake": TEXT, "cause": one_of(*ids)})  # it reads before it chooses
        fields = {"assigned": object_of(dict.fromkeys(names, each))}
        return self._ask("assign", material, fields, 100 + _TOKENS_EACH * len(cases))

    def compare(self, pairs: Sequence[tuple[Case, Case]]) -> Ask:
        """Each pair is a failure, and the rival's trial of the same scenario."""
        shown = (
            join(
                own.written(_ASSIGNED_CHARS),
                fence("better-answer", clipped(rival.answer, _RIVAL_CHARS)),
            )
            for own, rival in pairs
        )
        material = join(*shown, self.wording.line("habits"), self._language)
        return self._ask("differences", material, {"differences": list_of(TEXT)}, 500)

    @property
    def _language(self) -> str:
        return self.wording.line("language", name=NAMES[self.language])

    def _ask(self, name: str, material: str, fields: dict[str, Schema], max_tokens: int) -> Ask:
        return Ask(
            "rewriter",
            self.model,
            opening(self.wording.instructions(name), material),
            max_tokens=max_tokens,
            temperature=0,
            schema=object_of(fields, title=name),
        )
