"""Runs while they are watched, and while they share the provider."""

import asyncio
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from statistics import fmean, median, quantiles

import aiohttp
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.harness import Provider
from benchmarks.interfaces.common import RUNS, Figure, Server, child, cpu_of, served
from benchmarks.interfaces.data import Data, given

REFRESHES = 12
CLIENTS = 50
ANALYSTS, WATCHED = 10, 5
LIMIT = 64


async def _watch(server: Server, id: str, refreshes: int | None) -> list[tuple[float, float]]:
    """Ask for a live page's refreshes as a browser does, without the cost of drawing them, so
    many times or until the run ends. Gives the wait for each, and the server's CPU since the last.
    """
    address = f"{server.url}/_stcore/stream"
    async with aiohttp.ClientSession() as http, http.ws_connect(address) as socket:
        ask, every = BackMsg(), 0.0
        ask.rerun_script.page_name, ask.rerun_script.query_string = "run", f"id={id}"
        found: list[tuple[float, float]] = []
        used = cpu_of(server.process)
        while refreshes is None or len(found) <= refreshes:
            started, live = time.perf_counter(), False
            await socket.send_bytes(ask.SerializeToString())
            while (got := await _receive(socket)).WhichOneof("type") != "script_finished":
                live |= got.delta.new_element.HasField("progress")
                if got.HasField("auto_rerun"):
                    every, ask.rerun_script.fragment_id = (
                        got.auto_rerun.interval,
                        got.auto_rerun.fragment_id,
                    )
            if not live:
                break
            wait, before, used = time.perf_counter() - started, used, cpu_of(server.process)
            found.append((wait, used - before))
            await asyncio.sleep(every - wait)
    if len(found) <= (refreshes or 1):
        raise RuntimeError("The page did not stay live.")
    return found[1:]  # the first is the whole page


async def _receive(socket: aiohttp.ClientWebSocketResponse) -> ForwardMsg:
    message = ForwardMsg()
    message.ParseFromString(await socket.receive_bytes())
    return message


def refresh(data: Data, _provider: Provider) -> Iterator[Figure]:
    """The main run gains a contestant in another process, so the server only draws."""
    extend = ("runs", "extend", data.run, "--model", "demo/m95")
    pace = {"ARENA_DEMO_PACE": "1", "OPENROUTER_MAX_CONCURRENCY": str(1 + data.size.run // 50)}
    with served(data.folder) as server, child(data.folder, *extend, **pace):
        while not server.http.get(f"{RUNS}?status=running").json()["total"]:
            time.sleep(0.2)
        waits, cpu = zip(*asyncio.run(_watch(server, data.run, REFRESHES)), strict=True)
    yield Figure("A live refresh, mean server CPU", 1000 * fmean(cpu), "ms", under=50)
    yield Figure("A live refresh, median wait", 1000 * median(waits), "ms")


def _seconds(server: Server, id: str) -> float:
    """From its start to its end. Asking the server meanwhile would slow it."""
    query = "SELECT status, started_at, finished_at FROM job WHERE id = ?"
    with closing(sqlite3.connect(server.folder / "arena.db")) as db:
        while (row := db.execute(query, (id,)).fetchall()[0])[0] == "running":
            time.sleep(0.2)
    status, started, ended = row
    if status != "finished":
        raise RuntimeError(f"A run ended as {status}.")
    return (datetime.fromisoformat(ended) - datetime.fromisoformat(started)).total_seconds()


async def _follow(server: Server, id: str) -> None:
    async def client(http: aiohttp.ClientSession) -> None:
        async with http.get(f"{server.url}{RUNS}/{id}/events") as reply:
            if b'"run.finished"' not in await reply.read():
                raise RuntimeError("A client missed the end.")

    async with aiohttp.ClientSession() as http:
        await asyncio.gather(*(client(http) for _client in range(CLIENTS)))


def _streams(server: Server) -> Iterator[Figure]:
    config = given(50, "sim")
    idle = cpu_of(server.process)
    alone, used = _seconds(server, server.start(config)), cpu_of(server.process)
    yield Figure("50 × 8, alone", alone, cpu=used - idle)
    asyncio.run(_follow(server, id := server.start(config)))
    slower, cpu = 100 * (_seconds(server, id) / alone - 1), cpu_of(server.process) - used
    yield Figure(f"The same, slowed by {CLIENTS} SSE clients", slower, "%", under=10, cpu=cpu)


def _analysts(server: Server) -> Iterator[Figure]:
    async def watched(ids: Sequence[str]) -> list[float]:
        tabs = (_watch(server, ids[n % WATCHED], None) for n in range(ANALYSTS))
        return [1000 * wait for tab in await asyncio.gather(*tabs) for wait, _cpu in tab]

    configs = [given(20 + n, "sim") for n in range(WATCHED)]
    idle = cpu_of(server.process)
    alone = fmean(_seconds(server, id) for id in list(map(server.start, configs)))
    used = cpu_of(server.process)
    waits = asyncio.run(watched(ids := list(map(server.start, configs))))
    slower = 100 * (fmean(_seconds(server, id) for id in ids) / alone - 1)
    cpu = cpu_of(server.process) - used
    yield Figure(f"{WATCHED} runs of about 20 × 8 at once, unwatched", alone, cpu=used - idle)
    yield Figure(f"The same, slowed by {ANALYSTS} analysts", slower, "%", cpu=cpu)
    yield Figure("Their wait for a refresh, median", median(waits), "ms")
    yield Figure("Their wait for a refresh, 95th percentile", quantiles(waits, n=20)[-1], "ms")


def _fairness(server: Server, provider: Provider) -> Iterator[Figure]:
    provider.set(pace=1, fixed_tokens=True, limit=LIMIT)
    small = given(4, "sim")
    alone = _seconds(server, server.start(small))
    large = server.start(given(500, "sim"))
    time.sleep(5)
    behind = _seconds(server, server.start(small))
    server.http.post(f"{RUNS}/{large}/cancel")  # refused if the small run outlasted it
    yield Figure(f"4 × 8, alone, where the provider takes {LIMIT} calls at once", alone)
    # Half of the slots would make it twice as slow, and it must wait for them to come free.
    yield Figure("The same, started behind 500 × 8", behind / alone, "times as long", under=3)


def crowd(data: Data, provider: Provider) -> Iterator[Figure]:
    with served(data.folder) as server:
        provider.set(pace=1, fixed_tokens=True)
        warm = server.start(given(1, "sim"))
        asyncio.run(_watch(server, warm, 1))  # the first call and the first page import late
        _seconds(server, warm)
        yield from _streams(server)
        yield from _analysts(server)
        yield from _fairness(server, provider)
