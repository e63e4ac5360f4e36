"""Having a model group a contestant's failures into causes, priced beforehand."""

from dataclasses import dataclass, replace

from pydantic import Field, PositiveFloat

from arena_core.domain.base import Model, Name
from arena_core.domain.causes import MOST_CAUSES
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.wording import current_wording
from arena_core.engine.authors.causes import Analyst
from arena_core.engine.side_jobs.explaining import PAIRS, Inquiry, drawn
from arena_core.errors import Conflict, InvalidInput
from arena_core.formats.config import RunConfig
from arena_core.i18n import _, language
from arena_core.scoring.failures import graded
from arena_core.services import errands, failures, jobs, runs
from arena_core.services.failures import Breakdown
from arena_core.services.jobs import Job
from arena_core.store import costs
from arena_core.store.database import reading
from arena_core.store.explanations import Explanation, Subject


class Wanted(Model):
    """What an explanation and a fix both take."""

    contestant: Name | None = Field(None, description="An id or a label; by default the leader.")
    budget_usd: PositiveFloat | None = None
    no_budget: bool = False


class Asked(Wanted):
    model: Name | None = Field(None, description="By default, the run's first judge.")
    again: bool = Field(False, description="Buy new causes, though the stored ones are current.")


@dataclass(frozen=True)
class Offer:
    run: Job
    contestant: str
    plan: errands.Plan
    inquiry: Inquiry
    resumed: Job | None  # the explanation that it completes

    def start(self, cleared: errands.Plan) -> Job:
        """`cleared` is this offer's plan, as the preflight left it."""
        work, about = self.inquiry.work, self.contestant
        return errands.start(self.run, cleared, work, "explanation", about, self.resumed)


def usual_model(found: Breakdown, config: RunConfig) -> str | None:
    """One that has already been shown this run's text, if there is any."""
    earlier = found.explanation.subject.model if found.explanation else None
    staff = [earlier, *config.experiment.staff, *config.experiment.tested_models]
    return next(filter(None, staff), None)


def model_for(found: Breakdown, config: RunConfig, named: str | None) -> str:
    if not (model := named or usual_model(found, config)):
        raise InvalidInput.at({"model": _("is required, as this run has no judge")})
    return model


def has_ended(run: Job) -> bool:
    """A training's runs are read only once the whole training has ended."""
    return jobs.get(run.owner_id).status != "running"


def offer(found: Breakdown, asked: Asked, key: str | None = None) -> Offer | None:
    """None if there is nothing to buy. One that stopped short is completed, not bought again."""
    run, contestant = found.report.job, found.contestant
    if not has_ended(run):
        raise Conflict(_("It is still running. Its failures can be explained when it ends."))
    if found.running:
        raise Conflict(_("Its failures are already being explained."))
    if not (answered := [one.key for one in found.failed if not one.failed]):
        return None
    config = runs.config_of(run.id)
    rival = found.contrast.rival.id if found.contrast else None
    subject = Subject(model_for(found, config, asked.model), language(), found.grades, rival)
    kept = None if asked.again else _still_good(found, subject)
    to_assign = found.unsettled if kept else answered
    own, theirs = ([], []) if kept and kept.differences is not None else _pairs(found, answered)
    if not (to_assign or own):
        return None
    keys = [*to_assign, *own, *theirs]
    cases = dict(zip(keys, failures.cases(found.report, config, keys), strict=True))
    rules = config.experiment.standard.house_rules
    inquiry = Inquiry(
        subject,
        Analyst(current_wording(), subject.model, language(), contestant.system_prompt, rules),
        causes=kept.causes if kept else None,
        most_causes=MOST_CAUSES - sum(group.by_code for group in found.groups),
        cases=[cases[one] for one in to_assign],
        pairs=[(cases[one], cases[other]) for one, other in zip(own, theirs, strict=True)],
    )
    plan = errands.priced(config, subject.model, key, inquiry.price)
    if kept:
        with reading() as db:
            plan = replace(plan, spent_usd=costs.committed(db, kept.job.id))
    plan = errands.with_room_for(plan, inquiry.largest()).allowing(asked.budget_usd)
    return Offer(run, contestant.id, plan, inquiry, kept.job if kept else None)


def _still_good(found: Breakdown, subject: Subject) -> Explanation | None:
    explanation = found.explanation
    return explanation if explanation and explanation.subject == subject else None


def _pairs(found: Breakdown, answered: list[TrialKey]) -> tuple[list[TrialKey], list[TrialKey]]:
    """A few of its failures, and the rival's trials of the same scenarios."""
    if not (contrast := found.contrast):
        return [], []
    own = {key[0]: key for key in answered}
    theirs = {one.scenario: one.key for one in graded(found.report.results, contrast.rival.id)}
    chosen = drawn([at for at in contrast.scenarios if at in own], PAIRS)
    return [own[at] for at in chosen], [theirs[at] for at in chosen]


def cancel(found: Breakdown) -> Job:
    """What was read is kept."""
    if not found.attempt:
        raise Conflict(_("It is not running."))
    return jobs.cancel(found.attempt.id)
