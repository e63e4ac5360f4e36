"""Starting, resuming and extending comparisons and trainings. All three are "run it again"."""

import secrets
import uuid
from collections.abc import Callable
from functools import partial

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, select

from arena_core.domain.call import digest
from arena_core.domain.config import RunConfig
from arena_core.domain.contestant import CompetitorConfig, ManualVariant
from arena_core.engine.compare import compare
from arena_core.engine.estimate import Estimate, estimate_extension
from arena_core.engine.train import train
from arena_core.errors import Conflict, InvalidInput, UsageError
from arena_core.i18n import _, money
from arena_core.scoring.results import Results
from arena_core.services import jobs, planning, privacy
from arena_core.services.jobs import Job
from arena_core.store import costs, sheets
from arena_core.store import jobs as stored
from arena_core.store.database import reading
from arena_core.store.tables import Choice, JobInput

_NAME_CHARS = 80


def start(
    config: RunConfig,
    key: str | None = None,
    *,
    name: str | None = None,
    prompt: tuple[str, int] | None = None,
    idempotency_key: str | None = None,
) -> Job:
    """Run it in the background. `prompt` is the id and version of a library prompt."""
    once = idempotency_key and digest(idempotency_key)
    if once and (earlier := _started_with(once, config)):
        return earlier
    theme = " ".join(config.theme.split())
    job = Job(
        id=str(uuid.uuid4()),
        kind="training" if config.mode == "training" else "run",
        mode=config.mode,
        name=(name or "").strip()[:200] or theme[:_NAME_CHARS],
        theme=config.theme,
        idempotency_key=once or None,
        prompt_id=prompt[0] if prompt else None,
        prompt_version=prompt[1] if prompt else None,
    )
    salt = secrets.token_hex(16)

    def store(db: Session) -> Job:
        db.add(job)
        db.flush()
        db.add(JobInput(job_id=job.id, salt=salt))
        return job

    try:
        return _run(job.id, config, salt, key, store, fresh=True)
    except IntegrityError:  # the same request, sent twice at once
        if once and (earlier := _started_with(once, config)):
            return earlier
        raise


def _started_with(once: str, config: RunConfig) -> Job | None:
    with reading() as db:
        job = db.exec(select(Job).where(Job.idempotency_key == once)).first()
        if job and stored.inputs(db, job).config != config.wire():
            raise Conflict(_("This idempotency key was already used for another request."))
    return job


def config_of(id: str) -> RunConfig:
    with reading() as db:
        return RunConfig.parse(stored.inputs(db, stored.get(db, id)).config)


def resume(
    id: str,
    key: str | None = None,
    *,
    budget_usd: float | None = None,
    no_budget: bool = False,
    retry_errors: bool = False,
) -> Job:
    """Buy only what is missing. `budget_usd` is the new total, what was spent included."""
    job = _own(id)
    config = config_of(job.id)
    if budget_usd is not None or no_budget:
        config = config.changed(budget_usd=budget_usd)
    budget, before = config.budget_usd, job.budget_usd or 0
    if job.stopped_reason == "budget" and budget is not None and budget <= before:
        raise UsageError(
            _("It used its budget of {budget}. Give a larger total to go on.", budget=money(before))
        )
    return _again(job, config, key, retry_errors=retry_errors)


def settling(id: str) -> tuple[int, Estimate] | None:
    """How many more scenarios would probably settle an undecided run, and their price."""
    job = jobs.get(id, "run")
    if not jobs.can_extend(job):
        return None
    with reading() as db:
        results = Results(sheets.sheet(db, job.id))
    if not (more := results.decision.more_scenarios):
        return None
    try:
        return more, price_of(job.id, _with_scenarios(config_of(job.id), more))
    except InvalidInput:  # no generator, or past the limit
        return None


def settle(id: str, key: str | None = None, extra_budget_usd: float | None = None) -> Job:
    """Add the scenarios that `settling` offers. A run gets this once."""
    job = _own(id)
    if not (offer := settling(job.id)):
        raise Conflict(_("More scenarios would not settle this run, or were already added."))
    config = _with_scenarios(config_of(job.id), offer[0])
    marker = Choice(job_id=job.id, name=sheets.TOPPED_UP, value=offer[0])
    return _extend(job, config, key, extra_budget_usd, marker)


