"""Fields that are each valid, but do not make an experiment together."""

from collections.abc import Iterator, Sized

from arena_core.domain.contestant import is_model
from arena_core.domain.experiment import Experiment
from arena_core.domain.limits import MAX_CONTESTANTS
from arena_core.domain.techniques import techniques
from arena_core.formats.config.fields import ConfigFields
from arena_core.i18n import _

Problems = Iterator[tuple[str, str]]  # each field, by its name on the wire, and what is wrong


def problems_of(config: ConfigFields, experiment: Experiment) -> Problems:
    yield from (_of_models if config.mode == "compare" else _of_prompts)(config, experiment)
    # What depends on a library prompt is checked once planning has fetched it.
    if config.current and config.mode != "training" and not config.library_prompt:
        yield from _of_current(experiment)
    if config.mode == "training" and config.goal not in (None, "better"):
        yield from _of_goal(config)
    if config.repeats > 1 and config.mode == "training":
        yield "repeats", _("cannot be used in a training; repeat its result in a prompt test")
    if config.library_prompt and config.base:
        yield "libraryPrompt", _("cannot be given with a typed prompt")
    if config.to_generate and not config.datagen_model_id:
        yield "datagenModelId", _("is required to generate scenarios")
    if not experiment.customer_model and any(one.user for one in config.given):
        yield "userModelId", _("is required to play the simulated customers")
    judges = config.judge_model_ids
    checked = config.checks or (not config.to_generate and all(s.checks for s in config.given))
    if config.standard and not config.rules.empty:
        yield "standard", _("cannot be given with houseRules, criteria or guidance")
    if not judges and any(one.rule for one in config.criteria or ()):
        yield "judgeModelIds", _("needs a judge for the criteria that are rules")
    elif not (judges or checked or config.criteria or config.standard):
        yield "judgeModelIds", _("needs a judge, unless every scenario has checks")
    if _fewer(set(judges), judges):
        yield "judgeModelIds", _("lists the same one twice")
    for model in set(judges) & set(experiment.tested_models):
        yield "judgeModelIds", _("{model} cannot judge its own answers", model=model)


def _of_current(experiment: Experiment) -> Problems:
    if not experiment.current:
        names = ", ".join(one.label for one in experiment.contestants)
        yield "current", _("must name one of the contestants: {names}", names=names)
    elif experiment.planned_contestants < 2:
        yield "current", _("needs another contestant, which might replace it")


def _of_goal(config: ConfigFields) -> Problems:
    model = config.cheaper_model
    if config.goal != "shorter" and not model:
        yield "goal", _("must be better, shorter or cheaper:MODEL")
    elif model == config.contestant_model_id:
        yield "goal", _("needs a model other than the one in use")
    elif not is_model(model):
        yield "goal", _("{name} takes no prompt or settings", name=model)
    if config.goal == "shorter" and config.base:
        for one in config.manual_variants or ():
            if len(one.system_prompt) >= len(config.base):
                yield "manualVariants", _("{name} is no shorter than the base", name=one.label)
    if not (config.base or config.library_prompt):
        yield "basePrompt", _("is required: the result must be as good as the prompt in use")


def _of_models(config: ConfigFields, experiment: Experiment) -> Problems:
    field = "competitorConfigs" if config.competitor_configs else "competitorModelIds"
    if bool(config.competitor_model_ids) == bool(config.competitor_configs):
        yield field, _("give either competitorModelIds or competitorConfigs")
    elif _fewer({one.id for one in experiment.contestants}, experiment.contestants):
        yield field, _("lists the same one twice")
    names = [one.name for one in config.competitor_configs or ()]
    for one in config.competitor_configs or ():
        if one.label and names.count(one.label) > 1:
            yield field, _("two contestants have the label {label}", label=one.label)
        has_settings = one.system_prompt or one.reasoning_level or one.temperature is not None
        if has_settings and not is_model(one.model_id):
            yield field, _("{name} takes no prompt or settings", name=one.model_id)
    if config.to_generate and config.datagen_model_id in experiment.tested_models:
        model = config.datagen_model_id
        yield "datagenModelId", _("{model} cannot write its own test", model=model)


def _of_prompts(config: ConfigFields, experiment: Experiment) -> Problems:
    if not config.contestant_model_id:
        yield "contestantModelId", _("is required")
    elif not is_model(config.contestant_model_id):
        name = config.contestant_model_id
        yield "contestantModelId", _("{name} takes no prompt or settings", name=name)
    if unknown := [id for id in config.technique_ids or () if id not in techniques()]:
        yield "techniqueIds", _("unknown technique: {ids}", ids=", ".join(unknown))
    field = "techniqueIds" if config.prompt_optimization else "manualVariants"
    # One prompt that is already written can be scored alone, but not trained.
    fewest = 1 if config.mode == "variation" and not experiment.unwritten_prompts else 2
    if not (config.library_prompt or fewest <= experiment.planned_contestants <= MAX_CONTESTANTS):
        yield field, _("needs 2 to {most} prompts, counting the base", most=MAX_CONTESTANTS)
    if _fewer({one.system_prompt for one in experiment.contestants}, experiment.contestants):
        yield "manualVariants", _("two of the prompts are the same")
    rewriting = experiment.strategy.rewriting
    if (
        rewriting
        and experiment.unwritten_prompts
        and not (rewriting.model or config.library_prompt)
    ):
        yield "optimizerModelId", _("is required to write prompts")
    for passage in config.keep_passages or ():
        if config.base and passage not in config.base:
            yield "keepPassages", _("is not in the base prompt: {text}", text=passage[:80])


def _fewer(distinct: Sized, listed: Sized) -> bool:
    return len(distinct) < len(listed)
