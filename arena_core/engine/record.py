"""What a scenario's play leaves behind: rows, events, and the gaps that a resume would try."""

from collections.abc import Sequence

from arena_core.domain.call import Failure
from arena_core.domain.criteria import Finding
from arena_core.domain.grade import Grade, Ranking
from arena_core.domain.transcript import Transcript
from arena_core.engine.contestants.base import Responder
from arena_core.engine.context import Context
from arena_core.store import announcements as news


class Record:
    def __init__(self, context: Context, run_id: str, position: int) -> None:
        self._context, self._run_id, self._position = context, run_id, position
        self._rows = context.rows(run_id)
        self._judging = False
        self.outages = 0

    def trial(self, id: str, repeat: int, transcript: Transcript) -> None:
        self._rows.trial(self._position, id, transcript, repeat)
        self._announce(news.TrialFinished(scenario=self._position, contestant_id=id, repeat=repeat))

    def unanswered(self, responder: Responder, failure: Failure) -> None:
        if failure.of_an_attempt and not responder.models:  # or the ledger has it
            self._context.unanswered(responder.contestant.model_id, failure)
        self._gap(failure)
        self.outages += failure.may_pass

    def judging(self) -> None:
        if not self._judging:
            self._judging = True
            self._announce(news.JudgingStarted(scenario=self._position))

    def grade(
        self, id: str, repeat: int, grade: Grade | Failure, criteria: Sequence[Finding]
    ) -> None:
        self._rows.grade(self._position, id, grade, repeat)
        for finding in criteria:
            self._rows.finding(self._position, id, finding, repeat)
        if isinstance(grade, Failure):
            self._gap(grade)
            self.outages += grade.resumable
        elif failure := next((one.failure for one in criteria if one.failure), None):
            self._gap(failure)

    def rankings(self, rankings: Sequence[Ranking]) -> None:
        self._rows.rankings(self._position, rankings)

    def finished(self) -> None:
        self._rows.scenario_finished(self._position)
        billed = self._context.ledger.billed
        self._announce(news.ScenarioGraded(scenario=self._position, total_cost_usd=billed))

    def _gap(self, failure: Failure) -> None:
        if failure.resumable:
            self._context.gaps.append(failure)

    def _announce(self, what: news.Announcement) -> None:
        self._context.announce(what, self._run_id)
