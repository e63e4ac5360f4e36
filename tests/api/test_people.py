import csv
import re

import pytest

from arena_core.api.addresses import check_exposure
from arena_core.errors import Conflict, UsageError
from arena_core.person import NOBODY, named, set_person
from arena_core.resources import ROOT
from arena_core.services import jobs, review
from arena_core.settings import settings
from tests.demo_jobs import config, finished

TEAM, APP = {"Authorization": "Bearer team"}, {"Authorization": "Bearer app"}


@pytest.fixture(autouse=True)
def _nobody_stays_signed_in():
    yield
    set_person(None)


def trail(rest, **headers):
    return list(csv.DictReader(rest.get("/audit.csv", headers=headers).text.splitlines()))


def library(rest, **headers):
    """Support, whose first version is in production."""
    url = f"{rest.url}/me/prompts"
    rest.post(url, json={"name": "Support", "body": "Be kind."}, headers=headers)
    rest.put(f"{url}/Support/labels/production", json={"version": 1}, headers=headers)
    return url


def test_the_trail_names_people_and_providers_and_outlives_a_deletion(start_rest, provider):
    rest = start_rest(
        ARENA_PROXY_LOGIN="true", ARENA_USER_HEADER="X-Email", OPENROUTER_API_KEY=provider.key
    )
    wanted = config(prefix="sim", stages=1, theme="Secret plan").wire()
    signed_in = {"X-Email": "joão@example.com".encode(), "X-Arena-User": "Other"}
    id = rest.post("/runs", json=wanted, headers=signed_in).json()["runId"]
    jobs.wait(id)
    rest.delete(f"/runs/{id}", headers={"X-Arena-User": "=Ana"})
    library(rest)
    rows = trail(rest)
    assert [(row["action"], row["person"], row["identified_by"]) for row in rows] == [
        ("job.started", "joão@example.com", "proxy"),
        ("job.deleted", "'=Ana", "declared"),
        ("label.moved", "", "unknown"),
    ]
    assert re.findall(r"(sim/\w+) \(", rows[0]["providers"]) == [
        f"sim/{name}" for name in ("balanced", "judge", "premium", "tiny", "writer")
    ]
    assert rows[2]["detail"] == "production: → v1"
    assert "Secret" not in str(rows)


@pytest.mark.parametrize(
    "env",
    [
        {"ARENA_USER_HEADER": "X-Email"},
        {"ARENA_PROMPTS_TOKEN": "app"},
        {"ARENA_PROMPTS_TOKEN": "app", "ARENA_PASSWORD": "app"},
    ],
)
def test_a_setting_that_would_guard_nothing_stops_the_server(env, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(UsageError, match=next(iter(env))):
        check_exposure(settings(), "127.0.0.1")


def test_the_token_fetches_a_prompt_and_nothing_else(start_rest):
    rest = start_rest(ARENA_PASSWORD="team", ARENA_PROMPTS_TOKEN="app")
    url = library(rest, **TEAM)
    assert rest.get(f"{url}/Support?label=production", headers=APP).json()["body"] == "Be kind."
    for method, address in (
        *(("GET", one) for one in (url, f"{url}/Support/runs", "/runs", "/audit.csv")),
        *((one, f"{url}/Support") for one in ("DELETE", "PATCH")),
        ("POST", f"{url}/Support/run"),
    ):
        assert rest.request(method, address, headers=APP).status_code == 403
    assert rest.post(f"{rest.url}/login", data={"password": "app"}).status_code == 401


def test_the_manuals_example_caches_and_falls_back(start_rest, monkeypatch):
    rest = start_rest(ARENA_PASSWORD="team", ARENA_PROMPTS_TOKEN="app")
    url = library(rest, **TEAM)
    monkeypatch.setenv("ARENA_URL", rest.url)
    manual = (ROOT / "docs/reference/audit.md").read_text("utf-8")
    example = {}
    exec(re.search(r"```python\n(.+?)```", manual, re.DOTALL)[1], example)
    prompt, fetched = example["prompt"], example["fetched"]
    assert prompt("Missing", "Built in.") == "Built in."
    assert prompt("Support", "Built in.") == "Be kind."
    rest.patch(f"{url}/Support", json={"body": "Be brief."}, headers=TEAM)
    rest.put(f"{url}/Support/labels/production", json={"version": 2}, headers=TEAM)
    assert prompt("Support", "Built in.") == "Be kind."
    fetched["Support"] = (0, "Be kind.")
    assert prompt("Support", "Built in.") == "Be brief."
    fetched["Support"] = (0, "Be brief.")
    rest.delete(f"{url}/Support", headers=TEAM)
    assert prompt("Support", "Built in.") == "Be brief."


def test_each_person_labels_blind_and_people_are_compared():
    job = finished(config(stages=2))

    def label(who, *verdicts):
        set_person(who)
        drawn = []
        for verdict in verdicts:
            drawn.append(review.calibration(job.id).next.trial)
            review.label(drawn[-1], verdict)
        return drawn

    (unnamed,) = label(NOBODY, "nao")
    first = label(named("Ana"), "resolve", "resolve", "nao", "nao")
    assert label(named("Bia"), "resolve", "nao", "nao") == first[:3]
    found = review.calibration(job.id)
    assert (found.between_people.labels, found.between_people.exact) == (3, pytest.approx(2 / 3))
    assert {name: one.labels for name, one in found.by_person.items()} == {
        "": 1,
        "Ana": 4,
        "Bia": 3,
    }
    assert found.agreement.labels == 4  # Bia's, and the one with no name
    assert review.overrides(job.id)[first[1].key].verdict == "resolve"
    set_person(named("ana"))
    for trial in (first[0], unnamed):
        with pytest.raises(Conflict):
            review.label(trial, "nao")
