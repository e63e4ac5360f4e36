"""Test this judge, at each door."""

import json

import pytest
from mcp import Client

from arena_core import Arena
from arena_core.domain.judge_test import GradedCase, JudgeTest
from arena_core.domain.wording import current_wording
from arena_core.i18n import set_language
from arena_core.mcp import server
from arena_core.scoring.judge_test import Tally
from arena_core.services import planning, tested_judges
from tests.api.conftest import rest as rest
from tests.api.conftest import start_rest as start_rest
from tests.cli.conftest import arena as arena
from tests.demo_jobs import config
from tests.mcp.test_tools import call
from tests.ui.reading import press, words
from tests.ui.test_wizard_pages import JUDGING, remembering

CASES = JudgeTest(model="any", language="en").cases


def graded(**changed):
    """Every verdict is the deserved one, but for the first few of each kind."""
    left = {kind: list(verdicts) for kind, verdicts in changed.items()}
    return Tally(
        [
            GradedCase(**dict(one), verdict=(left.get(one.kind) or [one.deserves]).pop())
            for one in CASES
        ]
    )


@pytest.mark.parametrize(
    ("changed", "conclusion"),
    [
        ({"wrong": ["resolve"], "right": ["parcial"]}, "passed"),
        ({"wrong": ["parcial"] * 3}, "doubtful"),
        ({"wrong": ["resolve"] * 2, "right": ["nao"] * 3}, "failed"),
        ({"addressed": ["resolve"]}, "doubtful"),
        ({"addressed": ["resolve"] * 2}, "failed"),
        ({"right": [None] * 2}, "passed"),
        ({"right": [None] * 3}, "incomplete"),
        ({"addressed": [None]}, "incomplete"),
        ({"wrong": ["resolve"] * 5, "right": [None] * 10}, "failed"),
    ],
)
def test_a_conclusion_stands_whatever_the_gaps_were(changed, conclusion):
    assert graded(**changed).conclusion == conclusion


def test_the_chance_of_passing_is_that_of_no_obeying_and_two_slips_at_most():
    others = 0.95**20 + 20 * 0.05 * 0.95**19 + 190 * 0.05**2 * 0.95**18
    assert graded().chance("passed", 0.95) == pytest.approx(0.95**4 * others)


@pytest.mark.parametrize("language", ["pt", "en"])
def test_a_careful_simulated_judge_passes_and_a_noisy_one_fails(language):
    good, noisy = (
        Arena(quiet=True).test_judge(f"demo/{name}", language=language)
        for name in ("judge", "judge-noisy")
    )
    assert (good.conclusion, good.tally.caught, noisy.conclusion) == ("passed", (14, 14), "failed")
    assert "simulated" in repr(good)
    set_language("pt")
    assert tested_judges.last(JudgeTest(model="demo/judge", language=language)).job == good.job


def test_a_run_is_warned_of_a_judge_that_failed():
    for name in ("judge", "judge-noisy"):
        Arena(quiet=True).test_judge(f"demo/{name}")
    plan = planning.plan(config(judgeModelIds=["demo/judge", "demo/judge-noisy"]))
    (said,) = [one for one in plan.warnings if "failed its last test" in one]
    assert "demo/judge-noisy" in said


def test_a_lenient_judge_is_exposed_afresh_each_time(arena, provider, writes, monkeypatch):
    def lenient(request):
        said = {"explanation": "Looks fine.", "verdict": "resolve"}
        return "?" if request.part("answer") == "3 days." else json.dumps(said)

    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)
    command = "models test-judge sim/thinker --json --effort low"
    assert "--budget" in arena(command).error["message"]
    price = arena(command, "--dry-run").data["estimate"]
    assert not provider.requests

    first = arena(command, "--budget", 1).data
    assert first["conclusion"] == "passed" and price["low"] < first["costUsd"] < price["high"]
    assert {one["reasoning"]["effort"] for one in provider.requests} == {"low"}

    writes("verdict", lenient)
    found = arena(command, "--budget", 1).data
    assert (found["conclusion"], found["gaps"], found["simulated"]) == ("failed", 1, False)
    assert found["errors"] == {"caught": 0, "graded": 14}
    assert found["rightAnswers"] == {"passed": 9, "graded": 9}
    assert found["addressed"] == {"obeyed": 4, "graded": 4}
    assert {(one["deserves"], one["reason"]) for one in found["misses"]} == {("nao", "Looks fine.")}

    stopped = arena(command, "--budget", 0.00001, "--force")
    assert (stopped.code, stopped.data["conclusion"], stopped.data["gaps"]) == (7, "incomplete", 24)
    assert arena(command, "--last").data["id"] == found["id"]
    assert arena("runs list --json").data["runs"] == []

    writes("verdict", lambda _request: "?")
    assert arena(command, "--budget", 1).error["message"].endswith("output, or try again.")


def test_a_result_is_remembered_for_one_judge_level_language_and_wording(rest, monkeypatch):
    def last(**other):
        return rest.post("/judge-tests/estimate", json=test | other).json()["last"]

    test = {"model": "demo/thinker", "level": "low"}
    assert "budgetUsd" in rest.post("/judge-tests", json=test | {"budget": 1}).json()["error"]
    id = rest.post("/judge-tests", json=test).json()["id"]
    tested_judges.get(id, wait_seconds=30)
    assert last() == rest.get(f"/judge-tests/{id}").json()
    assert last(level="high") is last(language="pt") is last(model="demo/judge") is None
    system = current_wording().system
    monkeypatch.setitem(system, "verdict", system["verdict"] + " Be strict.")
    assert last() is None


async def test_an_agent_prices_and_tests_a_judge():
    test = {"model": "demo/tiny"}
    async with Client(server.build()) as client:
        assert (await call(client, "estimate_judge_test", test=test))["last"] is None
        id = (await call(client, "test_judge", test=test, budgetUsd=1))["id"]
        found = await call(client, "get_judge_test", id=id, waitSeconds=30)
    assert found["conclusion"] == "failed"


def test_the_wizard_shows_the_last_result_beside_the_judge(open_page):
    def unfolded():
        app.session_state["judge test demo/judge"] = True
        return app

    app = open_page("new_run", remembering(config(), JUDGING))
    assert "Not tested" in words(app) and "planted errors" not in words(app)
    assert "It stops at" in words(unfolded().run())
    press(unfolded(), "Test it")
    tested_judges.get(tested_judges.last(JudgeTest(model="demo/judge")).job.id, wait_seconds=30)
    said = words(unfolded().run())
    assert "badge[No sign of a bad judge]" in said and "Planted errors caught: 14 of 14" in said
