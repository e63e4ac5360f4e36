"""The gepa package, set up as its guides advise. It has no dependencies, so it is installed beside
the other peers and imported from there."""

import importlib
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType, SimpleNamespace
from typing import Any

from benchmarks.harness import Json
from benchmarks.rivals import HOME

VERSION = "0.1.4"

Chat = Callable[[list[Json]], str]
Answers = Callable[[str, list[str]], list[str]]  # a prompt's, to several questions
Metric = Callable[[Json, str], tuple[float, str]]  # a scenario and an answer: score and feedback


@dataclass(frozen=True)
class Settings:
    validation: float | None = 0.5  # the share kept for it; with none, all scenarios do both jobs
    minibatch: int = 3
    selection: str = "pareto"
    cached: bool = True

    def __str__(self) -> str:
        kept = f"{self.validation:.0%}" if self.validation else "the training set"
        cache = "" if self.cached else ", no cache"
        return f"validation {kept}, minibatch {self.minibatch}, {self.selection}{cache}"


def asking(prompt: str, question: str) -> list[Json]:
    return [{"role": "system", "content": prompt}, {"role": "user", "content": question}]


def installed() -> ModuleType:
    folder = HOME / f"gepa-{VERSION}"
    if not folder.exists():
        install = ["uv", "pip", "install", "--quiet", "--python", sys.executable, "--target"]
        subprocess.run([*install, folder, f"gepa=={VERSION}"], check=True)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    return importlib.import_module("gepa")


def optimize(
    prompt: str,
    scenarios: Sequence[Json],
    *,
    contestant: Answers,
    rewriter: Chat,
    metric: Metric,
    settings: Settings,
    seed: int,
    enough: Callable[[str], bool],
) -> str:
    """Before each iteration, `enough` is told the prompt that GEPA would return if it stopped."""
    gepa = installed()
    policy = gepa.strategies.eval_policy.FullEvaluationPolicy()
    data = [{"input": one["question"], "scenario": one} for one in scenarios]
    kept = round(len(data) * (settings.validation or 0))

    def evaluator(case: Json, answer: str) -> SimpleNamespace:
        score, feedback = metric(case["scenario"], answer)
        feedback += f"\nReference: {case['scenario']['reference']}"
        return SimpleNamespace(score=score, feedback=feedback, objective_scores=None)

    def stop(state: Any) -> bool:
        return enough(state.program_candidates[policy.get_best_program(state)]["prompt"])

    # Its own adapter shows the rewriter each trial's input, output and feedback. It would ask
    # one question at a time, so each batch is answered beforehand.
    answers: dict[str, str] = {}
    adapter = gepa.api.DefaultAdapter(lambda messages: answers[messages[-1]["content"]], evaluator)
    one_by_one = adapter.evaluate

    def evaluate(batch: list[Json], candidate: Json, capture_traces: bool = False) -> object:
        questions = [case["input"] for case in batch]
        answers.update(zip(questions, contestant(candidate["prompt"], questions), strict=True))
        return one_by_one(batch, candidate, capture_traces)

    adapter.evaluate = evaluate
    result = gepa.optimize(
        seed_candidate={"prompt": prompt},
        trainset=data[kept:],
        valset=data[:kept] or None,
        adapter=adapter,
        reflection_lm=lambda text: rewriter([{"role": "user", "content": text}]),
        reflection_minibatch_size=settings.minibatch,
        candidate_selection_strategy=settings.selection,
        use_merge=True,
        cache_evaluation=settings.cached,
        stop_callbacks=stop,
        track_best_outputs=False,
        logger=SimpleNamespace(log=lambda _message: None),
        seed=seed,
    )
    return str(result.best_candidate["prompt"])
