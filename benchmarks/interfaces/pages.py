"""Each page in a real browser, from typing its address until it is drawn."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Provider
from benchmarks.interfaces.common import REPEATS, Figure, clocked, middle, served
from benchmarks.interfaces.data import Data

# Checked at each frame: a locator's own wait backs off to half a second.
_DRAWN = """sign => {
    const main = document.querySelector('[data-test-script-state=notRunning] .stMain');
    return main?.textContent.includes(sign)
        && !main.querySelector('[data-testid=stSkeleton], [data-stale=true]');
}"""


def pages(data: Data, _provider: Provider) -> Iterator[Figure]:
    with served(data) as server, sync_playwright() as playwright:
        tab: Page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_default_timeout(60_000)

        def until(sign: str, step: Callable[[], object]) -> tuple[float, float]:
            return clocked(
                lambda: (step(), tab.wait_for_function(_DRAWN, arg=sign)), server.process
            )

        def load(path: str, sign: str) -> tuple[float, float]:
            return until(sign, partial(tab.goto, server.url + path, wait_until="commit"))

        def loads(name: str, path: str, sign: str, under: float | None = None) -> Figure:
            return middle(name, [load(path, sign) for _repeat in range(REPEATS)], under)

        def from_menu(name: str, sign: str) -> tuple[float, float]:
            return until(sign, tab.get_by_role("link", name=name).first.click)

        def search() -> None:
            tab.get_by_role("textbox").fill("no such words")
            tab.keyboard.press("Enter")

        run = f"/run?id={data.run}"
        load(f"/run?id={data.past}", "Check the judge")  # which warms server and browser
        yield middle("The main run, scored afresh", [load(run, "Check the judge")], 2)
        yield loads("The main run, again", run, "Check the judge", 2)
        for name, sign in {"Scenarios": "Click a square", "Answers": " of "}.items():
            yield middle(f"Its {name} tab", [until(sign, tab.get_by_role("tab", name=name).click)])
        yield loads("Runs", "/runs", "Finished", 2)
        yield loads("A training", f"/training?id={data.training}", "Round")

        count = f"{data.size.prompts:,} prompts"
        menu = {"New run": "New run", "Prompts": count, "Scenarios": "Scenarios"}
        menu |= {"Explore": "Explore", "LGPD": "LGPD", "Settings": "Settings"}
        rounds = [{name: from_menu(name, menu[name]) for name in menu} for _ in range(REPEATS)]
        for name in menu:
            under = 1 if name == "Prompts" else None
            yield middle(f"{name}, from the menu", [one[name] for one in rounds], under)
        yield middle("Prompts, from its address", [load("/prompts", count)])
        yield middle("Prompts, a search", [until("No prompt", search)])
