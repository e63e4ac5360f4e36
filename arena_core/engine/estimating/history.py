"""Narrowing a bill by how the team's earlier jobs turned out against their own quotes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena_core.domain.call import Role
from arena_core.domain.usage import RACED, TRAINING, Line, Quote, Quoted, Span, Used, Work
from arena_core.engine import prices
from arena_core.engine.estimating.likeness import (
    BETWEEN_CALLS,
    EDGE,
    Case,
    foresee,
    independent,
    total,
)
from arena_core.engine.prices import HIGH, LIKELY, LOW, ONE, Bill, Range, Usage, spread
from arena_core.engine.tally import USUAL_CHARS_PER_TOKEN
from arena_core.store.usage import Past

_TOKENS_A_CHAR = 1 / prices.CHARS_PER_TOKEN
_REUSABLE: tuple[Role, ...] = ("judge", "duel")  # when an answer comes out as it did before
_MOST_CUT = 0.1  # of a line's replies: with more, its average is the cap's and not the model's
_MOST_CASES = 80
_SMALLEST = 0.02  # of the likely figure: zero has no logarithm
# The least and the most that a figure's standard deviation is taken to be, before any history. A
# quote's ends can be limits, such as a tool call at every step of every turn, that few jobs near.
_OF_LENGTHS = (0.09, 0.7)  # of the logarithm
_OF_READING = (0.09, 0.4)
_OF_CALLS = (0.09, 0.3)  # as a share of the likely number
_TOGETHER = 0.7  # the correlation between the prices of two lines, once history has centred each
_NEAREST = 1.5  # an end ÷ the likely figure: a few jobs that agree may do so by luck


class _Seen(NamedTuple):
    job: Past
    quoted: Quoted
    used: Used


def quote(bill: Bill, work: Work, address: Callable[[str], str], past: Sequence[Past]) -> Quote:
    lines = [
        _unlearned(line, usage, address(line.model), work)
        for line, usage in bill.items()
        if usage[prices.CALLS, LIKELY]
    ]
    groups: dict[tuple[Role, str], list[Quoted]] = {}
    for one in lines:
        groups.setdefault((one.line.role, one.address), []).append(one)
    unlearned = Quote(work, tuple(lines))
    learned = (_Precedents(unlearned, group, past).learned(bill) for group in groups.values())
    return Quote(work, tuple(one for group in learned for one in group))


def precedents(quoted: Quote, past: Sequence[Past]) -> list[tuple[Past, Used]]:
    """The earlier calls that a quote rests on."""
    return [(one.job, one.used) for one in _seen(quoted.lines, past)]


def cost(lines: Sequence[Quoted]) -> Range:
    expected = [(one.expected_calls, one.expected_usd) for one in lines]
    if all(one.expected_usd == one.usd for one in lines):
        # With no history, all may be off one way: terse models also have short conversations.
        return sum((np.array(calls) * np.array(each) for calls, each in expected), prices.NONE)
    low, likely, high = total(expected, _TOGETHER)
    return spread(min(low, likely / _NEAREST), likely, max(high, likely * _NEAREST))


def _each(usage: Usage) -> Usage:
    """Of an average call. Where the low figure is no call at all, it is of a likely one."""
    calls = usage[prices.CALLS]
    each = np.where(calls, usage / np.where(calls, calls, 1), usage[:, [LIKELY]] / calls[LIKELY])
    return np.sort(each, axis=1)


def _unlearned(line: Line, usage: Usage, address: str, work: Work) -> Quoted:
    each, calls = _each(usage), _span(usage[prices.CALLS])
    if work.again and line.role in _REUSABLE:
        calls = calls._replace(low=0)
    cached, usd = each[prices.CACHED_USD], _span(each[prices.USD])
    return Quoted(
        line=line,
        address=address,
        calls=calls,
        chars=_span(each[prices.CHARS]),
        written=_span(each[prices.WRITTEN]),
        thought=_span(each[prices.THOUGHT]),
        billed=_span(cached / cached[LIKELY] if cached[LIKELY] else ONE),
        usd=usd,
        expected_calls=calls,
        expected_usd=usd,
    )


def _seen(lines: Sequence[Quoted], past: Sequence[Past]) -> Iterator[_Seen]:
    wanted = {(one.line.role, one.address) for one in lines}
    for job in past:
        used = {one.line: one for one in job.used if one.measured}
        for quoted in job.quote.lines:
            if (quoted.line.role, quoted.address) in wanted and quoted.line in used:
                yield _Seen(job, quoted, used[quoted.line])


class _Precedents:
    """What earlier jobs say of the lines of one role at one address."""

    def __init__(self, whole: Quote, lines: list[Quoted], past: Sequence[Past]) -> None:
        self._job = Past("", 0, True, whole, [])
        self._work, self._lines, self._past = whole.work, lines, past
        models = {one.line.model for one in lines}
        seen = sorted(_seen(lines, past), key=lambda one: one.quoted.line.model not in models)
        self._seen = seen[:_MOST_CASES]

    def learned(self, bill: Bill) -> list[Quoted]:
        lines = zip(self._lines, self._calls(), self._prices(bill), strict=True)
        return [replace(one, expected_calls=calls, expected_usd=usd) for one, calls, usd in lines]

    def _prices(self, bill: Bill) -> list[Span]:
        """Of an average call, for each line."""
        if not self._seen:
            return [one.usd for one in self._lines]
        whole = [one for one in self._seen if self._shows_lengths(one)]
        caches = any(one.billed.low < 0.99 for one in self._lines)
        figures = zip(
            self._lines,
            self._foreseen(whole, lambda q: q.chars, lambda u: u.chars / u.measured, reads=True),
            self._foreseen(
                self._seen, lambda _q: _span(_TOKENS_A_CHAR), lambda u: u.tokens_in / (u.chars or 1)
            ),
            self._foreseen(whole, lambda q: q.written, lambda u: u.written / u.measured),
            self._foreseen(whole, lambda q: q.thought, lambda u: u.thought / u.measured),
            self._foreseen(
                [
                    one
                    for one in self._seen
                    if one.used.listed_usd and (one.quoted.billed.low < 0.99) == caches
                ],
                lambda q: q.billed,
                lambda u: (u.usd - u.outgrown_usd) / u.calls / (u.listed_usd / u.measured),
                within_seen=True,
            ),
            strict=True,
        )
        return [_span(_price(_each(bill[one.line]), *its)) for one, *its in figures]

    def _shows_lengths(self, one: _Seen) -> bool:
        """The same work will be cut alike."""
        work = one.job.quote.work
        same = (work.subject, work.prompts) == (self._work.subject, self._work.prompts)
        return one.used.cut <= _MOST_CUT * one.used.calls or (same and one.job.whole)

    def _foreseen(
        self,
        seen: Sequence[_Seen],
        quoted: Callable[[Quoted], Span],
        actual: Callable[[Used], float],
        *,
        reads: bool = False,
        within_seen: bool = False,
    ) -> list[Range]:
        """A figure of an average call, for each line."""

        def case(job: Past, line: Line, calls: float) -> Case:
            if reads and line.role != "competitor":  # what it reads is the contestants' doing
                return _of_field(job, calls)
            return _case(job, line.model, str(line.level), calls)

        def deviation(span: Span) -> float:
            width = math.log(span.high / max(span.low, _SMALLEST * span.likely))
            return _deviation(width / 2, _OF_READING if reads else _OF_LENGTHS)

        cases, scores, actuals = [], [], []
        for one in seen:
            if (span := quoted(one.quoted)).likely:
                cases.append(case(one.job, one.used.line, one.used.measured))
                actuals.append(max(actual(one.used), _SMALLEST * span.likely))
                scores.append(math.log(actuals[-1] / span.likely) / deviation(span))
        wanted = [case(self._job, one.line, one.calls.likely) for one in self._lines]
        found = []
        spans = map(quoted, self._lines)
        for span, score in zip(spans, foresee(cases, scores, wanted), strict=True):
            figures = np.array(span)
            if cases and span.likely:
                figures = span.likely * np.exp(score * deviation(span))
            found.append(_within(figures, span, actuals) if within_seen else figures)
        return found

    def _calls(self) -> list[Span]:
        """Races, trainings, conversations and failed checks all move the share of the likely calls
        that is bought. A call weighs its price: a race may keep the dearest."""
        if not any(one.usd.likely for one in self._lines):
            return [one.calls for one in self._lines]
        cases, scores, seen = [], [], []
        for job, lines in self._same_course():
            made = {one.line: one.calls for one in job.used}
            if likely := sum(one.calls.likely * one.usd.likely for one in lines):
                cases.append(_counted(job, lines))
                seen.append(sum(made.get(one.line, 0) * one.usd.likely for one in lines) / likely)
                scores.append((seen[-1] - 1) / _deviation_of_calls(lines))
        limits = _shares(self._lines)
        (score,) = foresee(cases, scores, [_counted(self._job, self._lines)])
        shares = _within(1 + score * _deviation_of_calls(self._lines), limits, seen)
        # However early the other races ended, the next may be a tie.
        if RACED in self._work.course or not seen:
            shares[HIGH] = max(shares[HIGH], limits.high)
        if not (seen or limits.low):  # such as verdicts that may all be reused
            shares[LOW] = 0
        return [_span(shares * one.calls.likely) for one in self._lines]

    def _same_course(self) -> Iterator[tuple[Past, list[Quoted]]]:
        """The jobs whose calls were decided as this one's will be, with their lines of its role."""
        role, address, work = self._lines[0].line.role, self._lines[0].address, self._work
        for job in self._past:
            its = job.quote.work
            repeats_alike = its.again == work.again or role not in _REUSABLE
            lines = [one for one in job.quote.lines if one.line.role == role]
            ours = any(one.address == address for one in lines)
            if job.whole and its.course == work.course and repeats_alike and ours:
                yield job, lines


