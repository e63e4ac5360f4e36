from mcp import Client

from arena_core import Arena
from arena_core.demo import hidden
from arena_core.mcp import server
from arena_core.services import jobs
from tests.demo_jobs import config, finished
from tests.mcp.test_tools import call


async def test_rest_mcp_and_python_share_one_explanation(rest):
    world = {"customStages": hidden.scenarios(5, 0), "basePrompt": hidden.book()["prompt"]}
    id = finished(config(competitorModelIds=["demo/m50"], **world)).id
    assert rest.post(f"/runs/{id}/explain", json={"budgetUSD": 1}).status_code == 400
    assert rest.post(f"/runs/{id}/explain/estimate", json={}).json()["estimate"]["point"] > 0
    jobs.wait(rest.post(f"/runs/{id}/explain", json={"budgetUsd": 1}).json()["id"])
    record = rest.get(f"/runs/{id}/failures").json()
    assert record["causes"]
    assert rest.post(f"/runs/{id}/explain", json={}).json()["id"] is None

    arena = Arena(quiet=True)
    assert arena.explain(id).to_dict() == record
    drafted = rest.post(f"/runs/{id}/fix", json={"cause": 1, "model": "demo/learner"}).json()
    async with Client(server.build()) as client:
        assert await call(client, "get_failures", id=id) == record
        assert "estimate" in await call(client, "try_fix", id=id, prompt=drafted["prompt"])
    assert len(rest.get("/runs").json()["data"]) == 1
    assert "is not proof" in repr(arena.try_fix(id, drafted["prompt"]))
