"""Why a contestant fails, as JSON."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session

from arena_core.domain.gradebook import TrialKey
from arena_core.formats import sentences
from arena_core.formats.failures import sentences as said
from arena_core.formats.failures.breakdown import Breakdown
from arena_core.scoring import failures
from arena_core.store import answers, reviews, trials
from arena_core.store.trials import GradedTrial, TrialId

Json = dict[str, Any]

_EXAMPLES = 3
_ANSWER_CHARS = 1000


def of(db: Session, found: Breakdown, most: int | None = None) -> Json:
    run_id, contrast = found.report.job.id, found.contrast

    def members(keys: Sequence[TrialKey]) -> Json:
        return {
            "count": len(keys),
            "trials": [{"stageIndex": at, "repeat": repeat} for at, _id, repeat in keys[:most]],
            "examples": examples(db, found, keys),
        }

    return {
        "runId": run_id,
        "contestantId": found.contestant.id,
        "headline": said.headline(found),
        "notes": said.notes(found),
        "graded": found.graded,
        "failures": len(found.failed),
        "causes": [
            {"number": n, **group.cause.wire(), "byCode": group.by_code, **members(group.trials)}
            for n, group in enumerate(found.groups, 1)
        ],
        "unexplained": {kind: members(keys) for kind, keys in found.unexplained.items()},
        "contrast": contrast
        and {
            "contestantId": contrast.rival.id,
            "standing": "winner" if contrast.proven else "leader",
            "note": said.contrast(contrast),
            "differences": contrast.differences,
            **_scenarios(db, run_id, contrast.scenarios, most),
        },
        "failedByAll": failed_by_all(db, found, most),
        "explanation": _explanation(found),
    }


def examples(db: Session, found: Breakdown, keys: Sequence[TrialKey]) -> list[Json]:
    """The first few, each of another scenario."""
    run_id = found.report.job.id
    firsts = list({key[0]: key for key in reversed(keys)}.values())[::-1][:_EXAMPLES]
    questions = answers.questions(db, run_id, [key[0] for key in firsts])
    human, notes = found.report.results.gradebook.human, reviews.notes(db, found.report.job)

    def judges_reason(key: TrialKey, trial: GradedTrial) -> str:
        return sentences.reason(trial) if human.get(key) in (None, trial.verdict) else ""

    return [
        {
            "stageIndex": trial.scenario,
            "repeat": trial.repeat,
            "question": questions[trial.scenario],
            "answer": trial.text[:_ANSWER_CHARS],
            "verdict": human.get(key, trial.verdict),
            "reason": notes.get(key) or judges_reason(key, trial),
        }
        for key in sorted(firsts)
        if (trial := trials.get(db, TrialId(run_id, *key)))
    ]


def failed_by_all(db: Session, found: Breakdown, most: int | None) -> Json:
    results = found.report.results
    positions = failures.failed_by_all(results)
    return {
        "note": said.failed_by_all(results, len(positions)),
        "enoughContestants": len(results.field) >= failures.FEWEST_TO_ACCUSE,
        **_scenarios(db, found.report.job.id, positions, most),
    }


def _scenarios(db: Session, run_id: str, positions: list[int], most: int | None) -> Json:
    questions = answers.questions(db, run_id, positions[:most])
    listed = [{"stageIndex": at, "question": questions[at]} for at in positions[:most]]
    return {"count": len(positions), "scenarios": listed}


def _explanation(found: Breakdown) -> Json | None:
    if not (attempt := found.attempt):
        return None
    subject = found.explanation.subject if found.explanation else None
    return {
        "id": attempt.id,
        "status": attempt.status,
        "stoppedReason": attempt.stopped_reason,
        "model": subject and subject.model,
        "language": subject and subject.language,
        "stale": found.stale,
        "totalCostUsd": found.cost_usd,
        "simulated": (found.explanation.job if found.explanation else attempt).simulated,
    }
