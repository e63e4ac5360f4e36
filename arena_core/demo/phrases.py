"""The simulated models' phrase books, in data/demo, and finding the right page in them."""

import re
import tomllib
from functools import cache
from typing import Any

from arena_core.resources import DATA

Book = dict[str, Any]
Topic = dict[str, Any]

READ_CHARS = 4000  # a simulated model skims, so that long texts stay cheap

_WORD = re.compile(r"\w+")


@cache
def _books() -> tuple[Book, ...]:
    files = (DATA / "demo" / f"{language}.toml" for language in ("pt", "en"))
    return tuple(tomllib.loads(file.read_text("utf-8")) for file in files)


def words(text: str) -> set[str]:
    return set(_WORD.findall(text[:READ_CHARS].lower()))


def keywords(text: str) -> set[str]:
    return {word for word in words(text) if len(word) > 3}


def book_for(text: str) -> Book:
    """The book in the language of the text; Portuguese when nothing tells."""
    seen = words(text[:400])
    return max(_books(), key=lambda book: len(seen.intersection(book["common"])))


def look_up(question: str) -> tuple[Book, Topic | None]:
    """The book for a question, and its topic if it is one of the clinic's own."""
    for ask, book, topic in _asks():
        if ask in question:
            return book, topic
    return book_for(question), None


@cache
def _asks() -> list[tuple[str, Book, Topic]]:
    return [
        (ask, book, topic) for book in _books() for topic in book["topics"] for ask in topic["asks"]
    ]
