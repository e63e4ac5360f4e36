"""The key that `arena key set` stores. Only the command line and MCP read it."""

import os
from pathlib import Path

from arena_core.services.planning import usable_key
from arena_core.settings import data_dir


def path() -> Path:
    return data_dir() / "key"


def find(given: str | None) -> str | None:
    """The key given, else the environment's, else the stored one."""
    if key := usable_key(given):
        return key
    return (path().read_text("utf-8").strip() or None) if path().is_file() else None


def store(key: str) -> None:
    data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    # A new file, so that it is never readable by others, whatever was there before.
    remove()
    with open(os.open(path(), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(key.strip() + "\n")


def remove() -> None:
    path().unlink(missing_ok=True)
