"""Runs and trainings as JSON records, in the shape that Prompt Builder's clients read."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from pydantic_core import to_json
from sqlmodel import Session

from arena_core.domain.costs import Costs
from arena_core.domain.job import Job
from arena_core.formats import criteria, prompt_cache, sentences, training_sentences
from arena_core.formats.stages import Json, compact, stage
from arena_core.scoring.decision import comparison
from arena_core.scoring.results import Results
from arena_core.scoring.training import HOLDOUT_CURRENT, has_champion
from arena_core.store import costs, findings, jobs, reviews, run_rows, trainings, trials
from arena_core.store.reports import RunReport, run_report
from arena_core.store.tables import ImportedRow
from arena_core.store.trainings import Training

Take = Callable[[Iterable[Json]], list[Json]]


def summary(job: Job, cost_usd: float) -> Json:
    shared = {
        "id": job.id,
        "status": job.status,
        "name": job.name,
        "theme": job.theme,
        "totalCostUsd": cost_usd,
        "startedAt": job.started_at,
        "finishedAt": job.finished_at,
        "outcome": job.outcome,
        "simulated": job.simulated or None,
    }
    if job.kind == "training":
        rounds = {"iterationsPlanned": job.planned_rounds, "iterationsDone": job.rounds_done}
        return compact(shared | rounds)
    return compact(
        shared,
        mode=job.mode,
        stages=job.planned_scenarios,
        contestants=job.planned_contestants,
        competitors=job.planned_contestants,
        sessionId=job.training_id,
        iteration=job.round,
        leader=job.leader,
    )


def by_role(spent: Costs) -> Json:
    return {
        role: {"calls": c.calls, "usd": c.usd, "tokensIn": c.tokens_in, "tokensOut": c.tokens_out}
        for role, c in spent.by_role.items()
    }


def _money(job: Job, spent: Costs) -> Json:
    return compact(
        status=job.status,
        totalCostUsd=spent.total_usd,
        uncertainCostUsd=spent.uncertain_usd or None,
        costByRole=by_role(spent),
        reusedByRole=spent.reused or None,
        reusedUsd=spent.saved_usd if spent.reused else None,
        promptCache=prompt_cache.wire(spent),
        monthlyAnswers=job.monthly_answers,
        budgetExhausted=job.stopped_reason == "budget",
        stoppedAtPhase=job.stopped_phase,
        stoppedReason=job.stopped_reason,
        simulated=job.simulated or None,
    )


def _common(job: Job, spent: Costs, config: Json) -> Json:
    return compact(
        id=job.id,
        name=job.name,
        config=config,
        startedAt=job.started_at,
        finishedAt=job.finished_at,
        error=sentences.why_stopped(job) if job.status == "error" else None,
        costAccuracy={kind: spent.accuracy[kind] for kind in ("exact", "estimated", "unknown")},
        upstreamCostUsd=spent.upstream_usd or None,
        budgetUsd=job.budget_usd,
    )


def _decision(results: Results) -> Json:
    """Nulls are kept: a null winner is part of the answer."""
    gaps = [_gaps(results, id) for id in results.field if results.gaps[id].missing]
    unasked = set() if results.decision.replacement else {"replacement"}
    found = results.decision.model_dump(mode="json", by_alias=True, exclude=unasked)
    return found | compact(gaps=gaps or None, cut=results.cut or None)


def _gaps(results: Results, id: str) -> Json:
    cause = results.gradebook.causes.get(id)
    return compact({"id": id, **results.gaps[id]._asdict(), **(cause._asdict() if cause else {})})


def decision(report: RunReport) -> Json | None:
    return _decision(report.results) if report.decision else None


def _conclusion(report: RunReport) -> Json:
    """The decision, with the words that every other door shows."""
    results, found = report.results, report.decision
    if not found:
        return {}
    return compact(
        decision=_decision(results),
        headline=sentences.headline(results, found),
        notes=sentences.evidence(report.job, results, found),
        judgeDecision=results.by_judge and _decision(results.by_judge),
        setAside=sorted(results.gradebook.set_aside) or None,
        waiting=[_gaps(results, id) for id in results.awaited] or None,
    )


def _reviews(db: Session, job: Job) -> Json:
    found = [
        compact(
            stageIndex=row.scenario,
            contestantId=row.contestant_id,
            repeat=row.repeat or None,
            verdict=row.verdict,
            note=row.note,
            blind=row.blind,
            createdAt=row.created_at,
            person=row.person or None,
            superseded=not holds or None,
        )
        for row, holds in reviews.of_run(db, job.id)
    ]
    return {"reviews": found, "humanVerdictsCount": job.human_verdicts} if found else {}


def standings(results: Results) -> list[Json] | None:
    control = results.current and results.current.id
    return [
        {
            "id": row.id,
            "label": results.contestants[row.id].label,
            "isControl": row.id == control,
            **{name: getattr(row, name) for name in ("points", "wins", "ties", "losses")},
            "winRate": row.win_rate,
        }
        for row in results.standings
    ] or None


def run_result(report: RunReport) -> Json:
    """A run without its text: what a command or a tool returns."""
    steady = report.results.reliability
    return compact(
        {"runId": report.job.id, **_money(report.job, report.costs)},
        standings=standings(report.results),
        judgeScoreByContestant=report.results.scores or None,
        reliabilityByContestant={id: one.passes for id, one in steady.items()} or None,
        waversByContestant={id: one.wavers for id, one in steady.items()} or None,
        criteriaByContestant=criteria.by_contestant(report.results),
        **_conclusion(report),
    )


def run_winner(report: RunReport) -> Json:
    """The leader, which only `decision` can call a winner; the scores rank, and finals break ties.
    With a current contestant, the one to use."""
    results = report.results
    leader = results.contestants[results.choice] if results.choice else None
    barred = leader and leader.id in results.criteria.barred
    tied = leader and list(results.scores.values()).count(results.scores[leader.id]) > 1
    return {
        "contestantId": leader and leader.id,
        "label": leader and leader.label,
        "systemPrompt": leader.system_prompt if leader and not barred else None,
        "ruler": "duels" if tied and results.standings else "judge-score",
        "decision": decision(report),
    }


def scoreboard(results: Results) -> dict[str, float]:
    return {row.id: row.points for row in results.points}


def _run_record(db: Session, job: Job) -> Json:
    """Its stages are read as they are iterated."""
    inputs = jobs.inputs(db, job)
    report = run_report(db, job)
    if job.imported:
        return (
            db.get_one(ImportedRow, job.id).record
            | {"status": job.status}
            | _conclusion(report)
            | _reviews(db, job)
        )
    results = report.results
    answers, duels = partial(trials.of_scenario, db, job.id), partial(run_rows.duels, db, job.id)
    result = run_result(report)
    del result["runId"]
    earlier = [run.id for run in jobs.runs_of(db, job.training_id)] if job.training_id else [job.id]
    return compact(
        _common(job, report.costs, {**(inputs.config or {}), "mode": job.mode}) | result,
        **_reviews(db, job),
        mode=job.mode,
        contestants=[contestant.wire() for contestant in results.contestants.values()],
        stages=(
            stage(row, answers(row.position), duels(row.position), results.gradebook)
            for row in run_rows.scenario_rows(db, job.id)
            if row.entrants or row.failure  # the rest were written ahead, and may never be played
        ),
        criterionGrades=[criteria.finding(one) for one in findings.read(db, job.id)] or None,
        scoreboard=scoreboard(results),
        costByContestant={entry.contestant.id: entry.cost_usd for entry in results.leaderboard},
        finalists=results.gradebook.finalists or None,
        eliminated=results.eliminated or None,
        droppedVariants=[
            {**row.spec, "reason": sentences.rejection(row)} for row in report.rejected
        ]
        or None,
        sessionId=job.training_id,
        iteration=job.round,
        parentRunId=earlier[at - 1] if (at := earlier.index(job.id)) else None,
    )


def holdout(training: Training) -> Json | None:
    if not (found := training.holdout):
        return None
    return {
        "n": found.gap.n,
        "controlScore": found.current_score,
        "championScore": found.champion_score,
        "gain": found.gap.mean,
        "regressed": found.regressed,
    }


def _goal(training: Training) -> Json | None:
    if not (goal := training.goal):
        return None
    found = training.holdout.replacement if training.holdout else None
    return {
        "aim": goal.aim,
        "margin": goal.margin,
        "championModelId": training.champion_model,
        "outcome": found.outcome if found else None,
        "worstCasePp": found.worst_case_pp if found else None,
        "savingPerThousandUsd": found.saving_per_thousand_usd if found else None,
    }


def _verdict_on(training: Training) -> Json:
    """Significance comes from the holdout alone: a training's own scenarios flatter it."""
    found = training.holdout
    tested = found and found.gap.interval and comparison(HOLDOUT_CURRENT, found.gap).wire()
    promoted = has_champion(training.rounds, training.goal)
    return {
        **compact(holdout=holdout(training), goal=_goal(training)),
        "significance": {k: v for k, v in tested.items() if k != "against"} if tested else None,
        "holdoutSkipped": promoted and not found and training.job.status != "running",
        "confirmed": training.outcome == "confirmed",
        **({} if training.job.status == "running" else _training_conclusion(training)),
    }


