"""Reading a job's events to their end."""

import time

from arena_core.services.events import Reader


def follow(id, after=0):
    """Each event of a job and of its runs, up to the one that ends it."""
    reader = Reader(id, after)
    while True:
        batch = reader.read()
        yield from batch.updates
        if batch.ending:
            yield batch.ending
            return
        if not batch.behind:
            time.sleep(0.05)
