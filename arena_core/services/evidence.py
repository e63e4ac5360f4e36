"""What a result says for a prompt that is saved from it."""

from arena_core.domain.prompt import Evidence
from arena_core.services.jobs import Job
from arena_core.services.results import RunReport, Training


def of_contestant(report: RunReport, id: str) -> Evidence:
    """Winning a round of a training confirms nothing, and the original has no gain to confirm."""
    job, one = report.job, report.results.contestants[id]
    won = report.decision and report.decision.winner == id and not job.training_id
    confirmed = bool(won and not one.is_original)
    return _evidence(job, one.model_id, report.results.scores.get(id), confirmed)


def of_champion(training: Training, model: str) -> Evidence:
    """Wherever it is saved from, its evidence is the holdout's."""
    found, kept = training.holdout, training.outcome == "keep"
    score = (found.current_score if kept else found.champion_score) if found else None
    return _evidence(
        training.job, training.champion_model or model, score, training.outcome == "confirmed"
    )


def _evidence(job: Job, model: str, score: float | None, confirmed: bool) -> Evidence:
    return Evidence(
        run_id=job.id, model=model, score=score, confirmed=confirmed, simulated=job.simulated
    )
