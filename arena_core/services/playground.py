"""Trying a library prompt on models, and reading those tryouts back."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlmodel import Session, col, select

from arena_core.domain.job import Job
from arena_core.domain.limits import DEFAULT_TIMEOUT_MS
from arena_core.domain.playground import HISTORY, MAX_HISTORY, Answer, Tryout
from arena_core.domain.text import excerpt
from arena_core.engine import runner
from arena_core.engine.side_jobs.playground import play
from arena_core.errors import ArenaError, InvalidInput, NoCredit, Unreachable
from arena_core.formats import sentences, snippets
from arena_core.gateway.catalogue import is_demo
from arena_core.gateway.gateway import Gateway, Policy
from arena_core.gateway.routing import areas_in_force
from arena_core.i18n import _
from arena_core.services import jobs, planning, preferences, privacy, prompts
from arena_core.store import choices, events
from arena_core.store import jobs as stored
from arena_core.store.database import reading
from arena_core.store.faults import confined
from arena_core.store.tables import CallRow, JobInputRow, JobRow

_GIST_CHARS = 70
_ATTEMPTS_SET_ASIDE = 3  # from a monthly cap, while it runs


class NoAnswer(ArenaError):
    code, exit_code, http_status = "no_answer", 1, 502


@dataclass(frozen=True)
class Played:
    """A tryout, live or ended. It stays whole when its prompt is changed or deleted."""

    job: Job
    tryout: Tryout
    answers: list[Answer]
    requests: dict[str, Any]  # the body sent to each model
    brl_rate: float | None  # as it was then

    @property
    def cost_usd(self) -> float:
        return sum(answer.cost_usd for answer in self.answers)


def start(prompt_id: str, tryout: Tryout, key: str | None = None) -> Job:
    prompt = prompts.get(prompt_id, tryout.version, tryout.label)
    asks = tryout.asks(prompt)
    models = [ask.model for ask in asks]
    texts = [message.content for message in asks[0].messages]
    policy = planning.policy_without_config(tryout.compliance)
    policy = privacy.guarded(policy, texts, tryout.variables.items())
    gateway = planning.open_gateway(models, key, policy)
    rate = preferences.brl_rate() or 0
    job = JobRow(
        id=f"prompt-{prompt.id}-{time.time_ns() // 1000}",
        name=" · ".join(filter(None, (f"{prompt.name} v{prompt.version}", gist(tryout)))),
        kind="playground",
        theme=prompt.name,
        prompt_id=prompt.id,
        prompt_version=prompt.version,
        planned_contestants=len(models),
        simulated=any(map(is_demo, models)),
    )

    def store(db: Session) -> JobRow:
        stored.add(db, job)
        db.add(choices.BRL_RATE.row(job.id, rate))
        db.add(JobInputRow(job_id=job.id, config=tryout.changed(models=models).wire()))
        return job

    size = len(asks[0].text.encode())
    worst = sum(gateway.worst_usd(model, size, tryout.max_tokens) for model in models)
    work = partial(play, asks=asks)
    return jobs.launch(job.id, store, gateway, work, expected_usd=_ATTEMPTS_SET_ASIDE * worst)


def gist(tryout: Tryout) -> str:
    """What tells a tryout from the others: its message, or else its variables."""
    return excerpt(tryout.message or ", ".join(tryout.variables.values()), _GIST_CHARS)


def run(prompt_id: str, tryout: Tryout, key: str | None = None) -> Played:
    """Start a tryout and wait for it. If no model answered, raise the cause."""
    job = jobs.wait(start(prompt_id, tryout, key).id)
    played = get(job.id)
    if any(answer.status == "ok" for answer in played.answers):
        return played
    if job.stopped_reason == "budget":
        raise NoCredit(jobs.why_stopped(job))
    if job.stopped_reason != "no_answer" and (error := jobs.error_of(job)):
        raise error
    raise NoAnswer("; ".join(f"{answer.model}: {answer.error}" for answer in played.answers))


def get(id: str) -> Played:
    id = jobs.get(id, "playground").id
    with reading() as db:
        return _played(db, stored.get(db, id))


def history(prompt_id: str, limit: int = HISTORY) -> list[Played]:
    """A prompt's last tryouts, newest first."""
    if not 1 <= limit <= MAX_HISTORY:
        raise InvalidInput.at({"limit": _("must be from 1 to {most}", most=MAX_HISTORY)})
    wanted = jobs.JobFilter(kinds=("playground",), prompt_id=prompts.get(prompt_id).id)
    jobs.reap()
    tryouts = []
    with reading() as db:
        for job, _cost in stored.listed(db, wanted, limit):
            with confined(job.id):
                tryouts.append(_played(db, job))
    return tryouts


def snippet(
    prompt_id: str, tryout: Tryout, language: snippets.Language, key: str | None = None
) -> str:
    """The call to the tryout's first model, as code."""
    prompt = prompts.get(prompt_id, tryout.version, tryout.label)
    ask, policy = tryout.asks(prompt)[0], Policy(DEFAULT_TIMEOUT_MS, compliance=tryout.compliance)
    try:
        gateway = runner.call(Gateway.inspect([ask.model], planning.usable_key(key), policy))
    except (Unreachable, InvalidInput):
        if areas_in_force(tryout.compliance):  # code without the routing would break the rules
            raise
        return snippets.snippet(ask, {"max_tokens": ask.max_tokens}, language)
    return snippets.snippet(ask, gateway.prepare(ask).body, language)


def _played(db: Session, job: Job) -> Played:
    tryout = Tryout.parse(stored.inputs(db, job).config)
    calls = db.exec(
        select(CallRow).where(CallRow.job_id == job.id).order_by(col(CallRow.seq))
    ).all()
    writing = {one.contestant_id: one.text for one in events.previews(db, job.id)}
    rate = choices.BRL_RATE.of(db, job.id) or None
    answers = [
        _answer(
            job,
            rate,
            model,
            [call for call in calls if call.model == model],
            writing.get(model, ""),
        )
        for model in tryout.models
    ]
    sent = {model: choices.request_to(model).of(db, job.id) for model in tryout.models}
    return Played(job, tryout, answers, {model: body for model, body in sent.items() if body}, rate)


def _answer(
    job: Job, rate: float | None, model: str, attempts: Sequence[CallRow], so_far: str
) -> Answer:
    last = attempts[-1] if attempts else None
    usd = sum(call.cost_usd for call in attempts)
    unsure = {call.accuracy for call in attempts} - {"exact"}
    return Answer.parse(
        {
            **(last.model_dump() if last else {}),
            **_outcome(job, last, so_far),
            "session_id": job.id,
            "prompt_id": job.prompt_id,
            "version": job.prompt_version,
            "created_at": job.started_at,
            "simulated": job.simulated,
            "model": model,
            "tokens_in": sum(call.tokens_in for call in attempts),
            "tokens_out": sum(call.tokens_out for call in attempts),
            "cost_usd": usd,
            "cost_brl": usd * rate if rate else None,
            "cost_accuracy": "unknown" if "unknown" in unsure else next(iter(unsure), "exact"),
        }
    )


def _outcome(job: Job, last: CallRow | None, so_far: str) -> dict[str, str | None]:
    if last and last.status == "ok":
        return {"status": "ok"}
    final = last and last.status == "error"  # any other failure may still be retried
    if job.status == "running" and not final:
        return {"status": "running", "text": so_far}
    if last and last.failure and (final or job.status != "aborted"):
        return {"status": "error", "error": sentences.failure(last.failure, last.detail)}
    return {"status": "error", "error": jobs.why_stopped(job)}
