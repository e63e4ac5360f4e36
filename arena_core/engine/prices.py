"""What a call costs, as a low, a likely and a high figure, from its real request.

These figures owe nothing to earlier jobs: `estimating/history.py` narrows them afterwards."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from arena_core.domain.call import Ask, Role
from arena_core.domain.usage import Line
from arena_core.engine.tally import USUAL_CHARS_PER_TOKEN
from arena_core.gateway.catalogue import ModelInfo

Range = NDArray[np.float64]
LOW, LIKELY, HIGH = range(3)


def spread(low: float, likely: float, high: float) -> Range:
    return np.array([low, likely, high], dtype=float)


NONE, ONE = spread(0, 0, 0), spread(1, 1, 1)
CHARS_PER_TOKEN = spread(4.8, USUAL_CHARS_PER_TOKEN, 3.0)
# Tokens that a model typically writes.
ANSWER_TOKENS = spread(40, 250, 1000)
REFERENCE_TOKENS = spread(40, 200, 450)
VERDICT_TOKENS = spread(20, 85, 170)
COMPARING_TOKENS = spread(20, 55, 130)  # of a duel, or of each answer in a list
ANSWERING: tuple[Role, ...] = ("competitor", "customer")  # what a stored transcript has paid
_THINKING_SHARE = spread(0, 0.1, 0.3)  # of the allowance
_SHORT_THOUGHT = spread(0, 0, 1200)  # tokens: a low level shortens thinking less than its allowance
_CACHED_FROM = 1024  # tokens: providers cache no shorter request

# A line's usage has a Range in each of these rows, summed over its calls.
Usage = NDArray[np.float64]
_ROWS = range(10)
(
    CALLS,
    CHARS,
    WRITTEN,  # visible tokens, if no cap cuts them
    ROOM,  # the most that a cap lets through
    FIRST_ROOM,  # for all its tokens, if a reply that outgrows it is asked for again; else 0
    THOUGHT,
    READING_USD,
    FEES_USD,
    CACHED_USD,  # the likely price, were the request read from a cache, or written to one
    USD,
) = _ROWS


class Bill(dict[Line, Usage]):
    def add(self, other: "Bill", times: float | Range = 1) -> "Bill":
        for line, usage in other.items():
            self[line] = self.get(line, 0) + usage * times
        return self

    def times(self, count: float | Range) -> "Bill":
        return Bill().add(self, count)

    def less(self, other: "Bill") -> "Bill":
        left = {line: (usage - other.get(line, 0)).clip(min=0) for line, usage in self.items()}
        return Bill({line: np.maximum.accumulate(usage, axis=1) for line, usage in left.items()})

    def only(self, roles: Collection[Role]) -> "Bill":
        return Bill({line: usage for line, usage in self.items() if line.role in roles})

    def without(self, roles: Collection[Role]) -> "Bill":
        return self.only(self.roles.difference(roles))

    @property
    def roles(self) -> set[Role]:
        return {line.role for line in self}

    @property
    def total(self) -> Range:
        return sum((usage[USD] for usage in self.values()), NONE)


class Prices:
    def __init__(self, models: Mapping[str, ModelInfo]) -> None:
        self._models = models

    def call(self, ask: Ask, writes: Range, also_reads: Range = NONE) -> Bill:
        """`also_reads` is the tokens of the parts of the request that are yet to be written."""
        model, chars = self._models[ask.model], len(ask.text)
        tokens_in = chars / CHARS_PER_TOKEN + also_reads
        usage = np.zeros((len(_ROWS), 3))
        usage[CALLS], usage[CHARS] = 1, chars + also_reads * USUAL_CHARS_PER_TOKEN
        usage[WRITTEN], usage[ROOM] = writes, ask.grow_to or ask.max_tokens
        allowance = model.thinking_allowance(ask.level)
        usage[THOUGHT] = np.maximum(_THINKING_SHARE * allowance, _SHORT_THOUGHT.clip(max=allowance))
        if (ask.grow_to or 0) > ask.max_tokens:
            usage[FIRST_ROOM] = ask.max_tokens + allowance
        tokens_out = np.minimum(writes, usage[ROOM]) + usage[THOUGHT]
        listed = spread(*map(model.cost, tokens_in, tokens_out))
        usage[FEES_USD] = model.cost(0, 0)
        usage[READING_USD] = spread(*map(model.cost, tokens_in, NONE)) - usage[FEES_USD]
        caching = _caching(model, tokens_in[LIKELY]) - 1
        usage[CACHED_USD] = listed[LIKELY] + caching * usage[READING_USD, LIKELY]
        usage[USD] = listed + caching * usage[READING_USD]
        return Bill({Line(ask.role, ask.model, ask.level): usage})

    def reading(self, line: Line, tokens: Range) -> Bill:
        """What a call that is priced elsewhere costs more, for reading these too."""
        usage = np.zeros((len(_ROWS), 3))
        usage[CHARS] = tokens * USUAL_CHARS_PER_TOKEN
        usage[READING_USD] = usage[USD] = tokens * self._models[line.model].prompt_price
        usage[CACHED_USD] = usage[USD, LIKELY]
        return Bill({line: usage})


def _caching(model: ModelInfo, tokens: float) -> Range:
    """What a provider's cache may make of the price of reading. No saving counts as likely."""
    if tokens < _CACHED_FROM or not model.prompt_price:
        return ONE
    listed = model.highest_price(int(tokens), "prompt")
    read = model.highest_price(int(tokens), "input_cache_read") or listed
    written = model.highest_price(int(tokens), "prompt", "input_cache_write")
    return spread(min(read, listed), listed, written) / listed
