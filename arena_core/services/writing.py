"""Writing scenarios before any run. A writing keeps them until they are saved or discarded."""

import secrets
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Final

from sqlmodel import Session

from arena_core.domain import coverage
from arena_core.domain.call import REFUSED_SCENARIOS
from arena_core.domain.scenario import Scenario
from arena_core.domain.text import excerpt
from arena_core.engine.side_jobs.writing import write
from arena_core.errors import Conflict, InvalidInput, NotFound
from arena_core.formats import sentences
from arena_core.formats.config import unread
from arena_core.formats.documents.blocks import MOST_CHARS
from arena_core.formats.documents.read import Document, read_document
from arena_core.formats.order import FullOrder, Order, SentOrder
from arena_core.formats.scenarios import from_config
from arena_core.i18n import _, ngettext, number
from arena_core.services import jobs, planning, pricing, privacy, scenario_sets
from arena_core.services.jobs import Job
from arena_core.services.planning import Priced
from arena_core.services.scenario_sets import SavedSet
from arena_core.store import costs, run_rows
from arena_core.store import jobs as stored
from arena_core.store.database import reading
from arena_core.store.tables import JobInputRow, JobRow

KIND: Final = "writing"
MOST_DOCUMENTS = 50
_NAME_CHARS = 80


@dataclass(frozen=True)
class Written:
    """What a writing has so far, however it ended."""

    job: Job
    scenarios: list[Scenario]
    cost_usd: float
    notes: list[str]  # why there are fewer than were asked for
    uncovered: list[str]  # sections of its documents; empty while it runs
    like: str | None  # the id of the set that it took as examples

    def wire(self) -> dict[str, Any]:
        return {
            **summary(self.job, self.cost_usd),
            "written": len(self.scenarios),
            "scenarios": [one.wire() for one in self.scenarios],
            "notes": self.notes,
            "uncovered": self.uncovered,
        }


def summary(job: Job, cost_usd: float) -> dict[str, Any]:
    return {
        "id": job.id,
        "name": job.name,
        "status": job.status,
        "stoppedReason": job.stopped_reason,
        "count": job.planned_scenarios,
        "costUsd": cost_usd,
        "simulated": job.simulated,
    }


def read_documents(files: Iterable[tuple[str, bytes]]) -> list[Document]:
    """From each file's name and bytes. It may take seconds."""
    found: dict[str, Document] = {}
    size = 0
    for name, data in files:
        if len(found) == MOST_DOCUMENTS:
            raise InvalidInput(_("Give at most {most} documents at once.", most=MOST_DOCUMENTS))
        document = read_document(data, name)
        if found.setdefault(document.name, document) != document:
            raise InvalidInput(_("Two documents are named {name}. Rename one.", name=document.name))
        if (size := size + sum(len(one.text) for one in document.passages)) > MOST_CHARS:
            raise InvalidInput(
                _(
                    "Together, the documents are over the limit of {n} characters.",
                    n=number(MOST_CHARS),
                )
            )
    return list(found.values())


def plan(
    order: Order, documents: Sequence[Document] = (), key: str | None = None
) -> Priced[FullOrder]:
    """Its price. It needs no key and spends nothing; the preflight comes next."""
    if not (order.theme.strip() or order.prompt.strip() or order.like or documents):
        raise InvalidInput(_("Give a theme, the assistant's prompt, documents or a set to follow."))
    warnings = [f"{one.name}: {note}" for one in documents for note in one.notes]
    if not documents and (order.own_retrieval or not order.unanswered):
        warnings.append(_("With no documents, the choices about them have no effect."))
    like = scenario_sets.get(order.like) if order.like else None
    material = {
        "like": like and like.id,
        "examples": like.scenarios if like else [],
        "passages": [passage for one in documents for passage in one.passages],
    }
    return replace(planning.quoted(FullOrder.parse(dict(order) | material), key), warnings=warnings)


def plan_sent(sent: object, key: str | None = None) -> Priced[FullOrder]:
    """The same for a program's JSON, with the keys that nothing reads named or refused."""
    notices = unread.notices(sent, unread.shape_of(SentOrder))
    order = SentOrder.parse(sent)
    return plan(order, read_documents(one.file() for one in order.documents), key).noting(notices)


def plan_rest(job: Job, key: str | None = None) -> Priced[FullOrder]:
    """The price of what a stopped writing lacks. Like a new one, it has no budget yet."""
    if not can_resume(job):
        raise Conflict(_("Only a writing that stopped early can be resumed."))
    with reading() as db:
        order = FullOrder.parse(stored.inputs(db, job).config).changed(budget_usd=None)
        written, spent = len(run_rows.scenarios(db, job.id)), costs.committed(db, job.id)
    rest = planning.quoted(order.changed(count=max(1, order.count - written)), key)
    return replace(rest, config=order, spent_usd=spent)


