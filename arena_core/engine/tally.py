"""Counting what a job's calls use, as they settle."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from arena_core.domain.call import SERVICE_FAILURES, Ask, Reply
from arena_core.domain.usage import Line, Used
from arena_core.gateway.model_info import ModelInfo

USUAL_CHARS_PER_TOKEN = 3.9
_ASKED_AGAIN = ("capped", "unreadable")  # billed in full, and part of what a reply costs


class Tally:
    def __init__(self, models: Mapping[str, ModelInfo], earlier: Iterable[Used]) -> None:
        self._models = models
        self._lines = {one.line: replace(one, under_way=0) for one in earlier}

    @property
    def lines(self) -> list[Used]:
        return list(self._lines.values())

    def sent(self, ask: Ask) -> None:
        self._of(ask).under_way += 1

    def settled(self, ask: Ask, reply: Reply) -> None:
        used = self._of(ask)
        used.under_way -= 1
        if not reply.failure:
            used.calls += 1
            used.cut += reply.truncated
            used.usd += reply.cost_usd
            if reply.accuracy != "unknown" and reply.tokens_in and reply.tokens_out:
                self._measure(used, ask, reply)
        elif reply.failure.kind in _ASKED_AGAIN:
            used.usd += reply.cost_usd
            used.outgrown_usd += reply.cost_usd * (reply.failure.kind == "capped")
        elif reply.failure.kind not in SERVICE_FAILURES:
            used.cut += 1

    def _measure(self, used: Used, ask: Ask, reply: Reply) -> None:
        model, written = self._models[ask.model], float(reply.tokens_out)
        if model.thinking_allowance(ask.level):  # not every provider reports its thinking apart
            chars = len(reply.text) + sum(len(one.name + one.arguments) for one in reply.calls)
            written = min(written, chars / USUAL_CHARS_PER_TOKEN)
        used.measured += 1
        used.chars += len(ask.text)
        used.tokens_in += reply.tokens_in
        used.written += written
        used.thought += reply.tokens_out - written
        used.listed_usd += model.cost(reply.tokens_in, reply.tokens_out)

    def _of(self, ask: Ask) -> Used:
        line = Line(ask.role, ask.model, ask.level)
        return self._lines.setdefault(line, Used(line))
