"""Reading a run's rows."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from typing import cast

from sqlmodel import Session, col, select

from arena_core.domain.call import Failure, FailureKind, Reply
from arena_core.domain.contestant import RECORDED, Contestant
from arena_core.domain.gradebook import Cause, Gradebook, PlayedDuel, PlayedScenario, TopUp, Trial
from arena_core.domain.job import Job
from arena_core.domain.scenario import Scenario
from arena_core.domain.transcript import Transcript
from arena_core.scoring.newcomers import Finish
from arena_core.store import calls, choices, findings, jobs, reviews, trials
from arena_core.store.long_texts import written_out
from arena_core.store.tables import ContestantRow, DuelRow, PromptRow, ScenarioRow
from arena_core.store.trials import WITH_VERDICT, GradedTrial


def contestants(db: Session, run_id: str) -> Sequence[ContestantRow]:
    """Rejected rewrites included."""
    query = select(ContestantRow).where(ContestantRow.run_id == run_id)
    return db.exec(query.order_by(col(ContestantRow.position))).all()


def scenario_rows(
    db: Session, run_id: str, only: Collection[int] | None = None
) -> Sequence[ScenarioRow]:
    query = select(ScenarioRow).where(ScenarioRow.run_id == run_id)
    if only is not None:
        query = query.where(col(ScenarioRow.position).in_(only))
    return db.exec(query.order_by(col(ScenarioRow.position))).all()


def scenarios(db: Session, run_id: str, only: Collection[int] | None = None) -> dict[int, Scenario]:
    rows = scenario_rows(db, run_id, only)
    return {row.position: Scenario.model_validate(row.spec) for row in rows if row.spec}


def transcripts(db: Session, run_id: str, scenario: int) -> dict[tuple[str, int], Transcript]:
    """By contestant and repeat, with what was said and the failure alone."""

    def reply(trial: GradedTrial) -> Reply:
        failure = Failure(cast(FailureKind, trial.failure), trial.detail or "")
        return Reply(trial.text, failure if trial.status == "error" else None, trial.truncated)

    stored = trials.of_scenario(db, run_id, scenario)
    return {
        (trial.contestant_id, trial.repeat): Transcript(
            (reply(trial),), messages=tuple(trial.messages)
        )
        for trial in stored
    }


def duels(db: Session, run_id: str, scenario: int) -> Sequence[DuelRow]:
    """Plain rows with the table's fields: a record reads them for every scenario."""
    query = "SELECT * FROM duel WHERE run_id = ? AND scenario = ?"
    return cast(Sequence[DuelRow], db.connection().exec_driver_sql(query, (run_id, scenario)).all())


def finalists(db: Session, run_id: str) -> list[str]:
    return choices.FINALISTS.of(db, run_id) or []


def last_finish(db: Session, run_id: str) -> Finish | None:
    return choices.FINISH.of(db, run_id)


def causes(db: Session, run: Job, gradebook: Gradebook) -> dict[str, Cause]:
    """Why each contestant lacks grades. A call that the service failed may leave no answer."""
    owner = jobs.get(db, run.owner_id)
    troubles = [*calls.uncallable(db, owner), *calls.troubles(db, owner)]
    by_model = {one.model: Cause(one.kind, one.detail) for one in troubles}
    field = gradebook.contestants
    blank = (one.model_id for one in field if _mostly_unrecorded(one, gradebook))
    by_model |= dict.fromkeys(blank, Cause("unrecorded", None))
    ungraded = db.connection().exec_driver_sql(
        """SELECT contestant_id, failure, detail FROM grade
        WHERE run_id = ? AND verdict IS NULL AND failure IS NOT NULL
        GROUP BY contestant_id, failure ORDER BY count(*)""",
        (run.id,),
    )
    commonest = {id: Cause(failure, detail) for id, failure, detail in ungraded}
    return {one.id: by_model[one.model_id] for one in field if one.model_id in by_model} | commonest


def _mostly_unrecorded(one: Contestant, gradebook: Gradebook) -> bool:
    """A recorded answer is stored at once, so one that only awaits its grade has a trial."""
    if not one.model_id.startswith(RECORDED):
        return False
    own = [trial for trial in gradebook.trials if trial.contestant == one.id]
    asked = sum(one.id in played.entrants for played in gradebook.scenarios)
    return asked - len(own) > sum(not trial.verdict for trial in own)


def _played(
    db: Session,
    position: int,
    mark: str,
    category: str,
    entrants: str,
    rankings: str | None,
    twin: str | None,
) -> PlayedScenario:
    orders = [ranking["order"] for ranking in json.loads(rankings)] if rankings else []
    identity = Scenario.model_validate(written_out(db, json.loads(twin))).identity if twin else ""
    return PlayedScenario(position, mark, category, json.loads(entrants), orders, identity)


