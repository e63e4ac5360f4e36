"""The simulated provider over loopback HTTP, for tests and benchmarks.

    python -m arena_core.demo.server --port 8099 --pace 1 --fixed-tokens true

Its models are named sim/…, because demo/… never leaves the process that asks for it.
"""

import argparse
import asyncio
import base64
import hashlib
import json
import secrets
import signal
import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from aiohttp import web
from pydantic import ValidationError

from arena_core.demo.caching import Caches
from arena_core.demo.models import PROVIDER_NAME, catalogue_rows, endpoint_rows
from arena_core.demo.provider import Completion, complete, through_cache
from arena_core.demo.request import Refused
from arena_core.demo.switches import Books, Fault, Switches
from arena_core.demo.world import dice

HOST = "127.0.0.1"
VENDOR = "sim"
KEEP_ALIVE_S = 0.2
PROSE = "On balance this looks as if it could resolve the matter, at least in part."
PROXY_PAGE = "<html><body><h1>Access denied by your network's policy</h1></body></html>"
LONG_THOUGHT_TOKENS = 8000
IN_FLIGHT_RETRY_AFTER = "120"

_REFUSALS: dict[Fault | None, tuple[int, str, dict[str, Any]]] = {
    "5xx": (502, "Provider returned error", {}),
    "down": (503, "No instances available", {}),
    "moderation": (403, "Your input was flagged by moderation", {"reasons": ["simulated"]}),
    "404": (404, "No endpoints found for this model", {}),
    "age": (403, "Confirm your age to use this model", {"missing_attestation_types": ["age"]}),
    "region": (403, "This model is not available in your region", {}),
}


