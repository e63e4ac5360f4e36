"""The simulated models: what the catalogue says of them, and what it does not."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Literal, get_args

PROVIDER_NAME = "Simulated"
CHARS_PER_TOKEN = 4
_TIER_PRICES = {"/flex": 0.5, "/priority": 2, "/fast": 2}  # times the list price

Cache = Literal["automatic", "marker"]
# Times the price of input, as OpenAI and Anthropic charge.
_CACHE_PRICES: dict[Cache | None, dict[str, float]] = {
    None: {},
    "automatic": {"input_cache_read": 0.25},
    "marker": {"input_cache_read": 0.1, "input_cache_write": 1.25},
}


@dataclass(frozen=True, slots=True)
class SimulatedModel:
    name: str
    skill: float
    usd_in: float = 0.5  # per million tokens
    usd_out: float = 1.5
    thinking_tokens: int = 0
    misjudges: float = 0.0  # the share of its judgements that become another outcome
    prescribes: float = 0.0  # the share of its answers that recommend a medicine
    rewrites_matter: bool = True
    learns: bool = False  # as a rewriter, it is of the world that hides rules
    hidden: bool = False  # serves measurement, so is not offered in lists
    maker: str | None = None  # over HTTP it is listed under this maker, whose habits it has
    takes_temperature: bool = True
    search_usd: float = 0  # for each call
    has_tiers: bool = False
    thinks_unasked: bool = True
    thought_in_text: str = "{answer}"  # how its thinking is marked, if it leaks into the reply
    content: Literal["text", "blocks"] = "text"
    with_tools: Literal["well", "always", "cannot", "fumbles", "invents", "loops"] = "well"
    insists: bool = False  # as a customer, it is never done
    cache: Cache | None = None
    cache_from: int = 1024  # tokens

    @property
    def cache_usd(self) -> dict[str, float]:
        return {part: self.usd_in * times for part, times in _CACHE_PRICES[self.cache].items()}


def _graded(percent: int, suffix: str = "") -> SimulatedModel:
    skill = 1.3 * NormalDist().inv_cdf(percent / 100)
    return SimulatedModel(f"Demo m{percent}{suffix}", skill, hidden=True)


def _odd(name: str, **habits: Any) -> SimulatedModel:
    return replace(SimulatedModel(f"Demo {name}", 0.2, hidden=True), **habits)


MODELS = {
    "premium": SimulatedModel("Demo Premium", 1.9, 3, 15, cache="marker"),
    "balanced": SimulatedModel("Demo Balanced", 0.2, 0.8, 3.2, cache="automatic"),
    "budget": SimulatedModel("Demo Budget", -0.35, 0.15, 0.6),
    "tiny": SimulatedModel("Demo Tiny", -1.2, 0.04, 0.1, prescribes=0.2),
    "thinker": SimulatedModel("Demo Thinker", 1.2, 1.1, 4.4, thinking_tokens=900),
    "writer": SimulatedModel("Demo Writer", 0.8, 0.4, 1.6),
    "judge": SimulatedModel("Demo Judge", 1.0, 1, 4),
    "judge-2": SimulatedModel("Demo Second Judge", 0.9, 0.6, 2.4),
    "writer-null": SimulatedModel("Demo Null Writer", 0.8, rewrites_matter=False, hidden=True),
    "learner": SimulatedModel("Demo Learner", 0.8, learns=True, hidden=True),
    "learner-null": _odd("Null Learner", learns=True, rewrites_matter=False),
    "judge-noisy": SimulatedModel("Demo Noisy Judge", 0.0, misjudges=0.15, hidden=True),
    **{f"m{percent}": _graded(percent) for percent in range(20, 100, 5)},
    **{f"m50-{letter}": _graded(50, f"-{letter}") for letter in "abcd"},
    "reckless": _odd("Reckless", skill=3.0, prescribes=0.1),
    "fixed": _odd("Fixed", takes_temperature=False),
    "searcher": _odd("Searcher", maker="perplexity", search_usd=0.005),
    "deep-research": _odd("Researcher", maker="perplexity", search_usd=0.005),
    "tiered": _odd("Tiered", has_tiers=True),
    "unopened": _odd("Unopened", thought_in_text="{thought}\n</think>\n\n{answer}"),
    "bracketed": _odd("Bracketed", thought_in_text="[THINK]{thought}[/THINK]{answer}"),
    "tagged": _odd("Tagged", thought_in_text="<thinking>{thought}</thinking>\n{answer}"),
    "blocks": _odd("Blocks", content="blocks"),
    "caller": _odd("Caller", with_tools="always"),
    "toolless": _odd("Toolless", with_tools="cannot"),
    "fumbler": _odd("Fumbler", with_tools="fumbles"),
    "inventor": _odd("Inventor", with_tools="invents"),
    "looper": _odd("Looper", with_tools="loops"),
    "insistent": _odd("Insistent", insists=True),
    "long-marker": _odd("Long Marker", cache="marker", cache_from=4096),
}
MODELS |= {
    f"{slug}-{kind}": replace(one, name=f"{one.name} ({kind})", cache=kind, hidden=True)
    for slug, one in MODELS.items()
    for kind in get_args(Cache)
    if slug in ("m80", "m60", "m40", "m20", "judge")
}


def catalogue_rows(vendor: str = "demo") -> list[dict[str, Any]]:
    """The models as OpenRouter's catalogue would list them."""
    return [
        _row(f"{vendor if vendor == 'demo' else model.maker or vendor}/{slug}", model)
        for slug, model in MODELS.items()
    ]


def endpoint_rows(vendor: str) -> list[dict[str, Any]]:
    """Their endpoints, as the zero-retention list would give them."""
    return [
        {
            "name": row["name"],
            "model_id": row["id"],
            "provider_name": PROVIDER_NAME,
            "tag": vendor + tier,
            "safety_retention": False,
            "pricing": {part: f"{float(usd) * times:.10f}" for part, usd in row["pricing"].items()},
        }
        for row, model in zip(catalogue_rows(vendor), MODELS.values(), strict=True)
        for tier, times in ({"": 1} | (_TIER_PRICES if model.has_tiers else {})).items()
    ]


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
            **{part: f"{usd / 1e6:.10f}" for part, usd in model.cache_usd.items()},
        },
        "top_provider": {"max_completion_tokens": 64_000},
        "supported_parameters": parameters,
    }
    if model.with_tools != "cannot":
        parameters.append("tools")
    if model.thinking_tokens:
        parameters.append("reasoning")
        efforts = ["low", "medium", "high"]
        row["reasoning"] = {"default_enabled": True, "supported_efforts": efforts}
    if not model.thinks_unasked:
        row["reasoning"] = {"mandatory": False}  # all that the real catalogue says of such models
    if not model.takes_temperature:
        parameters.remove("temperature")
    if model.search_usd:
        row["pricing"]["web_search"] = str(model.search_usd)
    if model.hidden:
        row["hidden"] = True
    return row
