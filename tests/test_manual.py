"""The manual against the product: its links, its labels and its configs."""

import json
import re

import pytest

from arena_core.formats.config_file import FORMAT, take_config
from arena_core.i18n import portuguese
from arena_core.resources import ROOT
from arena_core.services import manual

DOCS = ROOT / "docs"
PAGES = [*DOCS.rglob("*.md"), ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "AGENTS.md"]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", prose(page))
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_readme_links_every_page():
    linked = {ROOT / file for file in re.findall(r"\]\(([^)#]+)", prose(ROOT / "README.md"))}
    assert set(DOCS.rglob("*.md")) - linked == set()


def test_a_guide_puts_in_bold_only_labels_of_the_app_and_the_same_in_both_languages():
    def as_in_a_guide(label):
        return re.sub(r"\{\w+\}", "X", label.replace("{n}", "N")).rstrip(".")

    def bold(page):
        return re.findall(r"\*\*(.+?)\*\*", prose(page))

    labels = {tuple(map(as_in_a_guide, pair)) for pair in portuguese().items()}
    english, translated = (sorted((DOCS / folder).iterdir()) for folder in ("guides", "guias"))
    for guide, guia in zip(english, translated, strict=True):
        assert set(zip(bold(guide), bold(guia), strict=True)) - labels == set(), guide.name


def test_every_whole_config_is_in_the_one_format_and_has_no_idle_key():
    pages = [page for page in PAGES if page.stem != "run-config"]
    text = "".join(page.read_text("utf-8") for page in pages)
    assert not re.search(r'"(competitor|contestant|datagen|judge)ModelIds?":', text)
    examples = map(json.loads, re.findall(r"(?s)```json\n(.*?)```", text))
    configs = [one for one in examples if one.get("format") == FORMAT]
    assert configs
    assert [take_config(one)[1] for one in configs] == [[]] * len(configs)


@pytest.mark.parametrize(
    ("topic", "title"),
    [
        ("overview", "# Your first run"),
        ("quickstart.pt-BR", "# Sua primeira execução"),
        ("config.md", "# Config files"),
        ("../guides/9-cost.md", "# What will it cost?"),
        ("performance", "# Performance"),
    ],
)
def test_a_released_topic_or_a_link_opens_its_page(topic, title):
    assert manual.read(topic).startswith(title)
