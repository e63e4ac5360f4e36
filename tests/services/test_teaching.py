import json
import threading
from dataclasses import replace
from io import BytesIO

import pytest
from openpyxl import load_workbook
from sqlalchemy import text

from arena_core.engine.labels import Sides
from arena_core.errors import Conflict, InvalidInput
from arena_core.i18n import set_language
from arena_core.services import exports, jobs, labels, preflight, regrading, review, teaching
from arena_core.services.regrading import Changes
from arena_core.store.database import reading, writing
from tests.demo_jobs import config, started
from tests.labelled import BOT, RULE, labelled, recorded, trial

CPF = "529.982.247-25"


def taught(job, key=None, **wanted):
    offer = teaching.offer(job.id, teaching.Wanted.parse(wanted), key)
    return teaching.get(job.id, jobs.wait(offer.start(preflight.clear(offer.plan)).id).id)


def test_the_draft_sees_no_held_out_label_and_only_blind_ones_are_graded(provider, writes):
    job = labelled(36, "sim/judge", provider.key, compliance={"area": "saude"}, reuse=False)
    held_out = [one for one in labels.of_run(job.id) if one.held_out]
    for one in labels.of_run(job.id):
        review.explain(one.trial.id, "SECRET" if one.held_out else f"No guarantee, as for {CPF}")
    with writing() as db:  # one is only overridden, and every stored verdict is out of date
        db.execute(
            text("UPDATE review SET blind = 0 WHERE scenario = :n"),
            {"n": held_out[0].trial.scenario},
        )
        db.execute(text("UPDATE grade SET verdict = 'parcial'"))
    copy = "Can I return order 2? Return unused shoes"
    rules = [RULE, f"Fail {CPF}.", "x" * 301, "Return unused shoes with receipt 2. I guarantee it."]
    writes("guidance", lambda _request: json.dumps({"rules": [*rules, copy]}))
    provider.reset()
    lesson = taught(job, provider.key)

    draft, *verdicts = (json.dumps(one["messages"]) for one in provider.requests)
    assert "No guarantee, as for [CPF_" in draft and CPF not in draft and "SECRET" not in draft
    assert not [one for one in held_out if one.scenario.question in draft]
    assert lesson.tried.guidance == f"{RULE}\n{copy}"  # no single case has those words in a row
    assert len(verdicts) == 2 * lesson.measure.labels == 2 * (len(held_out) - 1)
    promised = sum("guarantee" in one.said for one in held_out[1:]) / (len(held_out) - 1)
    assert lesson.measure.before == pytest.approx(100 - 100 * promised)
    assert (lesson.measure.after, lesson.measure.outcome) == (100, "better")

    jobs.delete(job.id)
    with reading() as db:
        assert not db.execute(text("SELECT * FROM choice")).all()
        assert not db.execute(text("SELECT * FROM call WHERE text != ''")).all()


def test_a_case_that_may_teach_never_measures_but_its_answer_to_another_question_does():
    given = labels.of_run(labelled(8).id)
    seen, held_out = (next(one for one in given if one.held_out == side) for side in (False, True))
    rows = (replace(seen, scenario=seen.scenario.changed(vars={"row": str(n)})) for n in range(99))
    twin = next(one for one in rows if one.held_out)
    canned = replace(held_out, trial=seen.trial)
    assert Sides.of([seen, twin, canned]) == Sides([seen], [canned])


def test_the_suggested_budget_lets_a_dear_draft_leave(provider):
    job = labelled(8, "sim/thinker", provider.key)
    offer = teaching.offer(job.id, teaching.Wanted(draft_only=True), provider.key)
    ask = offer.lesson.draft_ask("sim/thinker")
    assert offer.plan.estimate.most > offer.plan.gateway.prepare(ask).worst_usd
    with pytest.raises(InvalidInput, match="simulated"):
        taught(job, provider.key, writerModelId="demo/judge", draftOnly=True)


def test_contestants_that_gave_the_same_answer_get_the_same_verdict():
    same = {"question": "Can I?", "reference": "Yes.", "answers": {"bot": "Yes.", "twin": "Yes."}}
    job = recorded(1, customStages=[same], competitorModelIds=[BOT, "recorded/twin"])
    for added in (1, 0):
        sheet = b"Question;Answer;Verdict\nCan I?;Yes.;no"
        assert labels.import_sheet(job.id, sheet, blind=True).labels == added
    assert [one.verdict for one in review.overrides(job.id).values()] == ["nao", "nao"]
    assert len(labels.of_run(job.id)) == review.calibration(job.id).agreement.labels == 1


