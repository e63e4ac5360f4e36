"""What the workbook and the report say in words."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from arena_core.formats import prompt_cache, reuse, sentences, training_sentences
from arena_core.formats.exports import criteria
from arena_core.formats.exports.material import Material
from arena_core.i18n import _, language, money, ngettext, number
from arena_core.privacy import lgpd


@dataclass(frozen=True)
class Recommendation:
    outcome: str | None  # a key of sentences.OUTCOME_LABEL
    headline: str
    evidence: list[str]


def recommendation(material: Material) -> Recommendation:
    if material.job.status == "running":
        return Recommendation(None, _("It is still running, so these results are partial."), [])
    if training := material.training:
        said = training_sentences.headline(training), training_sentences.evidence(training)
        return Recommendation(training.outcome, *said)
    report = material.runs[0].report
    if not (decision := report.decision):
        return Recommendation(
            None, _("This is one round of a training, and proves nothing alone."), []
        )
    return Recommendation(
        report.results.outcome,
        sentences.headline(report.results, decision),
        sentences.evidence(report.job, report.results, decision),
    )


def warnings(material: Material) -> list[str]:
    """What a reader must know before trusting the rest."""
    job = material.job
    found = [_(sentences.SIMULATED) if job.simulated else None, sentences.why_stopped(job)]
    found += [reuse.in_the_bill(material.costs), prompt_cache.in_the_bill(material.costs)]
    if job.imported:
        found.append(_("Imported from Prompt Builder, with its scores and costs as recorded."))
    return [*filter(None, found), *_overrides(material)]


def _overrides(material: Material) -> list[str]:
    """Those that do not count. The recommendation speaks of those that do."""
    count = sum(
        run.overrides[trial.key].verdict != trial.verdict
        for run in material.runs
        for trial in run.report.results.gradebook.trials
        if trial.key in run.overrides
    )
    if not count:
        return []
    said = ngettext(
        "A person overrode {n} verdict. The figures here use the judge's.",
        "People overrode {n} verdicts. The figures here use the judge's.",
        count,
    )
    return [said]


def started(material: Material) -> str:
    moment = datetime.fromisoformat(material.job.started_at).astimezone(material.zone)
    day = f"{moment:%d/%m/%Y}" if language() == "pt" else f"{moment:%Y-%m-%d}"
    return f"{day} {moment:%H:%M} ({timezone(moment.utcoffset() or timedelta())})"


def _judges(material: Material) -> list[str]:
    config = material.config
    return list(filter(None, config.get("judgeModelIds") or [config.get("judgeModelId")]))


def facts(material: Material) -> list[tuple[str, str]]:
    """How it was run."""
    job, config = material.job, material.config
    reports = [run.report for run in material.runs]
    models = (one.model_id for report in reports for one in report.results.contestants.values())
    origins = Counter(one.origin for one in material.scenarios.values())
    providers = material.costs.providers.most_common()
    rate = material.brl_rate
    found = {
        _("Theme"): job.theme,
        _("Started"): started(material),
        _("Status"): sentences.status(job),
        _("Models tested"): ", ".join(dict.fromkeys(models)),
        _("Scenarios"): number(len(material.scenarios)),
        _("Scenarios written by"): origins["ai"]
        and f"{config.get('datagenModelId')} ({number(origins['ai'])})",
        _("Judges"): ", ".join(_judges(material)) or _("Checks only"),
        _("House rules"): config.get("houseRules"),
        _("Guidance for the judge"): config.get("guidance"),
        _("Criteria"): "\n".join(
            f"{one.name}: {one.rule or one.check}" for one in criteria.of(material)
        ),
        _("Budget"): job.budget_usd and money(job.budget_usd),
        _("Exchange rate"): rate and f"{money(1)} = {money(rate, 'R$')}",
        _("LGPD area"): _area(material),
        _("Serving providers (calls)"): ", ".join(f"{name} ({number(n)})" for name, n in providers)
        or _("Not recorded"),
        "ID": job.id,
    }
    return [(name, str(value)) for name, value in found.items() if value]


def _area(material: Material) -> str:
    if not (area := (material.config.get("compliance") or {}).get("area")):
        return _("None chosen")
    label = lgpd.areas().get(area, area)
    if material.job.imported:
        return _("{area} (recorded, not enforced)", area=label)
    return label


def method(material: Material) -> list[str]:
    if _judges(material):
        grading = _(
            "Each answer gets one verdict: resolves (100 points), partial (50) or does not resolve "
            "(0). A score is the mean. Judges never see which model or prompt wrote an answer, and "
            "an answer that failed counts as 0."
        )
        reach = _(
            "The result holds for cases like these scenarios, as this judge sees them. Read some "
            "answers before you ship."
        )
    else:
        grading = _(
            "No judge read the answers. One that passes all its checks gets 100 points, and any "
            "other gets 0. A score is the mean."
        )
        reach = _("The result holds only for what the checks test. Read answers before you ship.")
    said = [
        grading,
        _(
            "Contestants are compared on the same scenarios. The 95% intervals come from "
            "resampling those scenarios, and a lead is proven only when its whole interval is "
            "above zero."
        ),
        reach,
    ]
    if criteria.of(material):
        said.append(
            _(
                "An answer that fails a criterion is at best partial. One that breaks a veto "
                "scores 0, and bars its contestant."
            )
        )
    if material.training:
        said.append(
            _(
                "Training scores flatter the prompt, because it was chosen on those scenarios. "
                "Only the held-out scenarios can confirm a gain."
            )
        )
    return said
