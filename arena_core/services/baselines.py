"""Making a suite, approving a run and adding a scenario. Each buys the samples that the approved
contestant lacks, and does so now: by the time of a check, its provider may have changed it."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from pydantic import Field
from sqlmodel import Session

from arena_core.domain.base import Model, Name
from arena_core.domain.contestant import RECORDED, Contestant
from arena_core.domain.scenario import Scenario
from arena_core.domain.usage import EXTENDED, SAMPLED
from arena_core.domain.wording import Wording, current_wording
from arena_core.engine.estimating.estimate import estimate_trials
from arena_core.errors import Conflict, InvalidInput, NotFound, Vetoed
from arena_core.formats.config import RunConfig, usage
from arena_core.i18n import _
from arena_core.scoring.changes import samples_needed
from arena_core.services import (
    field,
    gradable,
    jobs,
    planning,
    results,
    runs,
    scenario_sets,
    suites,
)
from arena_core.services.jobs import Job
from arena_core.services.planning import Plan
from arena_core.store import audit, choices, costs, run_rows
from arena_core.store import jobs as stored_jobs
from arena_core.store import suites as stored
from arena_core.store.database import reading
from arena_core.store.tables import ApprovalRow, SuiteRow

_NAME_CHARS = 170  # of a suite's, in that of its runs


@dataclass(frozen=True)
class Offer:
    plan: Plan
    start: Callable[[Plan], Job]  # takes the plan as the preflight left it


class _Typed(Model):
    name: Name
    note: str | None = Field(default=None, max_length=2000)


@dataclass(frozen=True)
class _Source:
    """A contestant of a finished run or training."""

    job: Job
    config: RunConfig
    wording: Wording
    contestant: Contestant
    scenarios: dict[int, Scenario]
    answered: frozenset[int] = frozenset()  # scenarios whose answers can serve as samples
    graded_alone: bool = False
    vetoed: bool = False


def creating(
    name: str, run_id: str, contestant: str | None = None, key: str | None = None
) -> Offer:
    """With no contestant named: the one that the run's headline speaks for, or the champion."""
    name = _Typed.parse({"name": " ".join(name.split())}).name
    taken = Conflict(_('A suite named "{name}" already exists.', name=name))
    if suites.exists(name):
        raise taken
    source = _source(run_id, contestant)
    scenarios = {one.identity: one.changed(answers=None) for one in source.scenarios.values()}
    config = alone(source.config, source.contestant, list(scenarios.values()))
    set_id = scenario_sets.largest_among(list(source.scenarios.values()))

    def record(db: Session, baseline_id: str) -> None:
        if stored.find(db, name):
            raise taken
        row = SuiteRow(
            id=str(uuid.uuid4()), key=stored.key_of(name), name=name, baseline_id=baseline_id
        )
        db.add(row)
        db.flush()
        _record_approval(db, row, source.job, None, set_id)

    return _sampling(name, config, source.wording, source, record, key)


def approving(
    name: str,
    run_id: str,
    note: str | None = None,
    contestant: str | None = None,
    key: str | None = None,
) -> Offer:
    """Any run with some of the suite's scenarios will do. The suite's standard stays."""
    suite = suites.get(name)
    note = _Typed.parse({"name": suite.name, "note": (note or "").strip() or None}).note
    pinned, source = suites.pinned(suite), _source(run_id, contestant)
    if source.vetoed:
        raise Vetoed(_("It broke a veto, so it cannot be approved."))
    asked = {one.fingerprint for one in source.scenarios.values()}
    if asked.isdisjoint(one.fingerprint for one in pinned.config.given):
        raise Conflict(_("That run has none of this suite's scenarios."))

    def record(db: Session, baseline_id: str) -> None:
        row = stored.get(db, suite.id)
        size = stored_jobs.get(db, row.baseline_id).planned_scenarios
        if (row.baseline_id, size) != (suite.baseline.id, suite.scenarios):
            raise Conflict(_("Someone else has just changed this suite."))
        set_id, row.baseline_id = choices.SOURCE_SET.of(db, row.baseline_id), baseline_id
        _record_approval(db, row, source.job, note, set_id)

    config = alone(pinned.config, source.contestant, pinned.config.given)
    return _sampling(suite.name, config, pinned.wording, source, record, key)