def _price(
    each: Usage, chars: Range, per_char: Range, written: Range, thought: Range, billed: Range
) -> Range:
    likely = each[:, LIKELY]
    read = likely[prices.CHARS] / USUAL_CHARS_PER_TOKEN
    wrote = min(likely[prices.WRITTEN], likely[prices.ROOM]) + likely[prices.THOUGHT]
    reading, fees = likely[prices.READING_USD], likely[prices.FEES_USD]
    writing = max(0, likely[prices.USD] - reading - fees)
    tokens_out = np.minimum(written, likely[prices.ROOM]) + thought
    before = independent(chars, per_char) * reading / (read or 1) + fees
    each_token, room = writing / (wrote or 1), likely[prices.FIRST_ROOM]
    wasted = spread(*(_outgrows(room, one) for one in tokens_out)) * (before + room * each_token)
    return independent(before + tokens_out * each_token + wasted, billed)


def _outgrows(room: float, average: float) -> float:
    """The share of replies that are cut at first, and so paid for twice."""
    if not (room and average):
        return 0
    lengths = NormalDist(math.log(average) - BETWEEN_CALLS**2 / 2, BETWEEN_CALLS)
    return 1 - lengths.cdf(math.log(room))


def _within(figures: Range, limits: Span, seen: Sequence[float]) -> Range:
    """For a figure whose quoted ends are limits, unless a job has passed them."""
    return figures.clip(min([limits.low, *seen]), max([limits.high, *seen]))


