"""Each feature, and how it is asked for at each door that has it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from benchmarks.harness import Json
from benchmarks.interfaces.data import FAILING, JUDGE, SUITE, Data

if TYPE_CHECKING:
    from arena_core import Arena

QUERY = "SELECT verdict, count(*) FROM v_answers GROUP BY 1"
REGRADING = {"guidance": "Seja exigente."}
CANDIDATE = {"model": "demo/m60"}


@dataclass(frozen=True)
class Page:
    """An address to open, or the name of a tab of the page before it to click."""

    where: str
    sign: str  # the start of a text that it shows, and the one before it does not


@dataclass(frozen=True)
class Feature:
    name: str
    page: Page | None = None
    cli: str | None = None  # run in the data folder
    rest: str | tuple[str, Json] | None = None  # a path to get, or one to post to
    mcp: tuple[str, Json] | None = None
    python: Callable[["Arena"], object] | None = None


def features(data: Data, config: Json) -> list[Feature]:
    """`config` is the main run's, which is also in config.json. None of these spends."""
    return [*_main_run(data), *_other_runs(data), *_the_rest(data, config)]


def _main_run(data: Data) -> list[Feature]:
    id, at = data.run, f"runs/{data.run}"
    return [
        Feature(
            "The main run's result, with criteria",
            Page(f"/run?id={id}", "Check the judge"),
            f"runs show {id}",
            f"{at}/result",
            ("run_status", {"id": id}),
            lambda arena: arena.result(id),
        ),
        Feature("Its scenarios", Page("Scenarios", "Click a square")),
        Feature(
            "Its answers",
            Page("Answers", "Where they disagree"),
            f"runs export {id} -o answers.csv",
            f"{at}/export.csv",
            python=lambda arena: arena.result(id).to_pandas(),
        ),
        Feature("Its record", rest=at, mcp=("get_result", {"id": id})),
        Feature(
            "Why it fails",
            Page("Why it fails", "Scenarios that everyone fails"),
            f"runs failures {id} --contestant {FAILING}",
            f"{at}/failures?contestant={FAILING}",
            ("get_failures", {"id": id, "contestant": FAILING}),
            lambda arena: arena.failures(id, FAILING),
        ),
        Feature("Its points", Page("Finals and points", "These only break ties")),
        Feature("Its cost", Page("Cost", "Simulated cost")),
        Feature(
            "Teaching: labels and lessons",
            Page("Check the judge", "Can you trust the judge"),
            f"labels show {id}",
            f"{at}/labels",
            ("get_labels", {"id": id}),
        ),
        Feature(
            "Teaching: a lesson's price",
            cli=f"labels teach {id} --dry-run",
            rest=(f"{at}/lessons/estimate", {}),
            mcp=("estimate_lesson", {"id": id}),
        ),
        Feature(
            "Teaching: a label sheet",
            cli=f"labels export {id} -o sheet.xlsx",
            rest=f"{at}/labels/sheet",
            python=lambda arena: arena.label_sheet(id),
        ),
        Feature(
            "Regrading: its price",
            cli=f"runs regrade {id} -c regrading.json --dry-run",
            rest=(f"{at}/regrade/estimate", REGRADING),
            mcp=("estimate_regrading", {"id": id, "changes": REGRADING}),
        ),
    ]


def _other_runs(data: Data) -> list[Feature]:
    replacing, check, training = data.replacing, data.check, data.training
    return [
        Feature(
            "Replacing, with repeats: the result",
            Page(f"/run?id={replacing}", "Check the judge"),
            f"runs show {replacing}",
            f"runs/{replacing}/result",
            ("run_status", {"id": replacing}),
            lambda arena: arena.result(replacing),
        ),
        Feature(
            "A suite",
            Page("/suites", "Suites"),
            f"suites show {SUITE}",
            f"suites/{SUITE}",
            ("list_suites", {"name": SUITE}),
        ),
        Feature(
            "A release check: its price",
            cli=f"check {SUITE} --model {CANDIDATE['model']} --dry-run",
            rest=(f"suites/{SUITE}/check/estimate", CANDIDATE),
            mcp=("estimate_check", {"name": SUITE, "candidate": CANDIDATE}),
        ),
        Feature(
            "A release check: its result",
            Page(f"/run?id={check}", "Check the judge"),
            f"runs show {check}",
            f"runs/{check}/check",
            ("run_status", {"id": check}),
            lambda arena: arena.result(check),
        ),
        Feature(
            "The diff of two runs",
            cli=f"runs diff {replacing} {check}",
            rest=f"runs/{replacing}/diff/{check}",
            mcp=("diff_runs", {"a": replacing, "b": check}),
        ),
        Feature(
            "A training",
            Page(f"/training?id={training}", "Check the judge"),
            f"sessions show {training}",
            f"sessions/{training}/result",
            ("run_status", {"id": training}),
            lambda arena: arena.result(training),
        ),
    ]


def _the_rest(data: Data, config: Json) -> list[Feature]:
    return [
        Feature(
            "The main run's estimate, with history",
            cli="estimate -c config.json",
            rest=("estimate", config),
            mcp=("estimate_cost", {"config": config}),
            python=lambda arena: arena.estimate(config),
        ),
        Feature(
            "The judge test: its last result",
            cli=f"models test-judge {JUDGE} --last",
            rest=f"judge-tests/{data.judge_test}",
            mcp=("get_judge_test", {"id": data.judge_test}),
        ),
        Feature("The audit trail", cli="audit", rest="audit.csv"),
        Feature("The list of runs", Page("/runs", "Finished"), "runs list", "runs?limit=50"),
        Feature(
            "The list of prompts",
            Page("/prompts", f"{data.size.prompts:,} prompts"),
            "prompts list",
            "/me/prompts",
            ("list_prompts", {"search": "triagem"}),
        ),
        Feature("SQL over every answer", cli=f"sql '{QUERY}'", mcp=("run_sql", {"query": QUERY})),
    ]
