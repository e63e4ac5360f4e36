import pytest


@pytest.fixture
def client(rest):
    rest.base_url = rest.url
    return rest


@pytest.fixture
def path(client):
    new = {"name": "Support", "body": "{{b}} {{ a }} {{b}}", "tags": ["sac"]}
    created = client.post("/me/prompts", json=new)
    assert created.status_code == 201
    assert (created.json()["version"], created.json()["variables"]) == (1, ["b", "a"])
    return f"/me/prompts/{created.json()['id']}"


def test_a_prompts_life(client, path):
    assert client.put(f"{path}/labels/production", json={"version": 1}).status_code == 200
    assert client.patch(path, json={"body": "two", "note": "why"}).json()["version"] == 2
    assert client.patch(path, json={"name": "Sales"}).json()["version"] == 2
    assert client.get(f"{path}?label=production").json() == client.get(f"{path}?version=1").json()
    versions = client.get(f"{path}/versions").json()["data"]
    assert [(one["body"], one.get("note")) for one in versions] == [
        ("two", "why"),
        ("{{b}} {{ a }} {{b}}", None),
    ]
    assert client.post(f"{path}/clone").json()["version"] == 1
    assert client.post(f"{path}/versions/1/restore").json()["version"] == 3
    assert client.delete(f"{path}/labels/production").status_code == 204
    assert client.delete(path).status_code == 204
    assert client.get(f"{path}/versions").status_code == 404
    assert [one["name"] for one in client.get("/me/prompts?tag=sac").json()["data"]] == [
        "Sales (copy)"
    ]


def test_refusals_name_their_cause(client, path):
    for field, value in {"name": None, "body": "x" * 32_001, "tags": ["t" * 25]}.items():
        refused = client.patch(path, json={field: value})
        assert (refused.status_code, list(refused.json()["details"]["fieldErrors"])) == (
            400,
            [field],
        )
    for query in ("version=0", "version=2", f"version={10**30}", "label=none"):
        assert client.get(f"{path}?{query}").status_code == 404
    assert client.get(f"{path}/runs?limit=101").status_code == 400
    assert client.post(f"{path}/run", json={}).json()["error"].startswith("model:")


def test_a_stale_base_version_is_a_conflict(client, path):
    assert client.patch(path, json={"body": "theirs", "baseVersion": 1}).status_code == 200
    assert client.patch(path, json={"body": "mine", "baseVersion": 1}).status_code == 409
    assert client.get(path).json()["body"] == "theirs"


def test_a_run_answers_and_is_listed_and_a_failed_one_is_an_error(client, path, provider):
    call = {"model": "sim/tiny", "variables": {"a": 7, "b": "x"}}
    key = {"x-openrouter-key": provider.key}
    assert client.post(f"{path}/run", json=call).status_code == 401
    answer = client.post(f"{path}/run", json=call, headers=key).json()
    assert provider.requests[0]["messages"] == [{"role": "user", "content": "x 7 x"}]
    assert answer["text"] and answer["tokensOut"] > 0 and answer["costBrl"] is None
    assert answer["costUsd"] == pytest.approx(provider.stats()["cost_usd"])

    provider.set(model_faults={"sim/tiny": "moderation"})
    failed = client.post(f"{path}/run", json=call, headers=key)
    assert failed.status_code == 502 and "moderation" in failed.json()["error"]
    newer, older = client.get(f"{path}/runs").json()["data"]
    assert (newer["status"], older) == ("error", answer)
