"""How long the Prompts page takes with 2,000 prompts: python -m benchmarks.library"""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from statistics import median

import psutil
from playwright.sync_api import Page, sync_playwright

from arena_core.domain.prompt import NewPrompt
from arena_core.services import prompts
from benchmarks.harness import ARENA, BASE_PROMPT, provider, scratch, show

PROMPTS = 2000
REPEATS = 3
_SHOWN = "line => [...document.querySelectorAll('p')].some(p => p.textContent === line)"


def _timed(step: Callable[[], object], server: psutil.Process) -> tuple[float, float]:
    started, used = time.perf_counter(), sum(server.cpu_times()[:2])
    step()
    return time.perf_counter() - started, sum(server.cpu_times()[:2]) - used


def _rows(page: Page, server: psutil.Process) -> Iterator[dict[str, object]]:
    def wait_for(line: str) -> None:
        # At each frame: a locator's own wait backs off to half a second.
        page.wait_for_function(_SHOWN, arg=line)

    def open_from_the_menu() -> None:
        page.get_by_role("link", name="Prompts").click()
        wait_for(f"{PROMPTS:,} prompts")

    def search() -> None:
        page.get_by_role("textbox").fill("triagem 1234")
        page.keyboard.press("Enter")
        wait_for("1 prompt")

    steps = {"Open it from the menu": open_from_the_menu, "Search": search}
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in steps}
    for _repeat in range(REPEATS):
        page.reload()
        page.get_by_role("heading", name="Runs", exact=True).wait_for()
        page.wait_for_load_state("networkidle")
        for name, step in steps.items():
            times[name].append(_timed(step, server))
        page.go_back()
    for name, found in times.items():
        seconds, cpu = map(median, zip(*found, strict=True))
        yield {"Step": name, "Median seconds": seconds, "Server CPU seconds": cpu}


def main() -> None:
    with scratch(), provider(), sync_playwright() as playwright:
        for n in range(PROMPTS):
            body = f"{BASE_PROMPT}\n" * (1 + n % 60)
            prompts.create(NewPrompt(name=f"Triagem {n}", body=body, tags=[f"area {n % 30}"]))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with psutil.Popen([ARENA, "serve", f"--port={port}"], stdout=subprocess.DEVNULL) as server:
            try:
                while not any(one.status == "LISTEN" for one in server.net_connections()):
                    time.sleep(0.1)
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page()
                page.set_default_timeout(90_000)
                page.goto(f"http://127.0.0.1:{port}/runs")
                show(f"{PROMPTS:,} prompts, load {os.getloadavg()[0]:.1f}", _rows(page, server))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
