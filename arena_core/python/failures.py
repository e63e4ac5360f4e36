"""Why a contestant fails, for code and for a reader."""

from typing import Any

from arena_core.domain.text import printable
from arena_core.formats.failures.text import lines
from arena_core.services import failures
from arena_core.services.failures import Breakdown


class Failures:
    """As they stood when they were read."""

    def __init__(self, found: Breakdown) -> None:
        self._wire = failures.wire(found)
        self.count = len(found.failed)
        self.causes: list[dict[str, Any]] = self._wire["causes"]
        self.stale = found.stale

    def to_dict(self) -> dict[str, Any]:
        """As the command line's --json gives it."""
        return self._wire

    def __repr__(self) -> str:
        return printable("\n".join(text for text, _heading in lines(self._wire)))
