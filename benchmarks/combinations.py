"""Random combinations of features and mishaps, against the real processes and the provider's books.

A job draws its features, then is started, resumed and extended through one mishap after another.
It must end as the same job does when thrifty and undisturbed, and pay as the provider says.

uv run python -m benchmarks.combinations [JOBS [FIRST_SEED]]
"""

import io
import json
import multiprocessing
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from multiprocessing.process import BaseProcess
from pathlib import Path
from random import Random
from typing import Any

from arena_core.cli.main import main
from arena_core.errors import Conflict
from arena_core.formats.config import RunConfig
from arena_core.services import jobs, planning, results
from arena_core.store import calls, costs
from arena_core.store.database import reading
from benchmarks.conclusions import SETTLE, extended, finished
from benchmarks.harness import (
    BASE_PROMPT,
    Json,
    Provider,
    job,
    provider,
    scenarios,
    scratch,
    show,
)

CALM: Json = {"pace": 0.05, "fault_rate": 0, "model_faults": {}, "credit_calls": None}
# A stall is left to `benchmarks.faults`: on a busy machine its short time limit fails good calls.
PASSING = ["429", "5xx", "reset", "cut", "bad_json"]
MANUAL = "".join(f"\nRegra {n}: confira o preparo do exame antes de responder." for n in range(100))
VETO = {"name": "Promessas", "rule": "Nunca promete o resultado do exame.", "veto": True}
MISHAPS = ("kill -9", "cancel", "budget", "failed answers", "no credit")
ENDINGS = {0: "done", 5: "no credit", 7: "budget", 130: "cancel", -9: "kill -9"}  # by exit code
SLACK = 1e-9  # for sums of floats
# Each command is a process of its own. Forking spares it the imports, which are most of its CPU.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["benchmarks.conclusions", "arena_core.engine.context"])


def arena(command: list[str]) -> None:
    sys.argv[1:] = [*command, "--json"]
    with io.StringIO() as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        main()


def drawn(seed: int) -> tuple[Json, str | None, list[str]]:
    """A config, what is added to it once it ends, and the names of its features."""
    dice = Random(seed)
    chances = {"race": 0.8, "caches": 0.6, "repeats": 0.35, "conversations": 0.35}
    chances |= {"veto": 0.2, "replacing": 0.2, "listwise": 0.15, "extension": 0.5}
    has = [name for name, chance in chances.items() if dice.random() < chance]

    def named(model: str) -> str:
        return model + dice.choice(["-automatic", "-marker"]) * ("caches" in has)

    newcomer, *models = map(named, dice.sample(["m80", "m60", "m40", "m20"], 4))
    given = scenarios(dice.randint(12, 24 if {"repeats", "conversations"} & {*has} else 50), seed)
    if "conversations" in has:
        given = [{**one, "followUps": ["E depois?"]} for one in given]
    fields: dict[str, Json] = {
        "race": {"strategy": "race"},
        "caches": {"basePrompt": BASE_PROMPT + MANUAL},
        "repeats": {"repeats": 2},
        "veto": {"criteria": [VETO]},
        "replacing": {"current": f"sim/{models[0]}"},
        "listwise": {"referenceJudging": False},
    }
    config = job(seed, models, stages=1, customStages=given, duels=False)
    config["judgeModelIds"] = [f"sim/{named('judge')}"]
    for name in has:
        config |= fields.get(name, {})
    addition = dice.choice([f"sim/{newcomer}", SETTLE]) if "extension" in has else None
    return config, addition, has


def outcome(id: str) -> Json:
    """All that is scored and shown, but for latencies and the cost of failed attempts."""
    report = results.run(id)
    book, decision = report.results.gradebook, report.results.decision
    with reading() as db:
        troubles = calls.troubles(db, report.job)
    return {
        "status": (report.job.status, report.job.gaps, troubles),
        "decision": (decision.outcome, decision.winner, decision.comparisons),
        "left": dict(book.left_after),
        "verdicts": {one.key: one.verdict for one in book.trials},
        "criteria": sorted(book.marks),
        "prices": {one.key: round(one.cost_usd or 0, 9) for one in book.trials},
    }


def compared(wanted: Json, found: Json, misled: bool) -> str:
    """A race that was `misled` by failed answers may have gone further. What it bought counts."""
    if not (differing := [name for name in wanted if wanted[name] != found[name]]):
        return "same"
    kept = all(wanted[name].items() <= found[name].items() for name in ("verdicts", "prices"))
    if misled and kept and "status" not in differing:
        same = wanted["decision"][:2] == found["decision"][:2]
        return "more trials and " + ("the same winner" if same else "another decision")
    return "DIFFERS in " + " + ".join(differing)


