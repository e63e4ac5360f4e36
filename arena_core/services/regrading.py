"""Grading a run's answers again, by another judge or standard, as a new run that buys none."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from pydantic import PositiveFloat
from sqlmodel import Session

from arena_core.domain.base import Name
from arena_core.domain.scenario import Scenario
from arena_core.domain.standard import JudgedRules, Rules
from arena_core.domain.transcript import Transcript
from arena_core.domain.usage import REGRADED
from arena_core.engine import runner
from arena_core.engine.estimating import reuse_estimate
from arena_core.engine.estimating.estimate import estimate_regrading
from arena_core.errors import Conflict, InvalidInput
from arena_core.formats import config_scenarios
from arena_core.formats.config import RunConfig, unread, usage
from arena_core.i18n import _
from arena_core.services import jobs, planning, runs, standards
from arena_core.services.jobs import Job
from arena_core.services.planning import Plan
from arena_core.store import regrading, run_rows
from arena_core.store.database import reading


class Changes(JudgedRules):
    """What is left out stays as it was. `standard`, a saved name, replaces all the wording."""

    standard: Name | None = None
    name: Name | None = None
    budget_usd: PositiveFloat | None = None
    no_budget: bool = False
    reuse: bool | None = None


def read_changes(sent: object) -> tuple[Changes, list[str]]:
    """With notices of the keys that are not read."""
    if not isinstance(sent, dict):
        raise InvalidInput(_("A standard is a JSON object with houseRules, criteria or guidance."))
    notices = unread.notices(sent, unread.shape_of(Changes))
    fields, remarks = config_scenarios.read(sent, {})
    return Changes.parse(fields), notices + remarks


@dataclass(frozen=True)
class Offer:
    source: Job
    plan: Plan
    scenarios: dict[int, Scenario]  # by their positions in the source

    def start(self, cleared: Plan) -> Job:
        """`cleared` is this offer's plan, as the preflight left it."""

        def fill(db: Session, run_id: str) -> None:
            if not run_rows.contestants(db, self.source.id):
                raise Conflict(_("That answer does not exist. Its run may have been deleted."))
            regrading.copy(db, self.source.id, self.scenarios, run_id)

        return runs.start(cleared, fill=fill)


def possible(job: Job) -> bool:
    return job.kind == "run" and job.changeable and job.status != "running"


def offer(id: str, changes: Changes, key: str | None = None, notices: Iterable[str] = ()) -> Offer:
    job = jobs.get(id, "run")
    if not possible(job):
        raise Conflict(_("A run that is running, imported or a round cannot be graded again."))
    with reading() as db:
        gradebook, written = run_rows.gradebook(db, job.id), run_rows.scenarios(db, job.id)
    if not gradebook.trials:
        raise Conflict(_("No scenario was answered."))
    before = runs.config_of(job.id)
    config = _changed(before, changes)
    scenarios = {one.position: written[one.position] for one in gradebook.scenarios}
    if config.house_rules != before.house_rules:
        scenarios = {at: _as_given(before, at, one) for at, one in scenarios.items()}
    config = config.changed(
        name=changes.name or _("{name}, graded again", name=job.name[:170]),
        budget_usd=changes.budget_usd,
        reuse=before.reuse if changes.reuse is None else changes.reuse,
        custom_stages=list(scenarios.values()),
        stages=len(scenarios),
        scenario_seed=None,
    )
    config, unused = usage.trim(config)
    plan = planning.priced(config, key)
    field = [one for one in gradebook.contestants if one.id not in gradebook.set_aside]
    bill = estimate_regrading(plan.experiment, plan.gateway.models, field)
    stored = partial(_first_answers, job.id, list(scenarios), {one.id for one in field})
    spared = runner.call(reuse_estimate.spared(plan.experiment, plan.gateway, None, [], stored))
    plan = planning.repriced(plan, bill, REGRADED, spared)
    return Offer(job, plan.noting([*notices, *unused]), scenarios)


def _first_answers(
    run_id: str, positions: list[int], field: set[str], place: int
) -> dict[str, Transcript]:
    with reading() as db:
        stored = run_rows.transcripts(db, run_id, positions[place]).items()
    return {id: one for (id, repeat), one in stored if id in field and not (repeat or one.failure)}


def _changed(before: RunConfig, changes: Changes) -> RunConfig:
    wanted = (*JudgedRules.model_fields, "standard")
    fields = {name: value for name, value in changes if name in wanted and value is not None}
    if not fields:
        raise InvalidInput(_("Give another judge, or another standard."))
    cleared = dict.fromkeys(Rules.model_fields) if changes.standard else {}
    if changes.standard and (saved := standards.find(changes.standard)) and saved.judge_model_ids:
        fields.setdefault("judge_model_ids", saved.judge_model_ids)
    return standards.written_out(before.changed(**cleared | fields))


def _as_given(config: RunConfig, position: int, scenario: Scenario) -> Scenario:
    """Without a reference that a model wrote under other house rules."""
    given = config.given[position].reference if position < len(config.given) else None
    return scenario.model_copy(update={"reference": given})
