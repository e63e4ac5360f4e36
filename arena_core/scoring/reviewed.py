"""A run's gradebook with people's verdicts in place of the judge's."""

from collections.abc import Mapping
from dataclasses import replace

from arena_core.domain.gradebook import Gradebook, PlayedScenario
from arena_core.domain.verdict import VALUE, Verdict


def with_human_verdicts(gradebook: Gradebook) -> Gradebook:
    if not gradebook.human:
        return gradebook
    trials, changed = [], set()
    verdicts: dict[int, dict[str, Verdict]] = {
        played.position: {} for played in gradebook.scenarios
    }
    for trial in gradebook.trials:
        verdict = gradebook.human.get(trial.key, trial.verdict)
        trials.append(trial if verdict == trial.verdict else trial._replace(verdict=verdict))
        if trial.repeat:  # only first answers are ranked
            continue
        if verdict:
            verdicts[trial.scenario][trial.contestant] = verdict
        if verdict != trial.verdict:
            changed.add(trial.scenario)
    scenarios = [
        _reranked(played, verdicts[played.position]) if played.position in changed else played
        for played in gradebook.scenarios
    ]
    return replace(gradebook, trials=trials, scenarios=scenarios)


def _reranked(played: PlayedScenario, verdicts: Mapping[str, Verdict]) -> PlayedScenario:
    """Points follow a listwise judge's order, which now only breaks ties between verdicts."""

    def ordered(order: list[str]) -> list[str]:
        lifted = [id for id in verdicts if id not in order and verdicts[id] != "nao"]
        return sorted(order + lifted, key=lambda id: -VALUE[verdicts.get(id, "nao")])

    return played._replace(orders=list(map(ordered, played.orders)))
