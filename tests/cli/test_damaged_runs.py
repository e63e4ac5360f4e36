"""One run that cannot be scored keeps nothing else from opening, and does not stay running."""

import sqlite3
from contextlib import closing

import pytest

from arena_core.domain.playground import Tryout
from arena_core.domain.prompt import NewPrompt
from arena_core.services import jobs, playground, prompts
from tests.demo_jobs import config, finished, given, resumed
from tests.services.test_upgrade import first_release

NO_CONTESTANT = "UPDATE contestant SET spec = '{}' WHERE run_id = ?"
NO_JSON = "UPDATE trial SET status = 'error', messages = '[' WHERE run_id = ?"
DIED = "UPDATE job SET status = 'running', finished_at = NULL WHERE id = ?"


@pytest.fixture
def sql(home):
    def run(statement, *values):
        with closing(sqlite3.connect(home / "arena.db")) as db, db:
            assert db.execute(statement, values).rowcount

    return run


def small():
    return finished(config(customStages=given(1), competitorModelIds=["demo/m95"]))


def listed(arena):
    runs = arena("runs list --json").data["runs"]
    return {one["id"]: (one["status"], one.get("leader")) for one in runs}


@pytest.mark.parametrize("damage", [NO_CONTESTANT, NO_JSON])
def test_a_dead_run_is_ended_without_a_result(arena, sql, caplog, damage):
    good, bad = small(), small()
    sql(damage, bad.id)
    sql(DIED, bad.id)
    assert listed(arena) == {good.id: ("finished", good.leader), bad.id: ("aborted", None)}
    assert bad.id in caplog.text
    assert arena("runs show", good.id).code == 0
    jobs.delete(bad.id)
    assert list(listed(arena)) == [good.id]


def test_a_dead_run_is_ended_though_its_rescued_rows_are_lost(arena, sql, home):
    run = small()
    sql(DIED, run.id)
    (home / "locks" / f"{run.id}.rows").write_text("")
    assert listed(arena) == {run.id: ("aborted", run.leader)}


def test_a_fault_in_the_last_scoring_is_an_error_that_a_resume_mends(monkeypatch):
    with monkeypatch.context() as faulty:
        faulty.setattr("arena_core.store.reports.results_of", lambda _db, _job: 1 / 0)
        run = small()
    assert (run.status, run.stopped_reason, run.outcome) == ("error", "fault", None)
    assert jobs.error_of(run) and jobs.can_resume(run)
    mended = resumed(run)
    assert (mended.status, mended.leader) == ("finished", small().leader)


def test_an_upgrade_goes_past_it(arena, home):
    insert = first_release(home)
    for id, spec in (("bad", "{}"), ("good", '{"id": "a", "label": "A", "modelId": "a"}')):
        insert("job", id=id, kind="run", status="finished", planned_scenarios=1, leader="Stale")
        insert("scenario", run_id=id, position=0, fingerprint="f", entrants='["a"]')
        insert("contestant", run_id=id, id="a", spec=spec)
        insert("answer", run_id=id, contestant_id="a", status="ok", text="Sim", verdict="resolve")
    assert listed(arena) == {"bad": ("finished", None), "good": ("finished", "A")}


def test_suites_are_listed_past_it(arena, sql):
    run = small()
    for name in ("Bad", "Good"):
        assert arena("suites create", name, "--from", run.id).code == 0
    bad, good = arena("suites list --json").data["suites"]
    sql(NO_CONTESTANT, bad["baselineRunId"])
    sql("UPDATE grade SET verdict = '?' WHERE run_id = ?", bad["baselineRunId"])
    unread = bad | {"contestant": None, "score": None}
    assert arena("suites list --json").data["suites"] == [unread, good]


def test_tryouts_are_listed_past_it(sql):
    prompt = prompts.create(NewPrompt(name="Support", body="Oi")).id
    bad, good = (playground.run(prompt, Tryout(models=["demo/tiny"])).job.id for _n in range(2))
    sql("""UPDATE job_input SET config = '{"models": 1}' WHERE job_id = ?""", bad)
    assert [one.job.id for one in playground.history(prompt)] == [good]


def test_a_new_run_is_priced_past_it(sql):
    sql("UPDATE choice SET value = '{}' WHERE name = 'quote' AND job_id = ?", small().id)
    assert small().status == "finished"