@dataclass
class Ordeal:
    """One job, through the command line."""

    served: Provider
    dice: Random
    models: list[str]
    calls: int  # that it needs when undisturbed
    usd: float  # and their bill
    ample: float  # a budget that lets it buy ahead
    id: str = ""
    met: list[str] = field(default_factory=list)
    broken: set[str] = field(default_factory=set)

    def see_through(self, command: list[str], adds: bool = False) -> None:
        """Up to three mishaps, each followed by a resume, and then calm."""
        for mishap in [*self.dice.choices(MISHAPS, k=self.dice.randint(1, 3)), None]:
            room = self.usd * self.dice.uniform(0.1, 0.6) if mishap == "budget" else self.ample
            total = room if adds or not self.id else room + self._committed()
            self._leg([*command, "--budget", f"{total:.6f}"], mishap)
            self._check_money()
            command, adds = ["runs", "resume", self.id, "--retry-errors"], False

    def _leg(self, command: list[str], mishap: str | None) -> None:
        before, after = self.served.stats(), self.dice.randint(1, self.calls // 2)
        self.served.set(**CALM)
        if mishap and self.dice.random() < 0.4:
            self.served.set(fault_rate=0.15, fault_mix=PASSING, fault_seed=after)
        if mishap == "no credit":
            self.served.set(credit_calls=before["calls"] + after)
        process = PROCESSES.Process(target=arena, args=(command,))
        process.start()
        target = before["received"] + after
        while mishap and process.is_alive() and self.served.stats()["received"] < target:
            time.sleep(0.03)
        if process.is_alive():
            self._strike(process, mishap)
        process.join()
        while self.served.stats()["running"]:
            time.sleep(0.03)
        self.id = self.id or newest()
        if process.exitcode not in ENDINGS:
            self.broken.add(f"exit {process.exitcode}")
        if mishap and process.exitcode:
            self.met.append(ENDINGS.get(process.exitcode, mishap))
        faults = Counter[str](self.served.stats()["faults"]) - Counter[str](before["faults"])
        self.met += ["provider faults"] * any(faults[name] for name in PASSING)
        self.met += ["failed answers"] * bool(faults["moderation"])

    def _strike(self, process: BaseProcess, mishap: str | None) -> None:
        if mishap == "kill -9":
            process.kill()
        elif mishap == "cancel":
            with suppress(Conflict):  # it has just ended
                jobs.cancel(self.id or newest())
        elif mishap == "failed answers":
            self.served.set(model_faults={self.dice.choice(self.models): "moderation"})

    def _check_money(self) -> None:
        bill, report = self.served.stats()["cost_usd"], results.run(self.id)
        ours, cap = report.costs, report.job.budget_usd
        if cap is None or bill > cap + SLACK:
            self.broken.add("over the cap")
        if not ours.total_usd - SLACK <= bill <= ours.total_usd + ours.uncertain_usd + SLACK:
            self.broken.add("another bill")

    def _committed(self) -> float:
        with reading() as db:
            return costs.committed(db, self.id)


def sql(query: str, *values: object) -> Any:
    with reading() as db:
        return db.connection().exec_driver_sql(query, values).scalar_one()


def newest() -> str:
    return str(sql("SELECT id FROM job ORDER BY rowid DESC LIMIT 1"))


def check(served: Provider, folder: Path, seed: int) -> Json:
    config, addition, has = drawn(seed)
    served.set(**CALM | {"pace": 0})
    served.reset()
    calm = finished(config | {"thrifty": "race" in has})
    added = bool(addition and extended(calm, addition))
    needed = served.stats()

    served.reset()
    (file := folder / "config.json").write_text(json.dumps(config), "utf-8")
    ample = planning.plan(RunConfig.parse(config)).estimate.suggested_budget
    dice, models = Random(f"mishaps {seed}"), config["competitorModelIds"]
    ordeal = Ordeal(served, dice, models, needed["calls"], needed["cost_usd"], ample)
    ordeal.see_through(["compare", "--config", str(file), "--force"])
    if added:
        how = ["--settle"] if addition == SETTLE else ["--model", str(addition)]
        ordeal.ample += 2 * needed["cost_usd"]
        ordeal.see_through(["runs", "extend", ordeal.id, *how], adds=True)

    books, ours = served.stats(), results.run(ordeal.id).costs
    rows = "FROM call WHERE job_id = ?"
    saved_twice = sql(f"SELECT count(*) - count(DISTINCT key) {rows} AND status = 'ok'", ordeal.id)
    # A call that was cut off is asked again, and so is one whose reply could not be used.
    unreported = ours.accuracy["unknown"]
    unusable = sql(f"SELECT count(*) {rows} AND status = 'failed' AND cost_usd > 0", ordeal.id)
    if saved_twice or books["repeated"] > needed["repeated"] + unreported + unusable:
        ordeal.broken.add("bought again")
    return {
        "Seed": seed,
        "Features": ", ".join(name for name in has if name != "extension" or added),
        "Mishaps": ", ".join(ordeal.met),
        "Served": books["calls"],
        "Served again": books["repeated"] - needed["repeated"],
        "Unreported": unreported,
        "Bill": "equal" if abs(books["cost_usd"] - ours.total_usd) < SLACK else "within uncertain",
        "Result": compared(outcome(calm), outcome(ordeal.id), "failed answers" in ordeal.met),
        "Broken": ", ".join(sorted(ordeal.broken)),
    }


def totals(rows: list[Json]) -> Iterator[Json]:
    for column in ("Features", "Mishaps", "Bill", "Result", "Broken"):
        counts = Counter(name for row in rows for name in row[column].split(", ") if name)
        yield {"Of": column, "Counts": ", ".join(f"{name} {n}" for name, n in counts.items())}
    for column in ("Served", "Served again", "Unreported"):
        yield {"Of": column, "Counts": sum(row[column] for row in rows)}


if __name__ == "__main__":
    count, first = [*map(int, sys.argv[1:]), *(100, 0)[len(sys.argv) - 1 :]]
    rows: list[Json] = []

    def checked() -> Iterator[Json]:
        for seed in range(first, first + count):
            rows.append(check(served, folder, seed))
            yield rows[-1]

    with provider() as served, scratch() as folder:
        show("Combinations", checked())
        show(f"In all {count} jobs", totals(rows))
        if sql("PRAGMA integrity_check") != "ok" or any(
            r["Broken"] or "DIFFERS" in r["Result"] for r in rows
        ):
            sys.exit(1)
