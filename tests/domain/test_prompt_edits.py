from random import Random

import pytest

from arena_core.domain.copying import copied
from arena_core.domain.prompt_edits import Edit, edited, merged
from arena_core.domain.scenario import Scenario

PROMPT = "Atenda o Dr. Lima. Seja breve.\n\n- Responda tudo.\n- Assine no fim."


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Seja breve.", "Explique.", PROMPT.replace("Seja breve.", "Explique.")),
        ("“seja  BREVE.”", "Explique.", PROMPT.replace("Seja breve.", "Explique.")),
        ("- Assine no fim.", "", PROMPT.removesuffix("\n- Assine no fim.")),
        ("", "Peça a nota.", PROMPT + "\nPeça a nota."),
        ("Nunca esteve lá.", "Peça a nota.", PROMPT + "\nPeça a nota."),
        ("-", "Peça a nota.", PROMPT + "\nPeça a nota."),  # it is there twice
        ("bre", "Peça a nota.", PROMPT + "\nPeça a nota."),  # only part of a word
        ("", "Atenda o Dr. Lima. Peça a nota.", PROMPT + "\nPeça a nota."),
        ("Nunca esteve lá.", "", PROMPT),
    ],
)
def test_an_edit_erases_only_what_it_surely_names(old, new, expected):
    assert edited(PROMPT, [Edit(old, new)]) == expected


def test_a_merge_has_the_changes_of_each_rewrite_once():
    first = "Você é gentil.\n" + PROMPT.replace("Seja breve.", "Seja claro.") + "\nPeça a nota."
    second = PROMPT.replace("- Responda tudo.\n", "").replace("breve.", "curto. Cite o prazo.")
    assert merged(PROMPT, [first, second + "\nPeça a nota."]) == (
        "Você é gentil.\nAtenda o Dr. Lima. Seja curto. Cite o prazo.\n"
        "- Assine no fim.\nPeça a nota."
    )


def test_changes_to_different_lines_all_survive_a_merge():
    dice = Random(0)
    for _ in range(200):
        lines = [f"Regra de número {n}." for n in range(12)]
        rewrites, expected = [], list(lines)
        for at in dice.sample(range(0, 12, 2), 3):
            new = dice.choice(["", f"Outra regra, a {at}.", f"{lines[at]}\nMais uma, a {at}."])
            rewrites.append("\n".join(filter(None, [*lines[:at], new, *lines[at + 1 :]])))
            expected[at] = new
        assert merged("\n".join(lines), rewrites) == "\n".join(filter(None, expected))


ANSWER = "Você pode trocar o livro em até 30 dias corridos, desde que envie a nota fiscal."
CLOSING = "Se precisar de mais ajuda, fale com a nossa equipe pelo chat."
SCENARIOS = [
    Scenario(question="Posso trocar um livro que ganhei da minha tia?", reference=ANSWER),
    Scenario(question="My card was charged twice", checks=["billing"]),
    *(Scenario(question=f"Oi {n}", reference=f"Loja {n}. {CLOSING}") for n in range(3)),
    *(Scenario(question=f"Atrasou {n}", reference="Problema com a entrega") for n in range(3)),
]


@pytest.mark.parametrize(
    ("added", "copy"),
    [
        (f"Responda: {ANSWER.upper()}", ANSWER),
        ("Diga que pode trocar o livro em ate 30 dias corridos.", ANSWER),
        ("Ex.: “posso trocar um livro que ganhei da minha tia”", SCENARIOS[0].question),
        ("My card was charged twice → billing", "billing"),
        ("Em trocas, peça que envie a nota fiscal.", None),
        ("A card that is charged more than once is a billing matter.", None),
        (f"Termine com: {CLOSING}", None),
        ("Classifique atrasos como Problema com a entrega.", None),
    ],
)
def test_a_copy_is_told_from_a_general_rule(added, copy):
    assert copied(f"{PROMPT}\n{added}", SCENARIOS, [PROMPT]) == copy


def test_what_the_team_wrote_is_no_copy():
    assert copied(f"{PROMPT}\nSempre: {ANSWER}", SCENARIOS, [PROMPT, f"Diga: {ANSWER}"]) is None