def _training_conclusion(training: Training) -> Json:
    return {
        "outcome": training.outcome,
        "headline": training_sentences.headline(training),
        "notes": training_sentences.evidence(training),
    }


def training_result(training: Training, spent: Costs) -> Json:
    return {
        "sessionId": training.job.id,
        **_money(training.job, spent),
        "iterationsDone": max(len(training.rounds), training.job.rounds_done),
        "championPrompt": training.champion_prompt,
        "promotions": [
            compact(iteration=done.number, label=one.label, origin=one.origin and one.origin.wire())
            for done, one in training.promotions
        ],
        **_verdict_on(training),
    }


def training_winner(training: Training) -> Json:
    promoted = [one.number for one in training.rounds if one.promoted]
    return {
        "systemPrompt": training.champion_prompt,
        "iteration": promoted[-1] if promoted and training.outcome != "keep" else None,
        "holdout": None,
        **_verdict_on(training),
    }


def _best_by_round(db: Session, training: Training) -> Sequence[Json]:
    found = []
    for one in training.rounds:
        points = Results(run_rows.gradebook(db, one.run_id)).points
        medals = next(row.medals for row in points if row.id == one.winner_id)
        golds, silvers, bronzes = [*medals, 0, 0][:3]
        found.append(
            {
                "iteration": one.number,
                "runId": one.run_id,
                "winnerContestantId": one.winner_id,
                "systemPrompt": one.prompt,
                "score": golds,
                "judgeScore": one.score,
                "promoted": one.promoted,
                "medals": medals,
                "golds": golds,
                "silvers": silvers,
                "bronzes": bronzes,
            }
        )
    return found


