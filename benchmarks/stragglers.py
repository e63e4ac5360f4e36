"""What a second request for a straggling call would gain, on the simulated provider's latencies.

uv run python -m benchmarks.stragglers [SEEDS]

Nothing is sent: it is a model of a run, with a clock of its own. Each scenario's answers, and its
reference if one is written, start at once, and each verdict when its answer and the reference are
there. The second request goes out when a call has been silent for longer than most of its kind are,
and is a fresh draw, which flatters it: a real provider that is slow is often slow for both.

A stream that is closed early reports no cost and may be billed in full. So the slower attempt is
either awaited, which keeps the bill exact, or dropped, which leaves part of it unknown.
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from statistics import NormalDist, fmean

from arena_core.demo.provider import (
    FIRST_TOKEN_MEDIAN_S,
    FIRST_TOKEN_SIGMA,
    SPEED_SIGMA,
    TOKENS_PER_S,
)
from benchmarks.harness import Json, show

CONTESTANTS = 8
ANSWER_TOKENS, VERDICT_TOKENS = 250, 50
THINKING_TOKENS = 900  # a verdict's, where the judge thinks aloud
STALL_S = 15


@dataclass(frozen=True)
class Job:
    scenarios: int
    references: bool = False
    verdict_tokens: int = VERDICT_TOKENS
    steps: int = 1  # one after another, as a training's rounds are
    stalls: float = 0  # the share of all calls that wait STALL_S more for their first token


@dataclass
class Clock:
    dice: Random
    stalls: float
    share: float  # of the calls that nobody measures, the slowest that get a second request
    calls: int = 0
    seconds: int = 0  # second requests
    last_end: float = 0  # of any attempt

    def draw(self, tokens: int) -> tuple[float, float]:
        """Until the first token, and until the last."""
        first = FIRST_TOKEN_MEDIAN_S * self.dice.lognormvariate(0, FIRST_TOKEN_SIGMA)
        first += STALL_S * (self.dice.random() < self.stalls)
        speed = TOKENS_PER_S * self.dice.lognormvariate(0, SPEED_SIGMA)
        return first, first + tokens / speed

    def call(self, start: float, tokens: int, *, measured: bool = False) -> float:
        """When its reply is there. The second is always drawn, so that policies share luck."""
        (silent, whole), (_, again) = self.draw(tokens), self.draw(tokens)
        ends = [start + whole]
        self.calls += not measured
        if self.share and not measured and silent > (patience := self._patience()):
            self.seconds += 1
            ends.append(start + patience + again)
        self.last_end = max(self.last_end, *ends)
        return min(ends)

    def _patience(self) -> float:
        z = NormalDist().inv_cdf(1 - self.share)
        return FIRST_TOKEN_MEDIAN_S * math.exp(FIRST_TOKEN_SIGMA * z)


def play(job: Job, share: float, seed: int) -> tuple[float, float, float]:
    """Seconds with the slower attempts awaited, seconds with them dropped, and the extra calls."""
    clock, done = Clock(Random(seed), job.stalls, share), 0.0
    for _step in range(job.steps):
        start = done
        for _scenario in range(job.scenarios):
            reference = clock.call(start, ANSWER_TOKENS) if job.references else start
            for _contestant in range(CONTESTANTS):
                answer = clock.call(start, ANSWER_TOKENS, measured=True)
                done = max(done, clock.call(max(answer, reference), job.verdict_tokens))
    return clock.last_end, done, clock.seconds / clock.calls


JOBS = {
    "50 × 8": Job(50),
    "200 × 8": Job(200),
    "50 × 8, references written": Job(50, references=True),
    "50 × 8, a judge that thinks": Job(50, verdict_tokens=THINKING_TOKENS),
    "Four steps of 15 × 8": Job(15, steps=4),
    "50 × 8, one call in 200 stalls": Job(50, stalls=0.005),
}


def table(seeds: int) -> Iterator[Json]:
    for name, job in JOBS.items():
        plain = fmean(play(job, 0, seed)[0] for seed in range(seeds))
        for share in (0.03, 0.1):
            runs = (play(job, share, seed) for seed in range(seeds))
            awaited, dropped, extra = map(fmean, zip(*runs, strict=True))
            yield {
                "Job": name,
                "Seconds without": plain,
                "More judge calls": f"{extra:.0%}",
                "Time, bill exact": f"{awaited / plain - 1:+.1%}",
                "Time, bill unknown": f"{dropped / plain - 1:+.1%}",
            }


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    show(f"A second request for stragglers, mean of {count} seeds", table(count))
