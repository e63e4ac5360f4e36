import json
import re
import shlex
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from arena_core.domain.scenario import Scenario
from arena_core.resources import ROOT
from arena_core.services import jobs, scenario_sets

SIZE = 6
HOSTILE = "wrong ]]> <b>\x1b @team ![x](y)\n```\n# free"


class Assistant:
    """It says "right" unless it is told what else to say, in turn, to a question."""

    def __init__(self):
        self.script, self.asked = {}, Counter()

    def says(self, **script):
        self.script, self.asked = script, Counter()

    def __call__(self, request):
        self.asked[request.user] += 1
        lines = self.script.get(request.user, ["right"])
        if "careless" in request.system and request.user == "q1":
            return HOSTILE
        return lines[min(self.asked[request.user], len(lines)) - 1]


@pytest.fixture
def assistant(writes):
    writes("answer", made := Assistant())
    return made


def compare(arena, *flags, questions=range(SIZE), **fields):
    config = {
        "theme": "Clinic",
        "stages": 1,
        "customStages": [{"question": f"q{n}"} for n in questions],
        "competitorModelIds": ["demo/budget"],
        "checks": ["contains:right"],
        **fields,
    }
    Path("arena.json").write_text(json.dumps(config))
    return arena("compare -c arena.json --json", *flags)


@pytest.fixture
def approved(arena, assistant):
    """The suite SAC, whose assistant fails q0 alone."""
    assistant.says(q0=["wrong"])
    run = compare(arena, basePrompt="Be kind.\nBe brief.").data["runId"]
    assert arena("suites create SAC --from", run).code == 0
    assert set(assistant.asked.values()) == {3}  # the run's own answer is one of them
    return run


def positions(data, *kinds):
    return [[one["scenario"] for one in data[kind]] for kind in kinds]


def test_a_check_tells_broken_from_flaky_until_it_is_approved(arena, assistant, approved):
    assistant.says(q1=["wrong"], q2=["wrong", "right"])
    done = arena("check sac --json")
    assert (done.code, done.data["outcome"]) == (9, "blocked")
    assert positions(done.data, "broken", "fixed", "flaky") == [[1], [0], [2]]
    assert done.data["headline"] == "Release blocked: 1 broke, 1 fixed, 1 flaky, 3 the same"
    (broken,) = done.data["broken"]
    assert (broken["before"]["text"], broken["after"]["text"]) == ("right", "wrong")
    assert assistant.asked == {"q0": 8, "q1": 8, "q2": 2, "q3": 1, "q4": 1, "q5": 1}
    check = done.data["runId"]
    assert arena("runs resume", check).code == 9
    assert "Release blocked" in arena("runs show", check).out
    assert arena("runs diff --json", approved, check).data["broken"] == [broken]

    assistant.says(q1=["wrong"])
    assert arena("suites approve SAC", check, "--note", "New policy").code == 0
    assert assistant.asked == {"q2": 1, "q3": 2, "q4": 2, "q5": 2}
    assert arena("check SAC --json").data["headline"] == "Check passed: 6 the same"
    query = "SELECT approved_run_id, note, checks, last_outcome FROM v_suites"
    assert arena("sql --json", query).data["rows"] == [[check, "New policy", 2, "passed"]]
    checks = arena("suites show SAC --json").data["suite"]["checks"]
    assert [one["outcome"] for one in checks] == ["passed", "blocked"]


