"""Drafting a judge's guidance from the answers on which people disagreed with it."""

from collections.abc import Sequence

from arena_core.domain.call import Ask, opening
from arena_core.domain.experiment import Experiment
from arena_core.domain.language import NAMES, language_in
from arena_core.domain.wording import TEXT, fence, join, list_of, object_of
from arena_core.engine import material
from arena_core.engine.labels import Label, Passages
from arena_core.engine.prices import Bill, Prices, spread
from arena_core.engine.replies.objects import Fields, agreed, as_list, as_text
from arena_core.engine.trial_text import Case
from arena_core.privacy import masking
from arena_core.privacy.known import Known

MOST_RULES = 6
RULE_CHARS = 300
_MOST_OF_A_KIND = 24  # disagreements, and agreements
_CASE_CHARS, _NOTE_CHARS = 2500, 600
_WRITTEN_TOKENS = spread(40, 150, 450)
TYPICAL = "x" * 600  # stands for a draft, in a price


def ask(experiment: Experiment, model: str, labels: Sequence[Label]) -> Ask:
    """`labels` are those of the teaching side. Agreements show where a rule must stop."""
    wording = experiment.wording
    ordered = sorted(labels, key=lambda one: not one.note)
    differing = [one for one in ordered if one.differs][:_MOST_OF_A_KIND]
    agreeing = [one for one in ordered if not one.differs][:_MOST_OF_A_KIND]
    language = language_in(" ".join(one.scenario.question for one in differing))
    shown = join(
        fence("house-rules", experiment.standard.house_rules),
        fence("guidance", experiment.standard.guidance),
        *(_case(experiment, one) for one in (*differing, *agreeing)),
        wording.line("mend_the_judge", count=len(differing)),
        language and wording.line("language", name=NAMES[language]),
    )
    return Ask(
        "rewriter",
        model,
        opening(wording.instructions("guidance"), shown),
        max_tokens=1000,
        temperature=0,
        schema=object_of({"rules": list_of(TEXT)}, title="guidance"),
    )


def _case(experiment: Experiment, label: Label) -> str:
    trial, note = label.trial, masking.cut(label.note, _NOTE_CHARS)
    scenario = material.in_use(experiment, label.scenario)
    case = Case(scenario, trial, label.verdict, cells=label.scenario.vars)
    heading = experiment.wording.line("judge_erred" if label.differs else "judge_agreed")
    reason = masking.cut(trial.explanation or "", _NOTE_CHARS) if label.differs else ""
    return join(
        case.written(_CASE_CHARS, heading),
        fence("judge", f"{trial.verdict}: {reason}" if reason else trial.verdict),
        fence("person", f"{label.verdict}: {note}" if note else label.verdict),
    )


def rules(reply: str) -> list[str]:
    def read(fields: Fields) -> list[str]:
        lines = (" ".join(as_text(one).split()) for one in as_list(fields["rules"]))
        return list(dict.fromkeys(filter(None, lines)))

    return agreed(reply, "rules", read)


def passages(experiment: Experiment, labels: Sequence[Label]) -> Passages:
    """What guidance must not copy. The team's own rules are no case, whoever else quotes them."""
    return Passages(labels, join(experiment.standard.house_rules, experiment.standard.guidance))


def written(
    experiment: Experiment, reply: str, labels: Sequence[Label], known: Known | None = None
) -> str:
    """The guidance that there was, and then the rules that are short and general. It will outlive
    the run and its masking, so a rule that holds personal data is left out too."""
    before, cases = experiment.standard.guidance, passages(experiment, labels)
    new = (one for one in rules(reply) if len(one) <= RULE_CHARS and one not in before)
    general = [one for one in new if not (cases.copied_in(one) or masking.find(one, known))]
    return "\n".join(filter(None, [before, *general[:MOST_RULES]]))


def price(asked: Ask, prices: Prices) -> Bill:
    return prices.call(asked, _WRITTEN_TOKENS)
