import asyncio
import json
import os
import re
import sys

import pytest
from mcp import Client, StdioServerParameters

from arena_core.domain.prompt import NewPrompt
from arena_core.mcp import replies, server
from arena_core.services import jobs, manual, prompts
from tests.demo_jobs import config


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert not result.is_error, block.text
    return json.loads(block.text)


async def test_the_manuals_example_runs_over_stdio_with_progress():
    example = json.loads(re.findall(r"```json\n(.*?)```", manual.read("mcp"), re.DOTALL)[-1])
    args = ["-c", "from arena_core.cli.main import main; main()", "mcp"]
    command = StdioServerParameters(command=sys.executable, args=args, env=dict(os.environ))
    totals = []

    async def on_progress(_done, total, _message):
        totals.append(total)

    async with Client(command, mode="legacy") as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        result = await client.call_tool("run_benchmark", example, progress_callback=on_progress)
    assert names == set(re.findall(r"^\| `(\w+)`", manual.read("mcp"), re.MULTILINE))
    outcome = json.loads(result.content[0].text)
    assert outcome["decision"]["winner"] == "demo/premium"
    assert outcome["costByRole"]["competitor"]["calls"] == 40
    assert set(totals) == {20}


async def test_a_cheaper_model_is_listed_and_held_against_the_current_one():
    async with Client(server.build()) as client:
        listed = await call(client, "cheaper_models", current="demo/premium", tools=True, limit=1)
        (cheap,) = listed["models"]
        field = {"competitorModelIds": ["demo/premium", cheap["id"]], "current": "demo/premium"}
        plan = config(stages=2, duels=False, **field).wire()
        done = await call(client, "run_benchmark", config=plan, budgetUsd=1)
    assert cheap["priceShare"] <= 0.8
    assert done["decision"]["replacement"]["outcome"] == "not_shown"


async def test_a_training_is_run_and_read_back(monkeypatch):
    plan = config("training", stages=12, iterations=2).wire()
    async with Client(server.build()) as client:
        price = await call(client, "estimate_cost", config=plan)
        done = await call(client, "train_prompt", config=plan, budgetUsd=5)
        record = await call(client, "get_result", id=done["sessionId"], kind="session")
        monkeypatch.setattr(replies, "MOST_CHARS", 100)
        short = await call(client, "get_result", id=record["runIds"][0])
        rows = await call(client, "run_sql", query="SELECT role FROM v_calls")
    assert 0 < done["totalCostUsd"] < price["high"]
    assert (record["championPrompt"], record["budgetUsd"]) == (done["championPrompt"], 5)
    assert (short["omitted"], "stages" in short) == (["stages"], False)
    assert (rows["columns"], rows["truncated"], bool(rows["rows"])) == (["role"], True, True)


async def test_a_start_states_its_cap_and_what_it_does_not_read():
    plan = config(stages=1).wire()
    async with Client(server.build()) as client:
        started = await call(client, "start_run", config=plan | {"cor": 1}, budgetUsd=2)
        jobs.wait(started["id"])
        misspelt = {"config": plan | {"complience": {"area": "saude"}}, "budgetUsd": 2}
        refused = await client.call_tool("start_run", misspelt)
    assert (started["budgetUsd"], started["warnings"][0]) == (2, "These keys are not read: cor.")
    assert refused.is_error and "write compliance" in refused.content[0].text


async def test_a_long_job_is_started_polled_and_cancelled(monkeypatch):
    monkeypatch.setenv("ARENA_DEMO_PACE", "30")
    async with Client(server.build()) as client:
        id = (await call(client, "start_run", config=config().wire(), budgetUsd=1))["id"]
        status = await call(client, "run_status", id=id)
        stopped = await call(client, "cancel_run", id=id)
    assert (status["status"], status["done"], status["total"]) == ("running", 0, 6)
    assert (stopped["status"], stopped["stoppedReason"]) == ("aborted", "cancelled")


async def test_a_call_that_is_given_up_stops_spending(monkeypatch):
    monkeypatch.setenv("ARENA_DEMO_PACE", "30")
    started = asyncio.Event()

    async def on_progress(*_progress):
        started.set()

    async with Client(server.build()) as client:
        arguments = {"config": config().wire(), "budgetUsd": 1}
        waiting = asyncio.create_task(
            client.call_tool("run_benchmark", arguments, progress_callback=on_progress)
        )
        await started.wait()
        waiting.cancel()
        ((job, _cost),) = jobs.listing(jobs.JobFilter()).rows
        job = await asyncio.to_thread(jobs.wait, job.id, 20)
    assert job.stopped_reason == "cancelled"


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("run_benchmark", {"config": config().wire()}, "budgetUsd"),
        ("start_run", {"config": config().wire(), "budgetUsd": 0}, "budgetUsd"),
        ("train_prompt", {"config": config().wire(), "budgetUsd": 1}, "must be training"),
        ("start_run", {"config": config(prefix="sim").wire(), "budgetUsd": 1}, "OpenRouter key"),
        ("estimate_cost", {"config": {"stages": 1}}, "theme: is required"),
        ("get_result", {"id": "missing"}, "no run with the id"),
        ("run_sql", {"query": "SELECT * FROM nowhere"}, "nowhere"),
    ],
)
async def test_a_refusal_says_why_and_spends_nothing(provider, tool, arguments, said):
    async with Client(server.build()) as client:
        result = await client.call_tool(tool, arguments)
    assert result.is_error
    assert said in result.content[0].text
    assert not jobs.listing(jobs.JobFilter()).rows


async def test_models_docs_and_prompts_are_read_with_no_key(provider):
    prompts.create(NewPrompt.parse({"name": "Greeter", "body": "Say hello."}))
    async with Client(server.build()) as client:
        models = await call(client, "list_models", search="judge", limit=1)
        page = await call(client, "read_docs", topic="mcp")
        index = await call(client, "read_docs")
        (listed,) = (await call(client, "list_prompts"))["prompts"]
        prompt = await call(client, "get_prompt", id="Greeter")
    assert (models["count"], models["models"][0]["id"]) == (1, "sim/judge")
    assert page == {"topic": "mcp", "content": manual.read("mcp")}
    assert "mcp" in [one["topic"] for one in index["topics"]]
    assert (listed["id"], "body" in listed, prompt["body"]) == (prompt["id"], False, "Say hello.")


async def test_a_contestant_is_set_aside_and_put_back():
    async with Client(server.build()) as client:
        done = await call(client, "run_benchmark", config=config(stages=1).wire(), budgetUsd=1)
        which = {"id": done["runId"], "contestant": done["decision"]["leader"]}
        without = await call(client, "remove_contestant", **which)
        back = await call(client, "remove_contestant", **which, undo=True)
    assert which["contestant"] not in without["judgeScoreByContestant"]
    assert back["decision"] == done["decision"]
