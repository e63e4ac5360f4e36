"""Slows the guessing of the password, one client address at a time."""

from collections import OrderedDict
from time import monotonic
from typing import NamedTuple

_FREE_MISTAKES = 2
_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 2.0
LONGEST_WAIT = 3  # a guess that would wait longer is refused unread
_FORGET_AFTER = 900


class _Mistakes(NamedTuple):
    made: int
    next_turn: float


class Guesses:
    """Each wrong guess puts off the address's next turn, so parallel ones gain nothing. A right
    guess waits for its turn too, or a quick answer would give it away."""

    def __init__(self) -> None:
        self._mistakes: OrderedDict[str, _Mistakes] = OrderedDict()  # the oldest first

    def wait(self, client: str, right: bool) -> float | None:
        """The seconds until this guess may be answered, or None if it may not be."""
        now, known = monotonic(), self._mistakes
        while known and next(iter(known.values())).next_turn < now - _FORGET_AFTER:
            known.popitem(last=False)
        made, turn = known.get(client, (0, now))
        turn = max(turn, now)
        if turn - now > LONGEST_WAIT:
            return None
        if not right:
            pause = min(_FIRST_PAUSE * max(0, made + 1 - _FREE_MISTAKES), _LONGEST_PAUSE)
            known[client] = _Mistakes(made + 1, turn + pause)
            known.move_to_end(client)
        return turn - now
