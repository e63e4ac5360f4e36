import csv
import io
import json
import re
from html import unescape
from zoneinfo import ZoneInfo

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape as decode_cell

from arena_core.errors import NotFound, UsageError
from arena_core.formats import sentences, training_sentences
from arena_core.formats.scenarios import read_scenarios
from arena_core.i18n import money, set_language
from arena_core.services import preferences, results, review, runs, scenario_sets, sql
from arena_core.services.exports import export, filename
from arena_core.services.importing import import_folder
from tests import old_records as old
from tests.demo_jobs import config, finished

HEADER = (
    "runId,sessionId,iteration,stageIndex,question,contestantId,label,technique,modelId,status,"
    "latencyMs,tokensIn,tokensOut,costUsd,rankPosition,verdict,errorMsg,text\n"
)


@pytest.fixture
def answering(tmp_path):
    """The id of a run in which every answer is the given text."""

    def make(text, **more):
        record = old.run(verdicts={"b": "parcial", "a": "nao"}, text=text, **more)
        return import_folder(old.save(tmp_path / "old", record)).imported[0]

    return make


def workbook(id):
    return load_workbook(io.BytesIO(export(id, "xlsx").data))


def words(id):
    return unescape(export(id, "html").data.decode())


def test_the_csv_has_the_columns_of_the_original(answering):
    file = export(answering('Sim, "8 h"'), "csv")
    first = 'run-1,,,0,Question 0?,a,a,,x/m,ok,12,3,4,0.000072,2,nao,,"Sim, ""8 h"""\n'
    assert file.data.decode().startswith(HEADER + first)
    assert (file.filename, file.data.count(b"\n")) == ("run-run-1.csv", 5)


def test_the_csv_for_brazilian_excel_has_semicolons_and_decimal_commas(answering):
    set_language("pt")
    text = export(answering("Não; 1.5"), "csv", excel=True).data.decode()
    assert text.startswith("\ufeffrunId;sessionId;")
    assert ';0,000072;2;nao;;"Não; 1.5"\r\n' in text


@pytest.mark.parametrize(
    "text", ['=HYPERLINK("http://127.0.0.1","x")', "+1", "-1", "@A1", "{=A1}", "<r>a</r>", "007"]
)
def test_text_stays_text_in_the_workbook(answering, text):
    row = workbook(answering(text))["Answers"][2]
    assert (row[4].value.rstrip(), row[4].data_type) == (text, "s")
    assert (row[-1].value, row[-1].data_type) == (0.000072, "n")


def test_characters_that_xml_cannot_hold_survive_in_the_workbook(answering):
    text = " a & <b>\x00\x1b\r\n\uffff _x0041_ snake_case"
    row = workbook(answering(text))["Answers"][2]
    assert decode_cell(row[4].value) == text
    assert (row[4].number_format, row[-1].number_format) == ("@", '"US$" #,##0.00####')


def test_a_cell_past_the_limit_of_excel_says_that_it_was_cut(answering):
    cell = workbook(answering("😀" * 20_000))["Answers"]["E2"].value
    assert cell.startswith("[CUT: 20,000 characters")
    assert 32_000 < len(cell.encode("utf-16-le")) // 2 <= 32_767


def test_the_report_runs_nothing_and_fetches_nothing(answering):
    markup = '<script>alert(1)</script><img src="x">{{ 7 * 7 }}'
    who = [{"id": id, "label": markup, "modelId": markup, "systemPrompt": markup} for id in "ab"]
    page = export(
        answering(markup, contestants=who, config={"theme": markup}), "html"
    ).data.decode()
    assert "&lt;script&gt;alert(1)" in page and "{{ 7 * 7 }}" in page
    assert not re.search(r"<script|<img|<link|https?:|url\(", page)
    assert "Simulated" not in page


def test_the_report_and_workbook_give_the_result_and_say_that_it_is_simulated():
    given = [{"question": f"Jejum {n}?", "category": "Preparo"} for n in range(6)]
    job = finished(config(customStages=given))
    report = results.run(job.id)
    headline = sentences.headline(report.results, report.decision)
    book, page = workbook(job.id), words(job.id)
    assert book.sheetnames == ["Summary", "Answers", "Scenarios"]
    assert (book["Answers"].max_row, book["Scenarios"].max_row) == (19, 7)
    lines = {row[0]: row for row in book["Summary"].values}
    for said in (headline, sentences.SIMULATED, "Preparo", "LGPD area"):
        assert said in lines and said in page
    leader = report.results.leaderboard[0]
    assert lines[leader.contestant.label][1:4] == pytest.approx((leader.score, *leader.interval))
    assert lines["Total billed"][2] == pytest.approx(report.costs.total_usd)
    assert next(iter(report.costs.providers)) in lines["Serving providers (calls)"][1]


def test_reais_show_only_once_a_rate_is_set(answering):
    id = answering("Hi")
    assert "R$" not in words(id)
    preferences.set_brl_rate("5")
    set_language("pt")
    page = words(id)
    assert money(2.5, "R$") == "R$ 2,50" and "R$ 2,50" in page
    assert '<html lang="pt-BR">' in page and "Recomendação" in page


