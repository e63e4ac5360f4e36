"""The two databases, made through the Python door by the real engine, with simulated models."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from io import BytesIO
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from arena_core.domain.criteria import ready_criteria
from arena_core.domain.prompt import NewPrompt
from arena_core.domain.scenario import Scenario
from benchmarks.harness import BASE_PROMPT, SPREAD, Json, job, scenarios

if TYPE_CHECKING:
    from arena_core import Arena

ANSWER_WORDS = 75  # in each of a conversation's two turns
SUITE, JUDGE, FAILING = "SAC", "demo/judge", "demo/m50"


@dataclass(frozen=True)
class Size:
    run: int  # conversations, each with 8 contestants and five criteria
    replacing: int  # questions, each asked of two contestants three times; also the suite's
    training: int
    labels: int
    rows: int  # of a file to import
    history: int
    prompts: int

    def __str__(self) -> str:
        return (
            f"{self.history:,} runs and {self.prompts:,} prompts. The main run has {self.run:,} × "
            f"8 conversations of two turns, five criteria and {self.labels} labels. Replacing "
            f"and the suite have {self.replacing:,} scenarios, and the training {self.training}. "
            f"{self.rows:,} rows are imported."
        )


SIZES = {
    "small": Size(10, 10, 10, 60, 10, 10, 10),
    "large": Size(2000, 1000, 200, 500, 5000, 5000, 2000),
}


@dataclass(frozen=True)
class Data:
    size: Size
    folder: Path
    past: str  # a run of 5 × 4, which the history repeats
    run: str
    replacing: str
    check: str
    training: str
    judge_test: str
    jobs: dict[str, tuple[float, float]]  # the seconds and CPU of each job that made these


def given(count: int, vendor: str = "demo") -> Json:
    """A config of so many given scenarios × 8, with no finals."""
    return job(count, SPREAD, vendor, stages=1, customStages=scenarios(count, 0), duels=False)


def main_config(size: Size) -> Json:
    config = given(size.run)
    talks = [one | {"followUps": ["E como faço para remarcar?"]} for one in config["customStages"]]
    criteria = [one.wire() for one in ready_criteria()]
    return config | {"customStages": talks, "criteria": criteria, "basePrompt": BASE_PROMPT}


def prepared(root: Path, name: str) -> Data:
    folder, size = root / name, SIZES[name]
    ids = folder / "ids.json"
    if not ids.exists():
        folder.mkdir(parents=True)
        # Apart, because a child's peak memory starts at that of its parent.
        with ProcessPoolExecutor(2, get_context("spawn")) as apart:
            begun = [apart.submit(make, folder, size) for make in (_main_run, _others)]
            main, others = (one.result() for one in begun)
            apart.submit(_library, folder, size.prompts).result()
        with closing(sqlite3.connect(folder / "arena.db")) as db, db:
            (real,) = db.execute("SELECT count(*) FROM job WHERE kind = 'run'").fetchone()
            _clone(db, others["past"], size.history - real)
        ids.write_text(json.dumps(main | others | {"jobs": main["jobs"] | others["jobs"]}))
    return Data(size, folder, **json.loads(ids.read_text()))


@contextmanager
def _making(folder: Path) -> Iterator[tuple["Arena", Json, Callable[[str], None]]]:
    """The door, what was made, and a function that notes the time since it was last called. With
    no name, that time is left out of the tables."""
    from arena_core import Arena

    made: Json = {"jobs": {}}
    laps = [(time.perf_counter(), time.process_time())]

    def lap(name: str) -> None:
        laps.append((time.perf_counter(), time.process_time()))
        made["jobs"][name] = [now - then for then, now in zip(*laps[-2:], strict=True)]

    with closing(Arena(folder, quiet=True)) as arena:
        yield arena, made, lap


def _main_run(folder: Path, size: Size) -> Json:
    with _making(folder) as (arena, made, lap):
        config = main_config(size)
        lap("")
        made["run"] = run = arena.run(config, no_budget=True).id
        lap("The main run")
        with closing(sqlite3.connect(folder / "arena.db", timeout=60)) as db, db:
            _lengthen(db, run)
        (folder / "labels.xlsx").write_bytes(_filled(arena.label_sheet(run, size.labels)))
        lap("")
        arena.import_labels(run, folder / "labels.xlsx")
        lap("Teaching: import a label sheet")
        arena.explain(run, FAILING, no_budget=True)
        lap("Why it fails: explain")
        arena.teach(run, no_budget=True)
        lap("Teaching: a lesson")
    return made


def _others(folder: Path, size: Size) -> Json:
    with _making(folder) as (arena, made, lap):
        made["past"] = arena.run(job(0, SPREAD[::2], "demo", stages=5), no_budget=True).id
        two = job(1, ("m70", "m80"), "demo", current="demo/m70", repeats=3, basePrompt=BASE_PROMPT)
        two |= {"stages": 1, "customStages": scenarios(size.replacing, 1), "duels": False}
        lap("")
        made["replacing"] = replacing = arena.run(two, no_budget=True).id
        lap("Replacing, with repeats: the run")
        arena.regrade(replacing, {"guidance": "Seja exigente."}, no_budget=True)
        lap("Regrading: that run")
        arena.create_suite(SUITE, replacing, contestant="demo/m70", no_budget=True)
        lap("Suites: create")
        made["check"] = arena.check(SUITE, model="demo/m60", no_budget=True).id
        lap("Suites: a release check")
        training = job(0, (), "demo", mode="training", stages=1, iterations=3)
        training["customStages"] = scenarios(size.training, 2)
        lap("")
        made["training"] = arena.train(training, no_budget=True).id
        lap("A training")
        made["judge_test"] = arena.test_judge(JUDGE, no_budget=True).to_dict()["id"]
        lap("The judge test")
    _write_rows(folder, size.rows)
    return made


def _library(folder: Path, count: int) -> None:
    from arena_core.services import prompts
    from arena_core.workspace import Workspace

    with Workspace.at(folder).active():
        for n in range(count):
            body = f"{BASE_PROMPT}\n" * (1 + n % 60)
            prompts.create(NewPrompt(name=f"Triagem {n}", body=body, tags=[f"area {n % 30}"]))


def _write_rows(folder: Path, count: int) -> None:
    from arena_core.formats.scenarios.write import write_xlsx
    from arena_core.formats.spreadsheet import csv_bytes

    rows = [Scenario.model_validate(one) for one in scenarios(count, 3)]
    cells = [(one.question, one.product_context, one.rubric, one.reference) for one in rows]
    columns = ("pergunta", "contexto", "critério", "gabarito")
    (folder / "rows.csv").write_bytes(csv_bytes(columns, cells))
    (folder / "rows.xlsx").write_bytes(write_xlsx(rows))


def _filled(sheet: bytes) -> bytes:
    """A label sheet with a random verdict in each row."""
    from openpyxl import load_workbook

    book, draw, filled = load_workbook(BytesIO(sheet)), Random(0), BytesIO()
    titles, *rows = book.worksheets[0].rows
    column = [cell.value for cell in titles].index("Your verdict")
    for row in rows:
        row[column].value = draw.choice(("yes", "partial", "no"))
    book.save(filled)
    return filled.getvalue()


def _lengthen(db: sqlite3.Connection, run_id: str) -> None:
    """Simulated answers are short and alike, which would flatter every format."""
    draw = Random(0)
    words = ["".join(draw.choices("abcdeilmnoprstuãç", k=6)) for _ in range(5000)]
    db.create_function("prose", 0, lambda: " ".join(draw.choices(words, k=ANSWER_WORDS)) + " 🙂")
    db.execute("UPDATE trial SET text = text || ' ' || prose() WHERE run_id = ?", (run_id,))
    db.execute(
        """UPDATE trial SET messages = json_replace(messages, '$[3].text', text,
        '$[1].text', json_extract(messages, '$[1].text') || ' ' || prose()) WHERE run_id = ?""",
        (run_id,),
    )


def _clone(db: sqlite3.Connection, run_id: str, copies: int) -> None:
    """Earlier runs, an hour apart, each with all the rows of this one."""
    db.execute("CREATE TEMP TABLE copy (n, new_id)")
    db.executemany(
        "INSERT INTO copy VALUES (?, ?)", ((n, f"{n:08x}{run_id[8:]}") for n in range(copies))
    )
    earlier = "strftime('%Y-%m-%dT%H:%M:%fZ', {}, -(n + 1) || ' hours')"
    changed = {name: earlier.format(name) for name in ("started_at", "finished_at")}
    owners = {"job": "id", "run": "id", "audit": "subject_id"}
    owners |= dict.fromkeys(("job_input", "call", "choice", "event"), "job_id")
    owners |= dict.fromkeys(("contestant", "scenario", "trial", "grade", "duel"), "run_id")
    for table, owner in owners.items():
        swaps = changed | dict.fromkeys((owner, "run_id", "job_id"), "new_id")
        if table == "audit":
            swaps["id"] = "NULL"
        names = [name for _at, name, *_more in db.execute(f"PRAGMA table_info({table})")]
        values = ", ".join(swaps.get(name, f'"{name}"') for name in names)
        db.execute(
            f"INSERT INTO {table} SELECT {values} FROM copy CROSS JOIN {table} WHERE {owner} = ?",
            (run_id,),
        )
