"""Reading what models reply. Wrapping is forgiven; meaning is never guessed."""

from arena_core.domain.reply_json import Unreadable
from arena_core.engine.replies.edits import edits
from arena_core.engine.replies.grading import (
    CRITERION_GRADES,
    criterion_keys,
    deciding_turn,
    duel,
    listwise,
    verdict,
    verdict_and_findings,
)
from arena_core.engine.replies.writing import (
    answered,
    categories,
    conversation,
    customer,
    from_passage,
    prompt,
    rules,
    scenario,
    subtopics,
)

__all__ = [
    "CRITERION_GRADES",
    "Unreadable",
    "answered",
    "categories",
    "conversation",
    "criterion_keys",
    "customer",
    "deciding_turn",
    "duel",
    "edits",
    "from_passage",
    "listwise",
    "prompt",
    "rules",
    "scenario",
    "subtopics",
    "verdict",
    "verdict_and_findings",
]
