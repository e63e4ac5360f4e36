"""What came of teaching a judge, in words."""

from arena_core.i18n import N_, _, money, ngettext, number
from arena_core.scoring.teaching import FEWEST_SCENARIOS, MARGIN, Measure, Outcome

_HEADLINES: dict[Outcome, str] = {
    "better": N_("Recommended: with this change, the judge agrees with people more."),
    "cheaper": N_("Recommended: this judge agrees with people about as much, and costs less."),
    "undiscerning": N_(
        "Not recommended: the labels do not show that it tells good answers from bad ones. "
        "Label more, so that there are enough of both."
    ),
    "unproven": N_("Not recommended: the labels do not show that the change is worth making."),
    "worse": N_("Not recommended: with this change, the judge agrees with people less."),
}


def of_measure(found: Measure, simulated: bool) -> list[str]:
    """The headline first."""
    low, high = (number(end, 0) for end in found.interval or (-100, 100))
    said = [
        _(_HEADLINES[found.outcome]),
        _(
            "Same verdict as people: {before}% before and {after}% after (95% interval of the "
            "change: {low} to {high} points), on {labels} blind labels that taught it nothing.",
            before=number(found.before, 0),
            after=number(found.after, 0),
            low=low,
            high=high,
            labels=number(found.labels),
        ),
    ]
    if found.worst_case_pp is not None and found.worst_case_pp < 0:
        lost = {"lost": number(-found.worst_case_pp, 1), "margin": number(MARGIN, 0)}
        said.append(_("At worst it loses {lost} points; under {margin} is safe.", **lost))
    if (saving := found.saving_per_thousand_usd) and saving > 0:
        said.append(_("It saves {usd} per thousand verdicts.", usd=money(saving)))
    elif saving:
        said.append(_("It costs {usd} more per thousand verdicts.", usd=money(-saving)))
    if found.try_number > 1:
        again = _(
            "This is try {n} on these labels, so it needs stronger proof.", n=found.try_number
        )
        said.append(again)
    if found.more_scenarios:
        more = ngettext(
            "A label that measures on about {n} more scenario would probably settle it.",
            "Labels that measure on about {n} more scenarios would probably settle it.",
            found.more_scenarios,
        )
        said.append(more)
    if simulated:
        said.append(_("This judge is simulated: the result says nothing of real models."))
    return said


def too_few(scenarios: int) -> str:
    """About half of the scenarios are held out."""
    return _(
        "Too few labels to measure a change: it takes blind labels on {needed} held-out "
        "scenarios, and there are {n}. Label answers to about {more} more scenarios; 60 labels "
        "in all give a good test.",
        needed=FEWEST_SCENARIOS,
        n=scenarios,
        more=2 * (FEWEST_SCENARIOS - scenarios),
    )
