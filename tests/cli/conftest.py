import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest

from arena_core.cli.main import run


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def data(self):
        return self.json["data"]

    @property
    def error(self):
        return self.json["error"]


@pytest.fixture
def arena(capsys, tmp_path, monkeypatch):
    """Run a command in this process. The first argument is split at spaces; the rest are not."""
    monkeypatch.chdir(tmp_path)

    def call(words, *more):
        code = run([*words.split(), *map(str, more)])
        return Done(code, *capsys.readouterr())

    return call


@pytest.fixture
def spawn():
    started = []

    def start(words, flags=(), **env):
        command = [sys.executable, *flags, "-c", "from arena_core.cli.main import main; main()"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [*command, *words.split()], env=os.environ | env, encoding="utf-8", **pipes
        )
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def paid(provider, monkeypatch):
    """The start of a command that spends through the loopback provider."""
    monkeypatch.setenv("OPENROUTER_API_KEY", provider.key)
    return "compare --theme Clinic --models sim/premium,sim/tiny --judge sim/judge --json"
