"""Whether this installation can run a job. Each check reports its trouble and goes on."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from arena_core.errors import ArenaError, KeyRefused
from arena_core.services import key_file, models
from arena_core.settings import data_dir
from arena_core.store.database import writing


def examine(given_key: str | None, refresh: bool) -> dict[str, Any]:
    problems: list[str] = []
    found: dict[str, Any] = {
        "node": None,  # Prompt Builder's scripts read it
        "python": platform.python_version(),
        "dataDir": str(data_dir()),
        "dataDirWritable": False,
        "key": "missing",
        "models": 0,
        "catalogSource": None,
        "creditRemaining": None,
        "localModels": 0,
        "problems": problems,
    }

    @contextmanager
    def check() -> Iterator[None]:
        try:
            yield
        except (ArenaError, OSError) as error:
            if isinstance(error, KeyRefused):
                found["key"] = "refused"
            if str(error) not in problems:
                problems.append(str(error))

    with check(), writing():
        found["dataDirWritable"] = True
    with check():
        if key := key_file.find(given_key):
            found["key"] = "unchecked"
            found.update(creditRemaining=models.check_key(key).remaining_usd, key="ok")
    with check():
        catalogue = models.catalogue(refresh=refresh)
        found.update(models=len(catalogue.models), catalogSource=catalogue.source)
    with check():
        found["localModels"] = len(models.local())
    return found
