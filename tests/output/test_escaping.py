import unicodedata
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gossamer.output.escaping import csv_cell, terminal_block, terminal_text, xml_text

any_text = st.text(st.characters() | st.sampled_from("<>&\"'\\\x1b\x9b\x00\r\n\t\ud800\uffff\u202e"))


@given(any_text)
def test_terminal_text_has_no_controls(text):
    assert not {unicodedata.category(c) for c in terminal_text(text)} & {"Cc", "Cs", "Zl", "Zp"}
    assert {c for c in terminal_block(text) if unicodedata.category(c) == "Cc"} <= {"\n", "\t"}
    assert "\u202e" not in terminal_text(text)


@given(any_text)
def test_xml_text_is_only_ever_text(text):
    element = ElementTree.fromstring(f"<a b=\"{xml_text(text)}\" c='{xml_text(text)}'>{xml_text(text)}</a>".encode())
    assert (len(element), list(element.attrib)) == (0, ["b", "c"])
    if text.isprintable():
        assert (element.text or "") == element.get("b") == text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_formulas_are_disarmed(text):
    assert csv_cell(text).startswith("'")


@pytest.mark.parametrize("text", ["", "a = b", "http://site.test/?a=1", "می\u200cخواهم", "👩\u200d🔬 \xa0日本語"])
def test_ordinary_text_is_untouched(text):
    assert csv_cell(text) == terminal_text(text) == xml_text(text) == text
