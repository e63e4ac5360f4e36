import pytest

from arena_core.engine import runner
from arena_core.gateway import retries


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.001)
    monkeypatch.setattr(runner, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0.05)
