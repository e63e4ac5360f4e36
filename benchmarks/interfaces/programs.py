"""The doors that programs use: the command line, files, REST and MCP."""

import json
import time
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.harness import ARENA, Json, Provider, Timing, run_command, timed
from benchmarks.interfaces.common import REPEATS, RUNS, Figure, child, clocked, middle, served
from benchmarks.interfaces.data import Data, given

QUERY = "SELECT verdict, count(*) FROM v_answers GROUP BY 1"


def _arena(data: Data, *arguments: object, lang: str = "en") -> Timing:
    timing = timed([ARENA, *arguments], {"ARENA_DATA_DIR": str(data.folder), "ARENA_LANG": lang})
    if timing.exit_code:
        raise RuntimeError(f"arena {arguments} ended with {timing.exit_code}")
    return timing


def cli(data: Data, provider: Provider) -> Iterator[Figure]:
    def command(name: str, *arguments: str, under: float | None = None, lang: str = "en") -> Figure:
        found = [_arena(data, *arguments, lang=lang) for _repeat in range(REPEATS)]
        return middle(name, [(one.seconds, one.cpu_seconds) for one in found], under)

    yield command("`--help`", "--help", under=0.2)
    yield command("`--help`, in Portuguese", "--help", under=0.2, lang="pt")
    yield command("`runs list`", "runs", "list", under=0.8)
    yield command("`runs list`, in Portuguese", "runs", "list", under=0.8, lang="pt")
    yield command("`runs show`, 5 × 4", "runs", "show", data.past, under=0.8)
    yield command("`runs show`, the main run", "runs", "show", data.run, under=0.8)
    yield command("`prompts list`", "prompts", "list")
    yield command("`sql`, over every answer", "sql", QUERY)

    provider.set(pace=0)
    compare, before, after = run_command(given(2, "sim"), data.folder)[1:], [], []
    for _repeat in range(REPEATS):
        provider.reset()
        started = time.time()
        ended = started + _arena(data, *compare).seconds
        calls = provider.stats()
        before.append(calls["first_call"] - started)
        after.append(ended - calls["last_call"])
    yield Figure("`compare`, from its start to its first call", median(before))
    yield Figure("`compare`, from its last call to its exit", median(after))


def files(data: Data, _provider: Provider) -> Iterator[Figure]:
    for kind in ("csv", "xlsx"):
        done = _arena(data, "scenarios", "save", kind, data.folder / f"rows.{kind}")
        yield Figure(f"Import {kind}", done.seconds, under=2, cpu=done.cpu_seconds)
    for kind in ("csv", "xlsx", "json", "html", "pack"):
        where = ("-o", data.folder / "export", "--format", kind)
        done = _arena(data, "runs", "export", data.export, *where)
        yield Figure(f"Export {kind}", done.seconds, under=10, cpu=done.cpu_seconds)
        yield Figure(f"Export {kind}, peak memory", done.peak_mb, "MB", under=500)


def rest(data: Data, _provider: Provider) -> Iterator[Figure]:
    with served(data) as server:
        get, config = server.http.get, given(data.size.run)
        requests = {
            "GET runs?limit=50": partial(get, f"{RUNS}?limit=50"),
            "GET runs": partial(get, RUNS),
            "GET runs/ID": partial(get, f"{RUNS}/{data.run}"),
            "GET runs/ID/result": partial(get, f"{RUNS}/{data.run}/result"),
            "GET sessions/ID": partial(get, f"/v1/benchmark/sessions/{data.training}"),
            "GET models": partial(get, "/v1/benchmark/models"),
            "POST estimate": partial(server.http.post, "/v1/benchmark/estimate", json=config),
            "GET prompts": partial(get, "/me/prompts"),
            "GET prompts/ID": partial(get, f"/me/prompts/{data.prompt}"),
        }
        for name, request in requests.items():
            yield middle(f"`{name}`", [clocked(request, server.process) for _ in range(REPEATS)])


def mcp(data: Data, _provider: Provider) -> Iterator[Figure]:
    tools: dict[str, Json] = {
        "list_models": {},
        "estimate_cost": {"config": given(data.size.run)},
        "run_status": {"id": data.run},
        "get_result": {"id": data.run},
        "list_prompts": {"search": "triagem"},
        "get_prompt": {"id": data.prompt},
        "run_sql": {"query": QUERY},
        "read_docs": {},
        "run_benchmark": {"config": given(10), "budgetUsd": 10},
    }
    with child(data, "mcp") as server:

        def send(**message: object) -> None:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def ask(method: str, **params: object) -> None:
            send(id=time.monotonic_ns(), method=method, params=params)
            reply = json.loads(server.stdout.readline())
            if "result" not in reply or reply["result"].get("isError"):
                raise RuntimeError(reply)

        client = {"capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
        hello = partial(ask, "initialize", protocolVersion="2025-06-18", **client)
        yield middle("From its start to its first reply", [clocked(hello, server)])
        send(method="notifications/initialized")
        for name, arguments in tools.items():
            call = partial(ask, "tools/call", name=name, arguments=arguments)
            yield middle(f"`{name}`", [clocked(call, server) for _repeat in range(REPEATS)])
