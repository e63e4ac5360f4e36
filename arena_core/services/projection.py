"""Where a job's cost is heading: what it has spent, and the calls that its quote still expects at
the prices that its own calls have had. It prices nothing anew, so it can be asked at each tick."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from arena_core.domain.job import Job
from arena_core.domain.usage import COMPARISON, RACED, Line, Quote, Quoted, Span, Used
from arena_core.engine.estimating.likeness import BETWEEN_CALLS, EDGE, total
from arena_core.store import run_rows
from arena_core.store.database import reading
from arena_core.store.tables import ContestantRow, ScenarioRow
from arena_core.store.usage import QUOTE, USED

_OF_TRIALS = ("competitor", "customer", "judge")  # their calls keep pace with the trials
# Standard deviations of the logarithm of a price.
_OF_A_QUOTE = 0.5  # at least: a job's own calls soon outweigh any history
_DRIFT = 0.1  # between a job's first calls and its last
# Short replies end first. With a share q of its calls ended, a line's average is its true one
# times q to these powers: low, likely, high.
_SHORT_FIRST = np.array([0, 0.3, 0.8])


@dataclass(frozen=True)
class _Reach:
    """How far a comparison has got."""

    planned: int
    started: int
    finished: int
    contestants: Sequence[ContestantRow]

    def trials(self, line: Line, scenarios: int) -> int:
        """Those that cause the line's calls, once this many scenarios are played."""
        own = [one for one in self.contestants if one.spec.get("modelId") == line.model]
        field = own if own and line.role == "competitor" else self.contestants
        return sum(one.left_after or scenarios for one in field if not one.rejected)


def final_cost(job: Job, spent_usd: float) -> Span | None:
    """None until a call has ended, and for a job with no quote."""
    with reading() as db:
        quote, tally = QUOTE.of(db, job.id), USED.of(db, job.id) or []
        if not (quote and any(one.calls for one in tally)):
            return None
        reach = _reach(db, job) if quote.work.course.startswith(COMPARISON) else None
    used, rest = {one.line: one for one in tally}, []
    held_back = _held_back(quote, tally)
    for one in quote.lines:
        its = used.get(one.line) or Used(one.line)
        left = Span(*(max(0, n - its.calls) for n in _calls(quote, one, its.calls, reach)))
        left = left._replace(low=0) if held_back else left
        rest.append((left, _price(one, its, left.likely)))
    # Every line's short replies end first, so their prices err alike.
    return Span(*(spent_usd + total(rest, together=1)).tolist())


def _held_back(quote: Quote, tally: Sequence[Used]) -> bool:
    """Whether a race has asked less than its quote thought it must, as when a small budget keeps
    it from buying ahead. Then any look may end it."""
    asked = sum(one.calls + one.under_way for one in tally if one.line.role == "competitor")
    fewest = sum(one.calls.low for one in quote.lines if one.line.role == "competitor")
    return RACED in quote.work.course and asked < round(fewest)


def _reach(db: Session, job: Job) -> _Reach:
    counts = select(func.count(), func.count(col(ScenarioRow.finished_at)))
    started, finished = db.exec(counts.where(ScenarioRow.run_id == job.id)).one()
    return _Reach(job.planned_scenarios, started, finished, run_rows.contestants(db, job.id))


def _calls(quote: Quote, one: Quoted, made: int, reach: _Reach | None) -> Span:
    """All that the line will make."""
    low, likely, high = one.expected_calls
    if likely <= made:  # it has gone further than history foresaw
        high = max(high, one.calls.high, made)
        likely = (made + high) / 2
    fewest, most = float(made), math.inf
    if reach and reach.finished and one.line.role in _OF_TRIALS:
        # Its calls so far are those of at least the finished scenarios, and at most the started.
        whole, started, finished = (
            reach.trials(one.line, n) or 1 for n in (reach.planned, reach.started, reach.finished)
        )
        chance = 1 + BETWEEN_CALLS / math.sqrt(reach.finished)
        exact = one.calls.low == one.calls.high and one.line.role == "competitor"
        most = made + chance * max(made, 1) * max(0, whole / finished - 1)
        if RACED in quote.work.course:  # it may end at the next look, or go on to the last
            high = max(high, one.calls.high)
        elif not exact:
            fewest += made * max(0, whole / started - 1) / chance
    return Span(*(min(max(figure, fewest), most) for figure in (low, likely, high)))


def _price(one: Quoted, used: Used, left: float) -> Span:
    """Of an average call among the `left` to come."""
    quoted = one.expected_usd
    if not (used.calls and used.usd and quoted.low):
        return quoted
    doubt = max(math.log(quoted.high / quoted.low) / (2 * EDGE), _OF_A_QUOTE) ** 2
    noise = BETWEEN_CALLS**2 / used.calls
    weight = doubt / (doubt + noise)
    ended = used.calls / (used.calls + used.under_way)
    own = used.usd / used.calls / ended**_SHORT_FIRST
    deviation = math.sqrt(weight * noise + BETWEEN_CALLS**2 / max(left, 1) + _DRIFT**2)
    likely = own**weight * quoted.likely ** (1 - weight)
    return Span(*(likely * np.exp(EDGE * deviation * np.array([-1, 0, 1]))).tolist())
