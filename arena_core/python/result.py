"""What a run or a training came to, for code and for a reader."""

from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from typing import TYPE_CHECKING, Any

from pydantic.alias_generators import to_snake

from arena_core.domain.job import Outcome
from arena_core.domain.text import printable
from arena_core.errors import UsageError
from arena_core.i18n import _
from arena_core.scoring.decision import Decision
from arena_core.services import jobs, results, summary
from arena_core.services.jobs import Job
from arena_core.workspace import workspace

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """As it stood when it was read."""

    def __init__(self, job: Job, notices: Sequence[str] = ()) -> None:
        self._workspace, self._summary = workspace(), summary.of(job)
        self._wire = results.result(job.id)
        self.id, self.status = job.id, job.status
        self.cost_usd = self._summary.costs.total_usd
        self._trouble = jobs.why_stopped(job)
        self.notices = list(notices)
        self.decision: Decision | None = None
        self.prompt: str | None = None
        self.model: str | None = None  # to use that prompt on, if a training had a goal
        self._is_training = job.kind == "training"
        if self._is_training:
            training = results.training(job.id)[0]
            self.outcome: Outcome | None = training.outcome
            if self._summary.has_prompt:
                self.prompt, self.model = training.champion_prompt, training.champion_model
        else:
            report = results.run(job.id)
            self.decision = report.decision
            self.outcome = report.results.outcome if self.decision else None

    def to_dict(self) -> dict[str, Any]:
        """As the command line's --json gives it."""
        return self._wire

    def to_pandas(self) -> "pd.DataFrame":
        """One row for each answer, with its verdict. An unknown cost is NaN."""
        import pandas as pd

        with self._workspace.active():
            columns, rows = results.answer_table(self.id)
        frame = pd.DataFrame(rows, columns=[to_snake(name) for name in columns])
        return frame.astype({"cost_usd": float})

    def leaderboard(self) -> "pd.DataFrame":
        """One row for each contestant of a run, best first."""
        import pandas as pd

        if self._is_training:
            raise UsageError(_("A training has no leaderboard. Its answers are in to_pandas()."))
        with self._workspace.active():
            entries = results.run(self.id).results.leaderboard
        rows = [asdict(one) | {"contestant": one.contestant.label} for one in entries]
        return pd.DataFrame(rows, index=[one.contestant.id for one in entries])

    def _table(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [["–" if cell is None else cell for cell in row] for row in self._summary.rows]
        return pd.DataFrame(rows, columns=self._summary.columns)

    def _remarks(self) -> list[str]:
        said = self._summary
        remarks = [*said.evidence, *said.course, self._trouble, *said.spending, *self.notices]
        return [remark for remark in remarks if remark]

    def __repr__(self) -> str:
        said = self._summary
        table = self._table().to_string(index=False) if said.rows else ""
        blocks = [f"{said.title} · {self.id}", said.headline, table, "\n".join(self._remarks())]
        return printable("\n\n".join(filter(None, blocks)))

    def _repr_html_(self) -> str:
        said = self._summary
        parts = [
            f"<p>{escape(said.title)} · <code>{escape(self.id)}</code></p>",
            f"<h4>{escape(said.headline or '')}</h4>",
            self._table().to_html(index=False, escape=True, border=0),
            *(f"<p>{escape(remark)}</p>" for remark in self._remarks()),
        ]
        # The classes keep a notebook from reading the text between two "US$" as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
