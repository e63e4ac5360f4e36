"""A trial with its verdict, as readers see it."""

import json
from collections.abc import Collection
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter
from sqlmodel import Session

from arena_core.domain.call import FailureKind
from arena_core.domain.grade import Opinion
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.transcript import Said
from arena_core.domain.verdict import Verdict

# For a FROM clause: each trial `t` with its verdict `g`.
WITH_VERDICT = """trial t LEFT JOIN grade g ON g.criterion = ''
    AND (g.run_id, g.scenario, g.contestant_id, g.repeat)
        = (t.run_id, t.scenario, t.contestant_id, t.repeat)"""

_SELECT = f"""SELECT t.run_id, t.scenario, t.contestant_id, t.repeat, t.status, t.text, t.truncated,
    t.latency_ms, t.cost_usd, t.cost_known, t.tokens_in, t.tokens_out, t.provider,
    coalesce(t.failure, g.failure), coalesce(t.detail, g.detail),
    g.verdict, g.explanation, g.failed_check, g.opinions, t.turns, g.turn, t.messages, t.reused
FROM {WITH_VERDICT}"""


class TrialId(NamedTuple):
    run_id: str
    scenario: int
    contestant_id: str
    repeat: int = 0

    @property
    def key(self) -> TrialKey:
        return self.scenario, self.contestant_id, self.repeat


class GradedTrial(NamedTuple):
    run_id: str
    scenario: int
    contestant_id: str
    repeat: int
    status: Literal["ok", "error"]
    text: str
    truncated: bool
    latency_ms: int | None
    cost_usd: float
    cost_known: bool
    tokens_in: int
    tokens_out: int
    provider: str | None
    failure: FailureKind | None  # why it failed or, if it is ok, why it has no verdict
    detail: str | None
    verdict: Verdict | None
    explanation: str | None
    failed_check: str | None
    stored_opinions: str | None
    turns: int = 1
    deciding_turn: int | None = None
    stored_messages: str | None = None
    reused: bool = False  # from an earlier run

    @property
    def id(self) -> TrialId:
        return TrialId(self.run_id, self.scenario, self.contestant_id, self.repeat)

    @property
    def opinions(self) -> list[Opinion]:
        return _opinions().validate_json(self.stored_opinions) if self.stored_opinions else []

    @property
    def messages(self) -> list[Said]:
        """From the question on; none unless it is a conversation. `text` is the last reply."""
        return _messages().validate_json(self.stored_messages) if self.stored_messages else []


@cache
def _opinions() -> TypeAdapter[list[Opinion]]:
    return TypeAdapter(list[Opinion])


@cache
def _messages() -> TypeAdapter[list[Said]]:
    return TypeAdapter(list[Said])


def _where(db: Session, condition: str, *values: Any) -> list[GradedTrial]:
    # Plain rows: ORM objects take several times as long.
    query = f"{_SELECT} WHERE {condition} ORDER BY t.scenario, t.contestant_id, t.repeat"
    trials = map(GradedTrial._make, db.connection().exec_driver_sql(query, values))
    return [
        one._replace(
            truncated=bool(one.truncated), cost_known=bool(one.cost_known), reused=bool(one.reused)
        )
        for one in trials
    ]


def get(db: Session, id: TrialId) -> GradedTrial | None:
    found = _where(db, "(t.run_id, t.scenario, t.contestant_id, t.repeat) = (?, ?, ?, ?)", *id)
    return found[0] if found else None


def of_scenario(db: Session, run_id: str, position: int) -> list[GradedTrial]:
    return _where(db, "t.run_id = ? AND t.scenario = ?", run_id, position)


def of_scenarios(db: Session, run_id: str, positions: Collection[int]) -> list[GradedTrial]:
    among = "t.run_id = ? AND t.scenario IN (SELECT value FROM json_each(?))"
    return _where(db, among, run_id, json.dumps(list(positions)))


def of_contestant(db: Session, run_id: str, contestant_id: str) -> list[GradedTrial]:
    return _where(db, "t.run_id = ? AND t.contestant_id = ?", run_id, contestant_id)
