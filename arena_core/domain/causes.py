"""Why a contestant fails: the causes that a model proposes, and what became of each failure."""

from typing import Literal, get_args

from arena_core.domain.base import Model
from arena_core.i18n import N_

MOST_CAUSES = 6

Remedy = Literal["prompt", "knowledge", "tool", "test"]
REMEDIES: tuple[Remedy, ...] = get_args(Remedy)
REMEDY_LABEL: dict[Remedy, str] = {
    "prompt": N_("Change the prompt"),
    "knowledge": N_("Supply knowledge"),
    "tool": N_("Fix a tool"),
    "test": N_("Fix the test"),
}

# unassigned: a model read it, and found that no cause fits
# unreadable: the model gave no usable reply about it
# unread:     no model has been asked about it
Unexplained = Literal["unassigned", "unreadable", "unread"]
UNEXPLAINED_LABEL: dict[Unexplained, str] = {
    "unassigned": N_("Fits none of these causes"),
    "unreadable": N_("The model gave no usable reply"),
    "unread": N_("Not read yet"),
}
Assignment = int | Unexplained  # a number is a place in the list of causes


class Cause(Model):
    name: str
    description: str
    remedy: Remedy
    advice: str
