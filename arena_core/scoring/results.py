"""Everything that a run shows, as a pure function of its gradebook."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from statistics import fmean

from arena_core.domain.contestant import RECORDED, Contestant
from arena_core.domain.gradebook import Gradebook, PlayedDuel, PlayedScenario, Trial
from arena_core.domain.job import RunOutcome
from arena_core.domain.verdict import VALUE, Verdict
from arena_core.scoring.bootstrap import gap, mean_points, score_interval
from arena_core.scoring.changes import Changes
from arena_core.scoring.copeland import Standing, standings
from arena_core.scoring.criteria import Record
from arena_core.scoring.decision import Decision, decide, rank, still_out, under_vetoes, unproven
from arena_core.scoring.gaps import Gaps, gaps_of
from arena_core.scoring.points import Placing, PointsRow, points_table, scenario_placings
from arena_core.scoring.release import Check, samples_of
from arena_core.scoring.reliability import Reliability, reliability
from arena_core.scoring.replacement import Replacing
from arena_core.scoring.reviewed import with_human_verdicts


@dataclass(frozen=True)
class Entry:
    """A contestant's line on the leaderboard. Figures are None until there is data for them."""

    contestant: Contestant
    judged: int
    score: float | None
    interval: tuple[float, float] | None
    acceptable: float | None  # share, 0 to 1
    errors: int
    truncated: int
    latency_ms: tuple[float, float] | None  # median and 95th percentile
    cost_usd: float | None  # None if any answer's cost is unknown
    cost_per_answer: float | None  # over the answers whose cost is known
    left_after: int | None
    turns: float | None  # the mean, over the trials that did not fail


