"""The tables. They may change with a migration; the views in views.sql are the interface."""

from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import JSON, Dialect, Index, String, TypeDecorator
from sqlmodel import Field, SQLModel

from arena_core.domain.call import Accuracy, FailureKind, Role
from arena_core.domain.job import Kind, Outcome, Part, Status
from arena_core.domain.long_texts import packed
from arena_core.domain.stops import Phase, StopReason
from arena_core.domain.times import stamp
from arena_core.person import Source

VERDICT = ""  # the criterion of the grade that is on the trial as a whole


def now() -> str:
    return stamp(datetime.now(UTC))


def _json() -> Any:
    return Field(default=None, sa_type=JSON(none_as_null=True))


class Packed(TypeDecorator[Any]):
    """JSON with names in place of its long texts. store/long_texts.py lists such columns."""

    impl, cache_ok = JSON(none_as_null=True), True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return packed(value)[0]


def _packed() -> Any:
    return Field(default=None, sa_type=Packed)


def _key_of_job() -> Any:
    return Field(primary_key=True, foreign_key="job.id")


def _key_of_run() -> Any:
    return Field(primary_key=True, foreign_key="run.id")


def _word(default: str | None = None, index: bool = False) -> Any:
    """A column for a Literal."""
    return Field(default=default, sa_type=String, index=index)


class _Row(SQLModel):
    # Rows are never validated, and building their validators slows every command's start.
    model_config = SQLModel.model_config | {"defer_build": True}


class JobRow(_Row, table=True):
    """What spends: it has a budget, a lock, a status and a ledger."""

    __tablename__ = "job"
    id: str = Field(primary_key=True)
    kind: Kind = _word()
    mode: str | None = None
    status: Status = _word("running", index=True)
    name: str = ""
    theme: str = ""
    planned_scenarios: int = 0
    planned_contestants: int = 0
    planned_rounds: int = 0
    rounds_done: int = 0
    budget_usd: float | None = None
    simulated: bool = False
    imported: bool = False  # and so read-only
    started_at: str = Field(default_factory=now, index=True)
    finished_at: str | None = None
    stopped_reason: StopReason | None = _word()
    stopped_phase: Phase | None = _word()
    error: str | None = None
    gaps: int = 0  # calls that ended without a result, which a resume tries again
    cancel_requested: bool = False
    deleted: bool = False
    idempotency_key: str | None = Field(default=None, unique=True)
    prompt_id: str | None = Field(default=None, index=True)
    prompt_version: int | None = None
    monthly_answers: int = 10_000  # the volume that its costs are projected to
    # The result as the job last ended, so that lists need not score every run.
    outcome: Outcome | None = _word()
    leader: str | None = None
    score: float | None = None


class RunRow(_Row, table=True):
    """Contestants on scenarios. A run that is the whole of its job has the job's id."""

    __tablename__ = "run"
    id: str = Field(primary_key=True)
    job_id: str = Field(foreign_key="job.id", index=True)
    part: Part = _word("whole")
    round: int | None = None
    human_verdicts: bool = True  # whether they count in place of the judge's
    # The rest is set only for a round or a holdout, which starts and ends by itself.
    mode: str | None = None
    status: Status | None = _word()
    planned_scenarios: int | None = None
    planned_contestants: int | None = None
    started_at: str | None = Field(default_factory=now)
    finished_at: str | None = None
    stopped_reason: StopReason | None = _word()
    stopped_phase: Phase | None = _word()
    error: str | None = None
    outcome: Outcome | None = _word()
    leader: str | None = None
    score: float | None = None


class ImportedRow(_Row, table=True):
    """An imported run or training, as it was."""

    __tablename__ = "imported"
    id: str = Field(primary_key=True)
    cost_usd: float
    budget_usd: float | None = None
    record: dict[str, Any] = _packed()


class JobInputRow(_Row, table=True):
    """The bulky part of a job, kept apart so that lists stay quick."""

    __tablename__ = "job_input"
    job_id: str = _key_of_job()
    salt: str = ""  # keys the stand-ins for personal data
    config: dict[str, Any] | None = _packed()


class CallRow(_Row, table=True):
    """The ledger: one attempt at a model call, written before it is sent."""

    __tablename__ = "call"
    __table_args__ = (
        Index("ix_call_job_cost", "job_id", "cost_usd"),
        Index("ix_call_run_cost", "run_id", "cost_usd"),
    )
    job_id: str = _key_of_job()
    seq: int = Field(primary_key=True)
    run_id: str
    key: str
    role: Role = _word()
    model: str
    started_at: str
    status: Literal["sent", "ok", "error", "failed"] = _word()  # failed may be bought again
    reserved_usd: float
    cost_usd: float = 0
    accuracy: Accuracy = _word("unknown")
    upstream_usd: float = 0
    tokens_in: int = 0
    tokens_out: int = 0
    latency_ms: int = 0
    truncated: bool = False
    provider: str | None = None
    served_model: str | None = None
    generation_id: str | None = None
    failure: FailureKind | None = _word()
    detail: str = ""
    text: str = ""
    tool_calls: list[dict[str, str]] | None = _json()  # each a domain.call.ToolCall
    reasoning: list[dict[str, Any]] | None = _json()
    reused_from: str | None = None  # the job that bought this reply; nothing was sent
    saved_usd: float = 0  # what that job paid for it
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cache_saved_usd: float = 0


