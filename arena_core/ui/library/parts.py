"""Small pieces that several screens of the library share."""

from collections.abc import Iterable
from typing import NoReturn

import streamlit as st

from arena_core.domain.prompt import Prompt
from arena_core.i18n import _
from arena_core.ui.text import plain

PAGE = "pages/prompts.py"


def go(**query: str) -> NoReturn:
    st.switch_page(PAGE, query_params=query)


def back(label: str, **query: str) -> None:
    st.page_link(PAGE, label=plain(label), icon=":material/arrow_back:", query_params=query)


def badges(words: Iterable[str], colour: str) -> str:
    return " ".join(f":{colour}-badge[{plain(word)}]" for word in words)


def summary(prompt: Prompt) -> str:
    """Its version, labels and tags, as Markdown."""
    labels = (f"{label} · v{version}" for label, version in prompt.label_versions.items())
    version = badges([f"v{prompt.latest_version}"], "blue")
    return " ".join((version, badges(labels, "green"), badges(prompt.tags, "gray")))


def pick_version(label: str, prompt: Prompt, default: int, key: str) -> int:
    def name(version: int) -> str:
        labels = [label for label, at in prompt.label_versions.items() if at == version]
        latest = [_("latest")] * (version == prompt.latest_version)
        return " · ".join([f"v{version}", *latest, *labels])

    # A new version makes a new widget, which starts again from the default.
    key = f"{key} {prompt.id} {prompt.latest_version}"
    newest_first = range(prompt.latest_version, 0, -1)
    index = newest_first.index(default)
    return st.selectbox(label, newest_first, index, name, key=key, persist_state="session")


def page_offset(total: int, size: int, key: str) -> int:
    """Draw the page numbers, if there is more than one page."""
    pages = -(-total // size)
    return (st.pagination(pages, key=f"{key} {pages}") - 1) * size if pages > 1 else 0


def notify(message: str) -> None:
    """Shown after the rerun that follows."""
    st.session_state["library notice"] = message


def show_notice() -> None:
    if message := st.session_state.pop("library notice", None):
        st.toast(plain(message), icon=":material/check_circle:")