class Server:
    def __init__(self, switches: Switches) -> None:
        self.switches = switches
        self.reset()
        self._turn = asyncio.Lock()
        self._latencies: dict[tuple[int, str, int], tuple[float, float]] = {}
        self._challenges: dict[str, str] = {}  # by the code of a sign-in

    def set(self, changes: dict[str, Any]) -> None:
        self.switches = Switches.model_validate({**dict(self.switches), **changes})

    def reset(self) -> None:
        self.books, self._caches = Books(), Caches()

    async def start(self, port: int = 0) -> str:
        """Listen, and return the base address of the API."""
        app = web.Application(middlewares=[self._refusing], client_max_size=2**26)
        app.router.add_get("/api/v1/models", self._models)
        app.router.add_get("/api/v1/key", self._key)
        app.router.add_get("/api/v1/endpoints/zdr", self._zdr)
        app.router.add_post("/api/v1/chat/completions", self._chat)
        app.router.add_get("/auth", self._authorize)
        app.router.add_post("/api/v1/auth/keys", self._exchange)
        app.router.add_get("/{what:stats|requests}", self._report)
        app.router.add_post("/{what:reset|settings}", self._control)
        self._runner = web.AppRunner(
            app, handler_cancellation=True, access_log=None, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, HOST, port, backlog=2048).start()
        return f"http://{HOST}:{self._runner.addresses[0][1]}/api/v1"

    async def stop(self) -> None:
        await self._runner.cleanup()

    @web.middleware
    async def _refusing(self, request: web.Request, handler: Any) -> Any:
        if self.switches.gone and request.path.startswith("/api/"):
            self.books.faults["gone"] += 1
            return _hang_up(request)
        try:
            return await handler(request)
        except ConnectionError:  # the client left while it was being written to
            return _hang_up(request)
        except Refused as refusal:
            self.books.refusals[str(refusal.code)] += 1
            response = web.json_response(refusal.body, status=refusal.code)
            if refusal.code == 429 and self.switches.limit_source == "platform":
                response.headers["X-RateLimit-Limit"] = str(self.switches.limit or 0)
                response.headers["X-RateLimit-Remaining"] = "0"
            if refusal.code == 429 and self.switches.retry_after is not None:
                response.headers["Retry-After"] = f"{self.switches.retry_after:g}"
            if refusal.code == 402 and self.switches.limit_source == "in_flight":
                response.headers["Retry-After"] = IN_FLIGHT_RETRY_AFTER
            return response

    async def _report(self, request: web.Request) -> web.Response:
        wants_stats = request.match_info["what"] == "stats"
        return web.json_response(self.books.stats() if wants_stats else self.books.requests)

    async def _control(self, request: web.Request) -> web.Response:
        if request.match_info["what"] == "reset":
            self.reset()
        else:
            try:
                self.set(await _body(request))
            except ValidationError as error:
                raise Refused(400, str(error)) from None
        return web.json_response(self.switches.model_dump(exclude={"key"}))

    async def _models(self, request: web.Request) -> web.Response:
        return web.json_response({"data": catalogue_rows(VENDOR)})

    async def _zdr(self, request: web.Request) -> web.Response:
        return web.json_response({"data": endpoint_rows(VENDOR)})

    async def _key(self, request: web.Request) -> web.Response:
        self._check_key(request)
        account = {"label": PROVIDER_NAME, "usage": self.books.cost_usd, "is_free_tier": False}
        return web.json_response({"data": {**account, "limit": None, "limit_remaining": None}})

    async def _authorize(self, request: web.Request) -> web.Response:
        """As if the person had agreed at once."""
        query, code = request.query, secrets.token_urlsafe()
        if "callback_url" not in query or query.get("code_challenge_method") != "S256":
            raise Refused(400, "callback_url and an S256 challenge are required")
        self._challenges[code] = query.get("code_challenge", "")
        raise web.HTTPFound(f"{query['callback_url']}?code={code}")

    async def _exchange(self, request: web.Request) -> web.Response:
        body = await _body(request)
        hashed = hashlib.sha256(str(body.get("code_verifier")).encode()).digest()
        challenge = base64.urlsafe_b64encode(hashed).decode().rstrip("=")
        if self._challenges.pop(str(body.get("code")), None) != challenge:
            raise Refused(403, "Invalid code or code_verifier")
        return web.json_response({"key": self.switches.key or f"sk-or-v1-{secrets.token_hex(32)}"})

    async def _chat(self, request: web.Request) -> web.StreamResponse:
        body = await _body(request)
        switches, books = self.switches, self.books
        books.received += 1
        if switches.record:
            books.requests.append(body)
            books.headers.append({name.lower(): text for name, text in request.headers.items()})
        self._check_key(request)
        self._check_room()
        completion = complete(body, switches.fixed_tokens)
        self._check_minute(completion.model)
        fault = self._fault(completion)
        if fault == "429":
            raise self._too_many()
        if fault in _REFUSALS:
            code, message, metadata = _REFUSALS[fault]
            raise Refused(code, message, provider_name=PROVIDER_NAME, **metadata)
        if fault == "reset":
            return _hang_up(request)
        if fault == "proxy":
            return web.Response(status=403, text=PROXY_PAGE, content_type="text/html")
        if fault == "silent":
            await asyncio.Future()  # until the client leaves
        if fault == "prose":
            completion, fault = replace(completion, text=PROSE), None
        if fault == "overthinks":
            if body.get("max_tokens", LONG_THOUGHT_TOKENS) < LONG_THOUGHT_TOKENS:
                completion = replace(completion, text="", finish="length")
            fault = None
        completion = self._timed_alike(completion)
        if fault in (None, "no_usage"):
            completion = through_cache(completion, body, self._caches, switches.pace)
        async with self._turn if switches.queues else nullcontext():
            if switches.reading_speed:
                await asyncio.sleep(completion.usage["prompt_tokens"] / switches.reading_speed)
            return await self._reply(request, completion, fault, bool(body.get("stream")))

    async def _reply(
        self, request: web.Request, completion: Completion, fault: Fault | None, streams: bool
    ) -> web.StreamResponse:
        switches, books = self.switches, self.books
        with books.slot():
            if fault and fault != "no_usage":
                return await _break_off(request, completion, fault, streams)
            if not streams:
                await asyncio.sleep(switches.pace * (completion.waiting_s + completion.writing_s))
                books.bill(completion)
                return web.json_response(completion.whole())
            response = await _begin(request, streams=True)
            ending = b""
            async for chunk in completion.chunks(switches.pace):
                if self.switches.gone:
                    return _hang_up(request)
                if fault == "no_usage":
                    chunk.pop("usage", None)
                if chunk["choices"][0]["finish_reason"]:
                    ending += _event(chunk)
                else:
                    await response.write(_event(chunk))
            books.bill(completion)
        # The books are closed first, so a client that has its reply finds the slot free.
        await response.write_eof(ending + b"data: [DONE]\n\n")
        return response

    def _timed_alike(self, completion: Completion) -> Completion:
        """A latency is drawn from the request, and two tools word the same job differently."""
        if (draw := self.switches.latency_draw) is None:
            return completion
        self.books.arrivals[completion.model] += 1
        turn = (draw, completion.model, self.books.arrivals[completion.model])
        own = (completion.waiting_s, completion.writing_s)
        waiting, writing = self._latencies.setdefault(turn, own)
        return replace(completion, waiting_s=waiting, writing_s=writing)

    def _check_key(self, request: web.Request) -> None:
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if key == self.switches.spent_key:
            raise Refused(402, "Insufficient credits", limit_source="openrouter_credits")
        if self.switches.revoked or self.switches.key not in (None, key):
            raise Refused(401, f"Invalid API key: {key}")

    def _check_room(self) -> None:
        switches, accepted = self.switches, self.books.by_role.total() + self.books.running
        if switches.credit_calls is not None and accepted >= switches.credit_calls:
            raise Refused(402, "Insufficient credits", limit_source="openrouter_credits")
        if switches.key_limit_calls is not None and accepted >= switches.key_limit_calls:
            raise Refused(403, "Key limit exceeded (total limit)")
        if switches.limit is not None and self.books.running >= switches.limit:
            raise self._too_many()

    def _check_minute(self, model: str) -> None:
        """A fixed window, whose end is given only in the error's metadata."""
        limit, length = self.switches.per_minute, self.switches.minute_s
        if limit is None:
            return
        minute = int(time.time() // length)
        if self.books.by_minute[model, minute] >= limit:
            reset_ms = round((minute + 1) * length * 1000)
            headers = {"X-RateLimit-Limit": str(limit), "X-RateLimit-Reset": str(reset_ms)}
            source = "openrouter_new_account"
            raise Refused(429, "Rate limit exceeded", limit_source=source, headers=headers)
        self.books.by_minute[model, minute] += 1

    def _too_many(self) -> Refused:
        if self.switches.limit_source == "in_flight":
            source = "openrouter_in_flight_budget"
            return Refused(402, "Calls under way have reserved the balance", limit_source=source)
        if self.switches.limit_source == "platform":
            return Refused(429, "Rate limit exceeded")
        raw = "The model is temporarily rate-limited upstream"
        return Refused(429, "Provider returned error", provider_name=PROVIDER_NAME, raw=raw)

    def _fault(self, completion: Completion) -> Fault | None:
        """Seeded by the request and its attempt, so the order of arrival changes nothing."""
        fault = self.switches.model_faults.get(completion.model)
        if not fault and self.switches.fault_rate:
            self.books.attempts[completion.key] += 1
            luck = dice(
                self.switches.fault_seed, completion.key, self.books.attempts[completion.key]
            )
            if luck.random() < self.switches.fault_rate:
                fault = luck.choice(self.switches.fault_mix)
        if fault:
            self.books.faults[fault] += 1
        return fault


async def _body(request: web.Request) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(body := await request.json(), dict):
            return body
    raise Refused(400, "The body must be a JSON object")


def _event(chunk: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(chunk)}\n\n".encode()


def _hang_up(request: web.Request) -> web.Response:
    if request.transport:
        request.transport.abort()
    return web.Response()


async def _begin(request: web.Request, streams: bool) -> web.StreamResponse:
    response = web.StreamResponse()
    response.content_type = "text/event-stream" if streams else "application/json"
    await response.prepare(request)
    return response


async def _break_off(
    request: web.Request, completion: Completion, fault: Fault, streams: bool
) -> web.StreamResponse:
    """A 200 that never becomes a reply: it stalls, stops after some text, or is not JSON."""
    response = await _begin(request, streams)
    while fault == "stall":
        await response.write(b": OPENROUTER PROCESSING\n\n" if streams else b"\n")
        await asyncio.sleep(KEEP_ALIVE_S)
    if not streams:
        await response.write(json.dumps(completion.whole()).encode()[:150])
    elif fault == "cut":
        half = completion.text[: len(completion.text) // 2]
        await response.write(_event(completion.chunk({"content": half}, None)))
    else:
        await response.write(b'data: {"choices": [{"delta": \n\ndata: [DONE]\n\n')
    return response


async def _serve(switches: Switches, port: int) -> None:
    server, stopped = Server(switches), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    print(await server.start(port), flush=True)
    await stopped.wait()
    await server.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve simulated models; prints their address.")
    parser.add_argument("--port", type=int, default=0, help="any free one if unset")
    for name, switch in Switches.model_fields.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=json.loads if isinstance(switch.default, list | dict) else str,
            default=switch.default,
            help=switch.description,
        )
    given = vars(parser.parse_args())
    port = given.pop("port")
    try:
        switches = Switches.model_validate(given)
    except ValidationError as error:
        parser.error(str(error))
    asyncio.run(_serve(switches, port))


if __name__ == "__main__":
    main()
