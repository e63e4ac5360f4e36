"""`Arena`: runs, trainings and prompts from a script or a notebook."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from arena_core.domain.contestant import Level
from arena_core.domain.prompt import Prompt
from arena_core.engine.contestants.function import Functions, offering
from arena_core.engine.estimating.estimate import Estimate
from arena_core.errors import UsageError
from arena_core.formats import suite_file
from arena_core.formats.judge_test import TestedJudge
from arena_core.formats.standards import read_rules
from arena_core.i18n import Language, _
from arena_core.python import configs
from arena_core.python.check import CheckResult
from arena_core.python.configs import Config
from arena_core.python.failures import Failures
from arena_core.python.progress import Progress
from arena_core.python.result import Result
from arena_core.services import (
    baselines,
    caps,
    checking,
    diffs,
    endpoints,
    explaining,
    failures,
    fixing,
    jobs,
    judge_tests,
    key_file,
    labels,
    planning,
    preflight,
    prompts,
    regrading,
    runs,
    standards,
    teaching,
    tested_judges,
)
from arena_core.services.endpoints import Exchange, Listed
from arena_core.services.jobs import Job
from arena_core.services.planning import Plan, Priced
from arena_core.services.teaching import Taught
from arena_core.workspace import Workspace


class Arena:
    """A data folder: by default the app's, so that what runs here shows there."""

    def __init__(
        self,
        data_dir: str | os.PathLike[str] | None = None,
        *,
        key: str | None = None,
        quiet: bool = False,
    ) -> None:
        self._workspace = Workspace.at(data_dir)
        self._given_key = key
        self._progress = Progress(quiet)

    def __repr__(self) -> str:
        return f"Arena({str(self._workspace.folder)!r})"

    def run(
        self,
        config: Config,
        budget_usd: float | None = None,
        *,
        no_budget: bool = False,
        functions: Functions | None = None,
    ) -> Result:
        """Compare contestants, and wait. With no budget, the suggested one is the cap."""
        with self._planned(config, functions, budget_usd) as plan:
            planning.require_mode(plan.config, training=False)
            return self._start(plan, no_budget)

    def train(
        self, config: Config, budget_usd: float | None = None, *, no_budget: bool = False
    ) -> Result:
        """Improve a prompt over several rounds, and wait."""
        with self._planned(config, None, budget_usd) as plan:
            planning.require_mode(plan.config, training=True)
            return self._start(plan, no_budget)

    def estimate(self, config: Config, *, functions: Functions | None = None) -> Estimate:
        """What it would cost. This spends nothing."""
        with self._planned(config, functions) as plan:
            self._progress.tell(plan.warnings)
            return plan.estimate

    def resume(
        self,
        id: str,
        budget_usd: float | None = None,
        *,
        no_budget: bool = False,
        retry_errors: bool = False,
        functions: Functions | None = None,
    ) -> Result:
        """Buy only what is missing. `budget_usd` is the new total, what was spent included."""
        with self._workspace.active(), offering(functions or {}, key := self._key()):
            job = runs.resume(
                id, key, budget_usd=budget_usd, no_budget=no_budget, retry_errors=retry_errors
            )
            return self._await(job, [])

    def regrade(
        self,
        id: str,
        changes: Mapping[str, object],
        budget_usd: float | None = None,
        *,
        no_budget: bool = False,
        functions: Functions | None = None,
    ) -> Result:
        """Grade a run's answers again, as a new run that buys none. `changes` holds any of
        judgeModelIds, standard, houseRules, criteria and guidance."""
        with self._workspace.active(), offering(functions or {}, key := self._key()):
            budget = {} if budget_usd is None else {"budgetUsd": budget_usd}
            wanted, notices = regrading.read_changes({**changes, **budget})
            offer = regrading.offer(id, wanted, key, notices)
            return self._start(offer.plan, no_budget or wanted.no_budget, offer.start)

    def failures(self, id: str, contestant: str | None = None) -> Failures:
        """What is known of a contestant's failures; by default, the leader's. It spends nothing."""
        with self._workspace.active():
            return Failures(failures.of(id, contestant))

    def explain(
        self,
        id: str,
        contestant: str | None = None,
        budget_usd: float | None = None,
        *,
        model: str | None = None,
        again: bool = False,
        no_budget: bool = False,
    ) -> Failures:
        """Have a model group its failures by cause, and wait. Nothing is bought twice."""
        asked = explaining.Asked.parse({"model": model, "again": again, "budgetUsd": budget_usd})
        with self._workspace.active():
            if offer := explaining.offer(failures.of(id, contestant), asked, self._key()):
                self._carry_out(offer.plan, no_budget, offer.start)
        return self.failures(id, contestant)

    def draft_fix(
        self,
        id: str,
        cause: int,
        contestant: str | None = None,
        budget_usd: float | None = None,
        *,
        model: str | None = None,
        no_budget: bool = False,
    ) -> fixing.Fix:
        """The changed prompt that a cause, by its number, calls for."""
        wanted = fixing.Drafting.parse({"cause": cause, "model": model, "budgetUsd": budget_usd})
        with self._workspace.active():
            offer = fixing.offer_draft(failures.of(id, contestant), wanted, self._key())
            return offer.buy(_cleared(offer.plan, no_budget))

    def try_fix(
        self,
        id: str,
        prompt: str | None = None,
        contestant: str | None = None,
        budget_usd: float | None = None,
        *,
        set: str | None = None,
        no_budget: bool = False,
    ) -> Result:
        """Test a changed prompt against the contestant's own, as a new run. A gain is proof only
        on a saved `set` of fresh scenarios."""
        wanted = {"prompt": prompt, "contestant": contestant, "set": set, "budgetUsd": budget_usd}
        with self._workspace.active():
            plan = fixing.plan_test(id, fixing.Trying.parse(wanted), self._key())
            return self._start(plan, no_budget)

    def create_suite(
        self,
        name: str,
        run_id: str,
        budget_usd: float | None = None,
        *,
        contestant: str | None = None,
        no_budget: bool = False,
        functions: Functions | None = None,
    ) -> Result:
        """From a finished run or training. The result is that of the approved answers."""
        with self._workspace.active(), offering(functions or {}, key := self._key()):
            offer = baselines.creating(name, run_id, contestant, key)
            return self._start(offer.plan.allowing(budget_usd), no_budget, offer.start)

    def check(
        self,
        suite: str | os.PathLike[str],
        budget_usd: float | None = None,
        *,
        prompt: str | None = None,
        base_prompt: str | None = None,
        model: str | None = None,
        no_budget: bool = False,
        functions: Functions | None = None,
    ) -> CheckResult:
        """Check a suite, by its name or its file, and wait. What is left out stays as approved."""
        asked = {"prompt": prompt, "basePrompt": base_prompt, "model": model}
        candidate = checking.Candidate.parse({**asked, "budgetUsd": budget_usd})
        with self._workspace.active(), offering(functions or {}, key := self._key()):
            name = os.fspath(suite)
            of = suite_file.read(configs.json_in(name)) if checking.is_file(name) else name
            offer = checking.offer(of, candidate, key)
            plan = _cleared(offer.plan, no_budget)
            job = offer.start(plan)
            notices = [*plan.warnings, *caps.notices(job)]
            job = self._progress.follow(job, notices)
            if error := diffs.error_of(job):
                raise error
            return CheckResult(diffs.of_check(job.id), notices)

    def approve(
        self,
        suite: str,
        run_id: str,
        note: str | None = None,
        budget_usd: float | None = None,
        *,
        contestant: str | None = None,
        no_budget: bool = False,
        functions: Functions | None = None,
    ) -> Result:
        """Make a run the suite's new baseline."""
        with self._workspace.active(), offering(functions or {}, key := self._key()):
            offer = baselines.approving(suite, run_id, note, contestant, key)
            return self._start(offer.plan.allowing(budget_usd), no_budget, offer.start)

    def save_standard(self, name: str, rules: Mapping[str, object], replace: bool = False) -> None:
        """Its houseRules, criteria and guidance, for a config to name as `standard`."""
        with self._workspace.active():
            read, notices = read_rules(dict(rules))
            self._progress.tell(notices)
            standards.save(name, read, replace=replace)

    def endpoints(self) -> list[Listed]:
        """The operator's bots and direct providers, whose ids a config may name."""
        with self._workspace.active():
            return endpoints.listing()

    def test_endpoint(self, id: str, question: str | None = None, **variables: str) -> Exchange:
        """Send one question to a bot or a direct provider."""
        with self._workspace.active():
            asked = {"id": id, "question": question, "variables": variables}
            return endpoints.exchange(endpoints.Question.parse(asked))

    def test_judge(
        self,
        model: str,
        budget_usd: float | None = None,
        *,
        level: Level | None = None,
        language: Language | None = None,
        area: str | None = None,
        no_budget: bool = False,
    ) -> TestedJudge:
        """Whether a judge catches planted errors. `area` is an LGPD area."""
        with self._workspace.active():
            test = judge_tests.wanted(model, level, language, area)
            plan = judge_tests.plan(test, self._key()).allowing(budget_usd)
            return tested_judges.get(self._carry_out(plan, no_budget, judge_tests.start).id)

    def label_sheet(self, id: str, rows: int = labels.SHEET_ROWS) -> bytes:
        """A blind workbook of a run's answers, for people to label."""
        with self._workspace.active():
            return labels.sheet(id, rows)

    def import_labels(
        self, id: str, file: str | os.PathLike[str], blind: bool = False
    ) -> labels.Imported:
        """From an XLSX or CSV file. With `blind`, rows with no answer code measure too."""
        with self._workspace.active():
            imported = labels.import_sheet(id, Path(file).read_bytes(), blind)
            self._progress.tell(imported.notices)
            return imported

    def teach(
        self,
        id: str,
        lesson: Mapping[str, object] | None = None,
        budget_usd: float | None = None,
        *,
        no_budget: bool = False,
    ) -> Taught:
        """Try guidance or judgeModelIds on a run's labels. With neither, guidance is drafted."""
        with self._workspace.active():
            offer = teaching.offer_sent(id, dict(lesson or {}), self._key())
            plan = offer.plan.allowing(budget_usd)
            job = self._carry_out(plan, no_budget or offer.no_budget, offer.start)
            return teaching.get(id, job.id)

    def keep(self, taught: Taught, standard: str, replace: bool = False) -> None:
        """Save a recommended lesson in the standard of this name."""
        with self._workspace.active():
            teaching.save(taught, standard, replace=replace)

    def result(self, id: str) -> Result:
        """An earlier run or training, by its id or the start of it."""
        with self._workspace.active():
            return Result(jobs.get(id))

    def prompt(self, name: str, label: str | None = None, version: int | None = None) -> Prompt:
        """From the library: the latest version, unless a label or a version is named."""
        with self._workspace.active():
            return prompts.get(name, version, label)

    def close(self) -> None:
        """Let go of the folder's files. Its jobs in this process stop, and can be resumed."""
        self._workspace.close()

    def _key(self) -> str | None:
        return key_file.find(self._given_key)

    @contextmanager
    def _planned(
        self, config: Config, functions: Functions | None, budget_usd: float | None = None
    ) -> Iterator[Plan]:
        named = dict(functions or {})
        with self._workspace.active():
            parsed, notices = configs.read(config, named)
            if budget_usd is not None:
                parsed = parsed.changed(budget_usd=budget_usd)
            with offering(named, key := self._key()):
                yield planning.plan(parsed, key, notices)

    def _start(
        self, plan: Plan, no_budget: bool, start: Callable[[Plan], Job] = runs.start
    ) -> Result:
        plan = _cleared(plan, no_budget)
        return self._await(start(plan), plan.warnings)

    def _carry_out(
        self,
        plan: Priced[planning.Config],
        no_budget: bool,
        start: Callable[[Priced[planning.Config]], Job],
    ) -> Job:
        """For a job that is not a run."""
        job = start(plan := _cleared(plan, no_budget))
        job = self._progress.follow(job, [*plan.warnings, *caps.notices(job)])
        if error := jobs.error_of(job):
            raise error
        return job

    def _await(self, job: Job, warnings: list[str]) -> Result:
        notices = [*warnings, *caps.notices(job)]
        job = self._progress.follow(job, notices)
        if error := jobs.error_of(job):
            error.add_note(self._progress.resume_hint(job))
            raise error
        return Result(job, notices)


def _cleared(plan: Priced[planning.Config], no_budget: bool) -> Priced[planning.Config]:
    try:
        return preflight.clear(plan, no_budget=no_budget)
    except preflight.Unagreed as doubt:
        message = _("{problem} To agree, pass budget_usd, or no_budget=True.", problem=doubt)
        raise UsageError(message) from None
