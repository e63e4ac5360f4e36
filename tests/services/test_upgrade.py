"""A database of the first release opens with its results."""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from arena_core.cli.main import run
from arena_core.domain.checks import first_failed
from arena_core.domain.wording import current_wording
from arena_core.i18n import set_language
from arena_core.services import diffs, jobs, playground, results, review, runs, scenario_sets
from arena_core.store.migrate import MIGRATIONS
from tests.demo_jobs import config, finished, given, resumed

FIRST_RELEASE = Path(__file__).parents[1] / "first_release" / "first_release.json.xz"
MAY_DIFFER = {
    *("record.finishedAt", "v_runs.finished_at"),  # when the run whose process died is found
}
REWORDED = {("Original", "Clínica v1")}  # a library prompt now goes by its version


def first_release(home):
    """Returns the function that inserts a row, with zeros for the required columns left out."""
    home.mkdir()
    engine = create_engine(f"sqlite:///{home / 'arena.db'}")
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
    engine.dispose()

    def insert(table, **row):
        with closing(sqlite3.connect(home / "arena.db")) as db, db:
            columns = db.execute(f"PRAGMA table_info({table})")
            row = {name: 0 for _n, name, _type, required, *_rest in columns if required} | row
            marks = ", ".join("?" * len(row))
            db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])

    return insert


def test_a_reviewed_run_keeps_the_judges_result_and_an_unbilled_answer_loses_its_zero(home):
    insert = first_release(home)
    insert("job", id="run", kind="run", status="finished", planned_scenarios=1)
    insert("scenario", run_id="run", position=0, fingerprint="f", entrants='["a", "b"]')
    for id, verdict, accuracy in (("a", "resolve", "exact"), ("b", "parcial", "unknown")):
        insert(
            "contestant",
            run_id="run",
            id=id,
            spec=json.dumps({"id": id, "label": id, "modelId": id}),
        )
        answer = {"run_id": "run", "status": "ok", "text": f"By {id}"}
        insert("answer", **answer, contestant_id=id, verdict=verdict)
        call = {"job_id": "run", "seq": ord(id), "role": "competitor", "started_at": "2026"}
        insert("call", **answer, **call, accuracy=accuracy)
    insert("review", run_id="run", contestant_id="a", verdict="nao", created_at="2027")

    board = results.run("run").results.leaderboard
    assert [(one.score, one.cost_per_answer) for one in board] == [(100, 0), (50, None)]
    assert jobs.get("run").leader == "a"
    review.count_human_verdicts("run", True)
    assert jobs.get("run").leader == "b"


def test_a_diff_says_when_the_judge_was_asked_otherwise_and_not_for_its_language(monkeypatch):
    def remarks():
        later = finished(same)
        set_language("en")
        return " ".join(diffs.between(first.id, later.id).reasons)

    same = config(stages=1, competitorModelIds=["demo/m50"], customStages=given(1))
    first = finished(same)
    set_language("pt")
    assert "not graded alike" not in remarks()
    monkeypatch.setitem(current_wording().shared, "grading", "Be strict.")
    assert "not graded alike" in remarks()


def test_an_expected_text_that_now_names_a_kind_of_check_keeps_its_meaning(home):
    insert = first_release(home)
    texts = ["calls: 3 por dia", "not-calls:x", "Max-Words: 20", "is-option", "calls"]
    spec = {"question": "Quantas?", "checks": [*texts, "contains:calls:"]}
    insert("job", id="run", kind="run", mode="compare", status="aborted")
    asked = config(customStages=[{"question": "Quantas?"}]).wire() | {"checks": texts}
    insert("job_input", job_id="run", config=json.dumps(asked | {"customStages": [spec]}))
    insert("scenario_set", id="set", name="Regras", scenarios=json.dumps([spec]))

    *expected, other = scenario_sets.get("Regras").scenarios[0].checks
    assert other == "contains:calls:"
    for checks in (expected, runs.config_of("run").checks):
        for check, text in zip(checks, texts, strict=True):
            assert (first_failed([check], text), first_failed([check], "3")) == (None, check)


def test_long_texts_are_stored_once_and_read_as_they_were(home):
    insert = first_release(home)
    spec = {"question": "Posso?", "productContext": "Regra é regra. " * 1000 + "Fim."}
    insert("job", id="run", kind="run", status="aborted")
    insert("job_input", job_id="run", config=json.dumps({"customStages": [spec]}))
    insert("scenario", run_id="run", fingerprint="f", entrants='["a"]', spec=json.dumps(spec))
    insert("scenario_set", id="set", name="Regras", scenarios=json.dumps([spec]))

    record = results.record("run")
    assert record["config"]["customStages"] == [record["stages"][0]["spec"]] == [spec]
    with closing(sqlite3.connect(home / "arena.db")) as db:
        assert "".join(db.iterdump()).count("regra. Fim.") == 1
    jobs.delete("run")
    assert scenario_sets.get("Regras").scenarios[0].wire() == spec


@pytest.mark.parametrize(
    ("fields", "refused"),
    [
        ({}, False),
        ({"basePrompt": "Seja breve."}, True),
        ({"customStages": given(6, vars={"label": "B"})}, False),
    ],
)
def test_a_newcomer_is_not_compared_with_those_that_were_sent_other_text(
    home, capsys, fields, refused
):
    insert = first_release(home)
    insert("job", id="run", kind="run", mode="compare", status="finished")
    insert("job_input", job_id="run", config=json.dumps(config(**fields).wire()))
    code = run(["runs", "extend", "run", "--model", "demo/m50", "--dry-run"])
    assert (code != 0, "An earlier release" in capsys.readouterr().err) == (refused, refused)


