"""Why a contestant fails, in the words that every door shows."""

from arena_core.formats.failures.breakdown import Breakdown, Contrast
from arena_core.i18n import _, money, ngettext, number
from arena_core.scoring.failures import FEWEST_TO_ACCUSE
from arena_core.scoring.results import Results

_FEW = 3
_MOST_BAD_SHARE = 0.25  # of the scenarios: a test seldom has more bad references


def headline(found: Breakdown) -> str:
    name, graded = found.contestant.label, number(found.graded)
    if not found.graded:
        return _("{name} has no verdict yet.", name=name)
    if not found.failed:
        return _("{name} has no failure. Answers graded: {graded}.", name=name, graded=graded)
    return _(
        "{name} failed {n} of {graded} graded answers, wholly or in part.",
        name=name,
        n=number(len(found.failed)),
        graded=graded,
    )


def stale() -> str:
    return _(
        "The grades have changed since these causes were written. The counts are of today's "
        "failures; explain again to bring the causes up to date."
    )


def notes(found: Breakdown) -> list[str]:
    said = [stale()] if found.stale else []
    if missing := found.report.results.gaps[found.contestant.id].missing:
        said.append(
            ngettext(
                "{n} missing verdict is a gap, not a failure.",
                "{n} missing verdicts are gaps, not failures.",
                missing,
            )
        )
    if explanation := found.explanation:
        said.append(
            _(
                "{model} named the causes and assigned each failure, for {cost}. It can be wrong, "
                "so read the examples.",
                model=explanation.subject.model,
                cost=money(found.cost_usd),
            )
        )
        if explanation.job.simulated:
            said.append(_("These causes are simulated."))
    return said


def contrast(found: Contrast) -> str:
    name, count = found.rival.label, len(found.scenarios)
    if found.proven:
        return ngettext(
            "The winner, {name}, resolved {n} scenario that this one failed.",
            "The winner, {name}, resolved {n} scenarios that this one failed.",
            count,
            name=name,
        )
    return ngettext(
        "The leader, {name}, which is no proven winner, resolved {n} scenario that this one "
        "failed.",
        "The leader, {name}, which is no proven winner, resolved {n} scenarios that this one "
        "failed.",
        count,
        name=name,
    )


def failed_by_all(results: Results, count: int) -> str:
    if len(results.field) < 2:
        return _("With one contestant, a bad reference cannot be told from a bad answer.")
    if not count:
        return _("No scenario got a wrong answer from everyone.")
    found = ngettext("Everyone failed {n} scenario.", "Everyone failed {n} scenarios.", count)
    if len(results.field) < FEWEST_TO_ACCUSE:
        return f"{found} " + _("Two contestants are too few for that to mean a bad reference.")
    said = [found, _("The reference, rubric or check is likely to be wrong: read it first.")]
    if count > max(_FEW, _MOST_BAD_SHARE * len(results.distinct)):
        said.append(_("With so many, though, the contestants may all lack what the test needs."))
    elif len({results.contestants[id].model_id for id in results.field}) == 1:
        said.append(_("They all use one model, though, which may just not know the answer."))
    return " ".join(said)
