"""What a provider's error means for the call."""

import re
from dataclasses import dataclass
from typing import Any

from arena_core.domain.call import Failure, FailureKind
from arena_core.gateway.model_info import amount

_DAY = 86_400.0
_DAILY_QUOTA = re.compile(r"per[- ]day|daily", re.IGNORECASE)
_KINDS: dict[int, FailureKind] = {
    401: "key",
    402: "credit",
    403: "moderation",
    404: "not_found",
    408: "unavailable",
    407: "unavailable",
    429: "rate_limit",
}


@dataclass(frozen=True, slots=True)
class Refusal(Failure):
    """Too many calls: for one model's provider (`upstream`), or for the key."""

    upstream: bool = False
    crowded: bool = False  # our own running calls explain it, so the limiter is the cure


def failure_of(error: Any, status: int = 0, retry_after: str | None = None) -> Failure:
    """Read the `error` of a reply. Inside a 200, its own code stands for the status."""
    error = error if isinstance(error, dict) else {"message": error}
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    code = status or _code(error.get("code"))
    words = (error.get("message") or f"HTTP {code}", metadata.get("raw"))
    detail = ": ".join(str(part) for part in words if part)
    wait, source = amount(retry_after), metadata.get("limit_source")
    upstream = bool(metadata.get("provider_name") or metadata.get("raw"))
    if code == 429 and not upstream and _DAILY_QUOTA.search(detail):
        return Failure("rate_limit", detail, _DAY)
    if code == 429 or (code == 402 and source == "openrouter_in_flight_budget"):
        return Refusal("rate_limit", detail, wait, upstream=upstream)
    if code == 403 and source:
        return Failure("credit", detail)
    other: FailureKind = "bad_request" if 400 <= code < 500 else "unavailable"
    return Failure(_KINDS.get(code, other), detail, wait)


def _code(code: Any) -> int:
    """In a stream the code may be a word, such as server_error."""
    return int(amount(code) or (429 if "rate_limit" in str(code) else 500))