class Results:
    """Each part is worked out when first read, so a live page pays only for what it shows."""

    def __init__(self, gradebook: Gradebook) -> None:
        self.stored = gradebook  # with the judge's verdicts
        self.gradebook = with_human_verdicts(gradebook)
        self.contestants = {contestant.id: contestant for contestant in gradebook.contestants}
        outside = gradebook.set_aside | gradebook.waiting
        self.field = [id for id in self.contestants if id not in outside]  # those that count
        self.awaited = [
            id for id in self.contestants if id in gradebook.waiting - gradebook.set_aside
        ]

    @cached_property
    def by_judge(self) -> "Results | None":
        """The same run without people's verdicts, if they changed any."""
        marks = [
            one._replace(overruled=None) if one.overruled else one for one in self.stored.marks
        ]
        same = self.gradebook.trials == self.stored.trials and marks == self.stored.marks
        return None if same else Results(replace(self.stored, human={}, marks=marks))

    @cached_property
    def criteria(self) -> Record:
        return Record(self.gradebook)

    @cached_property
    def vetoed(self) -> list[str]:
        return [id for id in self.field if id in self.criteria.violations]

    @cached_property
    def fitted(self) -> list[str]:
        """Those whose prompts were written from these scenarios, where a lead proves nothing."""
        return [id for id in self.field if self.contestants[id].fitted]

    def _eligible(self, ids: list[str]) -> list[str]:
        """Those that broke no veto. If all did, they are still ranked among themselves."""
        return [id for id in ids if id not in self.vetoed] or ids

    @property
    def current(self) -> Contestant | None:
        """The contestant in use today, which the others are held against: the one marked as such,
        else the base prompt, else the first."""
        field = (self.contestants[id] for id in self.field)
        return max(field, key=lambda one: (bool(one.margin), bool(one.is_original)), default=None)

    @cached_property
    def replacing(self) -> Replacing | None:
        """Set if the run asks whether another contestant can replace the current one."""
        current = self.current
        if not (current and current.margin and len(self.field) > 1):
            return None
        return Replacing(self.grid, current.id, current.margin)

    @cached_property
    def trials(self) -> dict[tuple[int, str], Trial]:
        """Each first answer. Places, points and finals rest on these alone."""
        first = (trial for trial in self.gradebook.trials if not trial.repeat)
        return {(trial.scenario, trial.contestant): trial for trial in first}

    @cached_property
    def verdicts(self) -> dict[int, dict[str, Verdict]]:
        """On first answers, by scenario and then contestant."""
        found: dict[int, dict[str, Verdict]] = {
            played.position: {} for played in self.gradebook.scenarios
        }
        for trial in self.trials.values():
            if trial.verdict:
                found[trial.scenario][trial.contestant] = trial.verdict
        return found

    @cached_property
    def distinct(self) -> list[PlayedScenario]:
        """A scenario given twice is evidence only once."""
        first = {(one.fingerprint, one.identity): one for one in reversed(self.gradebook.scenarios)}
        return sorted(first.values(), key=lambda one: one.position)

    @cached_property
    def grid(self) -> dict[str, dict[int, float]]:
        """Verdict values by contestant."""
        return self._by_scenario(lambda trial: VALUE[trial.verdict] if trial.verdict else None)

    @property
    def answer_costs(self) -> dict[str, dict[int, float]]:
        """The known ones, by contestant and then scenario."""
        return self._by_scenario(lambda trial: None if trial.failed else trial.cost_usd)

    def _by_scenario(self, figure: Callable[[Trial], float | None]) -> dict[str, dict[int, float]]:
        """Repeats are averaged: as separate rows they would pass for more evidence."""
        found: dict[str, dict[int, float]] = {id: {} for id in self.contestants}
        for played in self.distinct:
            for id, trials in self.repeats[played.position].items():
                if values := [value for one in trials if (value := figure(one)) is not None]:
                    found[id][played.position] = sum(values) / len(values)
        return found

    @cached_property
    def repeats(self) -> dict[int, dict[str, list[Trial]]]:
        """All the trials, by scenario and then contestant."""
        found: dict[int, dict[str, list[Trial]]] = defaultdict(dict)
        for trial in self.gradebook.trials:
            found[trial.scenario].setdefault(trial.contestant, []).append(trial)
        return found

    def _verdicts_of(self, id: str) -> dict[int, list[Verdict]]:
        tried = ((one.position, self.repeats[one.position].get(id, ())) for one in self.distinct)
        found = {at: [one.verdict for one in trials if one.verdict] for at, trials in tried}
        return {at: verdicts for at, verdicts in found.items() if verdicts}

    @cached_property
    def reliability(self) -> dict[str, Reliability]:
        """Of those that were asked each scenario more than once."""
        repeated = (self.contestants[id] for id in self.field if self.contestants[id].repeats)
        return {one.id: reliability(self._verdicts_of(one.id), one.tries) for one in repeated}

    @cached_property
    def scores(self) -> dict[str, float]:
        return {id: mean_points(self.grid[id].values()) for id in self.field if self.grid[id]}

    @cached_property
    def gaps(self) -> dict[str, Gaps]:
        return gaps_of(self.gradebook)

    @cached_property
    def lacking(self) -> list[str]:
        """Those with too many grades missing for anyone to win, or to pass a gate."""
        return [id for id in self.field if self.gaps[id].owed and self.gaps[id].too_many]

    @cached_property
    def owed(self) -> int:
        """Verdicts on the scenarios that contestants have been entered for so far."""
        tries = {id: self.contestants[id].tries for id in self.field}
        return sum(tries.get(id, 0) for one in self.gradebook.scenarios for id in one.entrants)

    @cached_property
    def missing(self) -> int:
        return self.owed - sum(self.gaps[id].owed - self.gaps[id].missing for id in self.field)

    @cached_property
    def placings(self) -> dict[int, dict[str, Placing]]:
        field = set(self.field)
        return {
            played.position: scenario_placings(
                {id: one for id, one in self.verdicts[played.position].items() if id in field},
                played.orders,
            )
            for played in self.gradebook.scenarios
        }

    @cached_property
    def points(self) -> list[PointsRow]:
        return points_table(self.field, self.placings.values())

    @cached_property
    def duels(self) -> list[PlayedDuel]:
        """Those between today's finalists: filling gaps can change who they are."""
        finalists = set(self.gradebook.finalists).intersection(self.field)
        return [duel for duel in self.gradebook.duels if {duel.a, duel.b} <= finalists]

    @cached_property
    def standings(self) -> list[Standing]:
        played = [(duel.a, duel.b, duel.outcome) for duel in self.duels]
        return standings(self.field, played) if played else []

    @cached_property
    def _tiebreak(self) -> list[str]:
        finals = {row.id: row.points for row in self.standings}
        return sorted((row.id for row in self.points), key=lambda id: -finals.get(id, 0))

    @cached_property
    def eliminated(self) -> dict[str, int]:
        """The eliminations that the grades still bear out, with the scenarios seen by then."""
        left = self.gradebook.left_after
        if self.gradebook.halving or not left:
            return left
        if self.replacing:
            unfit = {*self.replacing.beyond_margin(left), *self.vetoed}
            return {id: seen for id, seen in left.items() if id in unfit}
        eligible = self._eligible(self._tiebreak)
        out = [id for id in self.vetoed if id in left and id not in eligible]
        return {id: left[id] for id in [*still_out(self.grid, eligible, left), *out]}

    @cached_property
    def undone(self) -> list[str]:
        """Those that left a race, but that its leader is not proven to beat."""
        left = self.gradebook.left_after
        return [id for id in self.field if id in left and id not in self.eliminated]

    @cached_property
    def order(self) -> list[str]:
        """The field, ranked. Finals, then points, break ties; who left a race earlier is lower."""
        groups: dict[float, list[str]] = defaultdict(list)
        for id in self._tiebreak:
            groups[self.eliminated.get(id, inf)].append(id)
        ids = [id for left in sorted(groups, reverse=True) for id in rank(self.grid, groups[left])]
        return sorted(ids, key=lambda id: id in self.vetoed)

    @cached_property
    def listed(self) -> list[str]:
        """Everyone: the field in its order, then those that do not count."""
        return self.order + [id for id in self.contestants if id not in self.field]

    @cached_property
    def decision(self) -> Decision:
        thinned = any(self.gaps[id].too_many for id in self.field)
        eligible = self._eligible(self.order)
        thinned |= any(
            id in self.criteria.unsettled and id not in self.vetoed for id in eligible[:1]
        )
        decision = decide(self.grid, eligible, dropped=self.eliminated, inconclusive=thinned)
        decision = under_vetoes(decision, self.grid, self.vetoed)
        if self.replacing:
            decision = self._with_replacement(decision, self.replacing)
        if decision.leader in self.fitted and decision.outcome != "inconclusive":
            decision = unproven(decision)
        # Each top-up is another chance of a false winner, so only one is offered. Nor would it
        # help a contestant that has yet to meet the scenarios that the run has, or a run that
        # has yet to play its own.
        no_offer = self.gradebook.top_up or self.undone or self.gradebook.stopped
        return decision.changed(more_scenarios=None) if no_offer else decision

    def _with_replacement(self, decision: Decision, replacing: Replacing) -> Decision:
        found = replacing.decide(
            self.order,
            self.answer_costs,
            dropped=self.gradebook.left_after,
            vetoed=self.vetoed,
            suspected=[*self.criteria.unsettled, *self.fitted],
            inconclusive=decision.outcome == "inconclusive",
        )
        more = replacing.more_scenarios(found, self.criteria.barred)
        return decision.changed(replacement=found, more_scenarios=more)

    @cached_property
    def check(self) -> Check | None:
        """Set if the run is a release check."""
        approved = self.stored.approved
        if not (approved and self.field):
            return None
        id = self.field[0]
        before = {at: [VALUE[one] for one in own] for at, own in enumerate(approved.verdicts)}
        unasked = len(self.stored.scenarios) < len(before)
        return Check(
            Changes(before, samples_of(self.stored, id), list(before)),
            vetoed=id in self.vetoed,
            thinned=unasked or self.gaps[id].too_many or id in self.criteria.unsettled,
        )

    @cached_property
    def regressions(self) -> dict[str, Changes]:
        """Each rival against the current contestant, scenario by scenario. Left out are answers
        that cannot be asked again, and rivals that are vetoed or proven worse overall anyway."""
        live = [id for id in self.field if not self.contestants[id].model_id.startswith(RECORDED)]
        if not self.current or (current := self.current.id) not in live:
            return {}
        rivals = [id for id in live if id != current]
        before, positions = (
            samples_of(self.stored, current),
            [one.position for one in self.distinct],
        )
        return {
            id: Changes(before, samples_of(self.stored, id), positions, len(rivals))
            for id in rivals
            if id not in self.vetoed and not gap(self.grid[current], self.grid[id]).proven()
        }

    @property
    def outcome(self) -> RunOutcome:
        """The answer to the run's own question, in a word."""
        if self.check:
            return self.check.outcome
        decision = self.decision
        if self.choice in self.vetoed:
            return "vetoed"
        if decision.replacement:
            return decision.replacement.outcome
        alone = len(self.field) == 1 and decision.outcome == "undecided"
        return "scored" if alone else decision.outcome

    @property
    def choice(self) -> str | None:
        """The contestant that the headline speaks for. It has a score."""
        found = self.decision.replacement
        if not found or not self.decision.leader:
            return self.decision.leader
        return found.recommended or (found.current if found.current in self.scores else None)

    @property
    def best_without_veto(self) -> str | None:
        """The one left to release, if vetoes barred others and it has no proven lead over them."""
        decision = self.decision
        alone = decision.outcome == "undecided" and len(decision.contenders) == 1
        return decision.leader if self.vetoed and alone else None

    @cached_property
    def cut(self) -> dict[str, int]:
        """How many answers of each contestant the length limit cut."""
        cut = Counter(
            one.contestant for one in self.gradebook.trials if one.truncated and not one.failed
        )
        return {id: cut[id] for id in self.field if cut[id]}

    @cached_property
    def leaderboard(self) -> list[Entry]:
        trials: dict[str, list[Trial]] = defaultdict(list)
        for trial in self.gradebook.trials:
            trials[trial.contestant].append(trial)
        return [self._entry(id, trials[id]) for id in self.listed]

    @cached_property
    def has_turns(self) -> bool:
        """If so, the leaderboard's times and costs are of whole conversations."""
        return any(trial.turns > 1 for trial in self.gradebook.trials)

    @cached_property
    def _acceptable(self) -> dict[str, dict[int, float]]:
        return self._by_scenario(lambda trial: trial.verdict != "nao" if trial.verdict else None)

    def _entry(self, id: str, trials: list[Trial]) -> Entry:
        import numpy as np

        values = list(self.grid[id].values()) if id in self.field else []
        answered = [trial for trial in trials if not trial.failed]
        prices = [trial.cost_usd for trial in answered if trial.cost_usd is not None]
        known = len(prices) == len(answered)
        waits = [trial.latency_ms for trial in answered if trial.latency_ms is not None]
        median, p95 = np.percentile(waits or [0], (50, 95))
        return Entry(
            contestant=self.contestants[id],
            judged=len(values),
            score=self.scores.get(id),
            interval=score_interval(values),
            acceptable=fmean(self._acceptable[id].values()) if values else None,
            errors=len(trials) - len(answered),
            truncated=sum(trial.truncated for trial in answered),
            latency_ms=(float(median), float(p95)) if waits else None,
            cost_usd=sum(trial.cost_usd or 0 for trial in trials) if known else None,
            cost_per_answer=fmean(prices) if prices else None,
            left_after=self.eliminated.get(id),
            turns=fmean(trial.turns for trial in answered) if answered else None,
        )

    @cached_property
    def cheapest_contender(self) -> Entry | None:
        """The cheapest that cannot be told from the best, if each one's cost is known."""
        close = [one for one in self.leaderboard if one.contestant.id in self.decision.contenders]
        if any(entry.cost_per_answer is None for entry in close):
            return None
        return min(close, key=lambda entry: entry.cost_per_answer or 0, default=None)

    @cached_property
    def by_category(self) -> dict[str, dict[str, tuple[float, int]]]:
        """Score and number of verdicts, by category and then contestant."""
        categories = {played.position: played.category for played in self.gradebook.scenarios}
        values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for id in self.order:
            for position, value in self.grid[id].items():
                if category := categories[position]:
                    values[category][id].append(value)
        return {
            category: {id: (mean_points(found), len(found)) for id, found in row.items()}
            for category, row in sorted(values.items())
        }
