import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_core.formats.spreadsheet import csv_bytes


@pytest.mark.parametrize("text", ["=1+1", "+55 11", "- item", "@me", " =A1", "\t1"])
def test_text_that_would_be_a_formula_gets_an_apostrophe(text):
    assert csv_bytes([text], [[text]]).decode() == f"'{text}\n" * 2


def test_numbers_are_written_in_full_and_left_unguarded():
    assert csv_bytes(["a", "b", "c"], [[-1, -7.2e-07, None]]) == b"a,b,c\n-1,-0.00000072,\n"


def test_english_excel_gets_a_byte_order_mark_and_commas():
    assert csv_bytes(["a", "b"], [["é", 1.5]], excel=True).decode() == "\ufeffa,b\r\né,1.5\r\n"


@given(st.lists(st.text('a,;"\r\n é').map("x{}".format), min_size=1), st.booleans())
def test_any_text_comes_back_in_its_own_cell(cells, excel):
    text = csv_bytes(cells, [cells], excel=excel).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text, newline=""))) == [cells, cells]
