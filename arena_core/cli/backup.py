"""`arena backup`."""

from pathlib import Path

import click

from arena_core.cli import output
from arena_core.i18n import _


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help=_("Replace the file if it exists."))
def backup(file: Path, force: bool) -> None:
    from arena_core.services.backup import back_up

    size = back_up(file, replace=force)
    output.result({"path": str(file), "bytes": size}, _("Wrote {path}.", path=file))
