"""A release check: a suite's contestant, or a new prompt, model or bot, against the approved."""

from dataclasses import dataclass, replace

from pydantic import ConfigDict, PositiveFloat
from sqlmodel import Session

from arena_core.domain.base import Filled, Model, Name
from arena_core.domain.contestant import RECORDED, is_model
from arena_core.domain.wording import current_wording
from arena_core.errors import Conflict, InvalidInput
from arena_core.formats.config import RunConfig, usage
from arena_core.formats.suite_file import Pinned
from arena_core.i18n import _
from arena_core.scoring.changes import asks_needed
from arena_core.scoring.decision import too_many_missing
from arena_core.services import baselines, gradable, planning, prompt_names, runs, suites
from arena_core.services.jobs import Job
from arena_core.services.planning import Plan
from arena_core.services.suites import Suite
from arena_core.store import choices
from arena_core.store import suites as stored
from arena_core.store.tables import SuiteCheckRow

_NAME_CHARS = 170


class Candidate(Model):
    """What is left out stays as it was approved."""

    # A misspelt key would check the approved contestant again, and pass.
    model_config = ConfigDict(extra="forbid")

    prompt: Name | None = None  # of the library: NAME, NAME@LABEL or NAME@3
    base_prompt: Filled | None = None
    model: Name | None = None
    budget_usd: PositiveFloat | None = None
    no_budget: bool = False


@dataclass(frozen=True)
class Offer:
    plan: Plan
    pinned: Pinned
    suite: Suite | None  # None for a file

    def start(self, cleared: Plan, idempotency_key: str | None = None) -> Job:
        """`cleared` is this offer's plan, as the preflight left it."""
        pinned = self.pinned

        def fill(db: Session, run_id: str) -> None:
            db.add(choices.WORDING.row(run_id, pinned.wording))
            db.add(choices.APPROVED.row(run_id, pinned.approved))
            if self.suite:
                db.add(SuiteCheckRow(run_id=run_id, suite_id=stored.get(db, self.suite.id).id))
            else:
                db.add(choices.APPROVED_ANSWERS.row(run_id, pinned.answers))

        name = _("{name}: check", name=pinned.approved.suite[:_NAME_CHARS])
        return runs.start(cleared, name=name, idempotency_key=idempotency_key, fill=fill)


def is_file(name: str) -> bool:
    """Whether a door that reads files should take this name for one."""
    return name.lower().endswith(".json") and not suites.exists(name)


def offer(of: str | Pinned, candidate: Candidate | None = None, key: str | None = None) -> Offer:
    """`of` is a suite's name or id, or a suite that was read from its file."""
    candidate = candidate or Candidate()
    if isinstance(of, Pinned):
        return _offer(of, None, candidate, key)
    suite = suites.get(of)
    return _offer(suites.pinned(suite), suite, candidate, key)


def _offer(pinned: Pinned, suite: Suite | None, candidate: Candidate, key: str | None) -> Offer:
    said, verdicts = suites.notices(suite) if suite else [], pinned.approved.verdicts
    unsampled = sum(not asks_needed(len(own), len(verdicts)) for own in verdicts)
    if too_many_missing(unsampled, len(verdicts)):
        raise Conflict(" ".join([_("There is too little to hold a check against."), *said]))
    text, version = candidate.base_prompt, None
    if candidate.prompt and text:
        raise InvalidInput.at({"prompt": _("cannot be given with a typed prompt")})
    if candidate.prompt:
        saved = prompt_names.named(candidate.prompt)
        text, version = saved.body, (saved.id, saved.version)
    elif not text and suite and suite.prompt_id and suite.baseline.prompt_version:
        version = (suite.prompt_id, suite.baseline.prompt_version)
    config, unused = usage.trim(_with(pinned.config, candidate, text))
    gradable.require(config)
    plan = baselines.priced(pinned.approved.suite, config, key)
    worded = replace(plan.experiment, wording=pinned.wording.over(current_wording()))
    plan = planning.with_second_looks(planning.with_reuse(plan, worded))
    plan = replace(plan.noting([*said, *unused]), prompt=version if config.base else None)
    return Offer(plan, pinned, suite)


def _with(config: RunConfig, candidate: Candidate, prompt: str | None) -> RunConfig:
    model = candidate.model or config.experiment.contestants[0].model_id
    if model.startswith(RECORDED):
        raise Conflict(_("Recorded answers cannot be asked again. Choose another contestant."))
    if prompt and not is_model(model):
        raise InvalidInput.at({"prompt": _("{name} takes no prompt or settings", name=model)})
    return config.changed(
        competitor_model_ids=[model],
        competitor_configs=None,
        base_prompt=prompt or config.base,
        budget_usd=candidate.budget_usd,
    )
