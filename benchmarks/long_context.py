"""One long context that every scenario shares: memory, disk, and what is read back.

uv run python -m benchmarks.long_context [SCENARIOS]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from arena_core.formats.long_texts import file_bytes
from arena_core.formats.scenarios import read_scenarios
from benchmarks.harness import ARENA, SPREAD, Json, job, provider, scratch, show, timed
from benchmarks.interfaces.common import RUNS, Server, cpu_of, served

COUNT = int(sys.argv[1]) if sys.argv[1:] else 1000
CONTEXT = "".join(f"Regra {n}: o exame {n} exige jejum de 8 horas. " for n in range(3000))[:100_000]
MB = 2**20


def _config() -> Json:
    given = [
        {"question": f"Qual é o preparo do exame {n}?", "productContext": CONTEXT}
        | {"reference": "Jejum de 8 horas."}
        for n in range(COUNT)
    ]
    return job(0, SPREAD[:2], stages=1, duels=False, customStages=given)


def _row(what: str, peak_mb: float, cpu_seconds: float, size: int) -> Json:
    return {"What": what, "Peak MB": peak_mb, "CPU s": cpu_seconds, "MB written": size / MB}


def _download(server: Server, what: str, path: str, headers: dict[str, str]) -> Json:
    """The peak is the server's since it started."""
    before = cpu_of(server.process)
    with server.http.stream("GET", path, headers=headers) as response:
        size = sum(map(len, response.iter_bytes()))
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    peak_kb = int(status.partition("VmHWM:")[2].split()[0])
    return _row(what, peak_kb / 1024, cpu_of(server.process) - before, size)


def rows(folder: Path) -> Iterator[Json]:
    config, pack = folder / "config.json", folder / "pack.json"
    config.write_bytes(file_bytes(_config()))
    timed([ARENA, "runs", "list"])  # creates the database
    run = timed([ARENA, "compare", "--config", config, "--budget", "none", "--json"])
    if run.exit_code:
        raise RuntimeError(f"The run failed: {run.output}")
    on_disk = sum(file.stat().st_size for file in folder.glob("arena.db*"))
    yield _row("The run, and its database", run.peak_mb, run.cpu_seconds, on_disk)

    id = run.data["runId"]
    export = timed([ARENA, "runs", "export", id, "--format", "pack", "-o", pack])
    read = read_scenarios(pack.read_bytes(), pack.name).scenarios
    if [one.product_context for one in read] != [CONTEXT.strip()] * COUNT:
        raise RuntimeError("The pack did not read back.")
    yield _row(
        "Its pack, which reads back", export.peak_mb, export.cpu_seconds, pack.stat().st_size
    )

    with served(folder) as server:
        events = f"{RUNS}/{id}/events"
        yield _download(server, "`GET /events`", events, {})
        yield _download(server, "The same, from the first event", events, {"Last-Event-ID": "0"})
        yield _download(server, "`GET` of the record", f"{RUNS}/{id}", {})


if __name__ == "__main__":
    with provider(pace=0, fixed_tokens=True), scratch() as data:
        show(f"100,000 characters shared by {COUNT:,} scenarios × 2", rows(data))
