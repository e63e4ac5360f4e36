"""Why a job stopped early, or a rewrite never ran. Stored as codes and worded when shown."""

from typing import Literal

from arena_core.i18n import N_

StopReason = Literal[
    "cancelled",
    "budget",
    "interrupted",
    "key",
    "credit",
    "model",
    "service",
    "storage",
    "no_scenarios",
    "no_draft",
    "no_answer",
    "no_prompts",
    "fault",
]
Phase = Literal["datagen", "gabarito", "competitors", "judging", "finals", "variants", "holdout"]

ABORTS = {
    "cancelled": N_("It was cancelled."),
    "budget": N_("The budget ran out."),
    "interrupted": N_("The program was closed while it ran."),
}
ERRORS = {
    "key": N_("The provider refused the key."),
    "credit": N_("The account at the provider has no credit left."),
    "model": N_("A model that it needs cannot be called."),
    "service": N_("Too many calls failed."),
    "storage": N_("Results could not be saved, so spending stopped."),
    "no_scenarios": N_("No scenario could be generated."),
    "no_draft": N_("No prompt could be drafted."),
    "no_answer": N_("No model answered."),
    "no_prompts": N_("There are not enough usable prompts to compare."),
    "fault": N_("An internal fault stopped it."),
}
REASONS = ABORTS | ERRORS

REJECTIONS = {
    "failed": N_("The rewriter gave no usable reply"),
    "cut_off": N_("It was cut off"),
    "too_short": N_("It was empty or far shorter than the base"),
    "too_long": N_("It was over the maximum length"),
    "not_shorter": N_("It was hardly shorter, if at all"),
    "duplicate": N_("It repeated another prompt"),
    "variables": N_("It lost or gained a variable"),
    "passage": N_("It changed a passage that must stay word for word"),
    "copied": N_("It copied a scenario's question or answer"),
    "no_edits": N_("The reply held no edit in the form that was asked for"),
}

# Why a training stopped making rounds.
TrainingEnd = Literal["rounds", "patience", "ceiling", "budget", "no_rewrites"]
TRAINING_ENDS: dict[TrainingEnd, str] = {
    "rounds": N_("It ran all the planned rounds."),
    "patience": N_("Several rounds in a row brought no gain."),
    "ceiling": N_("The best prompt left no room for a gain on these scenarios."),
    "budget": N_("The budget allowed no further round."),
    "no_rewrites": N_("There was no usable rewrite to try."),
}
