"""Both tools on a real model: support messages, to be labelled in a format that the prompt omits.

ARENA_LOCAL_BASE_URL=http://127.0.0.1:11434/v1 uv run python -m benchmarks.training.real MODEL

The one model answers and rewrites, and a check grades. Both tools get the same 32 messages, of
which each keeps half from its rewriter. Their prompts are then tried on 32 that neither saw.
"""

import argparse
import os
import time
import tomllib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random

import httpx

from arena_core.scoring.bootstrap import gap, mean_points
from arena_core.services import results
from benchmarks.conclusions import finished
from benchmarks.harness import Json, scratch, show
from benchmarks.training import peer

TASK = tomllib.loads(Path(__file__).with_name("messages.toml").read_text("utf-8"))
ANSWER_TOKENS, PROMPT_TOKENS = 50, 700
AT_ONCE = 16


def cases(seed: int) -> tuple[list[Json], list[Json]]:
    """Those that the tools get, and the test set. Each holds half of every sector."""
    dice, given, test = Random(seed), list[Json](), list[Json]()
    for sector, messages in TASK["sectors"].items():
        for at, message in enumerate(dice.sample(messages, len(messages))):
            urgent = at // 2 % 3 == 0
            label = f"{sector}/{'urgente' if urgent else 'normal'}"
            question = f"{message} {dice.choice(TASK['urgencies'])}" if urgent else message
            case = {"question": question, "reference": label, "checks": [f"equals:{label}"]}
            (test if at % 2 else given).append(case)
    return dice.sample(given, len(given)), test


def metric(case: Json, answer: str) -> tuple[float, str]:
    passed = answer.strip() == case["reference"]
    return float(passed), f"It {'passed' if passed else 'failed'} the check {case['checks'][0]}"


@dataclass
class Server:
    model: str
    replies: list[str] = field(default_factory=list)

    def chat(self, messages: list[Json], temperature: float, tokens: int) -> str:
        body = {"messages": messages, "temperature": temperature, "max_tokens": tokens}
        url = f"{os.environ['ARENA_LOCAL_BASE_URL']}/chat/completions"
        reply = httpx.post(url, json={"model": self.model, **body}, timeout=600, trust_env=False)
        text = str(reply.raise_for_status().json()["choices"][0]["message"]["content"])
        self.replies.append(text)
        return text

    def answers(self, prompt: str, questions: Sequence[str]) -> list[str]:
        def answer(question: str) -> str:
            return self.chat(peer.asking(prompt, question), 0, ANSWER_TOKENS)

        # The first goes alone, so that the others find the prompt in the server's cache.
        with ThreadPoolExecutor(AT_ONCE) as pool:
            return [*map(answer, questions[:1]), *pool.map(answer, questions[1:])]


def arena(given: argparse.Namespace, scenarios: list[Json]) -> tuple[str, int, str]:
    config = {
        "mode": "training",
        "theme": "Triagem de mensagens de clientes",
        "stages": len(scenarios),
        "customStages": scenarios,
        "basePrompt": TASK["prompt"],
        "contestantModelId": f"local/{given.model}",
        "optimizerModelId": f"local/{given.rewriter or given.model}",
        "iterations": given.rounds,
        "thrifty": True,
        "maxOutputTokens": ANSWER_TOKENS,
        "reasoning": {"competitor": "off", "rewriter": "off"},
        "timeoutMs": 300_000,
    }
    done, spent = results.training(finished(config))
    calls = sum(role.calls for role in spent.by_role.values())
    held = f"{done.holdout.gap.mean:+.0f} on its holdout" if done.holdout else "no holdout read"
    return done.champion_prompt or TASK["prompt"], calls, f"{done.outcome}, {held}"


def gepa(given: argparse.Namespace, scenarios: list[Json], calls: int) -> tuple[str, int, str]:
    """It is stopped once it has made as many calls as we did, or when its time is up."""
    answering, rewriting = Server(given.model), Server(given.rewriter or given.model)
    deadline = time.monotonic() + 60 * given.gepa_minutes

    def made() -> int:
        return len(answering.replies) + len(rewriting.replies)

    prompt = peer.optimize(
        TASK["prompt"],
        scenarios,
        contestant=answering.answers,
        rewriter=lambda messages: rewriting.chat(messages, 0.7, PROMPT_TOKENS),
        metric=metric,
        settings=peer.Settings(minibatch=8),
        seed=given.seed,
        enough=lambda _best: made() >= calls or time.monotonic() > deadline,
    )
    why = "at our calls" if made() >= calls else "by the clock"
    return prompt, made(), f"stopped {why}, after {len(rewriting.replies)} rewrites"


def rows(given: argparse.Namespace, prompts: dict[str, str]) -> Iterator[Json]:
    scenarios, test = cases(given.seed)

    @cache
    def scores(prompt: str) -> dict[int, float]:
        answers = Server(given.model).answers(prompt, [one["question"] for one in test])
        return {at: metric(test[at], answer)[0] for at, answer in enumerate(answers)}

    def row(tool: str, started: float, prompt: str, calls: int, said: str) -> Json:
        seconds, prompts[tool] = time.monotonic() - started, prompt
        gain = gap(scores(prompt), scores(TASK["prompt"]))
        low, high = gain.interval or (0, 0)
        return {
            "Tool": tool,
            "Test score": mean_points(scores(prompt).values()),
            "Gain (95%)": f"{gain.mean:.0f} ({low:.0f} to {high:.0f})",
            "Calls": calls,
            "Seconds": seconds,
            "Characters": len(prompt),
            "Its end": said,
        }

    yield (ours := row("Prompt Arena", time.monotonic(), *arena(given, scenarios)))
    yield row("GEPA", time.monotonic(), *gepa(given, scenarios, ours["Calls"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="as the server names it")
    parser.add_argument("--rewriter", help="another of its models")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--gepa-minutes", type=float, default=6)
    given, prompts = parser.parse_args(), dict[str, str]()
    peer.installed()
    with scratch():
        show(f"Training on {given.model}", rows(given, prompts))
    for tool, prompt in prompts.items():
        print(f"\n#### {tool}\n\n{prompt}")


if __name__ == "__main__":
    main()
