"""Each field's step, name and explanation."""

from arena_core.i18n import N_, _
from arena_core.ui.wizard.form import ASSISTANT, JUDGING, REVIEW, SCENARIOS

STEPS = (N_("Question"), N_("Assistant"), N_("Scenarios"), N_("Judging"), N_("Review and start"))
LEVEL_LABEL = {
    "off": N_("No thinking"),
    "minimal": N_("Minimal"),
    "low": N_("Low"),
    "medium": N_("Medium"),
    "high": N_("High"),
    "xhigh": N_("Very high"),
    "max": N_("Maximum"),
}
_LABELS = {
    SCENARIOS: {
        "theme": N_("What will the model be used for?"),
        "scenarioBrief": N_("Guidance for the scenarios (optional)"),
        "scenarioKind": N_("Kind of scenario to write"),
        "tools": N_("Tools"),
        "stages": N_("Number of scenarios"),
        "customStages": N_("Your scenarios"),
        "likeGiven": N_("Write scenarios like mine"),
        "datagenModelId": N_("Model that writes the scenarios"),
        "reasoning.datagen": N_("Scenario writer's think level"),
    },
    ASSISTANT: {
        "competitorModelIds": N_("Models to compare"),
        "competitorConfigs": N_("Models to compare"),
        "contestantModelId": N_("Model that answers"),
        "maxToolSteps": N_("Most tool calls in a turn"),
        "userModelId": N_("Model that plays the customer"),
        "change": N_("What changed"),
        "current": N_("Which one is in use today?"),
        "goal": N_("Goal"),
        "margin": N_("Extra errors that you accept, in 100 answers"),
        "monthlyAnswers": N_("Answers a month"),
        "temperature": N_("Temperature"),
        "reasoning.competitor": N_("Think level"),
        "basePrompt": N_("Your assistant's prompt"),
        "promptOptimization": N_("Have a model rewrite it"),
        "techniqueIds": N_("Rewriting techniques"),
        "manualVariants": N_("Your own variants"),
        "optimizerModelId": N_("Model that writes prompts"),
        "reasoning.rewriter": N_("Think level"),
        "keepPassages": N_("Passages to keep word for word, one a line"),
        "maxPromptChars": N_("Longest prompt, in characters"),
        "maxPricePerMTok.prompt": N_("Highest price to read"),
        "maxPricePerMTok.completion": N_("Highest price to write"),
    },
    JUDGING: {
        "houseRules": N_("House rules"),
        "criteria": N_("Criteria"),
        "guidance": N_("Guidance for the judge"),
        "reuse": N_("Reuse what earlier runs bought"),
        "repeats": N_("Times that each scenario is asked"),
        "judgeModelIds": N_("Judges"),
        "reasoning.judge": N_("Judges' think level"),
        "referenceJudging": N_("Judge against a reference answer"),
        "referenceModelId": N_("Model that writes the references"),
        "checks": N_("Checks for every answer, one a line"),
        "duels": N_("Hold finals between the best"),
        "finalists": N_("Finalists"),
        "duelShortcut": N_("Skip duels that the verdicts already decide"),
        "iterations": N_("Most rounds"),
        "patience": N_("Rounds with no gain before stopping"),
        "minGain": N_("Least gain to promote, in points"),
        "holdoutRatio": N_("Share of scenarios held out"),
        "feedbackDriven": N_("Learn from the mistakes of each round"),
        "judgePasses": N_("Times that each judge ranks"),
        "strategy": N_("Race the contestants"),
        "maxOutputTokens": N_("Longest answer, in tokens"),
        "timeoutMs": N_("Time limit without a word of the answer, in seconds"),
    },
    REVIEW: {"budgetUsd": N_("Budget (US$)")},
}
_PER_MILLION = N_("In dollars per million tokens. Dearer models leave every list.")
_HELP = {
    "theme": N_("Scenarios are written about this, in the language that you use here."),
    "temperature": N_("At 0 a model answers almost the same every time; higher, it varies more."),
    "reasoning.competitor": N_("Thinking helps with hard questions, but is slower and dearer."),
    "basePrompt": N_(
        "Put {{context}} where the scenario's context should go, and {{name}} for a variable. "
        "Left empty, models answer with no prompt; to test or improve one, it is drafted for you."
    ),
    "margin": N_(
        "At 10, if today's gets 90 answers right, one that is sure to get 80 will do. A partly "
        "right answer counts as half. A smaller number needs more scenarios."
    ),
    "monthlyAnswers": N_("It turns the price of an answer into a monthly saving."),
    "reuse": N_("References, verdicts and your current assistant's answers, for up to 30 days."),
    "repeats": N_("Up to 10. It shows who wavers, and multiplies the cost."),
    "keepPassages": N_("A rewrite that changes one of these is dropped."),
    "maxPricePerMTok.prompt": _PER_MILLION,
    "maxPricePerMTok.completion": _PER_MILLION,
    "judgeModelIds": N_(
        "A judge grades each answer without knowing who wrote it. Several judges form a panel, "
        "which is steadier and costs more."
    ),
    "referenceJudging": N_(
        "An ideal answer is written for each scenario that has none, and each answer is compared "
        "with it. When off, the judge ranks the answers side by side."
    ),
    "checks": N_(
        "Checks are free, and an answer that fails one is wrong. Write them in plain words, as in "
        "“Must contain: 30 days”. “Try a check” lists every kind."
    ),
    "duels": N_("The best contestants' answers meet in pairs, in both orders."),
    "holdoutRatio": N_("Training never sees these. They tell at the end whether the gain is real."),
    "maxOutputTokens": N_("A token is about three quarters of a word. Thinking does not count."),
    "budgetUsd": N_("A hard cap: the run stops before passing it, and can be resumed with more."),
}


def place_of(path: str) -> tuple[int, str]:
    """The step and the name of the field that holds this path."""
    for step, labels in _LABELS.items():
        for known, label in labels.items():
            if f"{path}.".startswith(f"{known}."):
                return step, _(label)
    return REVIEW, path


def label_of(path: str) -> str:
    return place_of(path)[1]


def help_of(path: str) -> str | None:
    return _(_HELP[path]) if path in _HELP else None
