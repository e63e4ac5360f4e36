"""Training: rounds of rewrites race the champion, and a holdout that is read once has the say."""

import asyncio
import random
import uuid
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count, takewhile
from statistics import fmean

from arena_core.domain.contestant import Contestant
from arena_core.domain.experiment import Experiment, Training
from arena_core.domain.job import Part
from arena_core.domain.stops import StopReason, TrainingEnd
from arena_core.engine.authors.rewriter import Rewriter
from arena_core.engine.budget import Stop
from arena_core.engine.context import Context, together
from arena_core.engine.estimating.quotes import Quotes
from arena_core.engine.prices import ANSWERING, LIKELY, Prices
from arena_core.engine.run import Run
from arena_core.engine.scenarios import Scenarios
from arena_core.engine.strategies.proposals import Proposer
from arena_core.engine.strategies.release import settle_regressions
from arena_core.engine.strategies.shortening import Shortening
from arena_core.engine.strategies.training_round import Contest, has_room
from arena_core.i18n import _
from arena_core.scoring import halving
from arena_core.scoring.training import HOLDOUT_CHAMPION, HOLDOUT_CURRENT, Round, has_champion
from arena_core.store import announcements as news
from arena_core.store import choices, run_rows
from arena_core.store.choices import Split
from arena_core.store.database import reading

CHAMPION_ID = "carry"  # in the rounds after its promotion
_HOLDOUT_MARGIN = 1.5  # the champion's prompt is usually longer than the average so far


def split(experiment: Experiment, holdout_ratio: float) -> Split:
    """A scenario given twice is used once, and those that ask the same stay on one side."""
    given = experiment.given
    distinct = {one.identity: at for at, one in reversed(list(enumerate(given)))}
    groups: dict[object, list[int]] = defaultdict(list)
    for at in [*sorted(distinct.values()), *range(len(given), experiment.scenario_count)]:
        groups[given[at].fingerprint if at < len(given) else at].append(at)
    size = halving.holdout_size(len(groups), holdout_ratio)
    held = random.Random(experiment.theme).sample(list(groups.values()), size)
    holdout = {at for group in held for at in group}
    training = {at for group in groups.values() for at in group} - holdout
    return Split(tuple(sorted(training)), tuple(sorted(holdout)))


