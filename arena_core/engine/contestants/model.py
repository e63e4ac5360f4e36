"""A model, with its prompt if it has one."""

from collections.abc import Sequence

from arena_core.domain import template
from arena_core.domain.call import Ask, Message, Reply
from arena_core.domain.scenario import Scenario
from arena_core.domain.wording import join
from arena_core.engine import conversation_size, material
from arena_core.engine.contestants.base import Responder
from arena_core.engine.context import Caller
from arena_core.engine.prices import Bill, Prices

_MOST_GROWTH = 16  # times a cap of ours, for an answer that it cut


class ModelResponder(Responder):
    def ask(self, scenario: Scenario, messages: Sequence[Message] = ()) -> Ask:
        """For the reply to these messages, or else to the question. It is sent the context, and
        only the variables that its prompt names."""
        contestant, limits = self.contestant, self.experiment.limits
        context, prompt = scenario.product_context, contestant.system_prompt or ""
        filled = template.render(prompt, {**(scenario.vars or {}), template.CONTEXT: context})
        holds_context = template.named(prompt, {template.CONTEXT: context})
        system = filled if holds_context else join(filled, context)
        if self.experiment.first_release and not prompt:
            system = join(context, material.variables(scenario))
        said = messages or (*scenario.earlier(), Message("user", scenario.question))
        cap = limits.answer_cap(scenario)
        return Ask(
            "competitor",
            contestant.model_id,
            (Message("system", system), *said) if system else tuple(said),
            max_tokens=cap,
            grow_to=limits.user_cap(scenario) or cap * _MOST_GROWTH,
            user_cap=limits.user_cap(scenario),
            temperature=contestant.temperature,
            level=contestant.reasoning_level,
            tools=tuple(tool.definition for tool in scenario.tools or ()),
            current=self.experiment.reuses_answers_of(contestant),
            goes_on=_goes_on(scenario, said),
        )

    async def turn(self, scenario: Scenario, messages: Sequence[Message], call: Caller) -> Reply:
        return await call(self.ask(scenario, messages))

    @property
    def models(self) -> list[str]:
        return [self.contestant.model_id]

    def price(self, scenario: Scenario, prices: Prices) -> Bill:
        ask, size = self.ask(scenario), conversation_size.of(self.experiment, scenario)
        bill = prices.call(ask, size.reply, size.read_again)
        if scenario.tools:
            step = prices.call(ask, conversation_size.CALL_TOKENS, size.read_again)
            bill.add(step, size.steps / size.turns)
        return bill


def _goes_on(scenario: Scenario, said: Sequence[Message]) -> bool:
    """Whether the user has turns left, or the model is likely to call a tool first."""
    turns = sum(one.role == "user" for one in said[len(scenario.earlier()) :])
    return turns < scenario.most_turns or bool(scenario.tools and said[-1].role == "user")


RESPONDER = ModelResponder