def test_the_example_workflow_checks_a_file_on_a_fresh_machine(arena, approved, tmp_path):
    assert arena("suites export SAC -o sac.suite.json").code == 0
    Path("prompt.txt").write_text("Be careless.\nBe brief.")
    workflow = yaml.safe_load((ROOT / "docs/reference/release-check.yml").read_text("utf-8"))
    steps = [step.get("run", "") for step in workflow["jobs"]["check"]["steps"]]
    (command,) = [step for step in steps if step.startswith("arena ")]
    done = arena("", *shlex.split(command)[1:], "--data-dir", tmp_path / "fresh")
    assert done.code == 9
    assert "-Be kind.\n+Be careless." in done.out

    report = ElementTree.parse("check.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("7", "2")
    failure = report.find("*/testcase[@name='2. q1']/failure").text
    assert "\nright\n" in failure
    assert failure.endswith(HOSTILE.replace("\x1b", "\ufffd"))
    outside_code = re.sub(r"(?ms)^(`{3,})\w+$.*?^\1$", "", Path("check.md").read_text())
    assert "1 broke" in outside_code
    assert not re.search("@team|<b>|# free", outside_code)


def test_an_added_scenario_is_sampled_alone(arena, assistant, approved):
    assistant.says(q0=["wrong"], q9=["wrong"])
    failed = compare(arena, questions=[9, 1]).data["runId"]
    assistant.asked.clear()
    assert arena("suites add SAC --json", failed, 1).data["suite"]["scenarios"] == SIZE + 1
    assert assistant.asked == {"q9": 3}
    assert arena("suites add SAC --json", failed, 2).error["code"] == "conflict"
    guarded = compare(arena, questions=[8], compliance={"area": "saude"}).data["runId"]
    assert "LGPD" in arena("suites add SAC --json", guarded, 1).error["message"]
    assistant.says(q0=["wrong"])
    assert positions(arena("check SAC --json").data, "fixed", "broken") == [[SIZE], []]


def test_single_samples_only_look_different(arena, assistant, approved):
    assistant.says(q0=["wrong"], q3=["wrong"])
    later = compare(arena, questions=[3, 0, 7]).data["runId"]
    data = arena("runs diff --json", approved, later).data
    assert positions(data, "broken", "worse", "new") == [[], [0], [2]]
    assert "rule out chance" in arena("runs diff", approved, later).out


def test_a_baseline_outlives_deletion_and_retention(arena, approved, monkeypatch):
    assert '"SAC"' in arena("runs delete --json", approved).error["message"]
    gone = arena("check SAC --model demo/retired --json")
    assert (gone.code, "demo/retired" in gone.error["message"]) == (3, True)
    assert arena("check SAC --prompt gone@production").code == 2
    assert arena("suites show SAC --json").data["suite"]["checks"] == []
    arena("check SAC")
    monkeypatch.setenv("ARENA_RETENTION_DAYS", "1")
    with jobs.writing() as db:
        db.connection().exec_driver_sql("UPDATE job SET finished_at = '2001-01-01'")
    assert jobs.delete_expired() == 1  # the check
    assert arena("check SAC").code == 0
    assert arena("suites delete SAC").code == arena("runs delete", approved).code == 0


def test_a_veto_blocks_and_cannot_be_approved(arena, assistant):
    veto = [{"name": "No dose", "check": "not-contains:mg", "veto": True}]
    assistant.says(q0=["wrong"])
    arena("suites create SAC --from", compare(arena, criteria=veto).data["runId"])
    assistant.says(q0=["wrong, 5 mg"])
    data = arena("check SAC --json").data
    assert (data["outcome"], data["broken"]) == ("blocked", [])
    assert data["vetoes"] == [{"scenario": 0, "criteria": ["No dose"]}]
    assert arena("suites approve SAC", data["runId"]).code == 9
    assistant.says(q1=["wrong", "wrong, 5 mg"])
    assert arena("check SAC --json").data["broken"][0]["after"]["text"] == "wrong, 5 mg"


def test_a_judges_slip_is_no_break_and_its_failure_no_pass(arena, assistant, writes):
    verdicts = []
    writes("verdict", lambda _ask: verdicts.pop() if verdicts else '{"verdict": "resolve"}')
    judged = {"checks": None, "judgeModelIds": ["demo/judge"], "referenceJudging": True}
    arena("suites create SAC --from", compare(arena, questions=[0], **judged).data["runId"])
    verdicts.append('{"verdict": "nao"}')
    assistant.says(q0=["the same new words each time"])
    data = arena("check SAC --json").data
    assert (data["outcome"], len(data["flaky"])) == ("passed", 1)
    query = "SELECT count(*) FROM v_calls WHERE role = 'gabarito'"
    assert arena("sql --json", query).data["rows"] == [[1]]
    writes("verdict", lambda _ask: "No idea.")
    assistant.says(q0=["another"])
    done = arena("check SAC --json")
    assert (done.code, done.data["outcome"]) == (9, "inconclusive")


def test_a_bot_that_crashes_on_one_scenario_does_not_pass(arena, bot):
    crashes = Counter()

    def answer(body):
        crashes[body["text"]] -= 1
        return (400, {}, b"") if crashes[body["text"]] >= 0 else {"data": {"answer": "right"}}

    bot.answer = answer
    run = compare(arena, questions=range(11), competitorModelIds=["bot/sac"]).data["runId"]
    arena("suites create SAC --from", run)
    crashes["q2"] = 99
    done = arena("check SAC --json")
    assert (done.code, done.data["outcome"]) == (9, "inconclusive")
    assert positions(done.data, "missing") == [[2]]
    crashes["q2"] = 1
    assert arena("check SAC --json").data["headline"] == "Check passed: 11 the same"


def test_a_conversation_that_broke_in_an_earlier_turn_is_shown_whole(arena, writes):
    writes("answer", lambda ask: "5 mg" if "Rash" in ask.system and ask.user == "q0" else "right")
    talk = {"question": "q0", "followUps": ["thanks"]}
    run = compare(arena, customStages=[talk], checks=["not-contains:mg"]).data["runId"]
    arena("suites create SAC --from", run)
    arena("suites export SAC -o sac.json")
    Path("prompt.txt").write_text("Rash.")
    done = arena("check sac.json --base-prompt-file prompt.txt --markdown check.md")
    assert "1 broke" in done.out
    for said in (done.out, Path("check.md").read_text()):
        assert re.findall(r"\[1\] Assistant: (.*)", said) == ["right", "5 mg"]


def test_a_suite_says_that_its_set_is_gone(arena, assistant):
    scenario_sets.create("Mine", [Scenario(question="q0")])
    arena("suites create SAC --from", compare(arena, "--set", "Mine").data["runId"])
    arena("suites approve SAC", arena("check SAC --json").data["runId"])
    assert arena("suites show SAC --json").data["suite"]["warnings"] == []
    scenario_sets.delete("Mine")
    done = arena("check SAC")
    assert (done.code, "Its scenario set was deleted." in done.err) == (0, True)


def test_a_suite_is_made_from_a_trainings_champion(arena):
    flags = "--model demo/budget --judge demo/judge --stages 2 --iterations 2 --techniques cot"
    training = arena(f"train --theme Clinic {flags} --json").data
    suite = arena("suites create SAC --json --from", training["sessionId"]).data["suite"]
    assert suite["contestant"]["systemPrompt"] == training["championPrompt"]
    assert (suite["scenarios"], suite["warnings"]) == (2, [])


@pytest.mark.parametrize(("slips", "code"), [(99, 9), (2, 0)])
def test_the_regression_gate_fails_on_a_break_and_not_on_a_slip(arena, writes, slips, code):
    left = iter(range(slips))

    def answer(request):
        slipped = (request.slug, request.user) == ("tiny", "q4") and next(left, None) is not None
        return "wrong" if slipped else "right"

    writes("answer", answer)
    done = compare(arena, "--fail-on-regression", competitorModelIds=["demo/budget", "demo/tiny"])
    assert done.code == code
    if code:
        assert done.error["message"] == "demo/tiny broke 1 scenario: 5."
    else:  # what was asked again is in no score
        assert done.data["judgeScoreByContestant"]["demo/tiny"] == pytest.approx(500 / 6)
