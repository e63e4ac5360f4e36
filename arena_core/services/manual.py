"""The pages under docs/, for the command line and MCP."""

from pathlib import Path
from typing import Any

from arena_core.errors import NotFound
from arena_core.i18n import _
from arena_core.resources import DATA, ROOT

# Prompt Builder's topics that are part of another page here.
ALIASES = {
    "overview": "quickstart",
    "models": "cli",
    "compare": "cli",
    "ndjson": "cli",
    "vary": "training",
    "train": "training",
}
_FOLDERS = ("guides", "guias", "reference", ".")
_CHARS_PER_TOKEN = 4


def _topic(name: str) -> str:
    """A file's name, or a link to it, without the number that orders the guides."""
    return name.rpartition("/")[2].removesuffix(".md").lstrip("0123456789-")


def _pages() -> dict[str, Path]:
    return {
        _topic(file.name): file
        for folder in _FOLDERS
        for file in sorted((ROOT / "docs" / folder).glob("*.md"))
    }


def read(topic: str) -> str:
    pages = {name.lower(): file for name, file in _pages().items()}
    wanted = _topic(topic.lower())
    if not (file := pages.get(ALIASES.get(wanted, wanted))):
        topics = ", ".join(_pages())
        raise NotFound(_("There is no page {topic}. Try: {topics}.", topic=topic, topics=topics))
    return file.read_text("utf-8")


def index() -> list[dict[str, Any]]:
    return [_entry(topic, file.read_text("utf-8")) for topic, file in _pages().items()]


def _entry(topic: str, text: str) -> dict[str, Any]:
    title, *blocks = text.split("\n\n")
    prose = " ".join(next((block for block in blocks if block[:1].isalpha()), "").split())
    return {
        "topic": topic,
        "title": title.lstrip("# "),
        "summary": prose.partition(". ")[0].rstrip(".:"),
        "approxTokens": len(text) // _CHARS_PER_TOKEN,
    }


def skill() -> str:
    return (DATA / "skill.md").read_text("utf-8")
