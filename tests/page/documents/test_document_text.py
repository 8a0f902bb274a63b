"""What is read from each type of document."""

import random
import sys
import textwrap

import pytest
from corpus_prose import ENGLISH, GERMAN, paragraph
from document_files import PICTURE, docx, line, pdf, wrapped

import gossamer
from gossamer.page.documents import converter


@pytest.fixture
def read(tmp_path):
    def reading(name, body, **options):
        (tmp_path / name).write_bytes(body if isinstance(body, bytes) else body.encode())
        _, front, text = gossamer.read(tmp_path / name, **options).split("---\n", 2)
        return front, text.strip().split("\n\n")

    return reading


def test_a_pdf_gives_its_metadata_headings_paragraphs_lists_code_and_links(read):
    drawing = (
        line("See the map", 70)
        + line("Der Fluss", 110, size=20)
        + wrapped(GERMAN, 140)
        + wrapped(GERMAN[4:], 190)
        + line("• eins", 250)
        + line("• zwei <b>", 262)
        + line("if x:", 290, font="fixed")
        + line("go()", 302, x=96, font="fixed")
    )
    body = pdf(drawing, links=["http://example.org/map"], Title="Rivers", Author="Ann", CreationDate="D:20200203101010")
    front, blocks = read("a.pdf", body)
    assert front.endswith('title: "Rivers"\nlanguage: "de"\ndate: "2020-02-03"\nauthor: "Ann"\n')
    assert blocks == [
        "[See the map](http://example.org/map)",
        "# Der Fluss",
        GERMAN,
        GERMAN[4:],
        "- eins\n- zwei \\<b>",
        "```\nif x:\n    go()\n```",
    ]


def test_a_title_that_a_program_made_up_gives_way_to_the_largest_heading(read):
    body = pdf(line("Rivers", 90, size=20) + wrapped(ENGLISH, 140), Title="Microsoft Word - draft3.doc")
    assert 'title: "Rivers"' in read("a.pdf", body)[0]


def test_running_heads_go_and_a_paragraph_runs_on_across_pages(read):
    texts, start, end = [paragraph(n, 4) for n in range(5)], ENGLISH[:148], ENGLISH[149:]
    pages = [
        line("The Annual Report", 40) + wrapped(text, 200) + line(f"Page {n + 7}", 760) for n, text in enumerate(texts)
    ]
    pages[1] += wrapped(start, 680, width=76)
    pages[2] = line(end, 100) + pages[2]
    assert read("a.pdf", pdf(*pages))[1] == [*texts[:2], ENGLISH, *texts[2:]]


def test_columns_are_read_one_after_the_other(read):
    left, right = paragraph(1, 5), paragraph(2, 5)
    assert read("a.pdf", pdf(wrapped(left, 100, width=42) + wrapped(right, 100, x=320, width=42)))[1] == [left, right]


def test_a_broken_word_is_made_whole_and_a_compound_keeps_its_hyphen(read):
    lines = [
        "A well-known river floods all the lower mea-",
        "dows in spring, as is by now very, very well-",
        "known of meadows.",
    ]
    _, [text] = read("a.pdf", pdf("".join(line(each, 100 + 12 * n) for n, each in enumerate(lines))))
    assert text.startswith("A well-known river floods all the lower meadows in spring")
    assert text.endswith("very well-known of meadows.")


def test_an_exponent_does_not_change_its_number_and_footnotes_stay_apart(read):
    notes = "".join(line(f"{n}", 697 + 12 * n, size=6) + line(ENGLISH[:80] + ".", 700 + 12 * n, x=78) for n in (1, 2))
    _, blocks = read(
        "a.pdf", pdf(line("2", 100) + line("31", 96, x=77.6, size=7) + line("is large.", 100, x=89) + notes)
    )
    assert blocks[0] == "2^31 is large."
    assert len(blocks) == 3


@pytest.mark.parametrize("marked", [False, True])
def test_a_word_of_a_right_to_left_script_is_in_the_order_of_reading(read, marked):
    """Browsers draw each joined letter by itself, and say what it stands for."""
    word = "نهر"
    letters = [line(drawn, 100, x=72 + 6 * n) for n, drawn in enumerate("abc")]
    if marked:
        letters = [
            f"/Span<</ActualText<feff{ord(a):04x}>>>BDC {b} EMC " for a, b in zip(word[::-1], letters, strict=True)
        ]
    assert read("a.pdf", pdf("".join(letters), glyphs=dict(zip("cba", word, strict=True))))[1] == [word]


