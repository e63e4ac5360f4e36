"""What a judge can say of an answer, or of a pair."""

from collections.abc import Sequence
from typing import Literal

from arena_core.i18n import N_

Verdict = Literal["resolve", "parcial", "nao"]
DuelResult = Literal["a", "b", "tie"]

VALUE: dict[Verdict, float] = {"resolve": 1.0, "parcial": 0.5, "nao": 0.0}
LABEL: dict[Verdict, str] = {
    "resolve": N_("Resolves"),
    "parcial": N_("Partial"),
    "nao": N_("Does not resolve"),
}
MEANING: dict[Verdict, str] = {
    "resolve": N_("Answers all that was asked, and nothing in it is false."),
    "parcial": N_("Nothing false, but leaves out something that was asked or is needed."),
    "nao": N_("Says something false or invented, breaks a house rule, or does not answer."),
}


def panel_verdict(verdicts: Sequence[Verdict]) -> Verdict:
    mean = sum(VALUE[verdict] for verdict in verdicts) / len(verdicts)
    return "resolve" if mean >= 0.75 else "parcial" if mean >= 0.25 else "nao"
