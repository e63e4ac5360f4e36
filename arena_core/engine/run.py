"""One run in progress: its contestants, and which verdicts it still lacks."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from arena_core.domain.contestant import Contestant
from arena_core.domain.experiment import Experiment
from arena_core.domain.transcript import Transcript
from arena_core.domain.verdict import VALUE, Verdict
from arena_core.engine.ahead import Ahead
from arena_core.engine.budget import Admission, CallGroup
from arena_core.engine.contestants import responder
from arena_core.engine.contestants.base import Responder
from arena_core.engine.context import Context
from arena_core.engine.estimating.estimate import estimate
from arena_core.engine.estimating.quotes import Quotes
from arena_core.engine.graders import graders
from arena_core.engine.play import Play, Try
from arena_core.engine.prices import ANSWERING, HIGH, LIKELY, Prices
from arena_core.engine.record import Record
from arena_core.engine.scenarios import Scenarios
from arena_core.engine.sweep import sweep
from arena_core.scoring.criteria import unchecked
from arena_core.scoring.results import Results
from arena_core.store import announcements as news
from arena_core.store import run_rows
from arena_core.store.choices import Rejection
from arena_core.store.database import reading
from arena_core.store.regrading import COPIED

Wave = Callable[[int], Sequence[Try]]  # the tries that a scenario needs, by its verdicts so far


class Run:
    def __init__(
        self,
        context: Context,
        experiment: Experiment,
        scenarios: Scenarios,
        id: str,
        begun: bool = True,
    ) -> None:
        """One that has not begun stores nothing, and serves only to buy ahead."""
        self.context, self.experiment, self.scenarios, self.id = context, experiment, scenarios, id
        self.rows = context.rows(id)
        self.quotes = Quotes(experiment, Prices(context.gateway.models))
        self._graders = graders(experiment)
        self._admission = Admission(context.ledger.budget)
        self._ahead = Ahead(context, scenarios, id, self._play_ahead, self._size)
        self._most_usd: float | None = None
        with reading() as db:
            gradebook = run_rows.gradebook(db, id)
        gradebook = replace(gradebook, trials=[*gradebook.trials, *gradebook.second_looks])
        self.contestants = {contestant.id: contestant for contestant in gradebook.contestants}
        self.left_after = dict(gradebook.left_after)
        self._set_aside = gradebook.set_aside
        self._places: dict[str, int] = {}
        self._entrants = {scenario.position: scenario.entrants for scenario in gradebook.scenarios}
        kept = (one for one in gradebook.trials if not (one.failed and context.retry_errors))
        self._bought = {one.key for one in kept if one.spoke}
        self._answered = {position for position, _id, _repeat in self._bought}
        self.copied = context.chosen(COPIED)
        self._graded: dict[int, set[Try]] = defaultdict(set)
        if (criteria := experiment.standard.criteria) and begun:
            self.rows.criteria(criteria)
        partly = unchecked(replace(gradebook, criteria=list(criteria)))  # a copy has none stored
        self._verdicts: dict[int, dict[Try, Verdict]] = defaultdict(dict)
        # A verdict's value by contestant and scenario, ahead of its turn or not: for no decision.
        self.foreseen: dict[str, dict[int, float]] = defaultdict(dict)
        for trial in gradebook.trials:
            if verdict := gradebook.human.get(trial.key, trial.verdict):
                self._verdicts[trial.scenario][trial.contestant, trial.repeat] = verdict
                self.foreseen[trial.contestant][trial.scenario] = VALUE[verdict]
            if (
                trial.verdict
                and trial not in partly
                and not (trial.failed and context.retry_errors)
            ):
                self._graded[trial.scenario].add((trial.contestant, trial.repeat))

    @property
    def field(self) -> list[str]:
        """The contestants that nobody has set aside."""
        return [id for id in self.contestants if id not in self._set_aside]

    def enter(self, contestant: Contestant) -> None:
        """One that has entered before stays as it was then, so all its trials are alike."""
        self._store(self.contestants.setdefault(contestant.id, contestant))

    def reject(self, contestant: Contestant, rejection: Rejection) -> None:
        self._store(contestant, rejection)

    def drop(self, id: str) -> None:
        self._ahead.withdraw([id])
        self.left_after[id] = sum(id in entrants for entrants in self._entrants.values())
        self._store(self.contestants[id])

    def take_back(self, id: str) -> None:
        if self.left_after.pop(id, None) is not None:
            self._store(self.contestants[id])

    def announce(self, what: news.Announcement) -> None:
        self.context.announce(what, self.id)

    async def results(self, only: Sequence[int] | None = None) -> Results:
        return await self.context.results(self.id, only)

    async def play(
        self,
        positions: Sequence[int],
        ids: Sequence[str],
        whole: bool = True,
        ahead: Sequence[int] = (),
    ) -> None:
        """Get the missing verdicts. `whole` starts only scenarios that the budget can finish.
        Those `ahead` are bought meanwhile, and are not waited for."""
        tries = [one for id in ids for one in self._tries(id)]
        self._ahead.give_way((position, id) for position in positions for id in ids)
        await self.buy_ahead(dict.fromkeys(ids, ahead))
        await self.play_waves(positions, [lambda _position: tries], whole)

    async def buy_ahead(self, wanted: Mapping[str, Sequence[int]]) -> None:
        """Start each contestant on these scenarios, until it is dropped. They count for nothing
        until they are played. A thrifty job, or one short of budget or slots, buys none."""
        entries = [
            (turn, position, id)
            for id, positions in wanted.items()
            if id not in self.left_after and self._responder(id).answers_ahead
            for turn, position in enumerate(positions)
            if any(self._owes(position, *one) for one in self._tries(id))
        ]
        if entries and await self.may_buy_ahead():
            self._ahead.want((position, id) for _turn, position, id in sorted(entries))

    def stop_buying_ahead(self) -> None:
        self._ahead.withdraw()

    async def may_buy_ahead(self) -> bool:
        """Only if the budget covers the job at its dearest, when nobody leaves early. Then what
        is bought for one who does leave cannot be missed later."""
        ledger, models = self.context.ledger, self.context.gateway.models
        if self.experiment.strategy.thrifty or self._short_of_slots():
            return False
        if ledger.budget.cap is None:
            return True
        if self._most_usd is None:
            bill = await asyncio.to_thread(estimate, self.experiment, models)
            self._most_usd = float(bill.total[HIGH])
        needed = self._most_usd * self._admission.ratio + ledger.largest + ledger.uncertain
        return needed <= ledger.budget.cap

    async def play_waves(
        self, positions: Sequence[int], waves: Sequence[Wave], whole: bool = True
    ) -> None:
        """Each scenario goes through the waves by itself, and waits for no other."""

        def lacking_by_wave(position: int) -> Iterator[list[Try]]:
            asked: set[Try] = set()  # a gap waits for a resume
            for wave in waves:
                new = [one for one in wave(position) if one not in asked]
                asked.update(new)
                if tries := [one for one in new if self._owes(position, *one)]:
                    yield tries

        owed = {at: next(lacking_by_wave(at), []) for at in positions}
        ids = {id for tries in owed.values() for id, _repeat in tries}

        def price(position: int) -> float:
            lacking = Counter(id for id, _repeat in owed[position])
            field = [
                self.contestants[id].model_copy(update={"repeats": n}) for id, n in lacking.items()
            ]
            scenario = self.scenarios.known.get(position)
            earlier = sum(not repeat for _id, repeat in self._graded[position])
            bill = self.quotes.scenario(scenario, field, earlier)
            if all((position, *one) in self._bought for one in owed[position]):
                bill = bill.without(ANSWERING)
            return float(bill.total[HIGH])

        async def step(position: int, group: CallGroup) -> None:
            if await self.scenarios.ready(position, group):
                for tries in lacking_by_wave(position):
                    await self._play_scenario(position, tries, group)

        prompt_chars = max((len(self.contestants[id].system_prompt or "") for id in ids), default=0)
        await sweep(
            self.context,
            self.id,
            [position for position in owed if owed[position]],
            step,
            calls_each=max(map(len, owed.values()), default=0) + 1,
            chars=lambda position: prompt_chars + self.scenarios.chars(position),
            estimate=price if whole else None,
            admission=self._admission,
            on_all_started=self._ahead.go_on,
        )

    async def write_ahead(self, positions: Sequence[int]) -> None:
        """Generate scenarios before their turn, unless that could take what answers need."""
        if unwritten := [at for at in positions if at not in self.scenarios.known]:
            each = self.quotes.scenario(None, list(self.contestants.values())).total[LIKELY]
            if 2 * len(unwritten) * each <= self.context.ledger.budget.left:
                await self.scenarios.prepare(unwritten, self.id)

    def values(self, position: int, id: str) -> list[float]:
        """Its verdicts there so far, in the order asked."""
        found = sorted(self._verdicts[position].items())
        return [VALUE[verdict] for (own, _repeat), verdict in found if own == id]

    def answers(self, position: int) -> dict[str, Transcript]:
        """Each contestant's first, if it is stored and did not fail."""
        stored = self._stored(position).items()
        return {id: one for (id, repeat), one in stored if not (repeat or one.failure)}

    def _stored(self, position: int) -> dict[Try, Transcript]:
        if position not in self._answered:
            return {}
        with reading() as db:
            stored = run_rows.transcripts(db, self.id, position)
        return {
            at: one
            for at, one in stored.items()
            if at[0] in self.field and (not one.failure or (position, *at) in self._bought)
        }

    def _owes(self, position: int, id: str, repeat: int) -> bool:
        bought = (position, id, repeat) in self._bought
        if self.copied and self.copied.covers(position, id) and not bought:
            return False
        return (id, repeat) not in self._graded[position]

    async def _play_scenario(self, position: int, tries: list[Try], group: CallGroup) -> None:
        earlier = self._entrants.get(position, [])
        self._entrants[position] = list(dict.fromkeys([*earlier, *(id for id, _n in tries)]))
        self.scenarios.store(position, self.id)
        self.rows.entrants(position, self._entrants[position])
        if not earlier:
            self.rows.scenario_started(position)
            self.announce(news.ScenarioStarted(scenario=position))
        play = await self._play(position, tries, group, Record(self.context, self.id, position))
        self._answered.add(position)
        self._graded[position] |= play.graded
        self._verdicts[position] |= play.verdicts

    async def _play_ahead(self, position: int, id: str, group: CallGroup) -> None:
        tries = [one for one in self._tries(id) if self._owes(position, *one)]
        await self._play(position, tries, group, None)

    async def _play(
        self, position: int, tries: list[Try], group: CallGroup, record: Record | None
    ) -> Play:
        owed = {(id, repeat): self._responder(id) for id, repeat in tries}
        context, stored = self.context, self._stored(position)
        play = Play(context, self.scenarios, self._graders, position, group, owed, stored, record)
        await play.run()
        for (id, _repeat), verdict in play.verdicts.items():
            self.foreseen[id][position] = VALUE[verdict]
        return play

    def _short_of_slots(self) -> bool:
        """Then the slots set the time, and buying ahead would only add to it."""
        gateway = self.context.gateway
        staying = (self.contestants[id].model_id for id in self.field if id not in self.left_after)
        called = {*staying, *self.experiment.staff} & gateway.models.keys()
        return any(map(gateway.is_tight, called))

    def _tries(self, id: str) -> list[Try]:
        return [(id, repeat) for repeat in range(self.contestants[id].tries)]

    def _responder(self, id: str) -> Responder:
        return responder(self.experiment, self.contestants[id])

    def _size(self, position: int, id: str) -> tuple[int, int]:
        one = self.contestants[id]
        return one.tries, one.tries * (
            len(one.system_prompt or "") + self.scenarios.chars(position)
        )

    def _store(self, contestant: Contestant, rejection: Rejection | None = None) -> None:
        place = self._places.setdefault(contestant.id, len(self._places))
        self.rows.contestant(contestant, place, self.left_after.get(contestant.id), rejection)
