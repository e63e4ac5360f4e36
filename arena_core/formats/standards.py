"""A standard's wording as people send it: alone, or inside a config."""

from typing import Any

from arena_core.domain.standard import JudgedRules, Rules
from arena_core.errors import InvalidInput
from arena_core.formats import config_scenarios
from arena_core.formats.config import unread
from arena_core.i18n import _

# So that what `show` prints can be saved again.
_SAVED: unread.Shape = {"name": None, "updatedAt": None}


def read_rules(sent: object) -> tuple[JudgedRules, list[str]]:
    """The rules, and notices of the keys that are not read."""
    if not isinstance(sent, dict):
        raise InvalidInput(_("A standard is a JSON object with houseRules, criteria or guidance."))
    notices = unread.notices(sent, unread.shape_of(JudgedRules) | _SAVED)
    fields, remarks = config_scenarios.read(sent, {})
    return JudgedRules.parse(fields), notices + remarks


def written(rules: Rules) -> dict[str, Any]:
    """Such that `read_rules` gives them back."""
    criteria = config_scenarios.written_criteria(rules.criteria or ())
    return rules.wire() | ({"criteria": criteria} if criteria else {})
