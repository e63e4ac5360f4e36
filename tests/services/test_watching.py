import time

import pytest

from arena_core.domain.prompt import Edit, NewPrompt
from arena_core.services import jobs, planning, prompts, results, runs, watching
from arena_core.store import reports, run_rows
from arena_core.store.database import reading
from tests.demo_jobs import config, finished, started


@pytest.mark.parametrize("strategy", ["full", "race"])
def test_a_live_run_that_is_caught_up_equals_one_read_whole(monkeypatch, strategy):
    monkeypatch.setenv("ARENA_DEMO_PACE", "0.01")
    monkeypatch.setenv("OPENROUTER_MAX_CONCURRENCY", "16")
    monkeypatch.setattr(watching, "_REST", 0)
    caught_up, pairs = watching._caught_up, []

    def beside_the_whole(db, run, earlier):
        pairs.append((caught_up(db, run, earlier), run_rows.gradebook(db, run.id)))
        return pairs[-1][0]

    monkeypatch.setattr(watching, "_caught_up", beside_the_whole)
    job = started(config(stages=30, strategy=strategy))
    while (job := jobs.get(job.id)).status == "running":
        watching.snapshot(job)
        time.sleep(0.02)

    assert len({len(whole.trials) for _found, whole in pairs}) > 2
    for found, whole in pairs:
        assert (found.scenarios, found.left_after) == (whole.scenarios, whole.left_after)
        assert (sorted(found.trials), sorted(found.duels)) == (
            sorted(whole.trials),
            sorted(whole.duels),
        )
    with reading() as db:
        assert watching.report(job).results.gradebook == reports.results_of(db, job).gradebook
    assert watching.spent(job) == pytest.approx(watching.report(job).costs.total_usd)


def test_a_round_of_a_training_shows_its_own_spend():
    last = watching.current_run(finished(config("training", iterations=2)))
    assert watching.spent(last) == pytest.approx(watching.report(last).costs.total_usd)
    assert watching.spent(last) > 0


def test_an_ended_run_is_scored_once_until_something_in_it_changes():
    saved = prompts.create(NewPrompt(name="Triagem", body="Atenda o paciente."))
    plan = planning.plan(config("variation", basePrompt=saved.body, techniqueIds=["format"]))
    id = jobs.wait(runs.start(plan, prompt=(saved.id, 1)).id).id
    first = results.run(id).results
    assert results.run(id).results is first
    assert first.current.label == "Triagem v1"

    prompts.edit(saved.id, Edit(name="Recepção"))
    assert results.run(id).results.current.label == "Recepção v1"