def can_resume(job: Job) -> bool:
    return job.status != "running" and bool(job.stopped_reason or job.gaps)


def start(plan: Priced[FullOrder]) -> Job:
    """Write what the preflight cleared, in the background."""
    order, id, salt = plan.config, str(uuid.uuid4()), secrets.token_hex(16)
    job = JobRow(id=id, kind=KIND, name=_name(order), planned_scenarios=order.count)

    def store(db: Session) -> JobRow:
        stored.add(db, job)
        db.add(JobInputRow(job_id=id, salt=salt, config=order.model_dump(mode="json")))
        return job

    return _launch(id, plan, salt, store)


def resume(seen: Job, plan: Priced[FullOrder]) -> Job:
    with reading() as db:
        salt = stored.inputs(db, seen).salt
    return _launch(seen.id, plan, salt, partial(jobs.reopened, seen=seen))


def _launch(id: str, plan: Priced[FullOrder], salt: str, store: Callable[[Session], JobRow]) -> Job:
    order, low = plan.config, plan.estimate.low
    typed = (order.theme, order.prompt, order.brief, order.house_rules)
    texts: list[str | Scenario] = [*typed, *order.examples, *(one.text for one in order.passages)]
    policy = privacy.guarded(planning.policy_of(order, salt), texts)
    gateway = planning.gateway_of(plan, policy, min(low, order.budget_usd or low))

    def capped(db: Session) -> JobRow:
        job = store(db)
        job.budget_usd, job.simulated = order.budget_usd, plan.simulated
        pricing.keep(db, id, plan.quote)
        return job

    work = partial(write, experiment=order.experiment)
    return jobs.launch(id, capped, gateway, work, expected_usd=plan.estimate.suggested_budget)


def _name(order: FullOrder) -> str:
    files = ", ".join(dict.fromkeys(one.document for one in order.passages))
    like = order.like and _("More like {name}", name=scenario_sets.get(order.like).name)
    return excerpt(order.theme.strip() or files or like or order.prompt, _NAME_CHARS)


def find(id: str) -> Job:
    try:
        return jobs.get(id, KIND)
    except NotFound:
        said = _("No written scenarios wait under the id {id}. They may have been saved.", id=id)
        raise NotFound(said) from None


def waiting() -> Sequence[tuple[Job, float]]:
    """Those that are neither saved nor discarded, newest first, each with its cost."""
    return jobs.listing(jobs.JobFilter(kinds=(KIND,))).rows


def get(id: str) -> Written:
    job = find(id)
    with reading() as db:
        by_position, cost = run_rows.scenarios(db, job.id), costs.billed(db, job)
        scenarios = [by_position[position] for position in sorted(by_position)]
        if job.status == "running":
            return Written(job, scenarios, cost, [], [], None)
        order = FullOrder.parse(stored.inputs(db, job).config)
        failures = Counter(row.failure for row in run_rows.scenario_rows(db, job.id))
    refused = [
        ngettext(
            "{n} scenario was left out. {cause}.",
            "{n} scenarios were left out. {cause}.",
            failures[kind],
            cause=sentences.failure(kind),
        )
        for kind in sorted(REFUSED_SCENARIOS & failures.keys())
    ]
    notes = [*filter(None, [jobs.why_stopped(job)]), *refused]
    uncovered = coverage.uncovered(order.passages, [*order.examples, *scenarios])
    return Written(job, scenarios, cost, notes, [one.place for one in uncovered], order.like)


def cancel(id: str) -> Job:
    """What was written is kept."""
    return jobs.cancel(find(id).id)


def save(
    id: str, name: str, edited: Sequence[Scenario] | None = None, *, add: bool = False
) -> SavedSet:
    """As a new set or, with `add`, at the end of a saved one. The writing then ends, so that no
    second copy of its text stays behind."""
    written = get(id)
    if written.job.status == "running":
        raise Conflict(_("It is still running. Cancel it first."))
    scenarios = written.scenarios if edited is None else edited
    if add:
        old = scenario_sets.get(name)
        made = scenario_sets.update(old, [*old.scenarios, *scenarios])
    else:
        made = scenario_sets.create(name, scenarios)
    jobs.delete(written.job.id)
    return made


def save_sent(id: str, name: str, items: list[Any] | None, *, add: bool) -> dict[str, Any]:
    """The same for a program, whose scenarios are read as a config's are."""
    edited, notes = (None, []) if items is None else from_config(items, "scenarios")
    return {"set": save(id, name, edited, add=add).wire(), "warnings": list(map(str, notes))}


def discard(id: str) -> None:
    jobs.delete(find(id).id)
