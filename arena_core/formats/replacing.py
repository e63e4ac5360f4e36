"""Whether the current contestant can be replaced, in plain words."""

import math

from arena_core.domain.gradebook import Money
from arena_core.i18n import N_, _, money, ngettext, number
from arena_core.scoring.decision import Candidate, Decision, Replacement
from arena_core.scoring.replacement import likely_size, smallest_size
from arena_core.scoring.results import Results

CANDIDATE_LABEL = {"safe": N_("Safe"), "worse": N_("Worse"), "unproven": N_("Not shown")}
_MOST_NAMED = 5
_CENTS_UNDER = 100


def headline(results: Results, decision: Decision, found: Replacement) -> str:
    prices = results.gradebook.money
    if best := next((one for one in found.candidates if one.id == found.recommended), None):
        return _switch(results.contestants[best.id].label, best, prices)
    if found.outcome == "stay":
        return _stay(results, found)
    if safe := next(filter(_safe_at_unknown_cost, found.candidates), None):
        return _(
            "Not shown yet: {name} is {quality}, but it is not known to be cheaper.",
            name=results.contestants[safe.id].label,
            quality=quality(safe),
        )
    if not (more := decision.more_scenarios):
        return _("Not shown yet: keep the current one for now.")
    if not prices.scenario_usd:
        return ngettext(
            "Not shown yet: about {n} more scenario.",
            "Not shown yet: about {n} more scenarios.",
            more,
        )
    return ngettext(
        "Not shown yet: about {n} more scenario, for {cost}.",
        "Not shown yet: about {n} more scenarios, for {cost}.",
        more,
        cost=money(more * prices.scenario_usd),
    )


def _stay(results: Results, found: Replacement) -> str:
    """With the reason, if it is short: a bare "keep" reads as if the other had got worse."""
    safe = [one for one in found.candidates if one.outcome == "safe"]
    only = (safe or found.candidates)[0]
    name = results.contestants[only.id].label
    if safe:
        return _(
            "Keep the current one: {name} is {quality}, but neither cheaper nor better.",
            name=name,
            quality=quality(only),
        )
    if len(found.candidates) == 1 and only.outcome == "worse":
        return _("Keep the current one: {name} is proven worse.", name=name)
    return _("Keep the current one.")


def _safe_at_unknown_cost(one: Candidate) -> bool:
    return one.outcome == "safe" and one.saving_per_thousand_usd is None


def _switch(name: str, one: Candidate, prices: Money) -> str:
    facts = {"name": name, "quality": quality(one)}
    saving = one.saving_per_thousand_usd or 0
    if one.cheaper:
        amount = monthly(saving, prices)
        return _(
            "Switch to {name}: {quality}, and {amount} a month cheaper.", **facts, amount=amount
        )
    if saving < 0:
        amount = monthly(-saving, prices)
        return _("Switch to {name}: {quality}, for {amount} a month more.", **facts, amount=amount)
    return _("Switch to {name}: {quality}.", **facts)


def quality(one: Candidate) -> str:
    if one.better:
        return _("proven better")
    # Rounded against the candidate: the worst case is a promise.
    behind = math.ceil(-(one.worst_case_pp or 0))
    if behind <= 0:
        return _("at worst as good")
    return ngettext("at worst {n} point behind", "at worst {n} points behind", behind)


def monthly(per_thousand_usd: float, prices: Money) -> str:
    amount = per_thousand_usd * prices.monthly_answers / 1000 * (prices.brl_rate or 1)
    symbol = "R$" if prices.brl_rate else "US$"
    return money(amount, symbol) if amount < _CENTS_UNDER else f"{symbol} {number(amount)}"


def points(value: float) -> str:
    return number(value, int(value % 1 > 0))


def evidence(results: Results, found: Replacement) -> list[str]:
    said = [
        _(
            "The current one, {name}, scores {score}. The margin is {margin} points.",
            name=results.contestants[found.current].label,
            score=number(results.scores[found.current], 1),
            margin=points(found.margin),
        )
    ]
    first = sorted(found.candidates, key=lambda one: one.id != found.recommended)
    for one in first[:_MOST_NAMED]:
        said += _candidate(results, one)
    if any(one.id == found.recommended and one.saving_per_thousand_usd for one in first):
        volume = number(results.gradebook.money.monthly_answers)
        if results.has_turns:
            said.append(_("A month is {n} conversations like these.", n=volume))
        else:
            said.append(_("A month is {n} answers like these.", n=volume))
    if not any(results.scores.values()):
        return [*said, _("No answer was acceptable, so none of them should be shipped.")]
    return said + _what_next(results, found)


def _candidate(results: Results, one: Candidate) -> list[str]:
    name = results.contestants[one.id].label
    if one.worst_case_pp is None:
        return [_("{name} met too few scenarios to show anything.", name=name)]
    figures = _(
        "{name} differs from it by {mean} points, and at worst by {worst}, on {n} scenarios.",
        name=name,
        mean=signed(one.mean_diff_pp),
        worst=signed(one.worst_case_pp),
        n=number(one.n),
    )
    if one.id in results.vetoed:
        return [figures, _("It broke a veto, so it cannot be safe.")]
    if one.outcome == "worse":
        return [figures, _("It is proven behind, and not shown to be within the margin.")]
    if one.outcome == "safe" and not (one.cheaper or one.better):
        return [figures, _("It is within the margin, but not shown to be cheaper or better.")]
    return [figures]


def signed(value: float) -> str:
    return "+" * (value > 0) + number(value, 1)


def _what_next(results: Results, found: Replacement) -> list[str]:
    if found.outcome != "not_shown" or results.decision.more_scenarios:
        return []
    if results.gradebook.stopped:
        return [_("Finish the run before choosing: the rest of it may settle this.")]
    if any(one.id in results.criteria.unsettled for one in found.candidates):
        return []  # what to do about it is said with the vetoes
    if results.undone:
        return [_("Resume to go on with those that left the race.")]
    if results.gradebook.top_up == "asked":
        return [_("None of the extra scenarios was added. Resume to try again.")]
    if results.gradebook.top_up:
        return [_("The extra scenarios did not settle it.")]
    if any(map(_safe_at_unknown_cost, found.candidates)):
        return [_("Compare what each costs you, and switch if it is the cheaper one.")]
    return [_("It is too close for a few hundred more scenarios to settle.")]


def size_notice(scenarios: int, margin: float, candidates: int) -> str | None:
    """Before the run: what its size can show. None if it is large enough."""
    least, likely = smallest_size(margin, candidates), likely_size(margin, candidates)
    facts = {"n": number(scenarios), "margin": points(margin), "likely": number(likely)}
    if scenarios < least:
        return _(
            "With {n} scenarios, not even identical verdicts can be shown to be within {margin} "
            "points of the current one: that takes {least}. An equally good model usually takes "
            "about {likely}.",
            **facts,
            least=number(least),
        )
    if scenarios < likely:
        return _(
            "With {n} scenarios, only a candidate that is better, or nearly always gets the same "
            "verdict, is likely to be shown within {margin} points of the current one. An equally "
            "good model usually takes about {likely}.",
            **facts,
        )
    return None
