"""How wide is the estimate, and how often does it hold the bill? Simulated teams run one job after
another through the real engine, and each job is priced before it starts.

uv run python -m benchmarks.estimates [TEAMS [FIRST_SEED]]

The simulator's replies are all of a length, so here they are padded. Each team draws how much its
models, subjects, prompts and single calls differ, and the estimate is told none of it.
"""

import math
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from random import Random
from statistics import median, quantiles
from unittest.mock import patch

from arena_core.demo import provider
from arena_core.demo.provider import Completion, complete
from arena_core.demo.request import read
from arena_core.demo.world import dice
from arena_core.domain.usage import Span
from arena_core.engine import runner
from arena_core.formats.config import RunConfig
from arena_core.services import jobs, planning, runs, watching
from benchmarks.conversations import TOOL
from benchmarks.harness import BASE_PROMPT, Json, job, scenarios, scratch, show

KINDS = ("Comparison", "Race", "Training", "Conversation")
MODELS = ["premium", "balanced", "budget", "thinker", "m90", "m70", "m50", "m30"]
JOBS = 10  # of a team, before the shift
PACE, TICK_SECONDS = 0.03, 0.03
FILLER = " e assim por diante"


@dataclass(frozen=True)
class Task:
    subject: int
    prompt: int
    stretch: float = 1  # of its answers, beyond the prompt's own effect


