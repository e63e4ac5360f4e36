"""A cap on request bodies, applied before they are read."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena_core.api.replies import refusal
from arena_core.domain.limits import MAX_FILE_BYTES
from arena_core.i18n import _


def _too_large() -> str:
    return _("The request is over the limit of {most} MB.", most=MAX_FILE_BYTES // 2**20)


def limit_bodies(app: ASGIApp) -> ASGIApp:
    """Starlette's own limit answers in plain text, where clients expect `{error}`."""

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_FILE_BYTES:  # a chunked body states no length
                raise HTTPException(413, _too_large())
            return message

        if int(Headers(scope=scope).get("content-length", 0)) > MAX_FILE_BYTES:
            await refusal(413, _too_large())(scope, receive, send)
        else:
            await app(scope, counted, send)

    return limited
