"""Training: rounds of rewrites race the champion, and a holdout that is read once has the say."""

import random
import uuid
from collections import defaultdict
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Any

from sqlmodel import col, select

from arena_core.domain.config import RunConfig
from arena_core.domain.contestant import Contestant
from arena_core.engine import asks
from arena_core.engine.bench import Bench
from arena_core.engine.budget import Stop
from arena_core.engine.context import Context, together
from arena_core.engine.finals import hold_finals
from arena_core.engine.generate import Scenarios
from arena_core.engine.rewrite import base_prompt, rewrite, squeezed
from arena_core.i18n import _
from arena_core.scoring import halving
from arena_core.scoring.bootstrap import mean_points
from arena_core.scoring.results import Results
from arena_core.scoring.training import HOLDOUT_CHAMPION, HOLDOUT_CONTROL, Round
from arena_core.store import trainings
from arena_core.store.database import reading
from arena_core.store.tables import Answer, Job, now

_HOLDOUT_MARGIN = 1.5  # the champion's prompt is usually longer than the average so far


async def train(context: Context, config: RunConfig) -> Stop | None:
    return await _Training(context, config).run()


def split(config: RunConfig) -> dict[str, list[int]]:
    """A scenario given twice is used once, or it could be on both sides."""
    first = {one.fingerprint: at for at, one in reversed(list(enumerate(config.given)))}
    positions = [*sorted(first.values()), *range(len(config.given), config.scenario_count)]
    size = halving.holdout_size(len(positions), config.holdout_ratio)
    holdout = set(random.Random(config.theme).sample(positions, size))
    return {"training": [at for at in positions if at not in holdout], "holdout": sorted(holdout)}