def test_overrides_are_noted_beside_the_verdicts_of_the_judge(answering):
    id = answering("Hi")
    review.override(review.TrialId(id, 0, "a"), "resolve", "It is right")
    review.override(review.TrialId(id, 1, "a"), "resolve")
    review.label(review.TrialId(id, 0, "b"), "parcial")
    page = words(id)
    assert "a is ahead" in page and "3 human verdicts count in place of the judge" in page
    review.count_human_verdicts(id, False)
    assert "People overrode 2 verdicts" in words(id) and "a is ahead" not in words(id)
    row = [cell.value for cell in workbook(id)["Answers"][2]]
    assert (row[5], row[8], row[9]) == ("Does not resolve", "Resolves", "It is right")


def test_a_training_exports_all_its_runs_and_the_prompt_to_use():
    job = finished(config("training", iterations=2))
    training, _spent = results.training(job.id)
    rows = list(csv.DictReader(io.StringIO(export(job.id, "csv").data.decode())))
    assert {row["runId"] for row in rows} == {run.id for run in training.runs}
    assert workbook(job.id)["Answers"].max_row == len(rows) + 1
    page = words(job.id)
    assert training_sentences.headline(training) in page
    assert f"<pre>{training.champion_prompt}</pre>" in page
    pack = export(job.id, "pack")
    assert json.loads(pack.data)["prompt"]["text"] == training.champion_prompt
    assert len(read_scenarios(pack.data, pack.filename).scenarios) == 20
    assert json.loads(export(job.id, "json").data)["runIds"] == [run.id for run in training.runs]


def test_an_unknown_id_or_format_is_refused():
    with pytest.raises(NotFound):
        export("nothing", "csv")
    with pytest.raises(UsageError, match="csv, xlsx"):
        export("nothing", "pdf")


def test_scenarios_that_a_race_wrote_but_never_played_are_not_counted():
    far_apart = ["demo/premium", "demo/tiny"]
    job = finished(config(strategy="race", stages=200, competitorModelIds=far_apart))
    [[played]] = sql.query("SELECT count(DISTINCT scenario) FROM v_answers").rows
    assert len(scenario_sets.of_job(job.id)) > played
    counts = "SELECT scenarios, (SELECT count(*) FROM v_scenarios) FROM v_runs"
    assert list(sql.query(counts).rows[0]) == [played, played]
    assert len(json.loads(export(job.id, "json").data)["stages"]) == played
    assert len(json.loads(export(job.id, "pack").data)["scenarios"]) == played
    assert load_workbook(io.BytesIO(export(job.id, "xlsx").data))["Scenarios"].max_row == played + 1


def test_the_report_of_checks_alone_claims_no_judge_and_heads_with_its_uncertain_cost(provider):
    provider.set(model_faults={"sim/tiny": "cut"})
    checked = config(prefix="sim", stages=1, judgeModelIds=[], checks=["is-json"])
    job = finished(checked, provider.key)
    uncertain = results.run(job.id).costs.uncertain_usd
    page = export(job.id, "html").data.decode()
    assert uncertain > 0
    assert f"and up to {money(uncertain)} uncertain" in page
    assert "No judge read the answers" in page
    assert "as this judge sees them" not in page


def test_the_report_says_when_who_left_and_nothing_that_turns_text_around():
    job = finished(
        config(
            name="Clínica \u202eSão João",
            strategy="race",
            stages=40,
            monthlyAnswers=250_000,
            competitorModelIds=["demo/premium", "demo/tiny"],
        )
    )
    file = export(job.id, "html", zone=ZoneInfo("America/Sao_Paulo"))
    page, [best, last] = file.data.decode(), results.run(job.id).results.leaderboard
    assert file.filename == f"clinica-sao-joao-{job.id[:8]}.html"
    assert filename(job, "json", excel=True) == f"clinica-sao-joao-{job.id[:8]}.json"
    assert filename(job, "json") == f"run-{job.id}.json"
    assert "(UTC-03:00)" in page and "\u202e" not in page
    assert f"Left after {last.left_after}" in page
    assert money(250_000 * best.cost_per_answer) in page
    runs.set_monthly_answers(job.id, 7)
    assert runs.config_of(job.id).monthly_answers == results.result(job.id)["monthlyAnswers"] == 7


def test_prompts_of_one_name_are_told_apart_and_the_leading_one_is_in_the_workbook():
    twins = [{"label": "Mine", "systemPrompt": text} for text in ("Seja breve.", "Seja gentil.")]
    job = finished(config("variation", promptOptimization=False, manualVariants=twins))
    firsts = [row[0] for row in workbook(job.id)["Summary"].values]
    assert {"Mine #2", "Mine #3"} <= set(firsts) and "Mine #3" in words(job.id)
    leader = results.run(job.id).results.leaderboard[0].contestant
    assert firsts[firsts.index("The leading prompt") + 1] == leader.system_prompt
