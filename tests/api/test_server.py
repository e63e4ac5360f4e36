"""The real app in its own process."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from arena_core.resources import ROOT
from arena_core.services import jobs, runs
from tests.app import free_port
from tests.demo_jobs import config

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
PASSWORD = "uma senha longa"


@contextmanager
def proxied(url, folder):
    """nginx, with the block that the manual gives."""
    manual, port = (ROOT / "docs/deploy.md").read_text("utf-8"), free_port()
    block = re.search(r"```nginx\n(.*?)```", manual, re.S)[1].replace("http://127.0.0.1:3001", url)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off;"
        f"{temporary} server {{ listen 127.0.0.1:{port}; {block} }} }}"
    )
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=5)) as client:
                client.get(f"http://127.0.0.1:{port}/health").raise_for_status()
            yield f"http://127.0.0.1:{port}"
        finally:
            nginx.kill()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_a_team_signs_in_through_nginx_and_a_stop_loses_nothing(serve, page, tmp_path):
    server = serve(ARENA_PASSWORD=PASSWORD, ARENA_DEMO_PACE="30")
    with proxied(server.url, tmp_path) as url, httpx.Client(base_url=url, timeout=30) as client:
        for path in ("/", "/media/a.csv", "/_stcore/health", "/v1/benchmark/runs/a/events"):
            assert client.get(path).status_code == 401
        assert client.put("/_stcore/upload_file/a/b").status_code == 401
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws{url[4:]}/_stcore/stream", proxy=None)

        blocked = []
        page.on("console", lambda line: "Security Policy" in line.text and blocked.append(line))
        page.goto(f"{url}/runs")
        page.get_by_label("Password").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That password is not right.")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Runs", exact=True)).to_be_visible()
        assert blocked == []
        with page.expect_console_message(lambda line: "Security Policy" in line.text):
            page.evaluate("url => { new Image().src = url }", f"{server.url}/favicon.png")

        client.headers["Authorization"] = f"Bearer {PASSWORD}"
        id = client.post("/v1/benchmark/runs", json=config().wire()).json()["runId"]
        address = ("127.0.0.1", httpx.URL(server.url).port)
        with (
            client.stream("GET", f"/v1/benchmark/runs/{id}/events") as events,
            socket.create_connection(address) as stalled,
        ):
            stalled.sendall(b"POST /login HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
            lines = events.iter_lines()
            assert '"status":"running"' in next(line for line in lines if "snapshot" in line)
            server.terminate()
            server.wait(20)
    assert jobs.get(id).stopped_reason == "interrupted"
    assert jobs.wait(runs.resume(id).id).status == "finished"