def training_record(db: Session, job: Job) -> Json:
    inputs = jobs.inputs(db, job)
    training, spent = trainings.training(db, job), costs.of_job(db, job)
    result = training_result(training, spent)
    if job.imported:
        ours = ("status", "championPrompt", "confirmed", "outcome")
        return db.get_one(ImportedRow, job.id).record | {name: result[name] for name in ours}
    del result["sessionId"]
    pinned = run_rows.scenarios(db, job.id)
    last = len(training.rounds) - 1
    converged = training.ended_because in ("patience", "ceiling", "no_rewrites")
    own = compact(
        runIds=[run.id for run in training.runs],
        pinnedStages=[one.wire() for at, one in pinned.items() if at not in training.held_out],
        bestPromptByIteration=_best_by_round(db, training),
        convergedAtIteration=last if converged else None,
        stoppedAtIteration=last + 1 if job.stopped_reason else None,
    )
    return _common(job, spent, inputs.config or {}) | result | own


def record(db: Session, job: Job, take: Take = list) -> Json:
    """`take` may stop early, and the rest of a run's scenarios is then never read."""
    if job.kind == "training":
        return training_record(db, job)
    found = _run_record(db, job)
    return found | {"stages": take(found["stages"])}


def record_bytes(db: Session, job: Job) -> bytes:
    """The same as JSON, in a fraction of the memory."""
    return to_json((training_record if job.kind == "training" else _run_record)(db, job))
