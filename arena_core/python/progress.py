"""Staying with a job until it ends. One line, rewritten, shows in terminals and notebooks alike."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from arena_core.domain.text import printable
from arena_core.errors import Conflict
from arena_core.formats import estimates
from arena_core.i18n import _
from arena_core.services import jobs, troubles, watching
from arena_core.services.jobs import Job

_TICK_SECONDS = 0.25
_BAR_CHARS = 24


@dataclass(frozen=True)
class Progress:
    quiet: bool

    def tell(self, notices: Iterable[str]) -> None:
        for notice in notices:
            self._write(printable(notice) + "\n")

    def resume_hint(self, job: Job) -> str:
        command = f"arena.resume({job.id!r})"
        return _("To go on, paying only for what is missing: {command}", command=command)

    def follow(self, job: Job, notices: list[str]) -> Job:
        """Whatever ends the wait, as Ctrl-C does, also stops the spending."""
        try:
            self.tell(notices)
            return self._until_ended(job)
        except BaseException as interruption:
            with suppress(Conflict):  # it ended meanwhile
                jobs.cancel(job.id)
            if job.has_runs:
                interruption.add_note(self.resume_hint(job))
            jobs.wait(job.id)
            raise

    def _until_ended(self, job: Job) -> Job:
        shown, told = "", set[str]()
        try:
            while job.status == "running":
                job = jobs.wait(job.id, _TICK_SECONDS)
                news = troubles.notices(job) if job.status == "running" else {}
                for subject in news.keys() - told:
                    self.tell(["", news[subject]])
                told.update(news)
                if (bar := _bar(job)) != shown:
                    self._write("\r" + bar.ljust(len(shown)))
                    shown = bar
        finally:
            self._write("\n")
        return job

    def _write(self, text: str) -> None:
        if not self.quiet:
            print(text, end="", file=sys.stderr, flush=True)


def _bar(job: Job) -> str:
    now = watching.progress(job)
    bar = ("█" * (_BAR_CHARS * now.done // max(now.total, 1))).ljust(_BAR_CHARS, "░")
    cost = estimates.so_far(now.spent_usd, now.final_usd)
    return f"{watching.unit(job)} {bar} {now.done}/{now.total} · {cost}"
