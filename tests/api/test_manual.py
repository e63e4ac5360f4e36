import csv
import os
import re
import shutil
import subprocess

import httpx
import pytest

from arena_core.resources import ROOT
from arena_core.settings import Settings, settings


@pytest.mark.skipif(not all(map(shutil.which, ("curl", "jq"))), reason="needs curl and jq")
def test_the_examples_work(rest, tmp_path):
    script = "".join(
        re.findall(r"```sh\n(.*?)```", (ROOT / "docs/reference/rest.md").read_text(), re.S)
    )
    env = {**os.environ, "API": f"{rest.url}/v1/benchmark"}
    shell = ["bash", "-euo", "pipefail", "-c", script]
    assert '"leader": "demo/' in subprocess.check_output(shell, cwd=tmp_path, env=env, text=True)
    assert (tmp_path / "events.txt").read_text().count('"type":"run.finished"') == 2
    with (tmp_path / "answers.csv").open(encoding="utf-8") as answers:
        assert len(list(csv.DictReader(answers))) == 18


def test_the_example_environment_has_every_setting_with_its_default(monkeypatch):
    listed = dict(re.findall(r"^#([A-Z_]+)=(.*)$", (ROOT / ".env.example").read_text(), re.M))
    assert set(listed) == {"ARENA_DATA_DIR", *map(str.upper, Settings.model_fields)}
    for name, value in listed.items():
        monkeypatch.setenv(name, value)
    assert dict(settings()) == {name: one.default for name, one in Settings.model_fields.items()}


def test_a_config_file_means_the_same_as_its_flat_form(rest):
    shared = {"mode": "compare", "theme": "Clinic", "stages": 3, "noBudget": True}
    models = {"competitors": ["demo/tiny"], "datagen": "demo/writer", "judges": ["demo/judge"]}
    file = {"format": "arena-config@1", "models": models, **shared}
    flat = {"competitorModelIds": ["demo/tiny"], "datagenModelId": "demo/writer", **shared}

    def estimate(body):
        return httpx.post(f"{rest.url}/v1/benchmark/estimate", json=body, verify=False).json()

    assert estimate(file)["estimate"]["point"] > 0
    assert estimate(file) == estimate(flat | {"judgeModelIds": ["demo/judge"]})
    assert "training.patience" in str(estimate(file | {"training": {"patience": 1}})["warnings"])
    assert "budgetUsd" in estimate(file | {"budget": 1})["error"]
    assert "noBudget" in estimate(file | {"noBudget": "perhaps"})["details"]["fieldErrors"]