class _Training:
    def __init__(self, context: Context, config: RunConfig) -> None:
        self.context, self.config = context, config
        self.scenarios = Scenarios(context, config)
        parts = context.choose(trainings.SPLIT, partial(split, config))
        self.training, self.holdout = parts["training"], parts["holdout"]
        context.choose(trainings.MIN_GAIN, lambda: config.min_gain)
        self.base = ""
        self.rounds: list[Round] = []
        self.history: dict[int, list[float]] = defaultdict(list)  # every verdict, by scenario
        self.seen: set[str] = set()
        self.open: Bench | None = None

    @property
    def improved(self) -> bool:
        return any(one.promoted for one in self.rounds)

    async def run(self) -> Stop | None:
        context = self.context
        context.emit("session.started", None)
        try:
            await self._rounds()
        except Stop as stop:
            ended = context.ledger.stopped or stop
            if ended.reason != "budget" or not (self.improved and self.holdout):
                raise
            # What was set aside now pays for the holdout, after which no round may follow.
            context.ledger.stopped = None
            context.choose(trainings.END, lambda: "budget")
            self._close(status="aborted", stopped_reason="budget")
        context.ledger.budget.aside = 0
        if self.improved and self.holdout:
            await self._read_holdout()
        return (
            Stop("budget", phase="variants") if context.choices[trainings.END] == "budget" else None
        )

    async def _rounds(self) -> None:
        context = self.context
        self.base = await base_prompt(context, self.config)
        self.rounds = trainings.rounds(context.choices)
        if trainings.END in context.choices:
            return
        self.seen = {squeezed(self.base)}
        for done in self.rounds:
            self._remember(done.number, await context.results(done.run_id))
        while not (reason := self._reason_to_end()):
            await self._round(len(self.rounds))
        context.choose(trainings.END, lambda: reason)
        if reason != "rounds":
            context.emit("session.converged", None, iteration=len(self.rounds) - 1)

    def _reason_to_end(self) -> str | None:
        config, rounds = self.config, self.rounds
        if not rounds:
            return None
        if not halving.enough(100 - rounds[-1].score, config.min_gain):
            return "ceiling"
        recent = rounds[-config.patience :]
        stalled = len(recent) == config.patience and not any(one.promoted for one in recent)
        last = len(rounds) >= config.iterations
        if not config.techniques or ((stalled or last) and not any(one.tried for one in recent)):
            return "no_rewrites"
        return "rounds" if last else "patience" if stalled else None

    async def _round(self, number: int) -> None:
        context, config = self.context, self.config
        bench = self._open(number)
        champion = config.control(self.base)
        if self.improved:
            champion = config.prompt_contestant("carry", _("Champion"), self.rounds[-1].prompt)
        bench.enter(champion)
        context.emit("run.started", bench.run_id)
        context.emit("iteration.started", None, iteration=number, runId=bench.run_id)
        # After the first round this costs nothing: the ledger has the champion's verdicts.
        await together(
            bench.play(self.training, [champion.id], whole=False),
            self.scenarios.pin(self.holdout, bench.run_id),
        )
        order = await bench.choose(f"round {number} order", partial(self._order, champion.id))
        variants = await self._variants(bench, number, champion) if order else []
        best = await self._halve(bench, number, champion, variants, order)
        if config.holds_finals:
            await hold_finals(bench, await bench.results(), list(bench.contestants))

        def verdict(results: Results) -> dict[str, Any]:
            gain = halving.gain(results.grid[best.id], results.grid[champion.id])
            promoted = halving.enough(gain, config.min_gain)
            winner = best if promoted else champion
            prompt, score = winner.system_prompt or "", results.scores[winner.id]
            tried = len(variants)
            return asdict(
                Round(number, bench.run_id, winner.id, prompt, score, gain, promoted, tried)
            )

        done = Round(**await bench.choose(trainings.round_name(number), verdict))
        self._close(status="finished")
        self.rounds.append(done)
        context.writer.put(Job, id=context.job.id, kind="training", rounds_done=len(self.rounds))
        ids = {"iteration": number, "runId": bench.run_id}
        context.emit("iteration.finished", None, **ids, winnerContestantId=done.winner_id)
        if done.promoted:
            context.emit(
                "iteration.promoted", None, **ids, championId=done.winner_id, gain=done.gain
            )
        self._remember(number, await bench.results())

    def _order(self, champion_id: str, results: Results) -> list[int]:
        """The scenarios that variants meet, most telling first; none if they cannot gain."""
        to_beat = results.grid[champion_id]
        if not halving.enough(100 - mean_points(to_beat.values()), self.config.min_gain):
            return []
        history = self.history or {at: [value] for at, value in to_beat.items()}
        return halving.telling_first(sorted(to_beat), history)

    async def _variants(self, bench: Bench, number: int, champion: Contestant) -> list[Contestant]:
        config = self.config
        manual = [one for one in config.fixed_contestants() if not one.is_original and number == 0]
        for variant in manual:
            bench.enter(variant)
            self.seen.add(squeezed(variant.system_prompt or ""))
        named = config.technique_ids is not None
        chosen = halving.round_techniques(config.techniques, number, config.iterations, named)
        lessons = self._lessons(bench, champion.id) if config.feedback_driven else ""
        self._set_aside()
        return manual + await rewrite(bench, champion, chosen, self.seen, lessons, str(number))

    async def _halve(
        self,
        bench: Bench,
        number: int,
        champion: Contestant,
        variants: list[Contestant],
        order: list[int],
    ) -> Contestant:
        """The variant that saw every training scenario, or the champion if none got that far."""
        alive, played = {one.id: len(one.system_prompt or "") for one in variants}, 0

        def hopes(keep: int, now: Results) -> list[str]:
            return halving.best_hopes(
                now.grid, alive, now.grid[champion.id], self.config.min_gain, keep
            )

        for step, (keep, reach) in enumerate(halving.steps(len(order), len(variants))):
            staying = await bench.choose(f"round {number} step {step}", partial(hopes, keep))
            for id in alive.keys() - staying:
                bench.enter(bench.contestants[id], left_after=played)
            alive = {id: alive[id] for id in staying}
            self._set_aside()
            await bench.play(order[played:reach], staying, whole=False)
            played = reach
        return bench.contestants[next(iter(alive))] if alive else champion

    def _lessons(self, bench: Bench, champion_id: str) -> str:
        """From this round's run, which holds training scenarios only."""
        own = (Answer.run_id == bench.run_id, Answer.contestant_id == champion_id)
        query = select(Answer).where(*own, Answer.verdict != "resolve", Answer.status == "ok")
        with reading() as db:
            rows = db.exec(query.order_by(col(Answer.verdict), col(Answer.scenario))).all()
        return asks.lessons(
            [
                (
                    self.scenarios.known[row.scenario].question,
                    "nao" if row.verdict == "nao" else "parcial",
                    row.explanation or f"It failed the check {row.failed_check}",
                )
                for row in rows
            ]
        )

    def _remember(self, number: int, results: Results) -> None:
        for id, contestant in results.contestants.items():
            self.seen.add(squeezed(contestant.system_prompt or ""))
            if number == 0 or id not in ("original", "carry"):
                for position, value in results.grid[id].items():
                    self.history[position].append(value)

    def _set_aside(self) -> None:
        ledger = self.context.ledger
        mean = {
            role: fmean(ledger.paid[role] or [0]) for role in ("gabarito", "competitor", "judge")
        }
        judged = mean["competitor"] + mean["judge"] * len(self.config.judge_model_ids)
        expected = len(self.holdout) * (mean["gabarito"] + 2 * judged)
        ledger.budget.aside = _HOLDOUT_MARGIN * expected + ledger.largest if self.holdout else 0

    async def _read_holdout(self) -> None:
        config = self.config
        bench = self._open(config.iterations)
        champion = self.rounds[-1].prompt
        bench.enter(
            config.prompt_contestant(HOLDOUT_CONTROL, "Original", self.base, is_original=True)
        )
        bench.enter(config.prompt_contestant(HOLDOUT_CHAMPION, _("Champion"), champion))
        self.context.emit("run.started", bench.run_id)
        try:
            await bench.play(self.holdout, [HOLDOUT_CONTROL, HOLDOUT_CHAMPION])
        except Stop as stop:
            (self.context.ledger.stopped or stop).phase = "holdout"
            raise
        self._close(status="finished")
        self.context.emit("session.holdout", None)

    def _open(self, number: int) -> Bench:
        job = self.context.job
        run_id = str(uuid.uuid5(uuid.UUID(job.id), str(number)))
        holdout = number == self.config.iterations
        self.context.writer.put(
            Job,
            id=run_id,
            kind="run",
            mode="variation",
            session_id=job.id,
            iteration=number,
            name=job.name,
            theme=job.theme,
            simulated=job.simulated,
            planned_scenarios=len(self.holdout if holdout else self.training),
            status="running",
            **dict.fromkeys(("finished_at", "stopped_reason", "stopped_phase", "error")),
        )
        self.open = Bench(self.context, self.config, self.scenarios, run_id)
        return self.open

    def _close(self, **ended: str) -> None:
        if bench := self.open:
            self.open = None
            entered = len(bench.contestants)
            row = {"id": bench.run_id, "kind": "run", "planned_contestants": entered}
            self.context.writer.put(Job, **row, finished_at=now(), **ended)
            self.context.emit("run.finished", bench.run_id)
