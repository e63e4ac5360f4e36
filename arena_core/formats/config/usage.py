"""Which settings each kind of run uses. Every door names the others, and drops them."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from arena_core.domain.contestant import is_model
from arena_core.formats.config import RunConfig
from arena_core.formats.config.fields import Mode
from arena_core.i18n import N_, _

_MODELS = ("competitorModelIds", "competitorConfigs")
_TRAINING = ("goal", "iterations", "minGain", "holdoutRatio", "patience", "feedbackDriven")
_OF_FIXES = ("keepPassages", "maxPromptChars")  # they bind the draft of a fix too
_REWRITES = ("techniqueIds", *_OF_FIXES)
_REWRITER = ("optimizerModelId", "reasoning.rewriter")
_PROMPTS = ("contestantModelId", "promptOptimization", "manualVariants", *_REWRITES, *_REWRITER)

# By their names on the wire.
FOREIGN: dict[Mode, tuple[str, ...]] = {
    "compare": (*_PROMPTS, *_TRAINING),
    "variation": (*_MODELS, *_TRAINING),
    "training": (*_MODELS, "strategy", "current"),
}
_KIND = {
    "compare": N_("this is a comparison of models"),
    "variation": N_("this is a prompt test"),
    "training": N_("this is a training"),
}
_FIELDS = {str(field.alias): (name, field) for name, field in RunConfig.model_fields.items()}


def trim(
    config: RunConfig, names: Mapping[str, str] | None = None, stated: Collection[str] = ()
) -> tuple[RunConfig, list[str]]:
    """The config without the settings that would have no effect, and a notice of them.

    `names` spells the settings as the user did. Stored configs hold every default, so one at its
    default is named only if it is in `stated`.
    """
    notices, dropped = [], list[str]()
    tests_prompts = any(one.system_prompt for one in config.competitor_configs or ())
    for unused, why in _unused(config):
        settings = [one for one in unused if not (tests_prompts and one in _OF_FIXES)]
        found = [one for one in settings if one in stated or _is_set(config, one)]
        if found := [one for one in found if one not in dropped]:
            spelled = ", ".join((names or {}).get(one, one) for one in found)
            notices.append(_("Not used, because {why}: {settings}.", why=why, settings=spelled))
            dropped += found
    return _without(config, dropped) if dropped else config, notices


def _unused(config: RunConfig) -> Iterator[tuple[tuple[str, ...], str]]:
    yield FOREIGN[config.mode], _(_KIND[config.mode])
    yield ("concurrency",), _("the pace adapts to what the provider accepts")
    experiment = config.experiment
    if not any(one.repeats for one in experiment.tested):
        yield ("repeats",), _("recorded answers cannot be asked again")
    if config.mode != "training" and config.strategy != "race":
        yield ("thrifty",), _("this is not a race")
    if config.mode == "training" and not experiment.goal:
        yield ("margin",), _("the goal is a better prompt")
    if config.aim == "shorter":
        yield ("techniqueIds", "minGain", "feedbackDriven"), _("the goal is a shorter prompt")
    if not (config.current or experiment.goal):
        yield ("margin",), _("no contestant is marked as the current one")
    if not experiment.tested_models:
        sent = ("basePrompt", "libraryPrompt", "temperature", "reasoning.competitor")
        yield sent, _("no contestant is a model")
    own = [one for one in config.competitor_configs or () if is_model(one.model_id)]
    if config.mode == "compare" and own and all(one.system_prompt for one in own):
        yield ("basePrompt", "libraryPrompt"), _("every model has a prompt of its own")
    if not experiment.techniques:
        writer = () if experiment.unwritten_prompts else _REWRITER
        yield (*_REWRITES, *writer), _("no prompt is rewritten")
    if config.custom_stages:
        yield ("scenarioSeed",), _("the scenarios are fixed")
    if not (config.to_generate or any(one.user for one in config.given)):
        yield ("userModelId",), _("no scenario has a simulated customer")
    if not (config.tools or any(one.tools for one in config.given)):
        yield ("maxToolSteps",), _("there are no tools")
    if not config.judge_model_ids:
        judging = ("referenceJudging", "referenceModelId", "judgePasses", "reasoning.judge")
        yield (*judging, "duels", "finalists", "duelShortcut"), _("there is no judge")
        yield ("guidance", *(() if config.to_generate else ("houseRules",))), _("there is no judge")
    if not experiment.standard.reference_writer:
        yield ("referenceModelId",), _("no reference is written")
    has_questions = config.to_generate or not all(one.is_conversation for one in config.given)
    if config.tools or not (has_questions and experiment.standard.listwise_passes):
        yield ("judgePasses",), _("each answer is judged on its own")
    if not experiment.standard.finals and config.finalists >= 2:
        yield ("finalists", "duelShortcut"), _("there are no finals")


def _is_set(config: RunConfig, setting: str) -> bool:
    group, _dot, part = setting.partition(".")
    name, field = _FIELDS[group]
    value = getattr(config, name)
    if part:
        return bool(value and getattr(value, part))
    return bool(value) if field.default is None else bool(value != field.default)


def _without(config: RunConfig, settings: list[str]) -> RunConfig:
    changes: dict[str, Any] = {}
    for setting in settings:
        group, _dot, part = setting.partition(".")
        name, field = _FIELDS[group]
        value = changes.get(name, getattr(config, name))
        changes[name] = value.changed(**{part: None}) if part and value else field.default
    return config.model_copy(update=changes)