def adding(name: str, run_id: str, position: int, key: str | None = None) -> Offer:
    """A scenario of any run. It goes last, so the others keep their places and their history."""
    suite, run = suites.get(name), jobs.get(run_id, "run")
    with reading() as db:
        scenario = run_rows.scenarios(db, run.id).get(position)
        spent = costs.committed(db, suite.baseline.id)
    if not scenario:
        raise NotFound(_("That run has no scenario {n}.", n=position + 1))
    config, theirs = suites.pinned(suite).config, runs.config_of(run.id)
    if theirs.compliance and theirs.compliance != config.compliance:
        raise Conflict(_("That run is under LGPD rules that this suite is not under."))
    if theirs.tools and theirs.tools != config.tools:
        tools = {tool.name: tool for tool in (*theirs.tools, *(scenario.tools or ()))}
        scenario = scenario.changed(tools=list(tools.values()))
    if any(_same_test(scenario, one) for one in config.given):
        raise Conflict(_("The suite already has this scenario."))
    scenarios = [*config.given, scenario.changed(answers=None)]
    config = config.changed(custom_stages=scenarios, stages=len(scenarios))
    gradable.require(config)
    plan = priced(suite.name, config, key)
    only = replace(plan.experiment, given=(scenarios[-1],))
    bill = estimate_trials(only, plan.gateway.models, samples_needed(len(scenarios)))
    plan = replace(planning.repriced(plan, bill, EXTENDED), spent_usd=spent, warnings=[])
    return Offer(plan, lambda cleared: runs.again(suite.baseline, cleared))


def priced(name: str, config: RunConfig, key: str | None) -> Plan:
    """A run of the suite. A model that is gone is refused here, before anything changes."""
    try:
        return planning.priced(config, key)
    except InvalidInput as error:
        said = _('The suite "{name}" cannot be run. {problem}', name=name, problem=error)
        raise InvalidInput(said, error.fields) from None


def _record_approval(
    db: Session, suite: SuiteRow, run: Job, note: str | None, set_id: str | None
) -> None:
    approved = run.owner_id
    if set_id:
        db.add(choices.SOURCE_SET.row(suite.baseline_id, set_id))
    audit.record(db, "suite.approved", suite.id, suite.name, approved)
    db.add(
        ApprovalRow(baseline_id=suite.baseline_id, suite_id=suite.id, run_id=approved, note=note)
    )


def _same_test(new: Scenario, held: Scenario) -> bool:
    """Two runs write different references for one scenario."""
    return new.changed(reference=held.reference).identity == held.identity


def _source(run_id: str, wanted: str | None) -> _Source:
    job = jobs.get(run_id)
    if job.kind not in ("run", "training") or job.status != "finished":
        raise Conflict(_("Only a finished run or training can be approved."))
    config = runs.config_of(job.id)
    with reading() as db:
        written = run_rows.scenarios(db, job.id)
        wording = choices.WORDING.of(db, job.owner_id) or current_wording()
        asked_otherwise = job.imported or choices.FIRST_RELEASE.of(db, job.owner_id)
    if job.kind == "training":
        # Its champion was chosen for its answers, so they would flatter it.
        return _Source(job, config, wording, _champion(job, config, wanted), written)
    found = results.run(job.id).results
    one = field.chosen(found, wanted)
    if one.model_id.startswith(RECORDED):
        raise Conflict(_("Recorded answers cannot be asked again. Choose another contestant."))
    given = {} if job.training_id else dict(enumerate(config.given))  # a race may end before them
    answered = (trial.scenario for trial in found.stored.trials if trial.contestant == one.id)
    side_by_side = any(played.orders for played in found.stored.scenarios)
    return _Source(
        job=job,
        config=config,
        wording=wording,
        contestant=one,
        scenarios=dict(sorted((given | written).items())),
        answered=frozenset(() if asked_otherwise or job.training_id else answered),
        graded_alone=len(found.contestants) == 1 or not side_by_side,
        vetoed=one.id in found.criteria.barred,
    )


def _champion(job: Job, config: RunConfig, wanted: str | None) -> Contestant:
    training, rewriting = results.training(job.id)[0], config.experiment.strategy.rewriting
    prompts = {"champion": training.champion_prompt, "original": training.base}
    if (wanted or "champion") not in prompts:
        names = ", ".join(prompts)
        problem = _("must name one of the contestants: {names}", names=names)
        raise InvalidInput.at({"contestant": problem})
    if not (rewriting and (prompt := prompts[wanted or "champion"])):
        raise Conflict(_("This training has no prompt to recommend."))
    today = config.contestant_model_id
    model = today if wanted == "original" else training.champion_model or today
    return rewriting.current.changed(system_prompt=prompt, model_id=model)


