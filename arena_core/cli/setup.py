"""Setting up: the key, a health check, and instructions for coding agents."""

import sys
from pathlib import Path

import click

from arena_core.cli import output, parsing
from arena_core.cli.output import options
from arena_core.errors import KeyRefused, UsageError
from arena_core.i18n import N_, _, money, number
from arena_core.services import agent_files, key_file, models
from arena_core.services.doctor import examine
from arena_core.services.models import KeyInfo

_KEY_STATES = {
    "ok": N_("accepted"),
    "refused": N_("refused"),
    "unchecked": N_("could not be checked"),
    "missing": N_("none; the demo/ models work without one"),
}
_ACTIONS = {
    "created": N_("created"),
    "updated": N_("updated"),
    "unchanged": N_("unchanged"),
    "kept": N_("differs; --force replaces it"),
}


@click.group(cls=parsing.Group, epilog=parsing.examples("arena key set", "arena key check"))
def key() -> None:
    pass


def _accepted(info: KeyInfo) -> str:
    left = _("no limit") if info.remaining_usd is None else money(info.remaining_usd)
    return _("The key works. Used: {used}. Left: {left}.", used=money(info.usage_usd), left=left)


@key.command(help=_("Ask OpenRouter whether the key works."))
def check() -> None:
    if not (found := key_file.find(options.key)):
        raise KeyRefused(_("There is no key. Run arena key set, or set OPENROUTER_API_KEY."))
    info = models.check_key(found)
    count = len(models.catalogue(found, options.refresh_models).models)
    output.result({**info.wire(), "models": count}, _accepted(info))


@key.command("set", help=_("Check a key and store it, readable only by you."))
@click.option("--stdin", is_flag=True, help=_("Read it from stdin."))
def store(stdin: bool) -> None:
    if not stdin and not output.attended():
        raise UsageError(_("Pipe the key in: arena key set --stdin"))
    typed = sys.stdin.read() if stdin else click.prompt(_("Key"), hide_input=True, err=True)
    if not typed.strip():
        raise UsageError(_("Pipe the key in: arena key set --stdin"))
    info = models.check_key(typed)
    key_file.store(typed)
    output.result({**info.wire(), "path": str(key_file.path())}, _accepted(info))
    output.note(_("Wrote {path}.", path=key_file.path()))


@key.command(help=_("Print where the key is stored."))
def path() -> None:
    output.result({"path": str(key_file.path())}, str(key_file.path()))


@key.command(help=_("Remove the stored key."))
def rm() -> None:
    key_file.remove()
    output.result({}, _("No key is stored now."))


@click.command()
def doctor() -> None:
    found = examine(options.key, options.refresh_models)
    credit = found["creditRemaining"]

    def show() -> None:
        rows = [
            ("Python", found["python"]),
            (_("Data folder"), found["dataDir"]),
            (_("Key"), _(_KEY_STATES[found["key"]])),
            (_("Credit left"), "–" if credit is None else money(credit)),
            (_("OpenRouter models"), number(found["models"])),
            (_("Local models"), number(found["localModels"])),
        ]
        for name, value in rows:
            output.say(f"{name:22}{value}")
        for problem in found["problems"]:
            output.say(f"✗ {problem}", fg="red")

    output.result(found, show)


@click.command(epilog=parsing.examples("arena init", "arena init --agent claude --global"))
@click.option(
    "--agent",
    "agents",
    type=click.Choice(list(agent_files.FOLDERS)),
    multiple=True,
    default=["all"],
    help=_("Whose folder to write to."),
)
@click.option("--global", "everywhere", is_flag=True, help=_("In your home folder instead."))
@click.option("--dry-run", is_flag=True, help=_("Write nothing."))
@click.option("--force", is_flag=True, help=_("Replace a skill that differs."))
def init(agents: tuple[str, ...], everywhere: bool, dry_run: bool, force: bool) -> None:
    root = Path.home() if everywhere else Path.cwd()
    skills = agent_files.install_skills(root, agents, force, dry_run)
    advice = [] if everywhere else agent_files.install_advice(root, dry_run)
    lines = (f"{one['path']}: {_(_ACTIONS[one['action']])}" for one in skills + advice)
    output.result({"skills": skills, "agentsMd": advice, "dryRun": dry_run}, "\n".join(lines))
    if dry_run:
        output.note(_("Nothing was done."))
