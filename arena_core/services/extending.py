"""Adding scenarios or a contestant to a run that has ended, priced before anything is bought."""

from dataclasses import dataclass, replace
from functools import partial

from arena_core.domain.contestant import RECORDED, CompetitorConfig, Contestant, ManualVariant
from arena_core.domain.usage import EXTENDED
from arena_core.engine import runner
from arena_core.engine.estimating import reuse_estimate
from arena_core.engine.estimating.estimate import WRITTEN_ONCE, estimate_extension
from arena_core.engine.prices import Bill
from arena_core.errors import Conflict, InvalidInput
from arena_core.formats.config import RunConfig
from arena_core.i18n import _, ngettext
from arena_core.services import effects, gradable, jobs, planning, runs
from arena_core.services.jobs import Job
from arena_core.services.planning import Plan
from arena_core.store import choices, costs, reports, run_rows
from arena_core.store.database import reading


@dataclass(frozen=True)
class Offer:
    job: Job
    plan: Plan  # its estimate is of the addition alone
    more_scenarios: int

    def start(self, cleared: Plan) -> Job:
        """`cleared` is this offer's plan, as the preflight left it."""
        if not self.more_scenarios:
            return runs.again(self.job, cleared)
        once = choices.TOPPED_UP.row(self.job.id, self.more_scenarios)
        return runs.again(self.job, cleared, once)


def settling(id: str, key: str | None = None) -> Offer:
    """The scenarios that would probably settle an undecided run. A run gets this once."""
    job = runs.own(id)
    with reading() as db:
        more = jobs.can_extend(job) and reports.results_of(db, job).decision.more_scenarios
    if not more:
        raise Conflict(_("More scenarios would not settle this run, or were already added."))
    before = runs.config_of(job.id)
    total = before.scenario_count + more
    if any(one.model_id.startswith(RECORDED) for one in before.experiment.contestants):
        raise Conflict(
            _(
                "About {n} more scenarios would settle it, and new ones would have no recorded "
                "answer. Run it again with more of your own cases.",
                n=more,
            )
        )
    if not before.datagen_model_id:
        raise Conflict(
            _(
                "About {n} more scenarios would settle it, and this run has no model to write "
                "them. Run it again with more of your own cases.",
                n=more,
            )
        )
    if not (before.judge_model_ids or before.checks or before.criteria):
        raise Conflict(
            _(
                "About {n} more scenarios would settle it, and this run has no judge to grade "
                "generated ones. Run it again with more of your own cases.",
                n=more,
            )
        )
    # Where scenarios were generated before, their requests must stay as they were.
    like_given = before.like_given or not before.to_generate
    config = before.changed(
        custom_stages=None, scenario_seed=before.given, stages=total, like_given=like_given
    )
    gradable.require(config)
    offer = _offer(job, config, key, more)
    warnings = [_who_writes(config, more), *offer.plan.warnings]
    return replace(offer, plan=replace(offer.plan, warnings=warnings))


def _who_writes(config: RunConfig, more: int) -> str:
    if config.like_given:
        return ngettext(
            "{model} will generate {n} scenario, with your {given} as examples.",
            "{model} will generate {n} scenarios, with your {given} as examples.",
            more,
            model=config.datagen_model_id,
            given=len(config.given),
        )
    return ngettext(
        "{model} will generate {n} scenario from the theme.",
        "{model} will generate {n} scenarios from the theme.",
        more,
        model=config.datagen_model_id,
    )


def adding(id: str, newcomer: CompetitorConfig | ManualVariant, key: str | None = None) -> Offer:
    """One more contestant: a model, or a prompt in a prompt test."""
    job = runs.own(id)
    before = runs.config_of(job.id)
    _refuse_unequal(job, before)
    offer = _offer(job, _with_contestant(before, newcomer), key, 0)
    effects.refuse_twins(offer.plan.config, offer.plan.gateway.models, last_only=True)
    return offer


def _refuse_unequal(job: Job, config: RunConfig) -> None:
    if config.mode != "compare" or not config.base:
        return
    with reading() as db:
        if choices.FIRST_RELEASE.of(db, job.id):
            raise Conflict(
                _(
                    "An earlier release gave this run's contestants no prompt, and a newcomer "
                    "would get it. Run it again with all of them."
                )
            )


def _with_contestant(config: RunConfig, newcomer: CompetitorConfig | ManualVariant) -> RunConfig:
    if config.mode == "variation" and isinstance(newcomer, ManualVariant):
        return config.changed(manual_variants=[*(config.manual_variants or ()), newcomer])
    if config.mode != "compare" or isinstance(newcomer, ManualVariant):
        raise InvalidInput(_("Add a model to a comparison, or a prompt to a prompt test."))
    if config.competitor_configs:
        return config.changed(competitor_configs=[*config.competitor_configs, newcomer])
    if newcomer != CompetitorConfig(model_id=newcomer.model_id):
        raise InvalidInput(_("This run compares models with the same settings for all."))
    models = [*(config.competitor_model_ids or ()), newcomer.model_id]
    return config.changed(competitor_model_ids=models)


def _offer(job: Job, config: RunConfig, key: str | None, more: int) -> Offer:
    with reading() as db:
        gradebook, spent = run_rows.gradebook(db, job.id), costs.committed(db, job.id)
        if gradebook.approved or choices.SAMPLES.of(db, job.id):
            raise Conflict(_("A suite's run has one contestant. Check the suite with another."))
    known = {contestant.id for contestant in gradebook.contestants}
    gone = {*gradebook.left_after, *gradebook.set_aside}
    alive = [one for one in gradebook.contestants if one.id not in gone]
    whole = planning.priced(config, key)
    newcomers = [one for one in whole.experiment.contestants if one.id not in known]
    played = {one.position for one in gradebook.scenarios}
    bill = estimate_extension(
        whole.experiment, whole.gateway.models, alive, newcomers, more, len(played)
    )
    spared = runner.call(_spared(whole, played, alive, newcomers))
    plan = planning.repriced(whole, bill, EXTENDED, spared)
    return Offer(job, replace(plan, spent_usd=spent, budget_stated=False), more)


async def _spared(
    whole: Plan, played: set[int], field: list[Contestant], newcomers: list[Contestant]
) -> Bill:
    rehearse = partial(reuse_estimate.spared, whole.experiment, whole.gateway)
    given = range(len(whole.experiment.given))
    bill = await rehearse([at for at in given if at not in played], [*field, *newcomers])
    theirs = await rehearse([at for at in given if at in played], newcomers)
    return bill.add(theirs.without(WRITTEN_ONCE))
