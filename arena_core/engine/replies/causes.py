"""Reading causes of failure, and which failure has which."""

from collections.abc import Mapping, Sequence

from arena_core.domain.causes import REMEDIES, Assignment, Cause
from arena_core.domain.reply_json import Unreadable
from arena_core.domain.text import excerpt, folded
from arena_core.engine.replies.objects import Fields, agreed, as_choice, as_list, as_object, as_text

_NAME_CHARS, _SENTENCE_CHARS = 100, 500
_MOST_DIFFERENCES = 3


def causes(text: str, most: int, shown: str = "") -> list[Cause]:
    """The first ones, each name once."""

    def read(fields: Fields) -> list[Cause]:
        found: dict[str, Cause] = {}
        for cause in map(_cause, as_list(fields["causes"])):
            found.setdefault(folded(cause.name), cause)
        if not found:
            raise Unreadable("no cause")
        return list(found.values())[:most]

    return agreed(text, "causes", read, shown=shown)


def _cause(item: object) -> Cause:
    fields = as_object(item)
    if not (name := as_text(fields.get("name"))):
        raise Unreadable("a cause with no name")
    return Cause(
        name=excerpt(name, _NAME_CHARS),
        description=excerpt(as_text(fields.get("description")), _SENTENCE_CHARS),
        remedy=as_choice(fields.get("remedy"), {remedy: remedy for remedy in REMEDIES}),
        advice=excerpt(as_text(fields.get("advice")), _SENTENCE_CHARS),
    )


def assignments(
    text: str, labels: Sequence[str], options: Mapping[str, Assignment], shown: str = ""
) -> list[Assignment]:
    """One for each label. A cause that was never offered is not believed, and a label that was
    never given spoils the reply, since the others may have slipped too."""

    def read(fields: Fields) -> list[Assignment]:
        given = {folded(label): one for label, one in as_object(fields["assigned"]).items()}
        if given.keys() - set(labels):
            raise Unreadable("a failure that was not asked about")
        offered = {folded(id): assignment for id, assignment in options.items()}
        chosen = (as_text(as_object(given.get(one)).get("cause")) for one in labels)
        found = [offered.get(folded(id), "unreadable") for id in chosen]
        if all(one == "unreadable" for one in found):
            raise Unreadable("no known cause")
        return found

    return agreed(text, "assigned", read, shown=shown)


def differences(text: str, shown: str = "") -> list[str]:
    def read(fields: Fields) -> list[str]:
        said = (excerpt(as_text(one), _SENTENCE_CHARS) for one in as_list(fields["differences"]))
        return list(dict.fromkeys(filter(None, said)))[:_MOST_DIFFERENCES]

    return agreed(text, "differences", read, shown=shown)
