"""What explaining many failures takes, with simulated models: python -m benchmarks.failures"""

from collections.abc import Iterator

from arena_core.demo import phrases
from arena_core.formats.config import RunConfig
from arena_core.services import failures, jobs, planning, runs
from arena_core.store import costs
from arena_core.store.database import reading
from benchmarks.harness import ARENA, Json, job, provider, scenarios, scratch, show, timed

# openai/gpt-4o-mini in OpenRouter's catalogue: dollars for a million tokens read, and written.
USD_IN, USD_OUT = 0.15, 0.60
SIZES = ((500, False), (5000, False), (5000, True))  # failures, and whether they are long
_PADDING = " A recepção funciona em horário comercial, e o estacionamento é gratuito."


def failed_run(count: int, long: bool) -> str:
    """Recorded answers, all wrong. A long one has 3,000 characters, and a context of 7,000."""
    given = scenarios(count, 0)
    for one in given:
        book, topic = phrases.look_up(one["question"])
        one["answers"] = {"bot": (topic or book["unknown"])["wrong"] + " Ok." * 750 * long}
        one["productContext"] += _PADDING * 95 * long
    fields = job(0, ["m50"], "demo", stages=count, customStages=given)
    config = RunConfig.parse(fields | {"competitorModelIds": ["recorded/bot"]})
    return jobs.wait(runs.start(planning.plan(config)).id).id


def rows() -> Iterator[Json]:
    for count, long in SIZES:
        with scratch(), provider():
            id = failed_run(count, long)
            command = [ARENA, "runs", "explain", id, "--model", "sim/judge", "--json"]
            price = timed([*command, "--dry-run"]).data["estimate"]
            took = timed([*command, "--budget", "none"])
            found = failures.of(id)
            assert found.attempt
            assert not found.unsettled
            with reading() as db:
                spent = costs.of_job(db, found.attempt).by_role["rewriter"]
            low, point, high = (price[end] / spent.usd for end in ("low", "point", "high"))
            yield {
                "Failures": f"{len(found.failed):,} {'long' if long else 'short'}",
                "Calls": spent.calls,
                "Tokens in": f"{spent.tokens_in:,}",
                "Tokens out": f"{spent.tokens_out:,}",
                "US$ at gpt-4o-mini's prices": (
                    (spent.tokens_in * USD_IN + spent.tokens_out * USD_OUT) / 1e6
                ),
                "Estimate ÷ bill": f"{point:.2f} ({low:.2f} to {high:.2f})",
                "CPU s": took.cpu_seconds,
                "Peak MB": took.peak_mb,
            }


if __name__ == "__main__":
    show("Explaining failures", rows())
