"""A job's outcome in words and a small table, for a terminal or a notebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from arena_core.formats import criteria, prompt_cache, reuse, sentences, training_sentences
from arena_core.i18n import _, money, number
from arena_core.scoring.results import Entry
from arena_core.scoring.training import WITHOUT_RESULT
from arena_core.services import results
from arena_core.services.jobs import Job
from arena_core.services.results import Costs

_GOOD = ("winner", "switch", "passed", "confirmed")

Row = Sequence[object]


@dataclass
class Summary:
    job: Job
    costs: Costs
    columns: list[str]
    rows: list[Row]
    numbers: range  # the columns that hold them
    criteria: list[list[str]] = field(default_factory=list)  # its first row is the header
    course: list[str] = field(default_factory=list)  # who left a race, or won a round
    headline: str | None = None
    evidence: list[str] = field(default_factory=list)
    good: bool = False
    has_prompt: bool = False  # a training that recommends one

    @property
    def title(self) -> str:
        return f"{self.job.name} · {sentences.status(self.job)}"

    @property
    def spending(self) -> Iterator[str]:
        yield _("Cost: {usd}", usd=money(self.costs.total_usd))
        if self.costs.uncertain_usd:
            usd = money(self.costs.uncertain_usd)
            yield _("Up to {usd} more, for calls whose cost never arrived.", usd=usd)
        yield from filter(
            None, (reuse.in_the_bill(self.costs), prompt_cache.in_the_bill(self.costs))
        )
        if self.job.simulated:
            yield _(sentences.SIMULATED)


def of(job: Job) -> Summary:
    return _training(job) if job.kind == "training" else _run(job)


def _entry(entry: Entry) -> Row:
    cost, wait = entry.cost_per_answer, entry.latency_ms
    return [
        entry.contestant.label,
        None if entry.score is None else number(entry.score, 1),
        "–".join(map(number, entry.interval or ())),
        number(entry.judged),
        number(entry.errors),
        f"{number(wait[0] / 1000, 1)} s" if wait else None,
        None if cost is None else money(1000 * cost),
    ]


def _run(job: Job) -> Summary:
    report = results.run(job.id)
    columns = [_("Contestant"), _("Score"), "95%", _("Judged"), _("Errors"), _("Time")]
    rows = list(map(_entry, report.results.leaderboard))
    said = Summary(job, report.costs, [*columns, _("Per 1,000")], rows, range(1, 7))
    said.criteria = criteria.grid(report.results)
    for row in report.rejected:
        names = {"name": row.spec["label"], "reason": sentences.rejection(row)}
        said.course.append(_("{name} was dropped: {reason}", **names))
    if decision := report.decision:
        said.headline = sentences.headline(report.results, decision)
        said.evidence = sentences.evidence(report.job, report.results, decision)
        said.good = report.results.outcome in _GOOD
    return said


def _training(job: Job) -> Summary:
    training, spent = results.training(job.id)
    rows: list[Row] = [
        (one.number + 1, one.tried, number(one.score, 1), "✓" if one.promoted else "")
        for one in training.rounds
    ]
    columns = [_("Round"), _("Variants"), _("Training score"), _("Promoted")]
    said = Summary(job, spent, columns, rows, range(3))
    said.course = training_sentences.promotions(training)
    if job.status != "running":
        said.headline = training_sentences.headline(training)
        said.evidence = training_sentences.evidence(training)
        said.good = training.outcome in _GOOD
        said.has_prompt = training.outcome not in WITHOUT_RESULT
    return said
