"""The key that `arena key set` stores. Only the command line and MCP read it."""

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
    path().touch(0o600, exist_ok=False)
    path().write_text(key.strip() + "\n", "utf-8")


def remove() -> None:
    path().unlink(missing_ok=True)
