"""How often is "as good, but shorter or cheaper" confirmed, where the truth is known?

uv run python -m benchmarks.training.goals [TRIALS [HOLDOUTS]]
"""

import sys
from collections.abc import Iterator
from statistics import fmean

from arena_core.demo import hidden, world
from arena_core.demo.models import MODELS
from arena_core.demo.provider import complete
from arena_core.domain.verdict import VALUE
from arena_core.scoring.replacement import Replacing
from arena_core.services import results
from benchmarks.conclusions import finished
from benchmarks.harness import Json, scratch, show
from benchmarks.training import peer, simulated

SIZE = 120  # the default, of which 60 are held out
STATED = [simulated.PROMPT, *(rule.statement for rule in hidden.rules())]
PADDING = [f"Lembre-se sempre, pela {n}ª vez, de que o cliente merece atenção." for n in range(20)]
FULL, PADDED = "\n".join(STATED), "\n".join(STATED + PADDING)
LACKING = "\n".join([STATED[0], *STATED[1:2], *STATED[3:]])  # without the second commonest rule


def score(prompt: str | None, model: str | None) -> float:
    return hidden.true_score(prompt or "", MODELS[(model or "").removeprefix("demo/")].skill)


def cases(trials: int) -> dict[str, tuple[int, Json]]:
    """In the first two, the margin is set to exactly what the only candidate loses."""
    few = max(1, trials // 10)
    return {
        "Cheaper, one margin worse": (
            trials,
            {
                "goal": "cheaper:demo/budget",
                "contestantModelId": "demo/premium",
                "basePrompt": FULL,
                "margin": score(FULL, "premium") - score(FULL, "budget"),
                "optimizerModelId": "demo/learner-null",
                "techniqueIds": ["persona"],
                "patience": 1,
            },
        ),
        "Shorter, one margin worse": (
            trials,
            {
                "goal": "shorter",
                "basePrompt": FULL,
                "margin": score(FULL, "m50") - score(LACKING, "m50"),
                "promptOptimization": False,
                "manualVariants": [{"label": "Short", "systemPrompt": LACKING}],
            },
        ),
        "Shorter, from a padded prompt": (few, {"goal": "shorter", "basePrompt": PADDED}),
        "Cheaper, with rules to learn": (
            few,
            {"goal": "cheaper:demo/budget", "contestantModelId": "demo/premium"},
        ),
    }


def rows(trials: int) -> Iterator[Json]:
    for name, (count, fields) in cases(trials).items():
        configs = (simulated.config(seed, SIZE, **fields) for seed in range(count))
        done = [results.training(finished(config))[0] for config in configs]
        before = score(done[0].base, fields.get("contestantModelId", simulated.CONTESTANT))
        confirmed = [one for one in done if one.outcome == "confirmed"]
        changes = [score(one.champion_prompt, one.champion_model) - before for one in confirmed]
        sizes = [len(one.champion_prompt or "") / len(one.base or "") for one in confirmed]
        yield {
            "Goal": name,
            "Margin": fields.get("margin", 10),
            "Holdout read": sum(bool(one.holdout) for one in done),
            "Confirmed": f"{len(confirmed)} of {count}",
            "Their true change": fmean(changes) if confirmed else "",
            "The worst": min(changes, default=""),
            "Their length": f"{fmean(sizes):.0%}" if confirmed else "",
        }


def _verdicts(model: str, prompt: str, scenarios: list[Json]) -> dict[int, float]:
    asked = (
        {"model": model, "messages": peer.asking(prompt, one["question"])} for one in scenarios
    )
    latents = (world.answer_latent(complete(body).text) or 0 for body in asked)
    return dict(enumerate(VALUE[world.verdict_of(latent)] for latent in latents))


def holdouts_alone(trials: int) -> Iterator[Json]:
    """With no training before them, which can only keep a candidate from reaching its holdout."""
    pairs = {
        "Cheaper, one margin worse": (("premium", FULL), ("budget", FULL)),
        "Shorter, one margin worse": (("m50", FULL), ("m50", LACKING)),
        "Shorter, truly as good": (("m50", PADDED), ("m50", FULL)),
    }
    for name, (old, new) in pairs.items():
        margin, safe, ahead = score(old[1], old[0]) - score(new[1], new[0]) or 10, 0, 0
        for seed in range(trials):
            held = hidden.scenarios(SIZE // 2, seed)
            grid = {"old": _verdicts(*old, held), "new": _verdicts(*new, held)}
            found = Replacing(grid, "old", margin).decide(["new"], {"old": {}, "new": {}})
            safe += found.candidates[0].outcome == "safe"
            ahead += found.candidates[0].better
        yield {"Candidate": name, "Margin": margin, "Within it": safe, "Proven better": ahead}


if __name__ == "__main__":
    trials, holdouts = [*map(int, sys.argv[1:]), *(200, 1000)[len(sys.argv) - 1 :]]
    show(f"{holdouts} holdouts of {SIZE // 2} scenarios", holdouts_alone(holdouts))
    with scratch():
        if trials:
            show(f"Whole trainings of {SIZE} scenarios", rows(trials))