def _deviation(reach: float, bounds: tuple[float, float]) -> float:
    """The unit of a figure's score, which makes jobs of any size comparable."""
    return min(max(reach / EDGE, bounds[0]), bounds[1])


def _deviation_of_calls(lines: Sequence[Quoted]) -> float:
    shares = _shares(lines)
    return _deviation(max(shares.high - 1, 1 - shares.low), _OF_CALLS)


def _case(job: Past, model: str, level: str, calls: float) -> Case:
    work = job.quote.work
    return Case(job.id, job.days_ago, model, level, work.subject, work.prompts, max(calls, 1))


def _of_field(job: Past, calls: float) -> Case:
    """A figure that depends on all of a job's contestants."""
    models = {one.line.model for one in job.quote.lines if one.line.role == "competitor"}
    return _case(job, " ".join(sorted(models)), "", calls)


def _counted(job: Past, lines: Sequence[Quoted]) -> Case:
    """Turns and spared verdicts even out over many calls. A look or a round moves all at once."""
    at_once = {RACED, TRAINING} & set(job.quote.work.course.split())
    return _of_field(job, 2 if at_once else max(one.calls.likely for one in lines))


def _shares(lines: Sequence[Quoted]) -> Span:
    weighed = sum((np.array(one.calls) * one.usd.likely for one in lines), prices.NONE)
    return _span(weighed / weighed[LIKELY])


def _span(figures: Range) -> Span:
    return Span(*figures.tolist())
