"""The five doors. Each is opened on a database, warmed up, and then times one feature at a time."""

import json
import shlex
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from urllib.parse import urljoin

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.harness import Json
from benchmarks.interfaces.common import RUNS, Times, child, clocked, command, served
from benchmarks.interfaces.data import Data
from benchmarks.interfaces.features import Feature, Page, features

Door = Callable[[Feature], Times | None]

# Checked at each frame: a locator's own wait backs off to half a second.
_DRAWN = """sign => {
    const main = document.querySelector('[data-test-script-state=notRunning] .stMain');
    return main && !main.querySelector('[data-testid=stSkeleton], [data-stale=true]')
        && [...main.querySelectorAll('h1, h3, p')].some(one => one.textContent.startsWith(sign));
}"""


@contextmanager
def page(data: Data) -> Iterator[Door]:
    """In a real browser, from typing an address or a click until it is drawn."""
    with served(data.folder) as server, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_default_timeout(120_000)

        def draw(wanted: Page) -> None:
            if wanted.where.startswith("/"):
                tab.goto(server.url + wanted.where, wait_until="commit")
            else:
                tab.get_by_role("tab", name=wanted.where).click()
            tab.wait_for_function(_DRAWN, arg=wanted.sign)

        draw(Page(f"/run?id={data.past}", "Check the judge"))
        yield lambda one: clocked(partial(draw, one.page), server.process) if one.page else None


@contextmanager
def cli(data: Data) -> Iterator[Door]:
    def run(line: str) -> Times:
        done = command(data, *shlex.split(line))
        return done.seconds, done.cpu_seconds

    yield lambda one: run(one.cli) if one.cli else None


@contextmanager
def rest(data: Data) -> Iterator[Door]:
    with served(data.folder) as server:

        def ask(wanted: str | tuple[str, Json]) -> None:
            if isinstance(wanted, str):
                server.http.get(urljoin(RUNS, wanted))
            else:
                server.http.post(urljoin(RUNS, wanted[0]), json=wanted[1])

        ask(f"runs/{data.past}/result")
        yield lambda one: clocked(partial(ask, one.rest), server.process) if one.rest else None


@contextmanager
def mcp(data: Data) -> Iterator[Door]:
    with child(data.folder, "mcp") as server:

        def send(**message: object) -> None:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def ask(method: str, **params: object) -> None:
            send(id=time.monotonic_ns(), method=method, params=params)
            reply = json.loads(server.stdout.readline())
            if "result" not in reply or reply["result"].get("isError"):
                raise RuntimeError(reply)

        def call(name: str, arguments: Json) -> None:
            ask("tools/call", name=name, arguments=arguments)

        client = {"name": "benchmark", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        call("run_status", {"id": data.past})
        yield lambda one: clocked(partial(call, *one.mcp), server) if one.mcp else None


@contextmanager
def python(data: Data) -> Iterator[Door]:
    from arena_core import Arena

    with closing(Arena(data.folder, quiet=True)) as arena:
        arena.result(data.past).to_pandas()
        this = psutil.Process()
        yield lambda one: clocked(partial(one.python, arena), this) if one.python else None


DOORS = {"Page": page, "CLI": cli, "REST": rest, "MCP": mcp, "Python": python}


def through(door: str, data: Data) -> dict[str, Times | None]:
    config = json.loads((data.folder / "config.json").read_text())
    with DOORS[door](data) as time_of:
        return {one.name: time_of(one) for one in features(data, config)}
