"""The HTTP client that a workspace shares, and plain GETs through it."""

import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from arena_core.domain.call import FAILURE_LABEL, Failure, FailureKind, next_step
from arena_core.errors import KeyRefused, NoCredit, Unreachable
from arena_core.gateway.failures import failure_of
from arena_core.i18n import _
from arena_core.workspace import workspace

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

CONNECT_SECONDS = 10.0
GET_SECONDS = 20.0

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SHORTEST_SECRET = 8  # Local servers take dummy keys such as "x", which must not eat answers.


class NetworkFault(Exception):
    """The network, or what came over it, failed. It carries none of a library's own text."""

    def __init__(self, kind: FailureKind, sent: bool) -> None:
        super().__init__(kind)
        self.failure = Failure(kind)
        self.sent = sent  # the request may have arrived, and been billed


@dataclass
class _Shared:
    client: "httpx.AsyncClient | None" = None


def client() -> "httpx.AsyncClient":
    shared = workspace().part(_Shared)
    if not shared.client:
        import httpx
        from httpx_aiohttp import HttpxAiohttpClient

        # The limiter caps connections, and each call has its own deadline.
        shared.client = HttpxAiohttpClient(
            limits=httpx.Limits(max_connections=None, keepalive_expiry=15),
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        )
    return shared.client


async def close() -> None:
    """Close the connections. A later call opens new ones."""
    shared = workspace().part(_Shared)
    closing, shared.client = shared.client, None
    if closing:
        await closing.aclose()


@contextmanager
def network_faults() -> Iterator[None]:
    """Turn whatever a bad network or reply raises into a NetworkFault."""
    import aiohttp
    import httpx

    wrapped = (httpx.HTTPError, httpx.InvalidURL)
    let_through = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)
    try:
        yield
    except (*wrapped, *let_through, ValueError, RecursionError) as error:
        match error.__cause__:
            case aiohttp.ClientConnectorCertificateError():
                raise NetworkFault("certificate", sent=False) from error
            case aiohttp.ClientHttpProxyError(status=status) if status < 500:
                raise NetworkFault("proxy", sent=False) from error
            case (
                aiohttp.ClientConnectorError()
                | aiohttp.ConnectionTimeoutError()
                | aiohttp.ClientHttpProxyError()
            ):
                raise NetworkFault("unavailable", sent=False) from error
        raise NetworkFault("unavailable", sent=True) from error


def refusal_in(response: "httpx.Response", body: bytes) -> Failure:
    """What a reply that is not a success means."""
    error = None
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case dict(said) | [dict(said)]:  # Google puts it in a list
                error = said.get("error") or said
    return failure_of(error, response.status_code, response.headers)


def clean_key(key: str) -> str:
    """A pasted key without its stray whitespace, fit for a header."""
    key = key.strip()
    if not re.fullmatch(r"[!-~]{1,1000}", key):
        raise KeyRefused(_("This does not look like a key. Copy it again from OpenRouter."))
    return key


def bearer(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {clean_key(key)}"} if key else {}


def scrub(text: str, key: str | None) -> str:
    """A server's text without the key, or characters that cannot be stored."""
    text = _UNSTORABLE.sub("", text)
    return text.replace(key, "[key]") if key and len(key) >= _SHORTEST_SECRET else text


def under(base_url: str, path: str) -> str:
    start, mark, query = base_url.partition("?")  # Azure's older addresses have a version
    return start.rstrip("/") + path + mark + query


async def get_data(base_url: str, path: str, key: str | None, shape: type[T]) -> T:
    """The `data` of a JSON reply, or KeyRefused, NoCredit or Unreachable."""
    try:
        with network_faults():
            async with asyncio.timeout(GET_SECONDS):
                response = await client().get(under(base_url, path), headers=bearer(key))
            body: Any = response.json() if response.is_success else None
        if isinstance(body, dict) and isinstance(data := body.get("data"), shape):
            return data
        kind = refusal_in(response, response.content).kind if response.is_error else "unavailable"
    except NetworkFault as fault:
        kind = fault.failure.kind
    if key and kind in ("key", "forbidden"):
        raise KeyRefused(_("The provider refused this key. Check it, or create another."))
    if kind not in ("credit", "proxy", "certificate"):
        kind = "unavailable"  # the other kinds speak of a model
    address = re.sub(r"//[^/]*@", "//", base_url).partition("?")[0]
    error = NoCredit if kind == "credit" else Unreachable
    raise error(f"{_(FAILURE_LABEL[kind])} ({address}). {next_step(kind)}")
