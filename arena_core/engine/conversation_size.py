"""How long a conversation is likely to get, for its price. Each figure is a low, a likely and a
high one; those of a single question are one turn and one answer."""

from dataclasses import dataclass

import numpy as np

from arena_core.domain.experiment import Experiment
from arena_core.domain.scenario import Scenario
from arena_core.domain.tools import Tool
from arena_core.engine.prices import ANSWER_TOKENS, CHARS_PER_TOKEN, NONE, Range, spread

USER_TOKENS = spread(15, 40, 120)
CALL_TOKENS = spread(15, 40, 120)
_REPLY_TOKENS = spread(30, 150, 500)  # on average: turn after turn, few are as long as an answer
_STEPS_A_TURN = spread(0, 0.7, 2)
_LIKELY_SHARE_OF_TURNS = 0.7


@dataclass(frozen=True)
class Size:
    turns: Range
    steps: Range  # replies that call tools, besides the one that ends each turn
    reply: Range  # the tokens of one that ends a turn
    spoken: Range  # the tokens of all that is said after the question
    whole: Range  # with the calls and their results

    @property
    def read_again(self) -> Range:
        """Of what came after the question, the tokens that an average call reads."""
        return self.whole * (1 - 1 / (self.turns + self.steps)) / 2


def of(experiment: Experiment, scenario: Scenario) -> Size:
    most, fewest = scenario.most_turns, max(len(scenario.script), 1)
    turns = spread(fewest, max(fewest, _LIKELY_SHARE_OF_TURNS * most), most)
    usual = _REPLY_TOKENS if most > 1 else ANSWER_TOKENS
    reply = usual.clip(max=experiment.limits.user_cap(scenario) or np.inf)  # our own caps give way
    scripted = sum(map(len, scenario.follow_ups or ())) / CHARS_PER_TOKEN
    spoken = turns * reply + scripted + (turns - len(scenario.script)) * USER_TOKENS
    steps = turns * _STEPS_A_TURN.clip(max=experiment.limits.tool_steps) if scenario.tools else NONE
    chars = [_longest_result(tool) for tool in scenario.tools or ()] or [0]
    result = spread(min(chars), sum(chars) / len(chars), max(chars)) / CHARS_PER_TOKEN
    return Size(turns, steps, reply, spoken, spoken + steps * (CALL_TOKENS + result))


def _longest_result(tool: Tool) -> int:
    replies = (one.error or one.reply for one in tool.results or ())
    return max(len(str(one)) for one in (*replies, tool.default))
