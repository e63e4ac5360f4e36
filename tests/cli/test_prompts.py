import json
import re
import shlex

import pytest

from arena_core.resources import ROOT


@pytest.fixture
def prompts(arena):
    """Gives the exit code and stdout."""
    return lambda *args: arena("prompts", *args)[:2]


def test_the_manuals_examples_work(prompts):
    [block] = re.findall(
        r"```sh\n(.*?)```", (ROOT / "docs/reference/prompts.md").read_text("utf-8"), re.S
    )
    said = {}
    for line in block.splitlines():
        args = shlex.split(line)[2:]
        code, said[args[0]] = prompts(*args)
        assert code == 0, line
    assert said["edit"].startswith("Support · v2")
    assert "production: v1" in said["list"]
    assert said["show"] == "Answer {{customer}} politely."
    assert "demo/premium" in said["run"] and "demo/tiny" in said["run"]
    assert "Answer Ana politely, in two lines." in said["export"]


def test_a_body_from_a_file_comes_back_unchanged(prompts, tmp_path):
    body = "  Olá {{nome}}\r\n\n"
    (file := tmp_path / "prompt.txt").write_bytes(body.encode())
    prompts("add", "Support", "--file", str(file))
    prompts("edit", "Support", "--body", "newer")
    assert prompts("show", "Support", "--version", "1") == (0, body)


def test_refusals_have_their_exit_codes_and_save_nothing(prompts):
    assert prompts("add", "ab", "--body", "x")[0] == 3
    assert prompts("add", "Support", "--body", "x", "--label", "two words")[0] == 3
    assert prompts("show", "Support")[0] == 2
    assert json.loads(prompts("--json")[1])["data"] == {"prompts": [], "total": 0}


def test_a_run_fails_if_any_model_did(prompts, provider):
    provider.set(model_faults={"sim/tiny": "moderation"})
    prompts("add", "Support", "--body", "Hello")
    models = ("--model", "sim/budget", "--model", "sim/tiny")
    code, out = prompts("run", "Support", *models, "--key", provider.key, "--json")
    assert code == 1
    assert [answer["status"] for answer in json.loads(out)["data"]["answers"]] == ["ok", "error"]
