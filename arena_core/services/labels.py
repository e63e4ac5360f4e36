"""A run's labels as a whole: where people and the judge differ, and labels given in a sheet."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, cast

from sqlmodel import Session

from arena_core.domain.base import Name
from arena_core.domain.call import digest
from arena_core.domain.gradebook import TrialKey
from arena_core.domain.scenario import Scenario
from arena_core.domain.text import join_accents, plain_words
from arena_core.domain.transcript import said_before
from arena_core.domain.verdict import Verdict
from arena_core.engine import dialogue, material
from arena_core.engine.labels import Label as Label
from arena_core.errors import Conflict, InvalidInput
from arena_core.formats import label_sheet
from arena_core.formats.label_sheet import Blank, Filled, problem
from arena_core.formats.order import SentDocument
from arena_core.formats.scenarios.records import Note
from arena_core.i18n import _, ngettext
from arena_core.services import review, runs
from arena_core.store import jobs, reviews, run_rows, trials
from arena_core.store.database import reading, writing
from arena_core.store.trials import GradedTrial

SHEET_ROWS = 100
_READ_AT_ONCE = 500

Answer = tuple[GradedTrial, Scenario]
Codes = defaultdict[str, set[str]]  # by text


class SentSheet(SentDocument):
    name: Name = "sheet"
    blind: bool = False


@dataclass(frozen=True)
class Imported:
    labels: int  # blind ones
    overrides: int
    notices: list[str]

    def wire(self) -> dict[str, Any]:
        return {"labels": self.labels, "overrides": self.overrides, "warnings": self.notices}

    def __str__(self) -> str:
        said = ngettext("{n} blind label imported.", "{n} blind labels imported.", self.labels)
        if not self.overrides:
            return said
        overrides = ngettext(
            "{n} verdict imported as an override, which may teach the judge but not measure it.",
            "{n} verdicts imported as overrides, which may teach the judge but not measure it.",
            self.overrides,
        )
        return f"{said} {overrides}" if self.labels else overrides


def of_run(id: str) -> list[Label]:
    """In the queue's order, which is random."""
    with reading() as db:
        id = jobs.get(db, id, "run").id
        standing = reviews.standing(db, id)
        graded = [one for one in reviews.graded(db, id, carried=True) if one.trial.key in standing]
        answers = _answers(db, id, graded)
    blind = {one.trial: next(iter(one.labels.values()), None) for one in graded}
    found = []
    for trial, scenario in answers:
        row = standing[trial.id.key]
        verdict = cast(Verdict, row.verdict)
        found.append(Label(trial, scenario, verdict, row.note or "", blind[trial.id]))
    return _without_repeats(found)


def _without_repeats(labels: list[Label]) -> list[Label]:
    """A bare override adds nothing to the same verdict on the very same answer."""
    said = [(_code(one.trial, one.scenario), one.verdict) for one in labels]
    seen = {same for one, same in zip(labels, said, strict=True) if one.blind or one.note}
    kept = []
    for one, same in zip(labels, said, strict=True):
        if one.blind or one.note or same not in seen:
            kept.append(one)
            seen.add(same)
    return kept


def _answers(db: Session, run_id: str, graded: list[reviews.Graded]) -> list[Answer]:
    wanted = {one.trial for one in graded}
    positions = {one.scenario for one in wanted}
    stored = trials.of_scenarios(db, run_id, positions)
    scenarios = run_rows.scenarios(db, run_id, positions)
    ordered = sorted((one for one in stored if one.id in wanted), key=lambda t: review.lot(t.id))
    return [(one, scenarios[one.scenario]) for one in ordered]


def _code(trial: GradedTrial, scenario: Scenario) -> str:
    """From the texts, so it names no contestant, and fits no other answer. The letter keeps a
    spreadsheet from taking it for a number."""
    return "r" + digest(scenario.identity, _shown(trial))[:11]


def _shown(trial: GradedTrial) -> str:
    return dialogue.written(trial.messages) or trial.text


def sheet(id: str, rows: int = SHEET_ROWS) -> bytes:
    """The next answers of this person's blind queue, as a workbook to fill in."""
    if not 1 <= rows <= label_sheet.MOST_ROWS:
        raise InvalidInput.at({"rows": _("must be from 1 to {most}", most=label_sheet.MOST_ROWS)})
    with reading() as db:
        id = jobs.get(db, id, "run").id
        waiting = list(islice(_unlabelled(db, id), rows))
    if not waiting:
        raise Conflict(_("No answer is left for you to label."))
    experiment = runs.config_of(id).experiment
    return label_sheet.write(
        [
            _blank(_code(trial, one), trial, material.in_use(experiment, one))
            for trial, one in waiting
        ]
    )


def _unlabelled(db: Session, run_id: str) -> Iterator[Answer]:
    """This person's queue, without copies. Texts are read only as far as it is followed."""
    queue = sorted(reviews.graded(db, run_id, carried=True), key=lambda one: review.lot(one.trial))
    mine = [one for one in queue if any(map(review.is_me, one.labels))]
    seen = set(_by_code(_answers(db, run_id, mine)))
    for at in range(0, len(queue), _READ_AT_ONCE):
        for code, same in _by_code(_answers(db, run_id, queue[at : at + _READ_AT_ONCE])).items():
            if code not in seen:
                seen.add(code)
                yield same[0]


