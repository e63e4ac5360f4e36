"""Results as a person reads them in a terminal."""

from typing import TYPE_CHECKING

from arena_core.cli import output
from arena_core.domain.call import ROLE_LABEL
from arena_core.formats import estimates
from arena_core.i18n import _, money
from arena_core.services import jobs
from arena_core.services.jobs import Job
from arena_core.settings import settings

if TYPE_CHECKING:
    from arena_core.engine.estimating.estimate import Estimate


def link(job: Job) -> str:
    return f"http://127.0.0.1:{settings().benchmark_port}/{job.kind}?id={job.id}"


def price_range(found: "Estimate") -> str:
    usd = {"point": money(found.point), "low": money(found.low), "high": money(found.high)}
    return _("Estimated cost: {point} (from {low} to {high}).", **usd)


def estimate(found: "Estimate") -> None:
    rows = [(_(ROLE_LABEL[role]), money(usd)) for role, usd in found.by_role.items() if usd]
    output.table((_("Step"), _("Cost")), rows, right=[1])
    output.say()
    output.say(price_range(found), bold=True)
    output.say(estimates.rests_on(found.basis))
    output.say(_("A budget of {usd} should cover it.", usd=money(found.suggested_budget)))
    if found.paces:
        output.say(f"{estimates.both_paces(found.paces)} {estimates.pace_caveat(found.most)}")
    if unpriced := ", ".join(found.unpriced_model_ids):
        output.say(_("Not counted, for lack of a price: {models}.", models=unpriced), fg="yellow")


def resume_hint(job: Job) -> str | None:
    if not jobs.can_resume(job):
        return None
    more = " --budget USD" if job.stopped_reason == "budget" else ""
    command = f"arena runs resume {job.id}{more}"
    return _("To go on, paying only for what is missing: {command}", command=command)


def outcome(job: Job) -> None:
    from arena_core.services import summary  # late, since a list needs none

    said = summary.of(job)
    output.say(said.title, bold=True)
    output.say()
    output.table(said.columns, said.rows, right=said.numbers)
    if said.criteria:
        output.say()
        output.table(said.criteria[0], said.criteria[1:], right=range(1, len(said.criteria[0])))
    for sentence in said.course:
        output.say(sentence, dim=True)
    if said.headline:
        output.say()
        output.say(said.headline, bold=True, fg="green" if said.good else "yellow")
    for sentence in said.evidence:
        output.say(sentence)
    if said.has_prompt:
        command = f"arena sessions winner {job.id} --prompt-only"
        output.say(_("The prompt to use: {command}", command=command))
    output.say()
    if why := jobs.why_stopped(job):
        output.say(why, fg="yellow")
    for sentence in said.spending:
        output.say(sentence)
    output.say(_("In the app (start it with arena): {link}", link=link(job)))
