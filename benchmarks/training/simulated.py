"""Each tool's training in the world that hides rules, counted where the provider answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from unittest.mock import patch

from arena_core.demo import hidden, provider
from arena_core.domain.scenario import Scenario
from arena_core.domain.verdict import VALUE
from arena_core.engine import replies
from arena_core.engine.graders.judge import Judge
from arena_core.formats.config import RunConfig
from arena_core.services import results
from benchmarks.conclusions import finished
from benchmarks.harness import Json, job
from benchmarks.training import peer

PROMPT = hidden.book()["prompt"]
CONTESTANT, JUDGE, REWRITER = "demo/m50", "demo/judge", "demo/learner"


@dataclass
class Meter:
    calls: int = 0


@contextmanager
def metered() -> Iterator[Meter]:
    meter, complete = Meter(), provider.complete

    def counted(body: Json) -> provider.Completion:
        meter.calls += 1
        return complete(body)

    with patch.object(provider, "complete", counted):
        yield meter


def true_gain(prompt: str | None) -> float:
    return hidden.true_score(prompt or PROMPT) - hidden.true_score(PROMPT)


def config(seed: int, size: int, **fields: object) -> Json:
    return job(seed, vendor="demo", mode="training", stages=size) | {
        "theme": f"{hidden.book()['theme']} {seed}",
        "customStages": hidden.scenarios(size, seed),
        "basePrompt": PROMPT,
        "contestantModelId": CONTESTANT,
        "judgeModelIds": [JUDGE],
        "optimizerModelId": REWRITER,
        **fields,
    }


@dataclass(frozen=True)
class Trained:
    gain: float
    calls: int
    holdout_calls: int
    confirmed: bool


def arena(seed: int, size: int, **fields: object) -> Trained:
    with metered() as meter:
        done, _spent = results.training(finished(config(seed, size, **fields)))
    held = results.run(done.holdout_run.id).costs.by_role.values() if done.holdout_run else ()
    gain, confirmed = true_gain(done.champion_prompt), done.outcome == "confirmed"
    return Trained(gain, meter.calls, sum(role.calls for role in held), confirmed)


def gepa(seed: int, size: int, settings: peer.Settings, most: int) -> list[tuple[int, float]]:
    """The calls so far and the true gain of its best prompt, at each point where it could stop."""
    judge, draws = Judge(RunConfig.parse(config(seed, size)).experiment), count()
    course: list[tuple[int, float]] = []
    gains: dict[str, float] = {}

    def chat(model: str, messages: list[Json], **more: object) -> str:
        return provider.complete({"model": model, "messages": messages, **more}).text

    def answers(prompt: str, questions: list[str]) -> list[str]:
        return [chat(CONTESTANT, peer.asking(prompt, one)) for one in questions]

    def metric(scenario: Json, answer: str) -> tuple[float, str]:
        """Our own judge's request, so that score and reason are those that our trainer gets."""
        ask = judge.ask(JUDGE, Scenario(**scenario), answer)
        reply = chat(JUDGE, [message.wire() for message in ask.messages])
        verdict, reason = replies.verdict(reply, shown=ask.messages[-1].content)
        return VALUE[verdict], reason

    def enough(best: str) -> bool:
        if best not in gains:
            gains[best] = true_gain(best)
        course.append((meter.calls, gains[best]))
        return meter.calls >= most or len(course) >= most

    with metered() as meter:
        peer.optimize(
            PROMPT,
            hidden.scenarios(size, seed),
            contestant=answers,
            rewriter=lambda messages: chat(REWRITER, messages, seed=next(draws)),
            metric=metric,
            settings=settings,
            seed=seed,
            enough=enough,
        )
    return course
