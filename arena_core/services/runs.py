"""Starting and resuming comparisons and trainings. Resuming is "run it again"."""

import secrets
import uuid
from collections.abc import Callable
from functools import partial

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, select

from arena_core.domain.call import digest
from arena_core.domain.limits import MONTHLY_ANSWERS
from arena_core.engine.probe import probed
from arena_core.engine.strategies import carry_out
from arena_core.errors import Conflict, UsageError
from arena_core.formats.config import RunConfig
from arena_core.i18n import _, money
from arena_core.services import caps, jobs, planning, pricing, privacy, replacements
from arena_core.services.jobs import Job
from arena_core.services.planning import Plan
from arena_core.store import jobs as stored
from arena_core.store import run_rows
from arena_core.store.database import reading, writing
from arena_core.store.tables import ChoiceRow, JobInputRow, JobRow

_NAME_CHARS = 80


def start(
    plan: Plan,
    *,
    name: str | None = None,
    prompt: tuple[str, int] | None = None,
    idempotency_key: str | None = None,
    fill: Callable[[Session, str], None] | None = None,
) -> Job:
    """Run what the preflight cleared. `prompt` is the id and version of a library prompt. `fill`
    writes rows that the new run is to begin with."""
    config, once = plan.config, idempotency_key and digest(idempotency_key)
    if once and (earlier := _started_with(once, plan)):
        return earlier
    prompt = prompt or plan.prompt
    theme = " ".join(config.theme.split())
    job = JobRow(
        id=str(uuid.uuid4()),
        kind="training" if config.mode == "training" else "run",
        mode=config.mode,
        name=(name or "").strip()[:200] or config.name or theme[:_NAME_CHARS],
        theme=config.theme,
        monthly_answers=config.monthly_answers or MONTHLY_ANSWERS,
        idempotency_key=once or None,
        prompt_id=prompt[0] if prompt else None,
        prompt_version=prompt[1] if prompt else None,
    )
    salt, low = secrets.token_hex(16), plan.estimate.low

    def store(db: Session) -> JobRow:
        stored.add(db, job)
        db.add(JobInputRow(job_id=job.id, salt=salt))
        if fill:
            fill(db, job.id)
        return job

    try:
        return _run(job.id, plan, salt, store, need=min(low, config.budget_usd or low))
    except IntegrityError:  # the same request, sent twice at once
        if once and (earlier := _started_with(once, plan)):
            return earlier
        raise


def _started_with(once: str, plan: Plan) -> Job | None:
    with reading() as db:
        id = db.exec(select(JobRow.id).where(JobRow.idempotency_key == once)).first()
        job = stored.get(db, id) if id else None
    if job:
        earlier = config_of(job.id)
        # A suggested budget follows the prices, which may have moved since the first request.
        asked = (
            plan.config
            if plan.budget_stated
            else plan.config.changed(budget_usd=earlier.budget_usd)
        )
        if asked != earlier:
            raise Conflict(_("This idempotency key was already used for another request."))
    return job


def config_of(id: str) -> RunConfig:
    with reading() as db:
        job = stored.get(db, id)
        config = RunConfig.parse(stored.inputs(db, job).config)
    if job.monthly_answers == (config.monthly_answers or MONTHLY_ANSWERS):
        return config
    return config.model_copy(update={"monthly_answers": job.monthly_answers})


def config_to_repeat(id: str) -> RunConfig:
    """With the scenarios that were written for it, so that the two runs can be compared."""
    config = config_of(id)
    with reading() as db:
        known = run_rows.scenarios(db, stored.get(db, id).owner_id)
    # Reuse brings their references back, unless the writer or the house rules have changed.
    written = [known[at].changed(reference=None) for at in sorted(known) if at >= len(config.given)]
    if not (config.to_generate and written):
        return config
    same = [*config.given, *written]
    if len(same) < config.scenario_count:
        return config.changed(scenario_seed=same)
    return config.changed(custom_stages=same, scenario_seed=None)


def set_monthly_answers(id: str, count: int) -> None:
    """For everyone, at every door."""
    with writing() as db:
        db.get_one(JobRow, stored.get(db, id).owner_id).monthly_answers = count


def resume(
    id: str,
    key: str | None = None,
    *,
    budget_usd: float | None = None,
    no_budget: bool = False,
    retry_errors: bool = False,
) -> Job:
    """Buy only what is missing. `budget_usd` is the new total, what was spent included."""
    job = own(id)
    config = config_of(job.id)
    if budget_usd is not None or no_budget:
        config = config.changed(budget_usd=budget_usd)
    budget, before = config.budget_usd, job.budget_usd or 0
    short = job.stopped_reason == "budget" and jobs.can_resume(job)
    if short and budget is not None and budget <= before:
        used = _(
            "It used its budget of {budget}. Give a larger total to go on.", budget=money(before)
        )
        raise UsageError(" ".join([used, *caps.notices(job)]))
    retry_errors |= job.stopped_reason == "no_answer"  # there is nothing else to go on with
    return again(job, planning.priced(config, key), retry_errors=retry_errors)


def own(id: str) -> Job:
    """A job that may be run again."""
    job = jobs.get(id)
    if job.imported:
        raise Conflict(_("An imported record is read-only."))
    if job.training_id:
        raise Conflict(_("It is part of the training {id}. Use that id.", id=job.training_id))
    if not job.has_runs:
        raise Conflict(_("Only runs and trainings can be resumed."))
    if job.status == "running":
        raise Conflict(_("It is already running."))
    return job


def again(seen: Job, plan: Plan, *rows: ChoiceRow, retry_errors: bool = False) -> Job:
    """Run an ended job under this plan, unless someone else has done so since it was `seen`."""
    with reading() as db:
        salt = stored.inputs(db, seen).salt

    def store(db: Session) -> JobRow:
        job = jobs.reopened(db, seen)
        db.add_all(rows)
        return job

    return _run(seen.id, plan, salt, store, retry_errors=retry_errors)


def _run(
    id: str,
    plan: Plan,
    salt: str,
    store: Callable[[Session], JobRow],
    *,
    need: float = 0,
    retry_errors: bool = False,
) -> Job:
    config = plan.config
    policy = privacy.guarded(planning.policy_of(config, salt), privacy.texts_of(config))
    gateway = planning.gateway_of(plan, policy, need)

    def store_with_config(db: Session) -> JobRow:
        job = store(db)
        job.planned_scenarios = config.scenario_count
        job.planned_contestants = config.experiment.planned_contestants
        job.planned_rounds = config.iterations if config.mode == "training" else 0
        job.budget_usd, job.simulated = config.budget_usd, plan.simulated
        db.get_one(JobInputRow, id).config = config.wire()
        pricing.keep(db, id, plan.quote)
        return job

    suggest = partial(replacements.suggest, config, plan.key)
    work = probed(partial(carry_out, experiment=plan.experiment), plan.experiment, suggest)
    expected = plan.estimate.suggested_budget
    return jobs.launch(
        id, store_with_config, gateway, work, expected_usd=expected, retry_errors=retry_errors
    )
