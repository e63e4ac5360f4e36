"""What every kind of contestant does."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from arena_core.domain.call import Message, Reply
from arena_core.domain.contestant import Contestant
from arena_core.domain.experiment import Experiment
from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Transcript
from arena_core.engine import conversation_size
from arena_core.engine.context import Caller
from arena_core.engine.conversation import Conversation
from arena_core.engine.customer import Customer
from arena_core.engine.prices import Bill, Prices


@dataclass(frozen=True)
class Responder(ABC):
    experiment: Experiment
    contestant: Contestant
    answers_ahead: ClassVar[bool] = True  # asking it twice costs nothing, and gives the same

    @abstractmethod
    async def turn(self, scenario: Scenario, messages: Sequence[Message], call: Caller) -> Reply:
        """One reply to these messages: the history, then all that was said, with no system one.
        A failure goes in the reply; its kind says whether it scores 0 or is a gap."""

    async def respond(self, scenario: Scenario, call: Caller) -> Transcript:
        return await Conversation(self.experiment, scenario, self.turn, call).hold()

    @property
    def models(self) -> list[str]:
        """The models that it calls."""
        return []

    def price(self, scenario: Scenario, prices: Prices) -> Bill:
        """Of an average turn."""
        return Bill()

    def trial_price(self, scenario: Scenario, prices: Prices) -> Bill:
        turns = conversation_size.of(self.experiment, scenario).turns
        bill = self.price(scenario, prices).times(turns)
        if scenario.user:
            bill.add(Customer(self.experiment, scenario, scenario.user).price(prices))
        return bill

    def notices(self) -> Iterator[str]:
        """What to know before spending. It raises InvalidInput if it could answer nothing."""
        return iter(())
