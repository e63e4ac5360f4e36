"""Why calls failed or wait, and what to do about it, in the reader's language."""

from datetime import timedelta

from arena_core.domain.call import again, next_step
from arena_core.domain.stops import REASONS
from arena_core.formats import sentences
from arena_core.formats.stages import Json, compact
from arena_core.i18n import _, locale, number
from arena_core.store.calls import Slowdown, Trouble
from arena_core.store.outages import ACCOUNT


def sentence(trouble: Trouble, resumable: bool = True) -> str:
    cause = sentences.failure(trouble.kind, trouble.detail).rstrip(".")
    said = f"{trouble.model}: {cause}. {next_step(trouble.kind, resumable)}"
    if trouble.replacement:
        said += " " + _("{model} could take its place.", model=trouble.replacement)
    return said


def wire(trouble: Trouble) -> Json:
    return compact(
        modelId=trouble.model,
        failure=trouble.kind,
        message=sentence(trouble),
        replacementModelId=trouble.replacement,
    )


def why_down(trouble: Trouble, resumable: bool) -> str:
    """While the job still runs."""
    if trouble.kind in ACCOUNT:
        stopping = _("It stops once the calls under way have ended.")
        return f"{_(REASONS[trouble.kind])} {stopping} {next_step(trouble.kind, resumable)}"
    return _(
        "Calls to {model} are failing. {cause}. They are being tried again, and nothing that was "
        "paid for is lost. Check the connection, or cancel and {again} later.",
        again=again(resumable),
        model=trouble.model,
        cause=sentences.failure(trouble.kind, trouble.detail).rstrip("."),
    )


def why_slow(slow: Slowdown) -> str:
    return _(
        "The provider allows this account {n} calls a minute on {model}, as it does with new "
        "accounts and free models. Calls wait their turn, and none is lost. Time left: {time} "
        "or more.",
        n=number(slow.calls_per_minute),
        model=slow.model,
        time=span(slow.seconds_left),
    )


def span(seconds: float) -> str:
    from babel.dates import format_timedelta

    return format_timedelta(timedelta(seconds=max(1, seconds)), threshold=1.5, locale=locale())
