"""How each kind of result looks: a symbol as well as a colour."""

from typing import Any, NamedTuple

from arena_core.domain.verdict import LABEL
from arena_core.i18n import N_, _
from arena_core.ui import charts


class Mark(NamedTuple):
    symbol: str
    label: str
    fill: str
    tint: Any  # Streamlit's name for the colour

    @property
    def text(self) -> str:
        return f"{self.symbol} {_(self.label)}"


MARKS = {
    "resolve": Mark("✓", LABEL["resolve"], charts.GOOD, "green"),
    "parcial": Mark("≈", LABEL["parcial"], charts.FAIR, "orange"),
    "nao": Mark("✕", LABEL["nao"], charts.BAD, "red"),
    "error": Mark("!", N_("Error, no answer"), charts.FAULT, "violet"),
    "missing": Mark("?", N_("No verdict"), charts.MUTED, "gray"),
}
WAITING = Mark("·", N_("Waiting"), charts.MUTED, "gray")
CUT, HUMAN = "…", "*"


def mark_of(verdict: str | None, failed: bool = False) -> Mark:
    return MARKS["error" if failed and verdict == "nao" else verdict or "missing"]
