import json

from mcp import Client

from arena_core import Arena
from arena_core.mcp import server
from arena_core.services import jobs, standards
from tests.labelled import RULE, recorded, sheet


async def test_rest_mcp_and_python_give_one_result(rest):
    id = recorded(36).id
    assert rest.get(f"/runs/{id}/labels/sheet").content.startswith(b"PK")
    imported = rest.post(f"/runs/{id}/labels", json={"text": sheet(36), "blind": True})
    assert imported.json()["labels"] == 36
    assert rest.post(f"/runs/{id}/lessons", json={"budgetUSD": 1}).status_code == 400
    started = jobs.wait(rest.post(f"/runs/{id}/lessons", json={}).json()["lessonId"])
    lesson = rest.get(f"/runs/{id}/lessons/{started.id}").json()
    kept = rest.post(f"/runs/{id}/lessons/{started.id}/keep", json={"standard": "SAC"})
    assert kept.json()["guidance"] == standards.get("SAC").guidance == RULE

    # The same verdicts again are free, and no new try.
    again = Arena(quiet=True).teach(id, {"guidance": RULE})
    assert (again.measure.wire(), again.cost_usd) == (lesson["measure"], 0)

    async with Client(server.build()) as client:
        await client.call_tool("teach_judge", {"id": id, "budgetUsd": 1})
        said = await client.call_tool("get_labels", {"id": id, "waitSeconds": 30})
    found = json.loads(said.content[0].text)
    assert [one["measure"] for one in found["lessons"]] == [lesson["measure"]] * 3
    assert len(found["disagreements"]) + found["heldOutDisagreements"] == 18
