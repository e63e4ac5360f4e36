"""The one ranking, with what each contestant would cost in use."""

import streamlit as st

from arena_core.domain.limits import MONTHLY_ANSWERS
from arena_core.formats import prompt_cache
from arena_core.formats.leaderboard import cost_of, standing
from arena_core.i18n import _, money, ngettext, number
from arena_core.scoring.results import Entry, Results
from arena_core.services import runs
from arena_core.services.jobs import Job
from arena_core.services.preferences import brl_rate, typed_count
from arena_core.services.results import RunReport
from arena_core.ui.guard import guarded
from arena_core.ui.run import extend, field
from arena_core.ui.table import NOTHING, Column, name_width, percent, table, tenths
from arena_core.ui.text import plain, point_to_rate

MOST_NAMED = 6  # with more, names would overlap in a chart, so they go by their places


def interval(entry: Entry) -> str:
    return " – ".join(map(number, entry.interval)) if entry.interval else NOTHING


def show(report: RunReport) -> None:
    board, rate = report.results.leaderboard, brl_rate()
    names = [entry.contestant.label for entry in board]
    if len(names) > MOST_NAMED:
        names = [f"{place}. {name}" for place, name in enumerate(names, 1)]
    uneven = len({entry.judged for entry in board}) > 1

    talks = report.results.has_turns
    columns = [
        Column(_("Contestant"), names, width=name_width(names)),
        Column(
            _("Standing"),
            [standing(report, entry) or NOTHING for entry in board],
            help=_("Safe means that even its worst case is within the margin of the current one.")
            if report.results.replacing
            else _("Those in contention cannot be told from the best on these scenarios."),
        ),
        Column(
            _("Score"),
            [entry.score for entry in board],
            help=_("An answer that resolves is worth 100, a partial one 50, and the rest 0."),
            width=130,
            bar=True,
        ),
        Column(
            _("Interval"),
            [interval(entry) for entry in board],
            help=_("Where the true score probably lies (95%). More scenarios narrow it."),
        ),
        *([Column(_("Scenarios"), [entry.judged for entry in board], number)] if uneven else []),
        Column(
            _("Acceptable"),
            [entry.acceptable for entry in board],
            percent,
            _("The share of answers that resolve, fully or in part."),
        ),
        *_steadiness(report.results),
        Column(
            _("Errors"),
            [entry.errors for entry in board],
            number,
            _("Calls that gave no answer: refused, empty or too slow. Each scores 0."),
        ),
        *(_per_conversation(board) if talks else _per_answer(board)),
        Column(
            _("Per month"),
            [cost_of(report.job.monthly_answers * (rate or 1), entry) for entry in board],
            lambda amount: money(amount, "R$") if rate else money(amount),
            _("The cost of the answers per month that you type below. It is stored with the run."),
        ),
    ]
    racing = set(report.results.field) - report.results.eliminated.keys()
    table(columns, faded=[i for i, one in enumerate(board) if one.contestant.id not in racing])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(" ".join(_notes(report))), width="stretch")
        point_to_rate()
        readable = _volume(
            report.job, _("Conversations per month") if talks else _("Answers per month")
        )
        field.menu(report)
        extend.buttons(report)
    if not readable:
        st.error(_("Type a whole number, such as {n}.", n=number(MONTHLY_ANSWERS)))


def _per_answer(board: list[Entry]) -> list[Column]:
    time = _("The median answer's time and, in brackets, the time that 95% stay under.")
    prices = [cost_of(1000, entry) for entry in board]
    return [
        Column(_("Time (p95)"), [_latency(entry) for entry in board], help=time),
        Column(_("Per 1,000"), prices, money, _("The cost of 1,000 answers like these.")),
    ]


def _per_conversation(board: list[Entry]) -> list[Column]:
    turns = _("The mean number of messages that the user sent in a conversation.")
    time = _("How long the user waits in a whole conversation: the median and, in brackets, p95.")
    cost = _("What the contestant costs in one conversation, without the customer or the judge.")
    return [
        Column(_("Turns"), [entry.turns for entry in board], tenths, turns),
        Column(_("Time (p95)"), [_latency(entry) for entry in board], help=time),
        Column(_("Per conversation"), [entry.cost_per_answer for entry in board], money, cost),
    ]


def _volume(job: Job, label: str) -> bool:
    """The field, and whether it can be read."""
    # A new key for each stored value, so that a colleague's change shows here too.
    key = f"volume {job.id} {job.monthly_answers}"

    def typed() -> int | None:
        return typed_count(st.session_state[key].strip() or str(MONTHLY_ANSWERS))

    @guarded()
    def store() -> None:
        if count := typed():
            runs.set_monthly_answers(job.id, count)

    st.caption(label, width="content")
    st.text_input(
        label,
        number(job.monthly_answers),
        key=key,
        on_change=store,
        label_visibility="collapsed",
        width=120,
    )
    return bool(typed())


def _steadiness(results: Results) -> list[Column]:
    if not (found := results.reliability):
        return []
    rows = [found.get(id) for id in results.listed]
    tries = max(len(one.passes) for one in found.values())
    return [
        Column(
            f"pass^{tries}",
            [one.passes[-1] if one else None for one in rows],
            percent,
            _("The share of scenarios on which every try resolves."),
        ),
        Column(
            _("Wavers on"),
            [len(one.wavers) if one else None for one in rows],
            number,
            _("The scenarios on which its tries got different verdicts."),
        ),
    ]


def _latency(entry: Entry) -> str:
    if not entry.latency_ms:
        return NOTHING
    median, slow = (number(ms / 1000, 1) for ms in entry.latency_ms)
    return f"{median} s ({slow})"


def _notes(report: RunReport) -> list[str]:
    results, costs = report.results, report.costs
    count, paid = len(results.gradebook.scenarios), money(costs.total_usd)
    notes = [ngettext("{n} scenario, for {cost}.", "{n} scenarios, for {cost}.", count, cost=paid)]
    if costs.uncertain_usd:
        notes.append(_("Up to {cost} more is uncertain.", cost=money(costs.uncertain_usd)))
    if cached := prompt_cache.in_the_bill(costs):
        notes.append(cached)
    if results.eliminated:
        notes.append(_("Grey rows were dropped early, so their scores rest on fewer scenarios."))
    if missing := results.missing:
        notes.append(ngettext("{n} verdict is missing.", "{n} verdicts are missing.", missing))
    return notes
