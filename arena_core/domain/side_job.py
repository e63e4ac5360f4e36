"""The models and limits of a side job that has no config of its own, such as an errand."""

from pydantic import PositiveFloat

from arena_core.domain.base import Model, Name
from arena_core.domain.experiment import Comparison, Experiment, Limits
from arena_core.domain.limits import DEFAULT_TIMEOUT_MS
from arena_core.domain.restrictions import Compliance, PriceCap
from arena_core.domain.standard import Standard


class SideJob(Model):
    model: Name
    others: tuple[Name, ...] = ()  # any more models that it calls
    budget_usd: PositiveFloat | None = None
    timeout_ms: int = DEFAULT_TIMEOUT_MS
    price_cap: PriceCap | None = None
    compliance: Compliance | None = None

    @property
    def experiment(self) -> Experiment:
        """One with nothing to test, so that side jobs and runs share one preflight."""
        limits = Limits(self.timeout_ms, None, self.budget_usd, self.price_cap, self.compliance)
        standard = Standard(judges=(self.model, *self.others))
        return Experiment("", (), None, (), standard, Comparison(), limits)
