"""Reading a rewriter's diagnosis and edits."""

from arena_core.domain.prompt_edits import Edit, squeezed
from arena_core.domain.reply_json import Unreadable
from arena_core.engine.replies.objects import Fields, agreed, as_list, as_object, as_text
from arena_core.engine.replies.writing import prompt

_MOST_EDITS = 12
_KEPT_WORDS = 0.8  # of the parent, for a reply to be taken as a whole new prompt


def edits(text: str, parent: str) -> tuple[str, list[Edit]]:
    """The diagnosis, and the edits. A model that writes the whole prompt out has made one edit."""

    def read(fields: Fields) -> tuple[str, list[Edit]]:
        rows = as_list(fields["edits"]) or [fields["edits"]]
        found = [edit for row in rows[:_MOST_EDITS] if any(edit := _edit(row))]
        if not found:
            raise Unreadable("no edit")
        return as_text(fields.get("diagnosis")), found

    try:
        return agreed(text, "edits", read)
    except Unreadable:
        whole, words = prompt(text), set(squeezed(parent).split())
        kept = len(words.intersection(squeezed(whole).split()))
        if "edits" in whole or kept < _KEPT_WORDS * len(words):
            raise
        return "", [Edit(parent, whole)]


def _edit(row: object) -> Edit:
    """A bare text is one to add. Only an empty `new` erases, and not a missing one."""
    fields = {"new": row} if isinstance(row, str) else as_object(row)
    if not isinstance(fields.get("new"), str):
        return Edit("", "")
    return Edit(as_text(fields.get("old")), as_text(fields["new"]))
