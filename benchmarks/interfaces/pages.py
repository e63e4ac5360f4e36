"""Each page in a real browser, from typing its address or a click until it is drawn."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.harness import Provider
from benchmarks.interfaces.common import REPEATS, Figure, clocked, middle, served
from benchmarks.interfaces.data import Data

# Checked at each frame: a locator's own wait backs off to half a second.
_DRAWN = """sign => {
    const main = document.querySelector('[data-test-script-state=notRunning] .stMain');
    return main && !main.querySelector('[data-testid=stSkeleton], [data-stale=true]')
        && [...main.querySelectorAll('h1, p')].some(one => one.textContent.startsWith(sign));
}"""
# What each shows that the one before it does not.
_TABS = {"Scenarios": "Click a square", "Answers": "Where they disagree"}
_MENU = {
    "Settings": "Settings",
    "LGPD": "Which models may see",
    "Explore": "Explore",
    "Scenarios": "Scenarios",
    "New run": "Which model or prompt",
}


def pages(data: Data, _provider: Provider) -> Iterator[Figure]:
    with served(data) as server, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_default_timeout(60_000)

        def until(sign: str, step: Callable[[], object]) -> tuple[float, float]:
            def draw() -> None:
                step()
                tab.wait_for_function(_DRAWN, arg=sign)

            return clocked(draw, server.process)

        def load(path: str, sign: str) -> tuple[float, float]:
            return until(sign, partial(tab.goto, server.url + path, wait_until="commit"))

        def loads(name: str, path: str, sign: str, under: float | None = None) -> Figure:
            return middle(name, [load(path, sign) for _repeat in range(REPEATS)], under)

        def click(name: str, sign: str) -> tuple[float, float]:
            return until(sign, tab.get_by_role("link", name=name).first.click)

        def search() -> None:
            tab.get_by_role("textbox").fill("no such words")
            tab.keyboard.press("Enter")

        run, prompts = f"/run?id={data.run}", f"{data.size.prompts:,} prompts"
        load(f"/run?id={data.past}", "Check the judge")  # which warms server and browser
        yield middle("The main run, scored afresh", [load(run, "Check the judge")], 2)
        yield loads("The main run, again", run, "Check the judge", 2)
        for name, sign in _TABS.items():
            yield middle(f"Its {name} tab", [until(sign, tab.get_by_role("tab", name=name).click)])
        yield loads("Runs", "/runs", "Finished", 2)
        yield middle("A training", [load(f"/training?id={data.training}", "Check the judge")])
        for name, sign in _MENU.items():
            yield middle(f"{name}, from the menu", [click(name, sign)])
        opened = []
        for _repeat in range(REPEATS):
            click("Settings", "Settings")
            opened.append(click("Prompts", prompts))
        yield middle("Prompts, from the menu", opened, 1)
        yield loads("Prompts, from its address", "/prompts", prompts)
        yield middle("Prompts, a search", [until("No prompt matches", search)])
