"""The report for a manager: one HTML file with no script and nothing remote."""

from typing import Any

from arena_core.domain.text import printable
from arena_core.domain.verdict import LABEL
from arena_core.formats import sentences
from arena_core.formats.exports import causes, conversations, criteria, summary, tables
from arena_core.formats.exports.material import Material, Run
from arena_core.formats.exports.tables import Kind
from arena_core.formats.leaderboard import cost_of
from arena_core.i18n import N_, _, locale, money, ngettext, number
from arena_core.resources import DATA
from arena_core.scoring.results import Entry

_WORST_SHOWN = 5
_CATEGORY_COLUMNS = 6  # what an A4 page holds
_CATEGORY_ROWS = 40

# The template's words are here, where the translation catalogue's check finds them.
_WORDS = {
    "recommendation": N_("Recommendation"),
    "holdout": N_("On the held-out scenarios"),
    "scores": N_(
        "Score from 0 to 100. The line is the 95% interval: where the score would probably fall "
        "with many more scenarios."
    ),
    "left": N_(
        "Those that left were dropped early, after that many scenarios, for being behind. Their "
        "scores rest on those alone."
    ),
    "price": N_("Cost per 1,000 answers"),
    "rounds": N_("The best prompt's score on the training scenarios, after each round."),
    "prompt": N_("The prompt to use"),
    "leading_prompt": N_("The leading prompt"),
    "worst": N_("Worst answers from {name}"),
    "no_worst": N_("No answer got a verdict below the best."),
    "more": N_("Only part of this table fits here. The workbook has all of it."),
    "scenario": N_("Scenario"),
    "answer": N_("Answer"),
    "decided": N_("Turn {n} decided"),
    "turn": N_("Turn {n}"),
    "reference": N_("Reference"),
    "reason": N_("Reason"),
    "human": N_("Human verdict"),
    "violations": N_("Answers that broke a veto"),
    "causes": N_("Why it fails"),
    "suspects": N_("Scenarios that everyone fails"),
    "method": N_("Method"),
    "uncertain": N_(
        "Uncertain calls never reported a cost. They may have been billed, up to the amount shown."
    ),
}


_OF_CONVERSATIONS = {"price": N_("Cost per 1,000 conversations")}


def _has_turns(material: Material) -> bool:
    return any(run.report.results.has_turns for run in material.runs)


def _show(value: Any, kind: Kind) -> str:
    if value is None:
        return "–"
    match kind:
        case "count" | "score":
            return number(value, 1 if kind == "score" else 0)
        case "share":
            return number(100 * value) + "%"
        case "usd" | "brl":
            return money(value) if kind == "usd" else money(value, "R$")
    return str(value)


def _worst(run: Run, id: str | None) -> list[dict[str, Any]]:
    cells = run.report.results.gradebook.trials
    poor = [one for one in cells if one.contestant == id and one.verdict in ("nao", "parcial")]
    worst = sorted(poor, key=lambda one: (one.verdict != "nao", one.scenario))[:_WORST_SHOWN]
    return [
        {
            "answer": one,
            "lines": conversations.excerpt(one),
            "verdict": cell.verdict,
            "scenario": run.scenarios[one.scenario],
            "reason": sentences.reason(one),
            "review": run.overrides.get(cell.key),
        }
        for cell in worst
        for one in run.answers_to(cell.scenario)
        if one.id.key == cell.key
    ]


def _results(material: Material, run: Run) -> dict[str, Any]:
    results, featured = run.report.results, material.featured and material.featured.contestant
    return {
        "entries": [(one, cost_of(1000, one)) for one in results.leaderboard],
        "featured": featured,
        "leaderboard": tables.leaderboard(material, run.report),
        "some_left": bool(results.eliminated),
        "answers": tables.answers(results),
        "reliability": tables.reliability(results),
        "categories": tables.categories(results, results.order[:_CATEGORY_COLUMNS]),
        "category_rows": _CATEGORY_ROWS,
        "criteria": criteria.passes(results),
        "violations": criteria.violations(run),
        "suspects": causes.suspects(run),
        "worst": _worst(run, featured.id if featured else None),
    }


def _figures(material: Material) -> list[tuple[str, str, str]]:
    """The few numbers under the recommendation: name, value and a small note."""
    usd, rate = material.costs.total_usd, material.brl_rate
    notes = [money(usd * rate, "R$")] if rate else []
    if uncertain := material.costs.uncertain_usd:
        notes.append(_("and up to {cost} uncertain", cost=money(uncertain)))
    answers = ngettext("{n} answer", "{n} answers", material.answer_count)
    return [
        *(_in_use(material, material.featured) if material.featured else ()),
        (_("Scenarios"), number(len(material.scenarios)), answers),
        (_("What this test cost"), money(usd), ", ".join(notes)),
    ]


def _in_use(material: Material, entry: Entry) -> list[tuple[str, str, str]]:
    rate, volume = material.brl_rate, material.job.monthly_answers
    monthly = _show(cost_of(volume * (rate or 1), entry), "brl" if rate else "usd")
    note = ngettext("at {n} answer", "at {n} answers", volume)
    if _has_turns(material):
        note = ngettext("at {n} conversation", "at {n} conversations", volume)
    return [
        (_("Score"), _show(entry.score, "score"), entry.contestant.label),
        (_("Per month"), monthly, note),
    ]


def write(material: Material) -> bytes:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(DATA / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["show"] = _show
    job, run, advice = material.job, material.deciding, summary.recommendation(material)
    words = _WORDS | (_OF_CONVERSATIONS if _has_turns(material) else {})
    page = templates.get_template("report.html").render(
        language=locale().replace("_", "-"),
        words={name: _(text) for name, text in words.items()},
        verdicts={verdict: _(label) for verdict, label in LABEL.items()},
        job=job,
        started=summary.started(material),
        mode=sentences.kind(job),
        warnings=summary.warnings(material),
        advice=advice,
        certainty=advice.outcome and _(sentences.OUTCOME_LABEL[advice.outcome]),
        figures=_figures(material),
        results=run and _results(material, run),
        explained=causes.sections(material),
        training=material.training,
        prompt_to_use=material.prompt_to_use,
        rounds=tables.rounds(material),
        costs=tables.costs(material),
        uncertain=material.costs.uncertain_usd,
        facts=summary.facts(material),
        method=summary.method(material),
    )
    return printable(page).encode()
