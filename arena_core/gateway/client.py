"""The HTTP client that a loop shares, and plain GETs through it."""

import asyncio
import re
import sys
from typing import TYPE_CHECKING, Any, TypeVar

from arena_core.errors import KeyRefused, Unreachable
from arena_core.i18n import _

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

CONNECT_SECONDS = 10.0
GET_SECONDS = 20.0

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SHORTEST_SECRET = 8  # Local servers take dummy keys such as "x", which must not eat answers.
_clients: dict[asyncio.AbstractEventLoop, "httpx.AsyncClient"] = {}


def client() -> "httpx.AsyncClient":
    loop = asyncio.get_running_loop()
    if loop not in _clients:
        # httpx does without its own command line, which is most of the time it takes to import.
        sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
        import httpx
        from httpx_aiohttp import HttpxAiohttpClient

        # The limiter caps connections, and each call has one total deadline.
        _clients[loop] = HttpxAiohttpClient(
            limits=httpx.Limits(max_connections=None, keepalive_expiry=15),
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        )
    return _clients[loop]


async def close() -> None:
    """Close this loop's connections. A later call opens new ones."""
    if shared := _clients.pop(asyncio.get_running_loop(), None):
        await shared.aclose()


def faults() -> tuple[type[Exception], ...]:
    """What a bad network or reply can raise; the transport lets some aiohttp errors through."""
    import aiohttp
    import httpx

    own = (aiohttp.ClientError, aiohttp.http.HttpProcessingError)
    return (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, RecursionError, *own)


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


async def get_data(base_url: str, path: str, key: str | None, shape: type[T]) -> T:
    """The `data` of a JSON reply, or KeyRefused or Unreachable."""
    try:
        async with asyncio.timeout(GET_SECONDS):
            response = await client().get(base_url.rstrip("/") + path, headers=bearer(key))
        if response.status_code in (401, 403) and key:
            raise KeyRefused(_("The provider refused this key. Check it, or create another."))
        body: Any = response.json() if response.is_success else None
        if isinstance(body, dict) and isinstance(data := body.get("data"), shape):
            return data
        cause = f"HTTP {response.status_code}"
    except faults() as error:
        cause = type(error).__name__
    address = re.sub(r"//[^/]*@", "//", base_url)
    raise Unreachable(
        _(
            "No usable reply from {address} ({cause}). Check the connection and try again.",
            address=address,
            cause=cause,
        )
    )