def _top_up(db: Session, run: Job, scenarios: Sequence[PlayedScenario]) -> TopUp | None:
    if not (asked := choices.TOPPED_UP.of(db, run.id)):
        return None
    if choices.SETTLED.of(db, run.id):
        return "settled"
    added = scenarios and scenarios[-1].position >= run.planned_scenarios - asked
    return "added" if added else "asked"


def original_label(db: Session, run: Job) -> str | None:
    """The original goes by its library version, if it is one."""
    owner = jobs.find(db, run.training_id) if run.training_id else run
    if not owner or not owner.prompt_id or owner.mode == "compare":
        return None
    prompt = db.get(PromptRow, owner.prompt_id)
    return f"{prompt.name if prompt else ''} v{owner.prompt_version}".strip()


def _named(db: Session, run: Job, field: list[Contestant]) -> list[Contestant]:
    if not (label := original_label(db, run)):
        return field
    return [one.model_copy(update={"label": label}) if one.is_original else one for one in field]


def _told_apart(field: list[Contestant]) -> list[Contestant]:
    """Contestants that share a label get their number after it."""
    uses = Counter(one.label for one in field)
    return [
        one.model_copy(update={"label": f"{one.label} #{place}"}) if uses[one.label] > 1 else one
        for place, one in enumerate(field, 1)
    ]


def gradebook(db: Session, run_id: str, only: Collection[int] | None = None) -> Gradebook:
    """`only` narrows it to the scenarios at those positions."""

    def among(column: str) -> str:
        return "" if only is None else f"AND {column} IN ({','.join(f'{at:d}' for at in only)})"

    # Plain rows: building an ORM object for each of 40,000 answers would take seconds.
    run = db.connection().exec_driver_sql
    trial_rows = run(
        f"""SELECT t.scenario, t.contestant_id, g.verdict, status = 'error', truncated, latency_ms,
        iif(cost_known, cost_usd, NULL), t.repeat, t.turns,
        iif(status = 'error', coalesce(json_array_length(messages), 0) > 1, 0) FROM {WITH_VERDICT}
        WHERE t.run_id = ? {among("t.scenario")}""",
        (run_id,),
    )
    duel_rows = run(
        f"""SELECT scenario, a, b, outcome, order1, order2 FROM duel
        WHERE run_id = ? {among("scenario")}""",
        (run_id,),
    )
    admitted = run(
        f"""SELECT position, fingerprint, category, entrants, rankings, iif(fingerprint IN (
            SELECT fingerprint FROM scenario WHERE run_id = :run GROUP BY 1 HAVING count(*) > 1
        ), spec, NULL) FROM scenario
        WHERE run_id = :run AND entrants IS NOT NULL {among("position")} ORDER BY position""",
        {"run": run_id},
    )
    scenarios = [_played(db, *row) for row in admitted]
    job = jobs.find(db, run_id) or Job(run_id, "run")  # a round is read before it is written
    field = [row for row in contestants(db, run_id) if not row.rejected]
    criteria = choices.CRITERIA.of(db, run_id) or []
    marks = findings.marks(db, run_id, only, human=job.human_verdicts) if criteria else []
    overruled = findings.verdicts_after_overruling(db, run_id, criteria, marks)
    human = {id.key: verdict for id, verdict in overruled.items()}
    specs = [Contestant.model_validate(row.spec) for row in field]
    tries = {one.id: one.tries for one in specs}
    answers = list(map(Trial._make, trial_rows.all()))
    return Gradebook(
        contestants=_told_apart(_named(db, job, specs)),
        scenarios=scenarios,
        trials=[one for one in answers if one.repeat < tries.get(one.contestant, 1)],
        second_looks=[one for one in answers if one.repeat >= tries.get(one.contestant, 1)],
        approved=choices.APPROVED.of(db, run_id),
        duels=list(map(PlayedDuel._make, duel_rows.all())),
        finalists=finalists(db, run_id),
        left_after={row.id: row.left_after for row in field if row.left_after is not None},
        set_aside=frozenset(row.id for row in field if row.set_aside),
        carried=frozenset(row.id for row in field if row.carried),
        top_up=_top_up(db, job, scenarios),
        stopped=job.status in ("aborted", "error"),
        halving=job.part == "round",
        human=human | reviews.verdicts(db, run_id) if job.human_verdicts else {},
        criteria=criteria,
        marks=marks,
    )
