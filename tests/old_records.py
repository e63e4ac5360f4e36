"""Small records in Prompt Builder's shapes."""

import json

BASE = "Answer briefly."


def stage(index, verdicts, text="An answer"):
    responses = [
        {"contestantId": id, "modelId": "x/m", "text": text, "status": "ok", "latencyMs": 12}
        | {"tokensIn": 3, "tokensOut": 4, "costUsd": 0.000072}
        for id in verdicts
    ]
    return {
        "index": index,
        "spec": {"question": f"Question {index}?", "productContext": "Policy", "maxTokens": 200},
        "responses": responses,
        "judge": {"rankedContestantIds": list(verdicts), "verdictByContestant": verdicts},
    }


def run(id="run-1", verdicts=None, n=2, text="An answer", **more):
    verdicts = verdicts or {"b": "resolve", "a": "resolve"}
    return {
        "id": id,
        "status": "finished",
        "mode": "compare",
        "config": {"theme": "Clínica", "stages": n, "judgeModelIds": ["x/judge"]},
        "contestants": [{"id": one, "label": one, "modelId": "x/m"} for one in sorted(verdicts)],
        "stages": [stage(index, verdicts, text) for index in range(n)],
        "totalCostUsd": 0.5,
        "startedAt": "2026-05-01T10:00:00.000Z",
    } | more


def training():
    """One round that promotes v0, and a holdout on which it wins every scenario."""
    own = {"mode": "variation", "sessionId": "session-1"}
    first = run("round-0", {"v0": "resolve", "original": "parcial"}, iteration=0, **own)
    verdicts = {"holdout-champion": "resolve", "holdout-control": "nao"}
    holdout = run("holdout", verdicts, n=12, iteration=2, **own)
    best = {"iteration": 0, "runId": "round-0", "winnerContestantId": "v0", "systemPrompt": "New."}
    session = {
        "id": "session-1",
        "status": "finished",
        "config": {"mode": "training", "theme": "Clínica", "iterations": 2, "basePrompt": BASE},
        "runIds": ["round-0", "holdout"],
        "pinnedStages": [one["spec"] for one in first["stages"]],
        "bestPromptByIteration": [best],
        "holdout": {"n": 12, "controlScore": 1, "championScore": 99, "gain": 98},
        "totalCostUsd": 1.25,
        "startedAt": "2026-05-01T10:00:00.000Z",
    }
    return session, first, holdout


def save(folder, *records):
    for record in records:
        inside = folder / ("sessions" if "runIds" in record else "runs")
        inside.mkdir(parents=True, exist_ok=True)
        (inside / f"{record['id']}.json").write_text(json.dumps(record))
    return folder
