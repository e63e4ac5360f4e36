import json
import re
from statistics import correlation, mean, stdev

import pytest
from rapidfuzz.distance import Indel

from arena_core.demo import world
from arena_core.demo.models import MODELS
from arena_core.demo.provider import catalogue_rows, complete, expected_score, prompt_skill, stream
from arena_core.domain.contestant import Contestant
from arena_core.domain.scenario import Scenario
from arena_core.domain.techniques import techniques
from arena_core.domain.verdict import VALUE
from arena_core.engine import replies
from arena_core.engine.authors.rewriter import Brief
from arena_core.engine.authors.scenarios import SUBTOPICS_PER_LIST
from arena_core.formats.config import RunConfig
from tests import asking as asks

PROMPT = "You help {{name}} at the clinic. Never give a diagnosis."
CONFIG = RunConfig(
    mode="variation",
    theme="Customer service of a clinic",
    stages=5,
    base_prompt=PROMPT,
    contestant_model_id="demo/m50",
    datagen_model_id="demo/writer",
    judge_model_ids=["demo/judge"],
)


def chat(text, model="demo/balanced", system=None, **more):
    first = [{"role": "system", "content": system}] if system else []
    return {"model": model, "messages": [*first, {"role": "user", "content": text}], **more}


def say(ask):
    body = chat(
        ask.messages[-1].content, ask.model, ask.system, max_tokens=ask.max_tokens, seed=ask.draw
    )
    return complete(body).text


def generate(count, config=CONFIG):
    texts = (say(asks.scenario(config, slot, 0, None, [])) for slot in range(count))
    return [replies.scenario(text, config.experiment.variables) for text in texts]


def answer(model, case, prompt=None):
    contestant = Contestant(id="x", label="x", model_id=f"demo/{model}", system_prompt=prompt)
    return say(asks.answer(CONFIG, contestant, case))


def grade(case, text, judge="demo/judge"):
    return replies.verdict(say(asks.verdict(CONFIG, judge, case, text)))[0]


def score(model, cases, prompt=None):
    return 100 * mean(VALUE[grade(case, answer(model, case, prompt))] for case in cases)


def rewritten(prompt, draw, config=CONFIG, technique="cot"):
    return replies.prompt(say(asks.rewriter(config).ask(Brief(prompt, technique), str(draw))))


@pytest.fixture(scope="module")
def cases():
    return generate(1000)


def test_the_base_skill_is_worth_65_points():
    assert expected_score(0) == pytest.approx(65, abs=0.1)


@pytest.mark.parametrize("model", ["m20", "m50", "m90"])
def test_a_models_judged_score_is_what_its_skill_predicts(cases, model):
    assert score(model, cases) == pytest.approx(expected_score(MODELS[model].skill), abs=3.5)


def test_equal_models_share_only_the_scenarios_difficulty(cases):
    a, b = ([world.answer_latent(answer(m, case)) for case in cases] for m in ("m50-a", "m50-b"))
    assert stdev(a) == pytest.approx(1.42**0.5, abs=0.08)
    assert correlation(a, b) == pytest.approx(0.81 / 1.42, abs=0.06)


def test_the_seed_changes_only_the_calls_noise():
    def latent(seed):
        return world.answer_latent(complete(chat("Hello", seed=seed)).text)

    assert stdev(map(latent, range(1000))) == pytest.approx(0.5, abs=0.04)
    assert complete(chat("Hello", seed=1)) == complete(chat("Hello", seed=1, stream=True))


def test_themes_are_independent_worlds(cases):
    other = CONFIG.changed(theme="Customer service of a clinic 2")
    a, b = (
        [world.answer_latent(answer("m50", case)) for case in some]
        for some in (cases, generate(1000, other))
    )
    assert abs(correlation(a, b)) < 0.1
    assert prompt_skill(rewritten(PROMPT, 0)) != prompt_skill(rewritten(PROMPT, 0, other))


def test_a_rewrite_adds_noise_to_its_parents_skill_which_answers_then_show(cases):
    parent = max((rewritten(PROMPT, draw) for draw in range(50)), key=prompt_skill)
    gains = [prompt_skill(rewritten(parent, draw)) - prompt_skill(parent) for draw in range(2000)]
    assert prompt_skill(PROMPT) == 0
    assert (mean(gains), stdev(gains)) == pytest.approx((-0.05, 0.35), abs=0.025)
    expected = expected_score(prompt_skill(parent))
    assert expected > 75
    assert score("m50", cases, parent) == pytest.approx(expected, abs=3.5)


def test_null_rewrites_differ_keep_the_parent_and_add_nothing():
    null = CONFIG.changed(optimizer_model_id="demo/writer-null")
    prompts = [rewritten(PROMPT, 0, null, technique) for technique in techniques()]
    assert len({world.unrevised(prompt) for prompt in prompts} - {PROMPT}) == 19
    assert all(prompt.startswith(PROMPT) and prompt_skill(prompt) == 0 for prompt in prompts)


def test_the_noisy_judge_errs_15_times_in_100(cases):
    pairs = [(case, answer("m50", case)) for case in cases]
    errors = mean(grade(*pair) != grade(*pair, "demo/judge-noisy") for pair in pairs)
    assert errors == pytest.approx(0.15, abs=0.035)


