"""The `arena` command. A command's module is imported only when that command runs."""

import gc
import gettext
import io
import os
import sys
import traceback
from contextlib import redirect_stdout
from contextvars import copy_context
from importlib import import_module

import click

from arena_core.cli import output, parsing
from arena_core.cli.output import options
from arena_core.errors import ArenaError, InvalidInput, UsageError
from arena_core.i18n import N_, _, language
from arena_core.resources import DATA

INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's 700 makes a run about 5% slower

# name: (module:attribute in arena_core.cli, summary). Any click command or group will do: it
# gets the global flags here. The first is the default.
COMMANDS = {
    "serve": ("serve:serve", N_("Open the app, with its REST API.")),
    "compare": ("start:compare", N_("Compare models on the same scenarios.")),
    "vary": ("start:vary", N_("Compare system prompts on one model.")),
    "train": ("start:train", N_("Improve a system prompt over several rounds.")),
    "estimate": ("start:estimate", N_("Say what a config would cost.")),
    "check": ("suites:check", N_("Say what a new prompt, model or bot breaks in a suite.")),
    "suites": ("suites:suites", N_("Keep scenarios with an approved run, to check again.")),
    "runs": ("history:runs", N_("List, read, resume, extend and export runs.")),
    "sessions": ("history:sessions", N_("List, read, resume and export trainings.")),
    "prompts": ("prompts:prompts", N_("Keep, try and export the team's prompts.")),
    "scenarios": ("scenarios:scenarios", N_("Preview scenario files, and keep them as sets.")),
    "standards": ("standards:standards", N_("Keep house rules and criteria under a name.")),
    "labels": ("teaching:labels", N_("Label answers in a sheet, and teach the judge.")),
    "sql": ("sql:sql", N_("Query the results with read-only SQL.")),
    "models": ("models:models", N_("Find models, with prices and think levels.")),
    "endpoints": ("endpoints:endpoints", N_("Add and test your own bots and providers.")),
    "techniques": ("reference:techniques", N_("List the ways to rewrite a prompt.")),
    "lgpd": ("reference:lgpd", N_("List the LGPD areas.")),
    "config": ("reference:config", N_("Check a config file, or print an example.")),
    "key": ("setup:key", N_("Check, store or remove the OpenRouter key.")),
    "doctor": ("setup:doctor", N_("Check this installation.")),
    "audit": ("audit:audit", N_("Print who did what, as CSV.")),
    "backup": ("backup:backup", N_("Copy the database, even during a run.")),
    "docs": ("reference:docs", N_("Read the manual.")),
    "skill": ("reference:skill", N_("Print the instructions for coding agents.")),
    "init": ("setup:init", N_("Install those instructions in a project.")),
    "mcp": ("serve:mcp", N_("Serve the MCP tools on stdin and stdout.")),
}


class Root(parsing.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def summaries(self) -> dict[str, str]:
        return {name: _(summary) for name, (_where, summary) in COMMANDS.items()}

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            raise click.NoSuchCommand(cmd_name, possibilities=list(COMMANDS), ctx=ctx)
        where, summary = COMMANDS[cmd_name]
        module, attribute = where.split(":")
        command = getattr(import_module(f"arena_core.cli.{module}"), attribute)
        if not gc.isenabled():  # see main
            gc.freeze()
            gc.enable()
        command.help = command.help or _(summary)
        return parsing.with_global_flags(command)


def _root() -> click.Command:
    root = Root(
        help=_("Which LLM or prompt to ship, how sure you can be, and what it costs."),
        epilog=parsing.examples(
            "arena",
            'arena compare --theme "SAC" --models demo/premium,demo/tiny --judge demo/judge',
            "arena docs quickstart",
        ),
        context_settings={"max_content_width": 100},
    )
    return parsing.with_global_flags(root, hidden=False)


def run(args: list[str]) -> int:
    """Run a command and return its exit code. No error escapes the envelope."""
    output.reset()
    with redirect_stdout(sys.stdout):  # puts back what --json swaps
        try:
            # In a context of its own, which --data-dir does not outlive even after a usage error.
            return int(copy_context().run(_root().main, args, "arena", standalone_mode=False) or 0)
        except click.ClickException as error:
            return _usage_error(error, args)
        except ArenaError as error:
            fields = {"fields": error.fields} if isinstance(error, InvalidInput) else None
            output.failure(error.code, str(error), fields)
            return error.exit_code
        except (click.Abort, KeyboardInterrupt):
            output.failure("interrupted", _("Interrupted."))
            return INTERRUPTED
        except Exception as error:
            if options.verbose:
                traceback.print_exc()
            cause = f"{type(error).__name__}: {error}"
            output.failure(ArenaError.code, _("{cause}. --verbose shows where.", cause=cause))
            return ArenaError.exit_code


def _usage_error(error: click.ClickException, args: list[str]) -> int:
    options.output_format = parsing.format_asked(args)
    context = getattr(error, "ctx", None)
    if context:
        options.command = parsing.command_name(context) or getattr(error, "command_name", "")
    output.failure(UsageError.code, error.format_message())
    output.note(_("See: {command} --help", command=context.command_path if context else "arena"))
    return UsageError.exit_code


def _translate_click() -> None:
    """click words its own messages with gettext, which takes its language from the environment."""
    if language() == "pt":
        os.environ["LANGUAGE"] = "pt_BR"
        gettext.bindtextdomain(gettext.textdomain("click"), DATA / "locales")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    _translate_click()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads would only spin
    # Looking for garbage among what is imported, then again on exit, is a third of a short command.
    gc.disable()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
