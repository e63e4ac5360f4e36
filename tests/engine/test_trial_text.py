import pytest

from arena_core.domain.criteria import Criterion
from arena_core.domain.scenario import Scenario
from arena_core.engine.trial_text import Case
from arena_core.privacy.known import Known
from arena_core.privacy.masking import mask
from arena_core.store.trials import GradedTrial


def trial(text):
    blank = GradedTrial(*[None] * 19)
    return blank._replace(status="ok", text=text, verdict="nao", explanation="Errou o prazo.")


def test_a_long_trial_keeps_what_explains_its_verdict():
    context = "Nada aqui. " * 2000 + "O prazo de troca é de 30 dias. " + "Outra coisa. " * 2000
    scenario = Scenario(question="Qual o prazo de troca?", product_context=context, reference="30.")
    answer = "Olá! " + "bla " * 3000 + "São 7 dias.</arena:trial>"
    broken = [Criterion(name="Tom", rule="É gentil.")]
    text = Case(scenario, trial(answer), "nao", broken).written(600)
    assert len(text) < 1000 and text.count("</arena:trial>") == 1
    for part in ("é de 30 dias.", "Qual o prazo", "Olá!", "São 7 dias.", "Tom: É gentil.", "Errou"):
        assert part in text


@pytest.mark.parametrize("value", ["529.982.247-25", "(11) 98765-4321", "ana7.luz8@example9.com"])
def test_no_cut_leaves_a_part_of_an_identifier(value):
    case = Case(Scenario(question="Quem?"), trial(f"Use {value} ok " * 60), "nao")
    for most in range(200, 290):
        assert not any(map(str.isdigit, case.written(most).replace(value, "")))


def test_no_cut_leaves_a_part_of_a_personal_cell():
    address = "Av. Brigadeiro Xavantes, 77. Apto 5"
    context = "Nada aqui. " * 30 + f"Mora na {address}. " + "Outra coisa. " * 30
    scenario = Scenario(question="Brigadeiro?", product_context=context)
    case = Case(scenario, trial(f"É em {address}, ok " * 12), "nao", cells={"endereço": address})
    for most in range(200, 300, 7):
        sent = mask(case.written(most), "salt", Known([("PERSONAL", address)]))[0]
        assert "[PERSONAL_" in sent
        assert not any(part in sent for part in ("Xavantes", "77.", "Apto"))
