"""The real app in its own process."""

import os
import re
import shutil
import socket
import ssl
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
HOLD_THE_SOCKET = """WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); window.lastSocket = this }
}"""


@contextmanager
def proxied(url, folder):
    """nginx with TLS and the block that the manual gives. Yields ways to reach it."""
    manual, port = (ROOT / "docs/reference/deploy.md").read_text("utf-8"), free_port()
    block = re.search(r"```nginx\n(.*?)```", manual, re.S)[1].replace("http://127.0.0.1:3001", url)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=arena"
    named = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *named], check=True, capture_output=True)
    tls = f"ssl_certificate {certificate}; ssl_certificate_key {key};"
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off;"
        f"{temporary} server {{ listen 127.0.0.1:{port} ssl; {tls} {block} }} }}"
    )
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        try:
            trust, url = ssl.create_default_context(cafile=certificate), f"https://127.0.0.1:{port}"
            transport = httpx.HTTPTransport(trust, retries=5)
            with httpx.Client(base_url=url, transport=transport, timeout=30) as client:
                client.get("/health").raise_for_status()
                yield url, client, trust
        finally:
            nginx.kill()


def sign_in(page, password):
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def gets_a_key_from_openrouter(page, key):
    page.get_by_role("link", name="Settings").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in with OpenRouter").click()
    expect(opened.value.get_by_text("Accepted by OpenRouter")).to_be_visible()
    expect(page.get_by_text("Accepted by OpenRouter")).to_be_visible()
    assert page.evaluate("localStorage['arena.key']") == key
    assert "code=" not in opened.value.url
    cookies = {one["name"]: one["secure"] and one["httpOnly"] for one in page.context.cookies()}
    assert cookies["arena_login"] and cookies["arena_verifier"]


def comes_back_from_an_expired_sign_in(page):
    [cookie] = [one for one in page.context.cookies() if one["name"] == "arena_login"]
    page.context.add_cookies([cookie | {"value": "out of date"}])
    page.evaluate("lastSocket.close()")
    expect(page.get_by_role("alert")).to_contain_text("Your sign-in has expired")
    sign_in(page, PASSWORD)
    expect(page.get_by_text("Accepted by OpenRouter")).to_be_visible()


def signs_out_of_every_tab(page):
    for tab in page.context.pages:
        tab.evaluate("sessionStorage['arena-typed'] = localStorage.other = '{}'")
    page.get_by_role("button", name="Sign out").click()
    for tab in page.context.pages:
        expect(tab.get_by_label("Password")).to_be_visible()
        kept = tab.evaluate("Object.keys({ ...localStorage, ...sessionStorage })")
        assert "other" in kept and not [name for name in kept if name.startswith("arena")]


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_a_team_signs_in_through_nginx_and_a_stop_loses_nothing(serve, page, provider, tmp_path):
    server = serve(ARENA_PASSWORD=PASSWORD, ARENA_DEMO_PACE="30")
    with proxied(server.url, tmp_path) as (url, client, trust):
        for path in ("/", "/media/a.csv", "/_stcore/health", "/v1/benchmark/runs/a/events"):
            assert client.get(path).status_code == 401
        assert client.put("/_stcore/upload_file/a/b").status_code == 401
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws{url[4:]}/_stcore/stream", ssl=trust, proxy=None)

        page = page.context.browser.new_context(ignore_https_errors=True).new_page()
        page.set_default_timeout(45_000)
        page.add_init_script(HOLD_THE_SOCKET)
        blocked = []
        page.on("console", lambda line: "Security Policy" in line.text and blocked.append(line))
        page.goto(f"{url}/runs")
        sign_in(page, "wrong")
        expect(page.get_by_role("alert")).to_have_text("That password is not right.")
        sign_in(page, PASSWORD)
        expect(page.get_by_role("heading", name="Runs", exact=True)).to_be_visible()
        assert blocked == []
        with page.expect_console_message(lambda line: "Security Policy" in line.text):
            page.evaluate("url => { new Image().src = url }", f"{server.url}/favicon.png")

        gets_a_key_from_openrouter(page, provider.key)
        comes_back_from_an_expired_sign_in(page)
        signs_out_of_every_tab(page)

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
