"""{{variables}} in prompts: the one renderer of the arena, the library and the playground."""

import re
from collections.abc import Mapping

CONTEXT = "context"  # reserved: the scenario's context goes here

_VARIABLE = re.compile(r"\{\{[ \t]*([a-zA-Z0-9_]{1,40})[ \t]*\}\}")
_LOOKALIKE = re.compile(r"\{\{[^{}\n\":]{1,80}\}\}")


def variables(template: str) -> list[str]:
    """The names, in order of first appearance."""
    return list(dict.fromkeys(_VARIABLE.findall(template)))


def render(template: str, values: Mapping[str, str]) -> str:
    """Fill in one pass, so a value is never read as a template. Unfilled ones stay literal."""
    return _VARIABLE.sub(lambda found: values.get(found[1], found[0]), template)


def near_misses(template: str) -> list[str]:
    """What looks like a variable but is not one, such as {{descrição}}."""
    found = _LOOKALIKE.findall(template)
    return list(dict.fromkeys(text for text in found if not _VARIABLE.fullmatch(text)))


def rendered_length(template: str, values: Mapping[str, str]) -> int:
    """Without building the text, which a repeated variable can make huge."""
    used = (found for found in _VARIABLE.finditer(template) if found[1] in values)
    return len(template) + sum(len(values[found[1]]) - len(found[0]) for found in used)