class ReusableRow(_Row, table=True):
    """A call whose reply another job may copy. See engine/reuse.py."""

    __tablename__ = "reusable"
    key: str = Field(primary_key=True)
    job_id: str = Field(primary_key=True, foreign_key="job.id", index=True)
    seq: int
    price_usd: float  # of all its attempts


class ChoiceRow(_Row, table=True):
    """A decision that steered a job. A resume replays it."""

    __tablename__ = "choice"
    job_id: str = Field(primary_key=True)  # or the id of one of its runs
    name: str = Field(primary_key=True)
    value: Any = Field(default=None, sa_type=JSON)


class EventRow(_Row, table=True):
    __tablename__ = "event"
    job_id: str = _key_of_job()
    seq: int = Field(primary_key=True)
    run_id: str | None = None  # None for a training's own events
    type: str
    at: str
    data: dict[str, Any] | None = _json()  # ids and counts, never text


class LiveRow(_Row, table=True):
    """The answers that a running job is streaming now."""

    __tablename__ = "live"
    job_id: str = _key_of_job()
    previews: list[dict[str, Any]] | None = _json()  # each a domain.preview.Preview


class ContestantRow(_Row, table=True):
    __tablename__ = "contestant"
    run_id: str = _key_of_run()
    id: str = Field(primary_key=True)
    position: int
    left_after: int | None = None
    set_aside: bool = False
    carried: bool = False  # its trials are those of the round before
    rejected: str | None = None  # why a rewrite never ran; see domain/stops.py
    rejected_detail: str | None = None
    spec: dict[str, Any] = _json()


class ScenarioRow(_Row, table=True):
    __tablename__ = "scenario"
    run_id: str = Field(primary_key=True)  # or of a training, for those that its runs draw on
    position: int = Field(primary_key=True)
    fingerprint: str | None = None  # None when it could not be generated
    category: str | None = None
    entrants: list[str] | None = _json()
    # For each listwise judge: {judge, order: [id], letters: {letter: id}}
    rankings: list[dict[str, Any]] | None = _json()
    started_at: str | None = None
    finished_at: str | None = None
    failure: str | None = None  # why it, or its reference, could not be written
    detail: str | None = None
    spec: dict[str, Any] | None = _packed()


class TrialRow(_Row, table=True):
    """One contestant on one scenario, once."""

    __tablename__ = "trial"
    run_id: str = _key_of_run()
    scenario: int = Field(primary_key=True)
    contestant_id: str = Field(primary_key=True)
    repeat: int = Field(default=0, primary_key=True)
    status: Literal["ok", "error"] = _word("ok")
    failure: str | None = None  # the contestant's own
    detail: str | None = None
    truncated: bool = False
    latency_ms: int | None = 0
    cost_usd: float = 0
    cost_known: bool = True
    tokens_in: int = 0
    tokens_out: int = 0
    provider: str | None = None
    text: str = ""
    turns: int = 1
    messages: list[dict[str, Any]] | None = _json()  # each a domain.transcript.Said
    reused: bool = False  # some of it came from another job


class GradeRow(_Row, table=True):
    """A finding on a trial, or the grader's failure. With neither, it is still owed."""

    __tablename__ = "grade"
    run_id: str = _key_of_run()
    scenario: int = Field(primary_key=True)
    contestant_id: str = Field(primary_key=True)
    repeat: int = Field(default=0, primary_key=True)
    criterion: str = Field(default=VERDICT, primary_key=True)
    verdict: str | None = None
    failure: str | None = None
    detail: str | None = None
    failed_check: str | None = None
    explanation: str | None = None
    quote: str | None = None  # the words of the transcript that the finding rests on
    opinions: list[dict[str, Any]] | None = _json()  # each a domain.grade.Opinion
    suspected: bool = False  # see domain.criteria.Finding
    overruled: str | None = None  # a person's own grade on the criterion
    turn: int | None = None  # of a conversation: the one that decided


class DuelRow(_Row, table=True):
    __tablename__ = "duel"
    run_id: str = _key_of_run()
    scenario: int = Field(primary_key=True)
    a: str = Field(primary_key=True)
    b: str = Field(primary_key=True)
    outcome: str  # a, b or tie; the orders use the same names, whoever was shown first
    order1: str | None = None
    order2: str | None = None
    explanation1: str | None = None
    explanation2: str | None = None