def test_a_pdf_with_many_scanned_pages_says_so(read):
    notices = []
    assert read("a.pdf", pdf(wrapped(ENGLISH, 100), PICTURE, PICTURE), on_notice=notices.append)[1] == [ENGLISH]
    assert "2 of its 3 pages are pictures without text" in notices[0]


def test_docx(read):
    front, blocks = read("a.docx", docx("Rivers", ENGLISH + " &lt;script&gt;"))
    assert front.endswith('title: "Rivers"\nlanguage: "en"\ndate: "2021-03-04"\nauthor: "Ann"\n')
    assert blocks == ["# Rivers", ENGLISH + " \\<script>", "[more](http://example.org/)"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_markdown_reads_back_as_it_was(read, end):
    text = (
        "# Tea\n\nSome *green* [tea](http://example.org/).\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n```sh\nbrew\n```"
    )
    front, blocks = read(
        "a.md", f"---\ntitle: 'On tea'\ndate: 2020-01-02\n---\n{text}\n\n[^1]: Sencha.\n".replace("\n", end)
    )
    assert 'title: "On tea"' in front and 'date: "2020-01-02"' in front
    assert blocks[:-1] == text.split("\n\n")
    assert blocks[-1].endswith("Sencha.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_is_unwrapped_whatever_its_encoding(read, encoding):
    text = f"Der Fluss\n=========\n\n{textwrap.fill(GERMAN)}\n\n\x1b[1mSiehe\x1b[0m (http://example.org/a).\n"
    front, blocks = read("a.txt", text.replace("\n", "\r\n").encode(encoding))
    assert 'title: "Der Fluss"' in front
    assert blocks[:2] == ["# Der Fluss", GERMAN]
    assert blocks[2] == "Siehe ([http://example.org/a](http://example.org/a))."


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("a.pdf", pdf(PICTURE), "scanned"),
        ("a.pdf", pdf(wrapped(ENGLISH, 100), locked=True), "password"),
        ("a.pdf", pdf(wrapped(ENGLISH, 100))[:300], "damaged"),
        ("a.docx", docx("a", "<unclosed>"), "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.bin", bytes(range(256)), "not HTML, PDF"),
        ("a.txt", b"", "has no text"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_an_error_with_its_cause(read, name, body, cause):
    with pytest.raises(gossamer.GossamerError, match=cause):
        read(name, body)


def test_a_docx_that_unpacks_beyond_the_limit_is_refused(read):
    with pytest.raises(gossamer.GossamerError, match="unpacks to over 100 MB"):
        read("a.docx", docx("a", " " * 100_000_000))


def test_a_document_that_takes_too_long_is_given_up_and_the_next_is_read(read, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(gossamer.GossamerError, match=r"takes over 0\.01 s"):
        patch.setattr(converter, "MAX_SECONDS", 0.01)
        read("a.md", "*a* [b](c)\n\n" * 200_000)
    assert read("b.md", "tea")[1] == ["tea"]


def test_a_reader_that_cannot_start_is_not_blamed_on_the_document(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/nowhere/python")
    with pytest.raises(gossamer.GossamerError, match="could not be started"):
        converter.Converter().convert(converter.Source("text/plain", b"tea", None))


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_damage_anywhere_gives_text_or_a_reason(read, name):
    whole = pdf(wrapped(ENGLISH, 100), wrapped(GERMAN, 100)) if name == "a.pdf" else docx("Rivers", ENGLISH)
    chance, causes = random.Random(0), []
    for _ in range(60):
        body = bytearray(whole)
        for place in chance.sample(range(len(body)), chance.choice([1, 5, 40])):
            body[place] = chance.randrange(256)
        try:
            assert read(name, bytes(body))[1][0]
        except gossamer.GossamerError as error:
            causes.append(str(error))
    assert 0 < len(causes) < 60
    assert all(any(word in cause for word in ("damaged", "scanned", "no text", "unpacks")) for cause in causes)
