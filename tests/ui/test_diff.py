from hypothesis import given
from hypothesis import strategies as st

from arena_core.ui.diff import pieces

texts = st.text("ab é\n<.", max_size=40)


@given(texts, texts)
def test_the_pieces_add_up_to_both_texts(old, new):
    found = list(pieces(old, new))
    assert "".join(text for tag, text in found if tag != "ins") == old
    assert "".join(text for tag, text in found if tag != "del") == new


def test_whole_words_and_phrases_are_marked():
    found = [piece for piece in pieces("Seja muito breve.", "Seja bem brevíssimo.") if piece[1]]
    assert found == [
        ("span", "Seja "),
        ("del", "muito breve"),
        ("ins", "bem brevíssimo"),
        ("span", "."),
    ]
