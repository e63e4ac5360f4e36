"""Telling a project's coding agents about the command.

The folder and the markers are Prompt Builder's, so that this replaces what it installed.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from arena_core.services import manual

FOLDERS = {
    "all": (".agents", ".claude"),
    **{name: (f".{name}",) for name in ("claude", "codex", "opencode", "goose")},
    "copilot": (".github",),
    "cursor": (".agents",),
    "generic": (".agents",),
}
_START, _END = b"<!-- prompt-builder:start -->", b"<!-- prompt-builder:end -->"
_ADVICE = b"""
## Choosing a model or a prompt

Measure before you choose: `arena skill` says how to compare models and test prompts with Prompt
Arena. Runs cost money, so use `--dry-run` first and always pass `--budget`.
"""
# From the last start before an end: a stray start must not take the user's own text with it.
_BLOCK = re.compile(_START + b"(?:(?!" + _START + b").)*?" + _END, re.DOTALL)

Change = dict[str, str]  # path, and action: created, updated, unchanged or kept


def install_skills(root: Path, agents: Iterable[str], force: bool, dry_run: bool) -> list[Change]:
    """A skill that differs is kept unless `force`: someone may have edited it."""
    folders = dict.fromkeys(folder for agent in agents for folder in FOLDERS[agent])
    paths = (root / folder / "skills" / "prompt-builder" / "SKILL.md" for folder in folders)
    return [_write(path, manual.skill().encode(), force, dry_run) for path in paths]


def install_advice(root: Path, dry_run: bool) -> list[Change]:
    paths = [root / "AGENTS.md", *filter(Path.is_file, [root / "CLAUDE.md"])]
    return [_write(path, _with_advice(path), True, dry_run) for path in paths]


def _with_advice(path: Path) -> bytes:
    text, block = path.read_bytes() if path.exists() else b"", _START + _ADVICE + _END
    if _BLOCK.search(text):
        return _BLOCK.sub(block, text, count=1)
    return (text.rstrip() + b"\n\n" if text else b"") + block + b"\n"


def _write(path: Path, content: bytes, replace: bool, dry_run: bool) -> Change:
    action = "created"
    if path.exists():
        action = "unchanged" if path.read_bytes() == content else "updated" if replace else "kept"
    if action in ("created", "updated") and not dry_run:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return {"path": str(path), "action": action}