def _blank(code: str, trial: GradedTrial, scenario: Scenario) -> Blank:
    history = dialogue.written(said_before(scenario.earlier()))
    context = (scenario.product_context, material.variables(scenario), history)
    return Blank(
        code,
        scenario.question,
        "\n\n".join(filter(None, context)),
        scenario.rubric or "",
        scenario.reference or "",
        _shown(trial),
    )


def _by_code(answers: list[Answer]) -> dict[str, list[Answer]]:
    """Contestants may give the very same answer. It is one to label: the first in the queue."""
    found = defaultdict[str, list[Answer]](list)
    for answer in answers:
        found[_code(*answer)].append(answer)
    return dict(found)


def _ids(answers: list[Answer]) -> tuple[review.TrialId, ...]:
    return tuple(trial.id for trial, _scenario in answers)


class _Finder:
    """The answer that a row means, and its copies: by its code, else by its question and text."""

    def __init__(self, answers: list[Answer]) -> None:
        self._by_code = _by_code(answers)

    @cached_property
    def _by_text(self) -> tuple[Codes, Codes]:
        """By question, and by answer. Slow to make, and a sheet that came back whole needs none."""
        by_question, by_answer = Codes(set), Codes(set)
        for code, (first, *_copies) in self._by_code.items():
            questions, answers = _spellings(*first)
            for question in questions:
                by_question[question].add(code)
            for answer in answers:
                by_answer[answer].add(code)
        return by_question, by_answer

    def find(self, row: Filled) -> tuple[review.TrialId, ...]:
        code, question, answer = (
            plain_words(row.code),
            _as_typed(row.question),
            _as_typed(row.answer),
        )
        if same := self._by_code.get(code):
            questions, answers = _spellings(*same[0])
            if question in questions and answer in answers:
                return _ids(same)
        by_question, by_answer = self._by_text
        asked, answered = by_question[question], by_answer[answer]
        if not code:
            code, *others = (asked & answered) or [""]
            if others:
                said = _("Several answers fit this row. Use the sheet with codes.")
                raise problem(row.line, said)
        elif code in self._by_code and any(fit and code not in fit for fit in (asked, answered)):
            said = _("Its code is that of another answer. Was one column sorted on its own?")
            raise problem(row.line, said)
        return _ids(self._by_code.get(code, []))


def _spellings(trial: GradedTrial, scenario: Scenario) -> tuple[set[str], set[str]]:
    """How a sheet may give its question, and its answer."""
    questions, answers = (
        {scenario.question, scenario.filled().question},
        {trial.text, _shown(trial)},
    )
    return set(map(_as_typed, questions)), set(map(_as_typed, answers))


def _as_typed(text: str) -> str:
    """Signs stay, since -5 is not 5. An export puts a ' before what looks like a formula."""
    return " ".join(join_accents(text).casefold().split()).removeprefix("'")


def _earlier(
    db: Session,
    same: tuple[review.TrialId, ...],
    row: Filled,
    blind: bool,
    standing: dict[TrialKey, review.ReviewRow],
) -> review.ReviewRow | None:
    """What the row repeats or would change. An export that comes back repeats every label."""
    if not blind and (stands := standing.get(same[0].key)) and stands.verdict == row.verdict:
        return stands
    return next(filter(None, (review.given(db, trial, blind=blind) for trial in same)), None)


def import_sheet(id: str, data: bytes, blind: bool = False) -> Imported:
    """All of it or, if a row is unclear, none. A row with a code comes from the blind sheet. Any
    other is an override, unless the person says that it is `blind`: drawn at random, and labelled
    without seeing the judge's verdict."""
    rows = label_sheet.read(data)
    if blind and any(row.beside_judge and not row.code for row in rows):
        raise InvalidInput(_("The sheet shows the judge's verdicts, so its labels are not blind."))
    with reading() as db:
        id = jobs.get(db, id, "run").id
        finder = _Finder(_answers(db, id, reviews.graded(db, id, carried=True)))
    matched: dict[tuple[review.TrialId, ...], Filled] = {}
    notices = []
    for row in rows:
        if not (same := finder.find(row)):
            notices.append(Note(row.line, _("No answer that the judge graded matches; left out.")))
        elif (first := matched.setdefault(same, row)).verdict != row.verdict:
            said = _("Line {line} gives the same answer another verdict.", line=first.line)
            raise problem(row.line, said)
        elif row.note and not first.note:
            matched[same] = row
    if not matched:
        raise InvalidInput(_("No row matches an answer of this run. Is it another run's sheet?"))

    added: list[bool] = []
    with writing() as db:
        standing = reviews.standing(db, id)
        for same, row in matched.items():
            is_blind = blind or bool(row.code)
            if not (earlier := _earlier(db, same, row, is_blind, standing)):
                review.add(db, same[0], row.verdict, row.note, blind=is_blind)
                added.append(is_blind)
                # Or whoever gave the same answer would score otherwise. Only the first measures.
                for copy in (one for one in same[1:] if one.key not in standing):
                    review.add(db, copy, row.verdict, "", blind=False)
            elif earlier.verdict != row.verdict:
                notices.append(Note(row.line, _("It already has another verdict, which stays.")))
            elif row.note:
                earlier.note = row.note
        review.conclude_again(db, id)
    ordered = sorted(notices, key=lambda note: note.line)
    return Imported(added.count(True), added.count(False), list(map(str, ordered)))
