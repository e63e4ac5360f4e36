"""How a rewrite came about."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field

from arena_core.domain.base import Model

Kind = Literal["edit", "technique", "merge", "shortening"]


class Origin(Model):
    kind: Kind
    diagnosis: str | None = None  # the rewriter's; a merge has those of its parts
    scenarios: list[int] = Field(default_factory=list)  # whose failures it set out to mend
    sources: list[str] = Field(default_factory=list)  # labels of what it merges or builds on

    @classmethod
    def of_parts(
        cls, kind: Kind, parts: Sequence["Origin | None"], labels: Sequence[str] = ()
    ) -> Self:
        """`labels` are those of the parts, if they ran."""
        known = list(filter(None, parts))
        diagnoses = dict.fromkeys(one.diagnosis for one in known if one.diagnosis)
        return cls(
            kind=kind,
            diagnosis="\n".join(diagnoses) or None,
            scenarios=sorted({position for one in known for position in one.scenarios}),
            sources=list(labels),
        )
