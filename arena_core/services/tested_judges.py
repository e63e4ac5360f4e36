"""What tests of judges found."""

from collections.abc import Iterator

from arena_core.domain.judge_test import JudgeTest
from arena_core.engine.side_jobs.judge_test import fingerprint
from arena_core.errors import NotFound
from arena_core.formats.config import RunConfig
from arena_core.formats.judge_test import TestedJudge
from arena_core.i18n import _
from arena_core.scoring.judge_test import Tally
from arena_core.services import jobs
from arena_core.store import costs
from arena_core.store import jobs as stored
from arena_core.store.database import reading
from arena_core.store.judge_tests import CASES, KIND, ids_like


def get(id: str, wait_seconds: float = 0) -> TestedJudge:
    try:
        job = jobs.wait(jobs.get(id, KIND).id, wait_seconds)
    except NotFound:
        raise NotFound(_("There is no test of a judge with the id {id}.", id=id)) from None
    with reading() as db:
        test = JudgeTest.parse(stored.inputs(db, job).config)
        return TestedJudge(job, test, Tally(CASES.of(db, job.id) or []), costs.billed(db, job))


def last(test: JudgeTest) -> TestedJudge | None:
    """The latest that asked this judge just the same: with today's wording and cases, in this
    language and at this think level. One that could not tell hides no earlier conclusion."""
    with reading() as db:
        ids = ids_like(db, test.model, fingerprint(test))
    latest = None
    for found in map(get, ids):
        if found.job.status == "running" or found.conclusion != "incomplete":
            return found
        latest = latest or found
    return latest


def tests_of(config: RunConfig) -> list[JudgeTest]:
    """One for each of its judges, as it sets them."""
    return [
        JudgeTest(
            model=judge,
            level=config.levels.judge,
            compliance=config.compliance,
            price_cap=config.max_price_per_m_tok,
        )
        for judge in config.judge_model_ids
    ]


def warnings(config: RunConfig) -> Iterator[str]:
    for found in filter(None, map(last, tests_of(config))):
        if found.conclusion == "failed":
            yield _(
                "The judge {judge} failed its last test, with {n} mistakes in {total} cases. "
                "Choose another, or do not rely on the result.",
                judge=found.test.model,
                n=len(found.tally.misses),
                total=len(found.tally.cases),
            )
