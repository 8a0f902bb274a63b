"""Files as editors, shells and spreadsheets save them."""

import pytest
import trustme
from hypothesis import example, given
from hypothesis import strategies as st

from gossamer.fetch.tls import read_certificates
from gossamer.spec import InvalidSpec
from gossamer.spec.lists import read_seeds
from gossamer.spec.text import UNICODE, decode

FILES = ["https://example.org/%s\n", "url,title\r\nhttps://a.test/,%s\r\n", '{"apiCrawlSpec": {"keywords": ["%s"]}}']


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize("word", ["tea", "thé", "Straße", "€5", "“œuvre” – São João", "ÉTÉ"])
def test_short_files(encoding, word):
    for text in FILES:
        assert decode((text % word).encode(encoding)) == text % word


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_last(encoding):
    text = "https://example.org/page\n" * 40_000 + "https://example.org/café\n"
    assert decode(text.encode(encoding)) == text


@example("MZ.gov\n")  # begins as a program does
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\x1a\ufeff")))
def test_utf_8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "data", [b"th\xc3\xa9 caf\xe9", b"\xc3\xa9\xc3\xa9\xc3\xa9 \xff", "日本語、です".encode("cp932")]
)
def test_a_file_that_would_be_garbled_is_refused(data):
    with pytest.raises(InvalidSpec, match="Save it as UTF-8"):
        decode(data)


def test_a_list_loses_only_the_urls_that_cannot_be_read():
    entries, [problem] = read_seeds("url,title\na.test,日本語、です\nb.test/日本語、,x\n".encode("cp932"))
    assert entries == ["http://a.test/"]
    assert problem.startswith("line 3") and "UTF-8" in problem


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_certificates_are_read_without_the_key_beside_them(tmp_path, encoding, newline):
    authority = trustme.CA()
    certificate = authority.cert_pem.bytes().decode()
    text = f"# Société\n{authority.private_key_pem.bytes().decode()}{certificate}"
    (tmp_path / "ca.pem").write_text(text, encoding, newline=newline)
    assert read_certificates(tmp_path / "ca.pem") == certificate