def test_too_few_labels_buy_a_draft_and_no_verdict():
    job = labelled(12)
    with pytest.raises(Conflict, match=r"10 held-out scenarios, and there are \d"):
        taught(job, guidance=RULE)
    lesson = taught(job)
    assert repr(lesson).startswith(f"Guidance\n{RULE}\n\nThis guidance has not been tried")
    assert (lesson.tried.guidance, lesson.measure) == (RULE, None)
    with pytest.raises(Conflict, match="recommended"):
        teaching.save(lesson, "SAC")


def test_a_label_is_undone_only_at_once():
    job = recorded(3)
    for position in range(3):
        review.label(trial(job, position), "parcial")
    review.undo_label(trial(job, 0))
    review.explain(trial(job, 1), "The judge is wrong")
    with writing() as db:
        db.execute(text("UPDATE review SET created_at = '2020-01-01T00:00:00Z' WHERE scenario = 2"))
    for position in (1, 2):
        with pytest.raises(Conflict):
            review.undo_label(trial(job, position))
    assert review.calibration(job.id).next.trial == trial(job, 0)


@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_blind_sheet_comes_back(language):
    set_language(language)
    job = recorded(4)
    book = load_workbook(BytesIO(labels.sheet(job.id)))
    header, *rows = book.active.iter_rows()
    assert len(header) == 6  # code, question, reference, answer, verdict and note
    for row, (verdict, _meaning) in zip(rows, book.worksheets[1].values, strict=False):
        row[4].value, row[5].value = verdict, row[1].value
    book.save(filled := BytesIO())
    assert labels.import_sheet(job.id, filled.getvalue()).labels == 3
    given = labels.of_run(job.id)
    assert [one.blind for one in given] == ["resolve", "parcial", "nao"]
    assert all(one.note == one.scenario.question for one in given)
    assert labels.import_sheet(job.id, filled.getvalue()).labels == 0

    exported = exports.export(job.id, "xlsx").data
    assert labels.import_sheet(job.id, exported) == labels.Imported(0, 0, [])
    with pytest.raises(InvalidInput):  # it shows the judge's verdicts
        labels.import_sheet(job.id, exported, blind=True)


def test_a_sheet_as_people_type_it_and_rows_that_are_unclear():
    job = recorded(3)
    code = next(load_workbook(BytesIO(labels.sheet(job.id))).active.iter_rows(2))
    head, row = (
        "Pergunta;RESPOSTA;Veredito;Obs.\r\n",
        "can i return order 1?;Sales are  final, customer 1.",
    )
    other = (
        row
        if code[1].value.endswith("0?")
        else "Can I return order 0?;Return unused shoes with receipt 0."
    )
    for sheet, cause in {
        f"{head}{row};1": 'Line 2: "1" is not a verdict',
        f"{head}{row};sim\n{row};não": "Line 3: Line 2 gives the same answer another",
        f"{head}{row};;vago": "Line 2: It has a note and no verdict",
        f"{head}Oi;Olá;sim": "No row matches",
        f"Answer code;{head}{code[0].value};{other};sim": "Line 2: Its code is that of another",
        f"Answer code;{head}{code[0].value};{code[1].value};{other.split(';')[1]};sim": "Its code",
        f"Label;{head}": "mean the same",
        exports.export(job.id, "csv").data.decode(): "No header",  # its verdicts are the judge's
    }.items():
        with pytest.raises(InvalidInput, match=cause):
            labels.import_sheet(job.id, sheet.encode())
    assert not labels.of_run(job.id)

    sheet = f"Revisão de maio\r\n\r\n{head}{row}; NÃO RESOLVE ;É ríspido\r\nOi;Olá;sim\r\n"
    imported = labels.import_sheet(job.id, sheet.encode("cp1252"))
    assert imported.notices == ["Line 5: No answer that the judge graded matches; left out."]
    (one,) = labels.of_run(job.id)
    assert (one.trial.scenario, one.verdict, one.note, one.blind) == (1, "nao", "É ríspido", None)


def test_a_running_run_is_neither_taught_nor_graded_again(provider, writes):
    go_on = threading.Event()
    writes("answer", lambda _request: str(go_on.wait(60)))
    job = started(config(prefix="sim", stages=1), provider.key)
    try:
        for offer, wanted in ((teaching.offer, teaching.Wanted()), (regrading.offer, Changes())):
            with pytest.raises(Conflict, match="is running"):
                offer(job.id, wanted, provider.key)
    finally:
        go_on.set()
        jobs.wait(job.id)
