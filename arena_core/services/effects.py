"""Temperatures and think levels that a model would ignore, and contestants left alike by that."""

from collections.abc import Iterator, Mapping, Sequence

from arena_core.domain.contestant import LEVELS, Level
from arena_core.domain.experiment import Experiment
from arena_core.errors import InvalidInput
from arena_core.formats.config import RunConfig
from arena_core.gateway.catalogue import ModelInfo
from arena_core.i18n import _

Models = Mapping[str, ModelInfo]


def levels_offered(models: Sequence[ModelInfo]) -> list[Level]:
    """The think levels that at least one of them takes. With no model known, all."""
    return [level for level in LEVELS if not models or any(level in one.levels for one in models)]


def takes_temperature(models: Sequence[ModelInfo]) -> bool:
    return not models or any(one.takes("temperature") for one in models)


def refuse_twins(config: RunConfig, models: Models, last_only: bool = False) -> None:
    """Refuse contestants whose requests would be the same: any gap between them is chance."""
    seen: dict[object, str] = {}
    contestants = config.experiment.contestants
    for one in contestants:
        if one.model_id not in models:
            continue
        model = models[one.model_id]
        temperature = one.temperature if model.takes("temperature") else None
        sent = (model.id, one.system_prompt, temperature, model.level_sent(one.reasoning_level))
        if sent in seen and (one is contestants[-1] or not last_only):
            problem = _(
                "“{first}” and “{second}” would be sent the same requests, because {model} does "
                "not tell their settings apart. Change or remove one.",
                first=seen[sent],
                second=one.label,
                model=model.id,
            )
            raise InvalidInput(problem)
        seen[sent] = one.label


def warnings(config: RunConfig, models: Models) -> list[str]:
    said = [*_temperatures(config, models), *of_levels(config.experiment, models)]
    return list(dict.fromkeys(said))


def _temperatures(config: RunConfig, models: Models) -> Iterator[str]:
    asked = [(one.model_id, one.temperature) for one in config.experiment.contestants]
    if config.mode != "compare":  # there a contestant's 0 may be our own default
        asked = [(id, config.temperature) for id in config.experiment.tested_models]
    for id, temperature in asked:
        if temperature is not None and id in models and not models[id].takes("temperature"):
            yield _("{model} takes no temperature, so yours has no effect on it.", model=id)


def of_levels(experiment: Experiment, models: Models) -> Iterator[str]:
    for id, level in _levels_asked(experiment):
        if not (level and id and id in models):
            continue
        if not (sent := models[id].level_sent(level)):
            yield _("The think level {level} has no effect on {model}.", level=level, model=id)
        elif sent != level:
            yield _(
                "{model} has no think level {level}, and is sent {sent}.",
                model=id,
                level=level,
                sent=sent,
            )


def _levels_asked(experiment: Experiment) -> Iterator[tuple[str | None, Level | None]]:
    standard, rewriting = experiment.standard, experiment.strategy.rewriting
    yield from ((one.model_id, one.reasoning_level) for one in experiment.tested)
    yield from ((id, standard.level) for id in (*standard.judges, standard.reference_writer))
    if generation := experiment.generation:
        yield generation.model, generation.level
    if rewriting and experiment.unwritten_prompts:
        yield rewriting.model, rewriting.level