class ReviewRow(_Row, table=True):
    """A person's own verdict on a trial."""

    __tablename__ = "review"
    run_id: str = _key_of_run()
    scenario: int = Field(primary_key=True)
    contestant_id: str = Field(primary_key=True)
    repeat: int = Field(default=0, primary_key=True)
    blind: bool = Field(primary_key=True)  # given without seeing the judge's verdict
    person: str = Field(default="", primary_key=True)  # empty if no name was given
    verdict: str
    note: str | None = None
    created_at: str = Field(default_factory=now)
    text: str = ""  # the answer as it was read; the verdict holds for no other


class AuditRow(_Row, table=True):
    """Something that a person did."""

    __tablename__ = "audit"
    id: int | None = Field(default=None, primary_key=True)
    at: str = Field(default_factory=now)
    person: str
    source: Source = _word()
    action: str
    subject_id: str = Field(index=True)
    subject: str | None = None
    detail: str | None = None


class PromptRow(_Row, table=True):
    __tablename__ = "prompt"
    id: str = Field(primary_key=True)
    name: str
    description: str | None = None
    default_model: str | None = None
    tags: list[str] | None = _json()
    version: int = 1
    created_at: str = Field(default_factory=now)
    updated_at: str = Field(default_factory=now, index=True)


class PromptVersionRow(_Row, table=True):
    __tablename__ = "prompt_version"
    prompt_id: str = Field(primary_key=True, foreign_key="prompt.id", ondelete="CASCADE")
    version: int = Field(primary_key=True)
    note: str | None = None
    created_at: str = Field(default_factory=now)
    # The evidence, when it was saved from a result.
    run_id: str | None = None
    model: str | None = None
    score: float | None = None
    confirmed: bool | None = None
    simulated: bool = False
    body: str


class PromptLabelRow(_Row, table=True):
    __tablename__ = "prompt_label"
    prompt_id: str = Field(primary_key=True, foreign_key="prompt.id", ondelete="CASCADE")
    label: str = Field(primary_key=True)
    version: int


class ScenarioSetRow(_Row, table=True):
    __tablename__ = "scenario_set"
    id: str = Field(primary_key=True)
    name: str = Field(unique=True)
    size: int
    updated_at: str = Field(default_factory=now)
    scenarios: list[dict[str, Any]] = _packed()


class StandardRow(_Row, table=True):
    __tablename__ = "standard"
    key: str = Field(primary_key=True)  # its name, without case or accents
    name: str
    updated_at: str
    rules: dict[str, Any] = _json()


class SuiteRow(_Row, table=True):
    __tablename__ = "suite"
    id: str = Field(primary_key=True)
    key: str = Field(unique=True)  # its name, without case or accents
    name: str
    baseline_id: str  # the run that holds its scenarios, standard and approved samples
    created_at: str = Field(default_factory=now)


class ApprovalRow(_Row, table=True):
    __tablename__ = "approval"
    baseline_id: str = Field(primary_key=True)  # the run that was made from the approved one
    suite_id: str = Field(foreign_key="suite.id", ondelete="CASCADE")
    run_id: str  # the approved run or training
    note: str | None = None
    created_at: str = Field(default_factory=now)


class SuiteCheckRow(_Row, table=True):
    __tablename__ = "suite_check"
    run_id: str = Field(primary_key=True)
    suite_id: str = Field(foreign_key="suite.id", ondelete="CASCADE")


class ScheduleRow(_Row, table=True):
    __tablename__ = "schedule"
    suite_id: str = Field(primary_key=True, foreign_key="suite.id", ondelete="CASCADE")
    days: int
    budget_usd: float  # for each check
    due_at: str
    run_id: str | None = None  # the check whose end is awaited
    trouble: str | None = None  # why the last one could not start
    alert: dict[str, str | None] | None = _json()  # until the webhook takes it
    alert_tries: int = 0


class LongTextRow(_Row, table=True):
    __tablename__ = "long_text"
    name: str = Field(primary_key=True)
    body: str


class TextHolderRow(_Row, table=True):
    """A job or a saved set whose rows name a long text."""

    __tablename__ = "text_holder"
    holder_id: str = Field(primary_key=True)
    name: str = Field(primary_key=True)


class SavedQueryRow(_Row, table=True):
    __tablename__ = "saved_query"
    name: str = Field(primary_key=True)
    sql: str


class PreferenceRow(_Row, table=True):
    """A setting that the whole team shares, such as the exchange rate."""

    __tablename__ = "preference"
    name: str = Field(primary_key=True)
    value: Any = Field(default=None, sa_type=JSON)
