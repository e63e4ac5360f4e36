"""Time the product through each door: python -m benchmarks.interfaces [PART…] [--data FOLDER]

With no part, all but `refresh` and `crowd` are run. Those two wait for realistic latency.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import click

from benchmarks.harness import Json, Provider, provider, scratch, show
from benchmarks.interfaces import live, programs
from benchmarks.interfaces.common import Figure, Times, rows
from benchmarks.interfaces.data import SIZES, Data, main_config, prepared
from benchmarks.interfaces.doors import DOORS, through
from benchmarks.interfaces.features import REGRADING

FIGURES: dict[str, tuple[str, Callable[[Data, Provider], Iterator[Figure]]]] = {
    "start": ("Starting a command", programs.start),
    "files": ("Files in and out, through the command line", programs.files),
    "refresh": ("A live page", live.refresh),
    "crowd": ("Many at once, with realistic latency", live.crowd),
}
USUAL = [*map(str.lower, DOORS), "start", "files"]


def _feature_tables(doors: Sequence[str], databases: Sequence[Data]) -> None:
    # Apart, because the peak memory of later commands would start at that of the Python door.
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:
        found = {
            door: [apart.submit(through, door, data).result() for data in databases]
            for door in doors
        }
    for measure, title in enumerate(("Seconds", "CPU seconds of the server or the command")):
        show(f"{title}: small, large", _cells(found, measure))
    jobs = {"Python": [data.jobs for data in databases]}
    show("The jobs that made the data, two at a time. CPU seconds: small, large", _cells(jobs, 1))


def _cells(
    found: Mapping[str, Sequence[Mapping[str, Times | None]]], measure: int
) -> Iterator[Json]:
    for name in filter(None, next(iter(found.values()))[0]):
        yield {"What": name} | {
            door: ", ".join(f"{times[measure]:.2f}" for one in sizes if (times := one[name]))
            for door, sizes in found.items()
        }


def _copied(kept: Data, folder: Path) -> Data:
    shutil.copytree(kept.folder, folder)
    (folder / "config.json").write_text(json.dumps(main_config(kept.size)))
    (folder / "regrading.json").write_text(json.dumps(REGRADING))
    return replace(kept, folder=folder)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*USUAL, "refresh", "crowd"]))
@click.option("--data", type=click.Path(path_type=Path), help="Keep the databases here, to reuse.")
def main(parts: Sequence[str], data: Path | None) -> None:
    parts = parts or USUAL
    with scratch() as folder, provider() as simulated:
        copies = {}
        for name, size in SIZES.items():
            kept = prepared((data or folder / "kept").absolute(), name)
            copies[name] = _copied(kept, folder / name)
            print(f"- {name.capitalize()}: {size}")
        print(f"- Simulated models, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
        if doors := [door for door in DOORS if door.lower() in parts]:
            _feature_tables(doors, list(copies.values()))
        for part in filter(FIGURES.__contains__, parts):
            title, measure = FIGURES[part]
            names = ["large"] if part == "crowd" else list(SIZES)
            show(title, rows({name: list(measure(copies[name], simulated)) for name in names}))


if __name__ == "__main__":
    main()
