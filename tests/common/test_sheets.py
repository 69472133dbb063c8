import pytest

from lab.common.sheets import text_cell


@pytest.mark.parametrize("text", ["=1+1", "+1", "- a list", "@sum", "  =1", "\t1", "\r1", "\uff1d1"])
def test_what_could_be_a_formula_is_marked_as_text(text):
    assert text_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "a = 1", "<script>", "1-2"])
def test_other_text_is_unchanged(text):
    assert text_cell(text) == text
