"""Keeps a fault in one job's rows, or in working out its result, from reaching other jobs."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from arena_core.errors import StorageError

log = logging.getLogger(__name__)


@contextmanager
def confined(job_id: str) -> Iterator[None]:
    """Log the fault, and go on after the block. A failing database is still raised."""
    try:
        yield
    except Exception as error:
        if _of_the_database(error):
            raise
        log.exception("Job %s could not be read", job_id)


def _of_the_database(error: Exception) -> bool:
    # The generic code is that of a statement's own error, such as malformed JSON in a row.
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    return isinstance(error, StorageError) or code != sqlite3.SQLITE_ERROR
