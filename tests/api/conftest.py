"""`rest` serves the API behind its guard on loopback, in this process, without the pages."""

import socket
import threading
from contextlib import ExitStack

import httpx
import pytest
import uvicorn
from starlette.applications import Starlette

from arena_core.api import server, stream
from arena_core.services import jobs


@pytest.fixture
def start_rest(monkeypatch):
    """Call it, with any extra environment, for a client of a new server."""
    monkeypatch.setattr(stream, "_POLL_SECONDS", 0.02)

    def start(**env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        app = Starlette(routes=server.routes(), middleware=server.middleware())
        served = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=served.run, args=([listener],), daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, served, "should_exit", True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        client = httpx.Client(base_url=f"{url}/v1/benchmark", timeout=30, verify=False)
        client.url = url
        return stack.enter_context(client)

    with ExitStack() as stack:
        stack.callback(jobs.shutdown)
        yield start


@pytest.fixture
def rest(start_rest):
    return start_rest()
