"""Time the product through each door: python -m benchmarks.interfaces [PART…] [--data FOLDER]"""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.harness import Provider, provider, scratch, show
from benchmarks.interfaces import live, pages, programs
from benchmarks.interfaces.common import Figure, rows
from benchmarks.interfaces.data import SIZES, Data, prepared

PARTS: dict[str, tuple[str, Callable[[Data, Provider], Iterator[Figure]]]] = {
    "cli": ("The command line", programs.cli),
    "files": ("Files in and out, through the command line", programs.files),
    "rest": ("REST", programs.rest),
    "mcp": ("MCP", programs.mcp),
    "pages": ("Pages, on a warm server", pages.pages),
    "refresh": ("A live page", live.refresh),
    "crowd": ("Many at once, with realistic latency", live.crowd),
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--data", type=click.Path(path_type=Path), help="Keep the databases here, to reuse.")
def main(parts: tuple[str, ...], data: Path | None) -> None:
    with scratch() as folder, provider() as simulated:
        copies = {}
        for name, size in SIZES.items():
            kept = prepared((data or folder / "kept").absolute(), name)
            copies[name] = replace(kept, folder=shutil.copytree(kept.folder, folder / name))
            print(
                f"- {name.capitalize()}: {size.history:,} runs and {size.prompts:,} prompts. The "
                f"main run is {size.run:,} × 8. {size.export:,} rows are imported, and "
                f"{8 * size.export:,} answers exported."
            )
        print(f"- Simulated models, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
        for part in parts or PARTS:
            title, measure = PARTS[part]
            names = ["large"] if part == "crowd" else list(SIZES)
            show(title, rows({name: list(measure(copies[name], simulated)) for name in names}))


if __name__ == "__main__":
    main()
