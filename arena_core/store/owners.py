"""Who runs a job: the process that holds its lock file, which the system frees on any death."""

from contextlib import suppress

from filelock import BaseFileLock, FileLock, Timeout

from arena_core.settings import data_dir
from arena_core.store.database import storage_error


def claim(job_id: str, wait_seconds: float = 0) -> BaseFileLock | None:
    """Take the job, or return None if a live process has it. Release the lock when done."""
    lock = FileLock(data_dir() / "locks" / f"{job_id}.lock", thread_local=False)
    try:
        with suppress(Timeout):
            lock.acquire(timeout=wait_seconds)
            return lock
    except OSError as error:
        raise storage_error(error) from error
    return None
