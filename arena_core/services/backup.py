"""A copy of the database, taken while it is in use."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from arena_core.errors import Conflict, NotFound, StorageError, UsageError
from arena_core.i18n import _
from arena_core.store.database import BUSY_SECONDS, database_path


def back_up(target: Path, *, replace: bool = False) -> int:
    """Write the database as of one moment, whole or not at all. Returns its size in bytes."""
    live, target = database_path().resolve(), target.resolve()
    if not live.exists():
        raise NotFound(_("There is no database in {folder} yet.", folder=live.parent))
    own_files = [Path(f"{live}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")]
    if target in own_files or (target.exists() and target.samefile(live)):
        raise UsageError(_("{path} is the live database. Choose another file.", path=target))
    if target.exists() and not replace:
        raise Conflict(_("{path} exists. Choose another name, or add --force.", path=target))
    try:
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, "backup")
            draft.touch(mode=0o600)
            # Opened directly, so that a backup taken before an upgrade does not migrate it.
            with (
                closing(sqlite3.connect(live, timeout=BUSY_SECONDS)) as source,
                closing(sqlite3.connect(draft)) as copy,
            ):
                source.backup(copy)
            draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        message = _("The backup could not be written to {path}: {cause}", path=target, cause=cause)
        raise StorageError(message) from error
    return target.stat().st_size
