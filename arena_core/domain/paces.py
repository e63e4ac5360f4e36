"""A race or a training buys ahead, or it waits. Either way it comes to the same result."""

from arena_core.domain.base import Model


class Pace(Model):
    """Both figures are the likely ones."""

    usd: float
    seconds: int


class Paces(Model):
    fast: Pace
    thrifty: Pace

    def plus(self, usd: float) -> "Paces":
        return Paces(**{name: one.changed(usd=one.usd + usd) for name, one in self})
