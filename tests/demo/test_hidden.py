"""The world that hides rules is a measuring instrument, so it is checked against its own truth."""

from statistics import fmean

import pytest

from arena_core.demo import hidden, world
from arena_core.demo.provider import complete
from arena_core.domain.verdict import VALUE

PROMPT = hidden.book()["prompt"]


def reply(model, system, user, seed=0):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    return complete({"model": f"demo/{model}", "messages": messages, "seed": seed}).text


@pytest.mark.parametrize("stated", [0, 5])
def test_the_true_score_is_what_answers_earn(stated):
    prompt = "\n".join([PROMPT, *(rule.statement for rule in hidden.rules()[:stated])])
    answers = (reply("m50", prompt, one["question"]) for one in hidden.scenarios(1500, 1))
    earned = fmean(VALUE[world.verdict_of(world.answer_latent(one))] for one in answers)
    assert 100 * earned == pytest.approx(hidden.true_score(prompt), abs=3)


def test_a_rule_is_learnt_only_from_its_failures():
    shown, *unseen = hidden.rules()
    failure = f"{shown.asks[0]} {shown.wrong} {shown.hint} {shown.fact}"
    user = f"```\n{PROMPT}\n```\n{failure}\nProvide the new instructions within ``` blocks."
    written = [reply("learner", "", user, seed) for seed in range(200)]
    assert fmean(shown.statement in one for one in written) == pytest.approx(0.51, abs=0.1)
    assert not any(rule.statement in one for rule in unseen for one in written)