def test_rankings_and_duels_follow_the_latents(cases):
    for case in cases[:40]:
        texts = [answer(model, case) for model in ("m50-a", "m50-b", "m50-c", "m50-d")]
        latents = [world.answer_latent(text) for text in texts]
        order, verdicts = replies.listwise(say(asks.listwise(CONFIG, "demo/judge", case, texts)), 4)
        assert [latents[i] for i in order] == sorted(latents, reverse=True)
        assert [verdict for verdict, _ in verdicts] == [grade(case, text) for text in texts]
        lead = round(latents[0] - latents[1], 3)
        expected = "a" if lead > 0.15 else "b" if lead < -0.15 else "tie"
        assert replies.duel(say(asks.duel(CONFIG, case, *texts[:2])))[0] == expected


def test_answers_read_as_their_verdicts(cases):
    for case in cases[:60]:
        text = answer("m40", case)
        rule, detail = case.product_context.split("\n")[1:3]
        assert VALUE[grade(case, text)] == ((rule in text) + (detail in text)) / 2


def test_generated_questions_are_seldom_near_duplicates(cases):
    questions = [re.findall(r"\w+", case.question.lower()) for case in cases[:500]]
    repeats = sum(
        any(Indel.normalized_similarity(one, other) >= 0.7 for other in questions[:i])
        for i, one in enumerate(questions)
    )
    assert repeats <= 15


@pytest.mark.parametrize(
    ("theme", "clinic"),
    [("Atendimento de clínica", "Clínica Aurora"), ("A clinic", "Aurora Clinic")],
)
def test_scenarios_follow_the_themes_language_and_the_subtopic(theme, clinic):
    config = CONFIG.changed(theme=theme)
    first = replies.subtopics(say(asks.subtopics(config, 0, [])))
    second = replies.subtopics(say(asks.subtopics(config, 1, first)))
    texts = [say(asks.scenario(config, slot, 0, first[0], [])) for slot in range(5)]
    found = [replies.scenario(text, ["name"]) for text in texts]
    assert len({*first, *second}) == 2 * SUBTOPICS_PER_LIST
    assert len({case.rubric for case in found}) == 1
    assert all(case.product_context.startswith(clinic) for case in found)
    assert all(case.vars["name"] in case.question for case in found)


def test_a_given_scenario_is_answered_and_hand_written_answers_are_judged():
    case = Scenario(
        question="When is delivery?", product_context="We sell tea. Delivery is Monday."
    )
    reference = say(asks.reference(CONFIG, case))
    case = case.changed(reference=reference)
    assert reference == "Delivery is Monday."
    assert reference in answer("premium", case)
    assert [grade(case, text) for text in (reference, "No idea.")] == ["resolve", "nao"]


def test_a_draft_holds_the_task_and_the_passages():
    text = say(asks.draft("demo/writer", "Help {{name}} to book", keep=["Never diagnose."]))
    assert "Help {{name}} to book" in text
    assert "Never diagnose." in text


def test_thinking_counts_against_the_cap_and_is_billed():
    starved, fed = (complete(chat("Hi", "demo/thinker", max_tokens=cap)) for cap in (500, 1400))
    off = complete(chat("Hi", "demo/thinker", max_tokens=500, reasoning={"enabled": False}))
    assert (starved.text, starved.finish) == ("", "length")
    assert starved.usage["completion_tokens"] == 500
    assert (fed.finish, off.finish) == ("stop", "stop")
    assert fed.usage["completion_tokens_details"]["reasoning_tokens"] == 900


def test_the_cost_is_the_tokens_at_the_listed_price():
    for row in catalogue_rows():
        usage = complete(chat("x" * 700, row["id"], max_tokens=10)).usage
        price = {side: float(usd) for side, usd in row["pricing"].items()}
        assert (usage["prompt_tokens"], usage["completion_tokens"]) == (175, 10)
        tokens = 175 * price["prompt"] + 10 * price["completion"]
        assert usage["cost"] == pytest.approx(tokens + price.get("web_search", 0))


def test_latency_follows_the_stated_model():
    calls = [complete(chat(f"q{i}"), fixed_tokens=True) for i in range(1001)]
    assert sorted(call.waiting_s for call in calls)[500] == pytest.approx(0.82, rel=0.08)
    assert sorted(call.writing_s for call in calls)[500] == pytest.approx(250 / 80, rel=0.05)


async def test_pace_changes_the_pieces_and_not_the_text(monkeypatch):
    async def pieces(pace):
        deltas = [chunk["choices"][0]["delta"] async for chunk in stream(chat("Hello"), pace)]
        return [delta["content"] for delta in deltas if delta]

    monkeypatch.setattr("arena_core.demo.provider.CHUNK_EVERY_S", 0.001)
    instant, paced = await pieces(0), await pieces(0.02)
    assert len(paced) > 1
    assert ["".join(paced)] == instant


@pytest.mark.parametrize(
    "body", [chat("Hi", "demo/nobody"), chat("Hi", provider={"max_price": {"prompt": 0.1}})]
)
async def test_no_endpoint_is_an_error_chunk(body):
    assert [chunk["error"]["code"] async for chunk in stream(body, 0)] == [404]


@pytest.mark.parametrize(("ticket", "passes", "letter"), [(51000, True, "C"), (48000, False, "I")])
def test_other_tools_graders_get_their_own_formats(ticket, passes, letter):
    text = f"Yes.\n\nTicket: ABC-{ticket}"
    promptfoo = complete(chat(f"<Output>\n{text}\n</Output>\n<Rubric>\nHelps\n</Rubric>"))
    inspect = complete(chat(f"[Submission]: {text}\n***\nReply with 'GRADE: $LETTER'"))
    assert json.loads(promptfoo.text)["pass"] is passes
    assert inspect.text.endswith(f"GRADE: {letter}")
    assert promptfoo.role == inspect.role == "judge"
