"""The simulated models: what the catalogue says of them, and what it does not."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

PROVIDER_NAME = "Simulated"


@dataclass(frozen=True, slots=True)
class SimulatedModel:
    name: str
    skill: float
    usd_in: float = 0.5  # per million tokens
    usd_out: float = 1.5
    thinking_tokens: int = 0
    misjudges: float = 0.0  # the share of its judgements that become another outcome
    rewrites_matter: bool = True
    hidden: bool = False  # serves measurement, so is not offered in lists


def _graded(percent: int, suffix: str = "") -> SimulatedModel:
    skill = 1.3 * NormalDist().inv_cdf(percent / 100)
    return SimulatedModel(f"Demo m{percent}{suffix}", skill, hidden=True)


MODELS = {
    "premium": SimulatedModel("Demo Premium", 1.9, 3, 15),
    "balanced": SimulatedModel("Demo Balanced", 0.2, 0.8, 3.2),
    "budget": SimulatedModel("Demo Budget", -0.35, 0.15, 0.6),
    "tiny": SimulatedModel("Demo Tiny", -1.2, 0.04, 0.1),
    "thinker": SimulatedModel("Demo Thinker", 1.2, 1.1, 4.4, thinking_tokens=900),
    "writer": SimulatedModel("Demo Writer", 0.8, 0.4, 1.6),
    "judge": SimulatedModel("Demo Judge", 1.0, 1, 4),
    "judge-2": SimulatedModel("Demo Second Judge", 0.9, 0.6, 2.4),
    "writer-null": SimulatedModel("Demo Null Writer", 0.8, rewrites_matter=False, hidden=True),
    "judge-noisy": SimulatedModel("Demo Noisy Judge", 0.0, misjudges=0.15, hidden=True),
    **{f"m{percent}": _graded(percent) for percent in range(20, 100, 5)},
    **{f"m50-{letter}": _graded(50, f"-{letter}") for letter in "abcd"},
}


def catalogue_rows(vendor: str = "demo") -> list[dict[str, Any]]:
    """The models as OpenRouter's catalogue would list them."""
    return [_row(f"{vendor}/{slug}", model) for slug, model in MODELS.items()]


def _row(id: str, model: SimulatedModel) -> dict[str, Any]:
    parameters = ["max_tokens", "temperature", "seed", "response_format", "structured_outputs"]
    row: dict[str, Any] = {
        "id": id,
        "name": model.name,
        "context_length": 200_000,
        "architecture": {"input_modalities": ["text"], "output_modalities": ["text"]},
        "pricing": {
            "prompt": f"{model.usd_in / 1e6:.10f}",
            "completion": f"{model.usd_out / 1e6:.10f}",
        },
        "top_provider": {"max_completion_tokens": 64_000},
        "supported_parameters": parameters,
    }
    if model.thinking_tokens:
        parameters.append("reasoning")
        efforts = ["low", "medium", "high"]
        row["reasoning"] = {"default_enabled": True, "supported_efforts": efforts}
    if model.hidden:
        row["hidden"] = True
    return row