def with_contestant(id: str, newcomer: CompetitorConfig | ManualVariant) -> RunConfig:
    """A run's config with one more contestant: a model, or a prompt in a prompt test."""
    config = config_of(_own(id).id)
    if config.mode == "variation" and isinstance(newcomer, ManualVariant):
        return config.changed(manual_variants=[*(config.manual_variants or ()), newcomer])
    if config.mode != "compare" or isinstance(newcomer, ManualVariant):
        raise InvalidInput(_("Add a model to a comparison, or a prompt to a prompt test."))
    if config.competitor_configs:
        return config.changed(competitor_configs=[*config.competitor_configs, newcomer])
    if newcomer.temperature is not None or newcomer.reasoning_level:
        raise InvalidInput(_("This run compares models with the same settings for all."))
    models = [*(config.competitor_model_ids or ()), newcomer.model_id]
    return config.changed(competitor_model_ids=models)


def add_contestant(
    id: str,
    newcomer: CompetitorConfig | ManualVariant,
    key: str | None = None,
    extra_budget_usd: float | None = None,
) -> Job:
    job = _own(id)
    return _extend(job, with_contestant(job.id, newcomer), key, extra_budget_usd)


def price_of(id: str, extended: RunConfig) -> Estimate:
    """What extending a run to this config would add to its cost."""
    with reading() as db:
        sheet = sheets.sheet(db, id)
    before = config_of(id)
    known = {contestant.id for contestant in sheet.contestants}
    alive = [one for one in sheet.contestants if one.id not in sheet.left_after]
    newcomers = [one for one in extended.fixed_contestants() if one.id not in known]
    more = extended.scenario_count - before.scenario_count
    return estimate_extension(extended, planning.models_of(extended), alive, newcomers, more)


def _with_scenarios(config: RunConfig, more: int) -> RunConfig:
    total = config.scenario_count + more
    return config.changed(custom_stages=None, scenario_seed=config.given, stages=total)


def _own(id: str) -> Job:
    job = jobs.get(id)
    if job.imported:
        raise Conflict(_("An imported record is read-only."))
    if job.session_id:
        raise Conflict(_("It is part of the training {id}. Use that id.", id=job.session_id))
    if job.kind not in ("run", "training"):
        raise Conflict(_("Only runs and trainings can be resumed."))
    if job.status == "running":
        raise Conflict(_("It is already running."))
    return job


def _extend(
    job: Job, config: RunConfig, key: str | None, extra: float | None, *rows: Choice
) -> Job:
    """The budget becomes what was spent, plus `extra` or what the addition may cost."""
    if extra is not None or config.budget_usd is not None:
        with reading() as db:
            spent = costs.committed(db, job.id)
        extra = price_of(job.id, config).suggested_budget if extra is None else extra
        config = config.changed(budget_usd=spent + extra)
    return _again(job, config, key, *rows)


def _again(
    seen: Job, config: RunConfig, key: str | None, *rows: Choice, retry_errors: bool = False
) -> Job:
    with reading() as db:
        salt = stored.inputs(db, seen).salt

    def store(db: Session) -> Job:
        job = stored.get(db, seen.id)
        if job.finished_at != seen.finished_at:
            raise Conflict(_("Someone else has just resumed it."))
        job.status, job.gaps, job.cancel_requested = "running", 0, False
        job.finished_at = job.stopped_reason = job.stopped_phase = job.error = None
        job.outcome = job.leader = job.score = None
        db.add_all(rows)
        return job

    return _run(seen.id, config, salt, key, store, retry_errors=retry_errors)


def _run(
    id: str,
    config: RunConfig,
    salt: str,
    key: str | None,
    store: Callable[[Session], Job],
    *,
    fresh: bool = False,
    retry_errors: bool = False,
) -> Job:
    plan = planning.plan(config, key)
    need = min(plan.estimate.low, config.budget_usd or plan.estimate.low) if fresh else 0
    policy = privacy.guarded(planning.policy_of(config, salt), privacy.texts_of(config))
    gateway = planning.open_gateway(config.models, key, policy, need)

    def store_with_config(db: Session) -> Job:
        job = store(db)
        job.planned_scenarios = config.scenario_count
        job.planned_contestants = config.planned_contestants
        job.planned_rounds = config.iterations if config.mode == "training" else 0
        job.budget_usd, job.simulated = config.budget_usd, plan.simulated
        db.get_one(JobInput, id).config = config.wire()
        return job

    work = partial(train if config.mode == "training" else compare, config=config)
    expected = plan.estimate.suggested_budget
    return jobs.launch(
        id, store_with_config, gateway, work, expected_usd=expected, retry_errors=retry_errors
    )