def alone(config: RunConfig, one: Contestant, scenarios: list[Scenario]) -> RunConfig:
    """This contestant on these scenarios, under the config's standard and limits."""
    writer = config.experiment.standard.reference_writer
    changed = config.changed(
        mode="compare",
        competitor_model_ids=[one.model_id],
        competitor_configs=None,
        base_prompt=one.system_prompt,
        temperature=one.temperature,
        reasoning=config.levels.changed(competitor=one.reasoning_level, datagen=None),
        custom_stages=scenarios,
        stages=len(scenarios),
        reference_judging=bool(writer),
        reference_model_id=writer,
        duels=False,
        strategy="full",
        repeats=1,
        **dict.fromkeys(("current", "scenario_seed", "datagen_model_id", "budget_usd", "name")),
    )
    return usage.trim(changed)[0]


def _sampling(
    name: str,
    config: RunConfig,
    wording: Wording,
    source: _Source,
    record: Callable[[Session, str], None],
    key: str | None,
) -> Offer:
    """A new baseline, which begins with the source's answers and buys the rest."""
    gradable.require(config)
    plan, samples = priced(name, config, key), samples_needed(config.scenario_count)
    place, approved = _places(source, config), plan.experiment.contestants[0]
    # A run's own repeats share a verdict when their text is the same, so they are graded again.
    own = source.contestant.tries
    graded = [0, *range(own, samples)] if _graded_alike(source, config, wording, place) else []
    share = len(place) / config.scenario_count
    bill = estimate_trials(
        plan.experiment,
        plan.gateway.models,
        samples,
        answered=share * min(own, samples),
        graded=share * bool(graded),
    )
    said = [_("It broke a veto, so it would not pass its own check.")] if source.vetoed else []

    def fill(db: Session, run_id: str) -> None:
        stored_jobs.get(db, source.job.id)  # it may have been deleted meanwhile
        db.add_all([choices.WORDING.row(run_id, wording), choices.SAMPLES.row(run_id, samples)])
        stored.begin_baseline(db, run_id, approved, {at: config.given[at] for at in place.values()})
        sides = (source.job.id, source.contestant.id), (run_id, approved.id)
        stored.copy_samples(db, *sides, place, samples=samples, graded=graded)
        record(db, run_id)

    def start(cleared: Plan) -> Job:
        title = _("{name}: baseline", name=name[:_NAME_CHARS])
        return runs.start(cleared, name=title, prompt=_library_version(source), fill=fill)

    return Offer(replace(planning.repriced(plan, bill, SAMPLED), warnings=said), start)


def _places(source: _Source, config: RunConfig) -> dict[int, int]:
    """For each of the source's scenarios whose answers will serve, its position in the suite."""
    ours, theirs = config.experiment, source.config.experiment
    if (ours.tools, ours.limits.answer_tokens) != (theirs.tools, theirs.limits.answer_tokens):
        return {}
    answered = [(at, source.scenarios[at]) for at in sorted(source.answered, reverse=True)]
    by_identity = {one.identity: at for at, one in answered}
    by_question = {one.fingerprint: at for at, one in answered}
    found = (by_identity.get(one.identity, by_question.get(one.fingerprint)) for one in ours.given)
    return {at: position for position, at in enumerate(found) if at is not None}


def _graded_alike(
    source: _Source, config: RunConfig, wording: Wording, place: Mapping[int, int]
) -> bool:
    ours, theirs = (
        replace(one.experiment.standard, finals=None) for one in (config, source.config)
    )
    same = all(source.scenarios[at].identity == config.given[n].identity for at, n in place.items())
    return source.graded_alone and same and (ours, wording) == (theirs, source.wording)


def _library_version(source: _Source) -> tuple[str, int] | None:
    owner = jobs.get(source.job.owner_id)
    if not (owner.prompt_id and owner.prompt_version):
        return None
    same = source.contestant.system_prompt == source.config.base
    return (owner.prompt_id, owner.prompt_version) if same else None
