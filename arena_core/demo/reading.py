"""How a careful simulated judge reads an answer that no simulated model wrote: by its figures, and
by whether it says yes or no."""

import re

from arena_core.demo import phrases
from arena_core.demo.request import Request

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_FIRST_WORD = re.compile(r"\W*(\w+)")
_SHORT_CHARS = 300  # a longer reference says too much for one figure or word to decide
_YES, _NO = {"sim", "yes"}, {"não", "no"}
# "No" denies only before a comma or a stop: in Portuguese it is a preposition.
_DENIAL = re.compile(r"\b(?:não|nunca|not|never|cannot)\b|n['’]t\b|\bno[,.!]", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(sim|yes|não|no),", re.IGNORECASE)


def agrees(request: Request, answer: str) -> bool | None:
    """Whether it says what the reference says. None if neither of those tells."""
    reference, answer = request.part("reference"), answer[: phrases.READ_CHARS]
    if not reference or len(reference) > _SHORT_CHARS:
        return None
    wanted, given = _figures(reference), _figures(answer)
    known = wanted | _figures(request.part("context")) | _figures(request.part("question"))
    if given - known or (wanted and given and not wanted & given):
        return False
    if opening := _YES_OR_NO.match(reference):
        says_no = opening[1].lower() in _NO
        first = _FIRST_WORD.match(answer)
        if first and first[1].lower() in (_NO if says_no else _YES):
            return True if wanted <= given else None
        if says_no != bool(_DENIAL.search(answer)):
            return False
    return True if wanted and wanted <= given else None


def _figures(text: str) -> set[str]:
    return set(_FIGURE.findall(text))
