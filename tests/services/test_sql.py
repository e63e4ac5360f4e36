"""Users' SQL: what it may do, its limits, and the views that it reads."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from arena_core.errors import Conflict, UsageError
from arena_core.i18n import set_language
from arena_core.resources import ROOT
from arena_core.services import sql
from arena_core.store.database import database_path, engine
from tests.demo_jobs import config, finished

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def test_every_view_can_be_read_and_counted():
    job = finished(config())
    assert sql.query("select run_id, scenarios from v_runs;") == (
        ["run_id", "scenarios"],
        [[job.id, 6]],
        False,
    )
    for view in sql.views():
        assert sql.query(f"SELECT count(*) FROM {view}").rows == [
            [len(sql.query(f"SELECT * FROM {view}").rows)]
        ]
    assert sql.query("SELECT sum(value) FROM json_each('[1, 2]')").rows == [[3]]


@pytest.mark.parametrize(
    "text",
    [
        "DELETE FROM job",
        "DELETE FROM v_runs",
        "DROP VIEW v_runs",
        "CREATE TEMP TABLE t (x)",
        "PRAGMA query_only = OFF",
        "BEGIN IMMEDIATE",
        "ATTACH '{file}' AS other",
        "VACUUM INTO '{file}'",
    ],
)
def test_nothing_is_written(text, tmp_path):
    with pytest.raises(UsageError, match=r"Only SELECT|Only the views"):
        sql.query(text.format(file=tmp_path / "copy.db"))
    assert not (tmp_path / "copy.db").exists()


@pytest.mark.parametrize(
    "text",
    [
        "SELECT salt FROM job_input",
        "SELECT count(*) FROM job_input",
        "SELECT name FROM job",
        "SELECT sql FROM sqlite_master",
        "WITH v_runs AS (SELECT salt FROM job_input) SELECT * FROM v_runs",
        "SELECT salt FROM (SELECT 'guess' AS salt) JOIN job_input USING (salt)",
    ],
)
def test_only_the_views_are_readable(text):
    with pytest.raises(UsageError, match="Only the views can be read: v_runs"):
        sql.query(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" ", "Write a query"),
        ("SELECT nota FROM v_runs", "no such column: nota"),
        ('SELECT sum("custo") FROM v_runs', "no column named custo"),
        ('SELECT \'"\' -- \'\n FROM v_runs WHERE "a""b" > 0', 'no column named a"b'),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT '\ud800'", "could not run"),
        ("SELECT zeroblob(50000000)", "too big"),
    ],
)
def test_a_refusal_gives_its_reason(text, reason):
    with pytest.raises(UsageError, match=reason):
        sql.query(text)


@pytest.mark.parametrize(
    "text",
    [
        ENDLESS + "SELECT count(*) FROM n",
        "SELECT instr(printf('%.*c', 9000000, 'a'), printf('%.*c', 4000000, 'a') || 'b')",
    ],
)
def test_a_slow_query_is_stopped_even_inside_one_function(text, monkeypatch):
    monkeypatch.setattr(sql, "MAX_SECONDS", 0.2)
    with pytest.raises(UsageError, match=r"over 0\.2 s"):
        sql.query(text)


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(sql, "MAX_MEMORY_MB", 16)
    with pytest.raises(UsageError, match="16 MB of memory"):
        sql.query(ENDLESS + "SELECT zeroblob(9999) || i FROM n ORDER BY 1")


def test_rows_and_bytes_are_bounded(monkeypatch):
    many = sql.query(ENDLESS + "SELECT i FROM n")
    assert (len(many.rows), many.truncated) == (sql.MAX_ROWS, True)
    assert not sql.query(ENDLESS + f"SELECT i FROM n LIMIT {sql.MAX_ROWS}").truncated
    monkeypatch.setattr(sql, "MAX_RESULT_MB", 1)
    large = sql.query(ENDLESS + "SELECT hex(zeroblob(150000)) FROM n")
    assert (len(large.rows), large.truncated) == (3, True)


def test_quotes_that_name_a_column_or_are_text_still_work():
    found = sql.query("""SELECT "a`b", '"c" it''s' /* "d" */ FROM (SELECT 1 AS "a`b") -- "e\"""")
    assert (found.columns[0], found.rows) == ("a`b", [[1, '"c" it\'s']])


def test_odd_values_survive_strict_json():
    found = sql.query(
        "SELECT x'00ff' a, 1e999 a, 1e999 - 1e999 a, 9223372036854775807 a, CAST(x'ff' AS TEXT) a"
    )
    assert found.columns == ["a"] * 5
    assert json.loads(json.dumps(found.rows, allow_nan=False)) == [
        ["x'00ff'", "Infinity", None, 2**63 - 1, "\ufffd"]
    ]


def test_a_saved_query_is_replaced_only_on_request():
    sql.save("Mine", "SELECT 1")
    with pytest.raises(Conflict):
        sql.save("Mine ", "SELECT 2")
    assert sql.saved() == {"Mine": "SELECT 1"}
    sql.save("Mine", "SELECT 2", replace=True)
    assert sql.saved() == {"Mine": "SELECT 2"}
    sql.forget("Mine")
    assert sql.saved() == {}


def test_plain_sqlite_sees_the_columns_that_are_described_and_documented():
    engine()
    with closing(sqlite3.connect(database_path())) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type='view'")]
        real = {v: [c[0] for c in db.execute(f"SELECT * FROM {v}").description] for v in names}
    for language in ("pt", "en"):
        set_language(language)
        assert {name: list(view.columns) for name, view in sql.views().items()} == real
    manual = (ROOT / "docs/reference/sql.md").read_text("utf-8")
    documented = {
        name: re.findall(r"^\| `(\w+)` \| (.+) \|$", section, re.MULTILINE)
        for name, section in re.findall(r"^### (v_\w+)\n([^#]+)", manual, re.MULTILINE)
    }
    assert documented == {name: list(view.columns.items()) for name, view in sql.views().items()}
