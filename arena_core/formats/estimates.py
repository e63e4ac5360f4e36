"""What an estimate rests on, and where a job's cost is heading, in words."""

from arena_core.domain.paces import Pace, Paces
from arena_core.domain.usage import Basis, Span
from arena_core.formats.troubles import span
from arena_core.i18n import _, money, ngettext, number


def rests_on(basis: Basis) -> str:
    if not basis.jobs:
        return _("From list prices and typical lengths. The range narrows as you run more.")
    said = [
        ngettext(
            "From list prices and the lengths of {calls} calls in {n} earlier job.",
            "From list prices and the lengths of {calls} calls in {n} earlier jobs.",
            basis.jobs,
            calls=number(basis.calls),
        )
    ]
    if not basis.same_work:
        said.append(_("None had both these scenarios and these prompts, so the range is wider."))
    if basis.unseen_model_ids:
        names = ", ".join(basis.unseen_model_ids)
        said.append(_("Not yet seen in this role and think level: {models}.", models=names))
    return " ".join(said)


def so_far(spent_usd: float, final: Span | None) -> str:
    """For a progress bar."""
    if not final:
        return money(spent_usd)
    return _("{spent} of about {final}", spent=money(spent_usd), final=money(final.likely))


def takes(pace: Pace) -> str:
    return _("about {usd} and {time}", usd=money(pace.usd), time=span(pace.seconds))


def both_paces(paces: Paces) -> str:
    return _(
        "Fast, the default: {fast}. With --thrifty: {thrifty}.",
        fast=takes(paces.fast),
        thrifty=takes(paces.thrifty),
    )


def pace_caveat(most_usd: float) -> str:
    return _(
        "The result is the same. Times are for models of typical speed, with no rate limit. "
        "On a budget under {usd}, it may run thriftily either way.",
        usd=money(most_usd),
    )


def heading_for(final: Span) -> str:
    return _(
        "Heading for {likely} in all ({low} to {high})",
        **{name: money(usd) for name, usd in final._asdict().items()},
    )
