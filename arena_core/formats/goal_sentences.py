"""Whether a training found something as good that is shorter or cheaper, in plain words."""

from collections.abc import Iterator

from arena_core.domain.goal import Goal
from arena_core.formats import replacing
from arena_core.i18n import _, money, number
from arena_core.scoring.decision import Candidate
from arena_core.scoring.results import Results
from arena_core.scoring.training import Holdout
from arena_core.store.trainings import Training


def headline(training: Training, goal: Goal) -> str:
    """Of a training that recommends a prompt."""
    found = training.holdout.replacement if training.holdout else None
    if found and training.outcome == "confirmed":
        quality = replacing.quality(found)
        if goal.aim == "cheaper":
            return _("Switch to {name}: {quality}, and cheaper.", name=goal.model, quality=quality)
        return _("Ship it: the prompt is shorter, and {quality}.", quality=quality)
    if goal.aim == "cheaper":
        if training.outcome == "keep":
            return _("Keep the original prompt, on {name}.", name=goal.current_model)
        return _("Not proven: {name} is not shown to be as good and cheaper.", name=goal.model)
    if training.outcome == "keep":
        return _("Keep the original.")
    return _("Not proven: the shorter prompt is not shown to be as good.")


def evidence(training: Training, goal: Goal) -> Iterator[str]:
    holdout, held = training.holdout, training.holdout_results
    if holdout and held and holdout.replacement:
        yield _scores(goal, holdout)
        yield _worst_case(goal, holdout.replacement)
        yield from _saving(holdout.replacement, held)
    elif training.outcome == "keep":
        yield _("No shorter prompt did as well as the original.")
    elif training.held_out:
        yield _("The held-out scenarios have not all been judged yet. Resume to finish.")
    else:
        yield _("There were too few scenarios to hold any out, so nothing shows it is as good.")
    if training.best_prompt != training.base:
        yield _(
            "The new prompt has {new} characters, and the original {old}.",
            new=number(len(training.best_prompt or "")),
            old=number(len(training.base or "")),
        )
    elif goal.aim == "cheaper":
        yield _("No rewrite helped {name}, so it ran with the original prompt.", name=goal.model)


def names(goal: Goal | None) -> tuple[str, str]:
    """Of the two that a holdout compares: the one in use, and the result."""
    if goal and goal.aim == "cheaper":
        return goal.current_model, goal.model
    return _("Original prompt"), _("New prompt")


def _scores(goal: Goal, holdout: Holdout) -> str:
    facts = {
        "n": number(holdout.gap.n),
        "new": number(holdout.champion_score, 1),
        "old": number(holdout.current_score, 1),
    }
    if goal.aim == "cheaper":
        return _(
            "On {n} scenarios that the training never saw, {model} scored {new}, and {current} "
            "with the original prompt {old}.",
            model=goal.model,
            current=goal.current_model,
            **facts,
        )
    return _(
        "On {n} scenarios that the training never saw, the shorter prompt scored {new} and the "
        "original {old}.",
        **facts,
    )


def _worst_case(goal: Goal, found: Candidate) -> str:
    if found.worst_case_pp is None:
        return _("Those are too few scenarios to show anything.")
    facts = {
        "worst": replacing.signed(found.worst_case_pp),
        "margin": replacing.points(goal.margin),
    }
    if found.outcome == "safe":
        return _("At worst it differs by {worst} points, within the margin of {margin}.", **facts)
    return _(
        "At worst it differs by {worst} points, so it is not shown to be within the margin of "
        "{margin}.",
        **facts,
    )


def _saving(found: Candidate, held: Results) -> Iterator[str]:
    saving, prices = found.saving_per_thousand_usd, held.gradebook.money
    if saving is None:
        yield _("The cost of its answers is not known, so neither is the saving.")
    elif found.cheaper:
        yield _(
            "It saves {usd} per 1,000 answers: {monthly} on {n} a month.",
            usd=money(saving),
            monthly=replacing.monthly(saving, prices),
            n=number(prices.monthly_answers),
        )
    elif saving < 0:
        yield _("It cost {usd} more per 1,000 answers.", usd=money(-saving))
    else:
        yield _("It saved {usd} per 1,000 answers, which may be luck.", usd=money(saving))