def test_a_stopped_run_goes_on_sending_its_columns_as_it_did(home, provider):
    scenario = {"question": "E {{dia}}?", "productContext": "Abrimos.", "reference": "Sim."}
    scenario["vars"] = {"plano": "ouro", "dia": "sexta"}
    asked = config(prefix="sim", customStages=[scenario], duels=False)
    insert = first_release(home)
    insert("job", id="run", kind="run", mode="compare", status="aborted")
    insert("job_input", job_id="run", config=json.dumps(asked.wire()))
    provider.set(record=True)
    assert resumed(jobs.get("run"), provider.key).status == "finished"

    sent = {one["model"]: [m["content"] for m in one["messages"]] for one in provider.requests}
    assert sent["sim/tiny"] == ["Abrimos.\n\ndia: sexta\nplano: ouro", "E {{dia}}?"]
    assert "dia: sexta\nplano: ouro" in sent["sim/judge"][-1]


@pytest.fixture
def released(home):
    """The data folder that tests/first_release/make.py made, and what that release read in it."""
    made = json.loads(lzma.decompress(FIRST_RELEASE.read_bytes()))
    (home / "locks").mkdir(parents=True)
    with closing(sqlite3.connect(home / "arena.db")) as db:
        db.executescript(made["sql"])
    for name, text in made["files"].items():
        (home / name).write_text(text)
    return made


def lost(then, now, path=""):
    """Where `now` no longer says what `then` said. It may say more."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [at for key in then for at in lost(then[key], now.get(key), f"{path}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [at for pair in zip(then, now, strict=True) for at in lost(*pair, path)]
    if path == "record.error":
        then = then.replace("The OpenRouter account", "The account at the provider")
        now = now[: len(then)]  # the next step follows
    same = now == (pytest.approx(then) if isinstance(then, float) else then)
    return [] if same else [(path, then, now)]


def test_records_and_views_say_what_they_said(released, home):
    listed = jobs.listing(jobs.JobFilter(rounds=True)).rows
    assert {job.id for job, _cost in listed} == released["records"].keys()
    changes = []
    for id, then in released["records"].items():
        changes += lost(then, json.loads(json.dumps(results.record(id))), "record")
    with closing(sqlite3.connect(home / "arena.db")) as db:
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        for view, then in released["views"].items():
            names = then["columns"]
            now = db.execute(f"SELECT {', '.join(names)} FROM {view}").fetchall()
            assert len(now) == len(then["rows"]), view
            in_order = (sorted(map(list, rows), key=str) for rows in (then["rows"], now))
            for pair in zip(*in_order, strict=True):
                changes += lost(*(dict(zip(names, row, strict=True)) for row in pair), view)
    assert sorted(
        path for path, *pair in changes if tuple(map(str, pair)) not in REWORDED
    ) == sorted(MAY_DIFFER)
    assert not list(home.glob("locks/*.unsaved"))

    tried = playground.get(released["ids"]["playground"])
    assert (tried.brl_rate, list(tried.requests)) == (5, ["sim/tiny"])
    assert [(one.name, one.size) for one in scenario_sets.listing()] == [("Exames", 3)]
    parts = [run.part for run in results.training(released["ids"]["training"])[0].runs]
    assert parts == ["round", "round", "holdout"]


def test_stopped_jobs_resume_and_buy_only_what_the_first_release_would_have(
    released, provider, home
):
    bought = """SELECT role, count(*) FROM call
        WHERE job_id = ? AND status = 'ok' AND key NOT LIKE 'probe %' GROUP BY role"""
    del released["bought once resumed"]["stopped training"]  # it goes on with today's rewrites
    for name, then in released["bought once resumed"].items():
        job = resumed(jobs.get(released["ids"][name]), provider.key)
        assert (job.status, job.gaps) == ("finished", 0), name
        with closing(sqlite3.connect(home / "arena.db")) as db:
            assert dict(db.execute(bought, (job.id,))) == then, name


def test_a_stopped_training_keeps_its_rounds_and_buys_nothing_again(released, provider, home):
    id = released["ids"]["stopped training"]
    before, _spent = results.training(id)
    assert len(before.rounds) == 1
    first_round = results.record(before.rounds[0].run_id)["stages"]
    assert resumed(before.job, provider.key).status == "finished"
    after, spent = results.training(id)
    assert (after.rounds[0], len(after.rounds)) == (before.rounds[0], 2)
    assert results.record(after.rounds[0].run_id)["stages"] == first_round
    with closing(sqlite3.connect(home / "arena.db")) as db:
        bought = "SELECT count(*) FROM call WHERE job_id = ? AND status = 'ok' AND role = ?"
        calls = {role: db.execute(bought, (id, role)).fetchone()[0] for role in spent.by_role}
        tried = """SELECT count(*) FROM v_answers WHERE training_id = ? AND NOT carried"""
        assert calls["competitor"] == calls["judge"] == db.execute(tried, (id,)).fetchone()[0]
    assert (calls["datagen"], calls["gabarito"]) == (20, 20)
