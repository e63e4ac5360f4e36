"""How a rewrite came about."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field

from arena_core.domain.base import Model


class Origin(Model):
    kind: Literal["edit", "technique", "merge", "shortening"]
    diagnosis: str | None = None  # the rewriter's; a merge has those of its parts
    scenarios: list[int] = Field(default_factory=list)  # whose failures it set out to mend
    sources: list[str] = Field(default_factory=list)  # labels of what it merges or builds on

    @classmethod
    def of_merge(cls, parts: Mapping[str, "Origin | None"]) -> Self:
        """`parts` are by label."""
        known = list(filter(None, parts.values()))
        diagnoses = dict.fromkeys(one.diagnosis for one in known if one.diagnosis)
        return cls(
            kind="merge",
            diagnosis="\n".join(diagnoses) or None,
            scenarios=sorted({position for one in known for position in one.scenarios}),
            sources=list(parts),
        )