class Trainer:
    def __init__(self, context: Context, experiment: Experiment, plan: Training) -> None:
        self.context, self.experiment, self.plan = context, experiment, plan
        self.scenarios = Scenarios(context, experiment)
        self.split = context.choose(choices.SPLIT, partial(split, experiment, plan.holdout_ratio))
        context.choose(choices.MIN_GAIN, lambda: plan.min_gain)
        if plan.goal:
            context.note(choices.GOAL, plan.goal)
        stored = (context.chosen(choices.round_result(number)) for number in count())
        self.rounds: list[Round] = list(filter(None, takewhile(bool, stored)))
        self.current = plan.rewriting.current
        self.proposer = Proposer(plan)
        self.open: Run | None = None
        self.replaced_answer_usd = 0.0

    @property
    def improved(self) -> bool:
        return any(one.promoted for one in self.rounds)

    @property
    def needs_holdout(self) -> bool:
        return bool(self.split.holdout) and has_champion(self.rounds, self.plan.goal)

    async def train(self) -> Stop | None:
        context = self.context
        context.announce(news.TrainingStarted())
        prompt = await Rewriter(self.experiment, self.plan.rewriting).first_prompt(context)
        self.current = self.current.changed(system_prompt=prompt)
        if self.plan.goal and self.plan.goal.aim == "cheaper":
            self.replaced_answer_usd = await asyncio.to_thread(self._price_of_replaced)
        try:
            await self._make_rounds()
        except Stop as stop:
            ended = context.ledger.stopped or stop
            if ended.reason != "budget" or not self.needs_holdout:
                raise
            # What was set aside now pays for the holdout, after which no round may follow.
            context.note(choices.TRAINING_END, "budget")
            self._close(stopped_reason="budget")
        context.ledger.budget.release()
        if self.needs_holdout:
            await self._read_holdout()
        short_of_money = context.chosen(choices.TRAINING_END) == "budget"
        return Stop("budget", phase="variants") if short_of_money else None

    async def _make_rounds(self) -> None:
        context = self.context
        if context.chosen(choices.TRAINING_END):
            return
        for done in self.rounds:
            self.proposer.remember(done, await context.results(done.run_id))
        while not (reason := self._reason_to_end()):
            await self._round(len(self.rounds))
        context.note(choices.TRAINING_END, reason)
        if reason != "rounds":
            context.announce(news.TrainingConverged(round=len(self.rounds) - 1))

    def _reason_to_end(self) -> TrainingEnd | None:
        plan, rounds = self.plan, self.rounds
        if not rounds:
            return None
        if not has_room(plan, rounds[-1].score):
            return "ceiling"
        recent = rounds[-plan.patience :]
        stalled = len(recent) == plan.patience and not any(one.promoted for one in recent)
        last = len(rounds) >= plan.rounds
        tried_nothing = (stalled or last) and not any(one.tried for one in recent)
        if tried_nothing or not plan.rewriting.techniques:
            return "no_rewrites"
        if last:
            return "rounds"
        return "patience" if stalled else None

    async def _round(self, number: int) -> None:
        context = self.context
        champion = self._champion(CHAMPION_ID) if self.improved else self.current
        run = self._open("round", number, self.split.training, [champion])
        if number:
            run.rows.carried(champion.id)
        context.announce(news.RoundStarted(round=number, run_id=run.id))
        # After the first round this costs nothing: the ledger has the champion's verdicts.
        await together(
            run.play(self.split.training, [champion.id], whole=False),
            self.scenarios.prepare(self.split.holdout, run.id),
        )
        await self._require_answers(run, champion)
        if number == self.plan.rounds - 1 and self.needs_holdout:
            await self._start_holdout()
        done = await self._contest(run, number, champion).hold()
        self._close()
        self._announce_end(done)
        self.proposer.remember(done, await run.results())

    def _contest(self, run: Run, number: int, champion: Contestant) -> Contest:
        plan = self.plan
        parts = (run, plan, number, champion, self.proposer, self._set_aside)
        if not (plan.goal and plan.shortens):
            return Contest(*parts)
        gained = sum(one.gain for one in self.rounds if one.promoted)
        return Shortening(*parts, halving.least_gain(plan.goal.margin, gained))

    def _announce_end(self, done: Round) -> None:
        context, number, winner = self.context, done.number, done.winner_id
        self.rounds.append(done)
        context.rows(context.job.id).rounds_done(len(self.rounds))
        context.announce(
            news.RoundFinished(round=number, run_id=done.run_id, winner_contestant_id=winner)
        )
        if done.promoted:
            context.announce(
                news.ChampionPromoted(
                    round=number, run_id=done.run_id, champion_id=winner, gain=done.gain
                )
            )

    async def _require_answers(self, run: Run, champion: Contestant) -> None:
        """No prompt can help a model that does not answer."""
        results = await run.results()
        trials = [one for one in results.gradebook.trials if one.contestant == champion.id]
        if results.owed and all(trial.failed for trial in trials):
            with reading() as db:
                stored = run_rows.transcripts(db, run.id, trials[0].scenario) if trials else {}
            cause = stored[champion.id, 0].failure if stored else None
            raise self.context.stop_for_gaps("no_answer", cause)

    def _price_of_replaced(self) -> float:
        """The model in use answers only the holdout, so no call tells its price before then."""
        quotes = Quotes(self.experiment, Prices(self.context.gateway.models))
        return float(quotes.average([self._today()]).only(ANSWERING).total[LIKELY])

    def _set_aside(self) -> None:
        """Keep from the rounds what the holdout will cost, by the calls so far."""
        ledger, holdout = self.context.ledger, self.split.holdout
        reference, answer, verdict = (
            fmean(ledger.paid[role] or [0]) for role in ("gabarito", "competitor", "judge")
        )
        trial = answer + verdict * len(self.experiment.standard.judges)
        expected = len(holdout) * (reference + 2 * trial + self.replaced_answer_usd)
        ledger.budget.aside = _HOLDOUT_MARGIN * expected + ledger.largest if holdout else 0

    async def _start_holdout(self) -> None:
        """Its references and its current side are the same whoever wins, so they are bought
        during the last round. Until it is read they are only calls in the ledger."""
        id = self._run_id(self.plan.rounds)
        run = Run(self.context, self.experiment, self.scenarios, id, begun=False)
        run.contestants[HOLDOUT_CURRENT] = self._today()
        await run.buy_ahead({HOLDOUT_CURRENT: self.split.holdout})

    async def _read_holdout(self) -> None:
        pair = [self._today(), self._champion(HOLDOUT_CHAMPION)]
        run = self._open("holdout", self.plan.rounds, self.split.holdout, pair)
        try:
            await run.play(self.split.holdout, run.field)
            await settle_regressions(run)
        except Stop as stop:
            (self.context.ledger.stopped or stop).phase = "holdout"
            raise
        self._close()
        self.context.announce(news.HoldoutRead())

    def _today(self) -> Contestant:
        """What the champion is held against."""
        model = self.plan.goal.current_model if self.plan.goal else self.current.model_id
        return self.current.changed(id=HOLDOUT_CURRENT, model_id=model)

    def _champion(self, id: str) -> Contestant:
        return self.plan.rewriting.contestant(id, _("Champion"), self.rounds[-1].prompt)

    def _run_id(self, number: int) -> str:
        return str(uuid.uuid5(uuid.UUID(self.context.job.id), str(number)))

    def _open(
        self, part: Part, number: int, scenarios: Sequence[int], field: list[Contestant]
    ) -> Run:
        job = self.context.job
        self.open = run = Run(self.context, self.experiment, self.scenarios, self._run_id(number))
        run.rows.opened(job.id, part, number, len(scenarios))
        for contestant in field:
            run.enter(contestant)
        run.announce(news.RunStarted())
        return run

    def _close(self, stopped_reason: StopReason | None = None) -> None:
        if run := self.open:
            self.open = None
            run.rows.closed(self.context.job.id, len(run.contestants), stopped_reason)
            run.announce(news.RunFinished())
