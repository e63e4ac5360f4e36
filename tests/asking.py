"""Each request that the engine would make for a config."""

from arena_core.domain.wording import current_wording
from arena_core.engine import material
from arena_core.engine.authors import prompts, references
from arena_core.engine.authors.rewriter import Rewriter
from arena_core.engine.authors.scenarios import ScenarioAsks
from arena_core.engine.contestants.model import ModelResponder
from arena_core.engine.graders import duel as duels
from arena_core.engine.graders.judge import Judge
from arena_core.engine.graders.listwise import ListwiseJudge


def _generator(config):
    experiment = config.experiment
    return ScenarioAsks(experiment, experiment.generation)


def _used(config, case):
    experiment = config.experiment
    return experiment, material.in_use(experiment, case)


def subtopics(config, page, known):
    return _generator(config).subtopics(page, known)


def scenario(config, *steering):
    return _generator(config).scenario(*steering)


def reference(config, case):
    return references.ask(*_used(config, case))


def answer(config, contestant, case):
    return ModelResponder(config.experiment, contestant).ask(case)


def verdict(config, judge, case, text):
    experiment, case = _used(config, case)
    return Judge(experiment).ask(judge, case, text)


def listwise(config, judge, case, texts):
    experiment, case = _used(config, case)
    return ListwiseJudge(experiment).ask(judge, case, texts)


def duel(config, case, first, second):
    return duels.ask(*_used(config, case), first, second)


def rewriter(config):
    experiment = config.experiment
    return Rewriter(experiment, experiment.strategy.rewriting)


def draft(model, task, keep=()):
    return prompts.draft_ask(current_wording(), model, task, keep=keep)
