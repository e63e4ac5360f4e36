"""Times as they are stored and sent."""

from datetime import datetime


def stamp(moment: datetime) -> str:
    """A moment in UTC as ISO-8601 text, which sorts and reads well in any client."""
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