class World:
    def __init__(self, seed: int) -> None:
        luck, self.seed, self.task = Random(seed), seed, Task(0, 0)
        self.usual = {"competitor": luck.uniform(100, 450), "judge": luck.uniform(50, 130)}
        # Standard deviations of the logarithm of a length.
        self.spreads = {
            "model": luck.uniform(0.2, 0.6),
            "subject": luck.uniform(0.1, 0.5),
            "prompt": luck.uniform(0.1, 0.5),
            "pair": luck.uniform(0.05, 0.2),  # how one model takes to one task
            "question": luck.uniform(0.2, 0.5),
            "call": luck.uniform(0.2, 0.6),
        }

    def _effect(self, part: str, model: str, question: str, key: str) -> float:
        task = self.task
        causes = {"model": model, "subject": task.subject, "prompt": task.prompt, "call": key}
        causes |= {"pair": (model, task.subject, task.prompt), "question": question}
        draws = (
            dice(self.seed, part, name, cause).gauss(0, self.spreads[name])
            for name, cause in causes.items()
        )
        return math.exp(sum(draws))

    def complete(self, body: Json) -> Completion:
        plain, request = complete(body), read(body)
        model, answers = request.model, plain.role == "competitor"
        causes = (request.slug, request.user, request.key)
        effect = self._effect(plain.role, *causes)
        wanted = self.usual.get(plain.role, 1.3 * len(plain.text) / 4)
        wanted *= effect * self.task.stretch if answers else math.sqrt(effect)
        per_token = dice(self.seed, request.slug).uniform(3, 4.6)
        thought = plain.usage["completion_tokens_details"]["reasoning_tokens"]
        thought = min(int(thought * self._effect("thought", *causes)), body["max_tokens"] - 50)
        room = int((body["max_tokens"] - thought) * per_token)
        filler = FILLER if answers else " "  # the others write JSON
        extra = 0 if plain.calls else max(0, int(4 * wanted) - len(plain.text))
        text = plain.text + filler * (extra // len(filler))
        tokens_in = int(request.chars / per_token)
        tokens_out = thought + int(min(len(text), room) / per_token) + 40 * len(plain.calls)
        usd = (tokens_in * model.usd_in + tokens_out * model.usd_out) / 1e6
        return replace(
            plain,
            text=text[:room],
            finish="length" if len(text) > room else plain.finish,
            usage={"prompt_tokens": tokens_in, "completion_tokens": tokens_out, "cost": usd},
            writing_s=tokens_out / provider.TOKENS_PER_S,
        )


def config(kind: str, world: World, luck: Random) -> Json:
    task = world.task
    count = luck.randint(*{"Race": (40, 70), "Conversation": (6, 12)}.get(kind, (15, 30)))
    given = scenarios(count, f"{world.seed} {task.subject}")
    models = luck.sample(MODELS, luck.randint(2, 4))
    fields: Json = {"basePrompt": f"{BASE_PROMPT} Versão {task.prompt}.", "duels": False}
    if kind == "Comparison":
        fields["duels"] = luck.random() < 0.5
    elif kind == "Race":
        fields |= {"strategy": "race", "thrifty": world.seed // len(KINDS) % 2 == 1}
    elif kind == "Training":
        fields |= {"mode": "training", "iterations": 3, "contestantModelId": f"demo/{models[0]}"}
        fields |= {"optimizerModelId": "demo/writer", "thrifty": world.seed // len(KINDS) % 2 == 1}
        models = []
    else:
        given = [one | {"user": {"goal": one["question"], "maxTurns": 5}} for one in given]
        fields["tools"] = [TOOL]
    seed = f"{world.seed} {task.subject}"
    return job(seed, models, "demo", stages=count, customStages=given, **fields)


@dataclass(frozen=True)
class Outcome:
    before: Span
    midway: Span | None  # when a third of the bill was spent
    bill: float
    stopped: bool  # by the suggested budget


def run(wanted: Json) -> Outcome:
    plan = planning.plan(RunConfig.parse(wanted))
    price, seen = plan.estimate, []
    now = runs.start(plan.allowing(price.suggested_budget))
    while (now := jobs.wait(now.id, 4 * TICK_SECONDS)).status == "running":
        seen.append(watching.progress(now))
    bill = watching.spent(now)
    midway = (one.final_usd for one in seen if bill / 3 <= one.spent_usd <= 2 * bill / 3)
    before = Span(price.low, price.point, price.high)
    return Outcome(before, next(midway, None), bill, now.stopped_reason == "budget")


def team(seed: int) -> Iterator[tuple[str, Outcome]]:
    kind, world, luck = KINDS[seed % len(KINDS)], World(seed), Random(f"jobs {seed}")
    seen: set[str] = set()
    with patch.object(provider, "complete", world.complete):
        for n in range(JOBS):
            task = world.task
            changes = {
                "Same work": task,
                "New prompt": replace(task, prompt=n),
                "New subject and prompt": Task(n, n),
            }
            (change,) = luck.choices(list(changes), (2, 1, 1))
            world.task = changes[change]
            wanted = config(kind, world, luck)
            models = set(wanted.get("competitorModelIds") or [wanted["contestantModelId"]])
            if change == "Same work" and not models <= seen:
                change = "Same work, with a new model"
            seen |= models
            yield "No history" if not n else "One or two jobs" if n < 3 else change, run(wanted)
        world.task = replace(world.task, prompt=JOBS, stretch=3)
        yield "A prompt that triples answers", run(config(kind, world, luck))
        yield "The job after that one", run(config(kind, world, luck))


def _figures(found: list[tuple[Span, float]]) -> tuple[str, str]:
    if len(found) < 2:
        return "", ""
    spans = [span.high / span.low for span, _bill in found]
    held = sum(span.low <= bill <= span.high for span, bill in found)
    widest = quantiles(spans, n=10, method="inclusive")[-1]
    return f"{median(spans):.1f}×, {widest:.1f}×", f"{held} of {len(found)}"


def row(name: str, found: list[Outcome]) -> Json:
    span, held = _figures([(one.before, one.bill) for one in found])
    late_span, late_held = _figures([(one.midway, one.bill) for one in found if one.midway])
    return {
        "": name,
        "Span: median, 90th percentile": span,
        "Holds the bill": held,
        "Bills above it": sum(one.bill > one.before.high for one in found),
        "Mid-run span": late_span,
        "Mid-run holds": late_held,
        "Stopped by the suggested budget": sum(one.stopped for one in found),
    }


def played(seed: int) -> list[tuple[str, Outcome]]:
    with scratch(), patch.object(runner, "TICK_SECONDS", TICK_SECONDS):
        os.environ["ARENA_DEMO_PACE"] = str(PACE)
        return list(team(seed))


def report(teams: Iterable[tuple[int, list[tuple[str, Outcome]]]]) -> None:
    by_situation, by_kind = defaultdict(list), defaultdict(list)
    for seed, outcomes in teams:
        for n, (situation, outcome) in enumerate(outcomes):
            by_situation[situation].append(outcome)
            if 3 <= n < JOBS:
                by_kind[KINDS[seed % len(KINDS)]].append(outcome)
    show("By what came before", (row(*one) for one in by_situation.items()))
    show("After three jobs or more, by kind", (row(*one) for one in by_kind.items()))


def main(teams: int = 24, first: int = 200) -> None:
    seeds = range(first, first + teams)
    with ProcessPoolExecutor() as pool:
        report(zip(seeds, pool.map(played, seeds), strict=True))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
