"""Whether a finished job passes a CI gate."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlmodel import Session

from arena_core.errors import UsageError
from arena_core.formats import criteria, sentences, training_sentences
from arena_core.i18n import _, ngettext, number
from arena_core.scoring.bootstrap import gap
from arena_core.scoring.decision import Replacement
from arena_core.scoring.results import Results
from arena_core.scoring.training import WITHOUT_RESULT, has_champion
from arena_core.services import results
from arena_core.services.jobs import Job
from arena_core.services.results import Training
from arena_core.store import choices

if TYPE_CHECKING:
    from arena_core.formats.config import RunConfig
    from arena_core.services.planning import Plan

_MOST_NAMED = 10


@dataclass(frozen=True)
class Gate:
    fail_under: float | None = None
    fail_on_regression: bool = False

    def require_fit(self, contestants: int) -> None:
        """Before spending: a gate that could never fail must not look as if it had passed."""
        if self.fail_on_regression and contestants < 2:
            raise UsageError(
                _("One contestant has nothing to regress from. Add another, or use --fail-under.")
            )

    def fitted(self, config: "RunConfig") -> tuple["RunConfig", list[str]]:
        """The best score may be the current contestant's, and last week's must not pass a gate."""
        experiment = config.experiment
        stale = config.reuse and any(map(experiment.reuses_answers_of, experiment.tested))
        if self.fail_under is None or not stale:
            return config, []
        return config.changed(reuse=False), [_("With --fail-under, nothing is reused.")]

    def priced(self, plan: "Plan") -> "Plan":
        """With the asks that tell a broken scenario from noise."""
        from arena_core.services.planning import with_second_looks

        return with_second_looks(plan) if self._asks_again(plan) else plan

    def start(self, cleared: "Plan", name: str | None = None) -> Job:
        from arena_core.services import runs

        def fill(db: Session, id: str) -> None:
            db.add(choices.SETTLES_REGRESSIONS.row(id, True))

        return runs.start(cleared, name=name, fill=fill if self._asks_again(cleared) else None)

    def _asks_again(self, plan: "Plan") -> bool:
        """A margin already says how much may be lost."""
        return self.fail_on_regression and not plan.experiment.current

    def failures(self, job: Job) -> list[str]:
        """Why the job does not pass; empty if it does."""
        if self.fail_under is None and not self.fail_on_regression:
            return []
        if job.kind == "training":
            return list(self._of_training(results.training(job.id)[0]))
        return list(self._of_run(results.run(job.id).results))

    def _too_low(self, score: float) -> Iterator[str]:
        if self.fail_under is not None and score < self.fail_under:
            scores = {"score": number(score, 1), "least": number(self.fail_under, 1)}
            yield _("The best score, {score}, is under {least}.", **scores)

    def _in_question(self, found: Results) -> list[str]:
        """The one chosen and the best scorer. Against a base, so is every challenger, unless
        another of them is recommended."""
        replacement, current = found.decision.replacement, found.current
        if replacement and replacement.recommended:
            return [replacement.recommended]
        challengers = [id for id in found.order if current and id != current.id]
        prompts = len({found.contestants[id].system_prompt for id in found.field}) > 1
        best = max(found.order, key=lambda id: found.scores.get(id, 0), default=None)
        asked = {found.choice, best, *(challengers if self.fail_on_regression or prompts else ())}
        return [id for id in found.order if id in asked]

    def _of_run(self, found: Results) -> Iterator[str]:
        leader, current = found.choice, found.current
        if barred := [id for id in self._in_question(found) if id in found.criteria.barred]:
            yield criteria.do_not_release(found, barred)
            yield from (said for id in barred for said in criteria.violations(found, id))
            return
        if found.decision.outcome == "inconclusive" or not leader or not current:
            yield from _inconclusive(found)
            return
        yield from self._too_low(found.scores[leader])
        if replacement := found.decision.replacement:
            yield from _not_safe(found, replacement) if self.fail_on_regression else ()
            return
        for id in found.field if self.fail_on_regression else ():
            if gap(found.grid[current.id], found.grid[id]).proven():
                name = found.contestants[id].label
                yield _("{name} is proven worse than {base}.", name=name, base=current.label)
        yield from _broken(found) if self.fail_on_regression else ()

    def _of_training(self, training: Training) -> Iterator[str]:
        if training.outcome in WITHOUT_RESULT:
            yield training_sentences.headline(training)
        elif self.fail_on_regression and _not_as_good(training):
            yield _("The result is not shown to be within the margin.")
        elif held := training.holdout:
            kept = training.outcome == "keep"
            yield from self._too_low(held.current_score if kept else held.champion_score)
            strict = self.fail_on_regression and not training.goal
            if strict and held.gap.interval and held.gap.interval[1] < 0:
                yield _("The new prompt is proven worse than the original.")
            if strict and training.holdout_results:
                yield from _broken(training.holdout_results)
        elif training.holdout_run:
            yield from _inconclusive(results.run(training.holdout_run.id).results)
        elif (last := results.run(training.rounds[-1].run_id).results).lacking:
            yield from _inconclusive(last)
        else:
            yield from self._too_low(training.rounds[-1].score)


def _not_as_good(training: Training) -> bool:
    """With a margin, passing takes proof."""
    found = training.holdout.replacement if training.holdout else None
    in_question = training.goal and has_champion(training.rounds, training.goal)
    return bool(in_question) and not (found and found.outcome == "safe")


def _broken(found: Results) -> Iterator[str]:
    for id, changes in found.regressions.items():
        name = found.contestants[id].label
        if broken := changes.of("broken"):
            yield ngettext(
                "{name} broke {n} scenario: {which}.",
                "{name} broke {n} scenarios: {which}.",
                len(broken),
                name=name,
                which=_numbers(broken),
            )
        elif worse := changes.of("worse"):
            yield _(
                "{name} looks worse on scenarios that could not be asked again: {which}.",
                name=name,
                which=_numbers(worse),
            )


def _numbers(positions: list[int]) -> str:
    shown = ", ".join(str(at + 1) for at in positions[:_MOST_NAMED])
    return shown + "…" * (len(positions) > _MOST_NAMED)


def _not_safe(found: Results, replacement: Replacement) -> Iterator[str]:
    """With a margin, passing takes proof: a switch, or every candidate within it."""
    for one in () if replacement.recommended else replacement.candidates:
        if one.outcome != "safe":
            yield _(
                "{name} is not shown to be a safe replacement for {base}.",
                name=found.contestants[one.id].label,
                base=found.contestants[replacement.current].label,
            )


def _inconclusive(found: Results) -> list[str]:
    return [
        _("Inconclusive: too many verdicts are missing."),
        *sentences.gaps(found, found.lacking),
    ]
