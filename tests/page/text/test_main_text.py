"""One page's text, structure, metadata and languages."""

import gzip
import json
import re
from collections import Counter
from statistics import mean

import pytest
from corpus_prose import CHINESE, ENGLISH, FRENCH, GERMAN, paragraph
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import shared

from gossamer.page.blocks import plain_text
from gossamer.page.layout.walk import lay_out
from gossamer.page.page import Page
from gossamer.page.text.language import language_of, primary_tag
from gossamer.page.text.main_text import read_text
from gossamer.page.text.markdown import to_markdown
from gossamer.page.words import count_words, fold, split_words

ARTICLE = "<meta property=og:type content=article>"
MENU = "<ul>" + "".join(f"<li><a href=/{n}>Menu entry {n}</a>" for n in range(6)) + "</ul>"
PAD = f"<p>{ENGLISH}</p>"


def page_of(html):
    return Page("http://site.test/", html.encode(), "text/html; charset=utf-8")


def parse(html):
    return page_of(html).document


@pytest.fixture(params=["", ARTICLE], ids=["document", "article"])
def read(request):
    return lambda html: read_text(page_of(request.param + html))


def rendered(html):
    markdown = to_markdown(lay_out(parse(html)).blocks)
    return parse(MarkdownIt().enable(["table", "strikethrough"]).render(markdown)).select_one("body")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        pytest.param('<a href="tel:1\x002">call</a><p>one\x00 two</p><a href="/next">n</a>', "one two", id="X01"),
        pytest.param("<div>" * 300 + 'marker <a href="/next">n</a>', "marker n", id="X02a"),
        pytest.param("<div>" * 20_000 + "marker", "marker", id="X02a deeper"),
        pytest.param(
            '<body><noscript><img src="/i"><noscript><img src="/i"></noscript><p>marker</p>', "marker", id="X02b"
        ),
        pytest.param("", "", id="X02c"),
        pytest.param("<main><p>alpha</p>beta<div><h3>gamma</h3></div></main>", "alpha beta gamma", id="X03a"),
        pytest.param(f"<main><article><div><br>{ENGLISH}", ENGLISH, id="X03b"),
        pytest.param("<table><tr><td><p>one <i>two</i> three <b>four</b> five", "one two three four five", id="X03c"),
        pytest.param("<p>un<b>split</b>", "unsplit", id="X03d"),
        pytest.param("<p>seen<span hidden>no</span><script>no</script><style>no</style>", "seen", id="hidden"),
        pytest.param("<p>e\u0301\x1b[2J hy\xadphen", "é[2J hyphen", id="controls"),
    ],
)
def test_each_word_comes_once_and_in_order(read, html, expected):
    assert read(html).text.split() == expected.split()


def test_prose_in_divs_survives_with_its_code_tables_and_lists(read):
    divs = "".join(f"<div class=para>{paragraph(n)}</div>" for n in range(6))
    page = read(
        f"<div class=navheader>{MENU}</div><div><p>{ENGLISH}</p>{divs}<pre>if x:\n    y()</pre>"
        f"<table><tr><th>Tea<th>Heat<tr><td>Green<td>70</table><ul><li>Short item</ul>{PAD}</div>"
        "<footer>All rights reserved by the publisher of this site.</footer>"
    )
    middle = [*map(paragraph, range(6)), "if x:\n    y()", "Tea\tHeat", "Green\t70", "Short item"]
    assert page.text == "\n".join([ENGLISH, *middle, ENGLISH])
    assert page.boilerplate == 27


def test_a_manual_keeps_its_side_notes_and_sections_named_like_furniture():
    html = (
        f"<h1>Manual</h1>{PAD}<section id=cookies><h2>Cookies</h2><p>{paragraph(1)}</section>"
        f"<section id=comments><h2>Comments</h2><p>{paragraph(2)}</section><div class=sidebar>{paragraph(3)}</div>"
    )
    assert read_text(page_of(html)).text.split("\n")[2:] == [
        "Cookies",
        paragraph(1),
        "Comments",
        paragraph(2),
        paragraph(3),
    ]


def test_comments_are_kept_apart_from_the_text(read):
    page = read(
        f"<article>{PAD}</article><div id=comments><h3>2 comments</h3><ol><li>{paragraph(1, 9)}<li>Thanks!</ol></div>"
    )
    assert page.text == ENGLISH
    assert plain_text(page.comments) == f"{paragraph(1, 9)}\nThanks!"


def test_every_post_of_a_forum_thread_is_text(read):
    posts = [paragraph(1), "Same here.", paragraph(2), "Solved, thanks."]
    page = read(MENU + "<h1>Help</h1>" + "".join(f"<div class=comment><div>{post}</div></div>" for post in posts))
    assert page.text.split("\n") == ["Help", *posts]


def test_a_wrapper_named_like_furniture_is_not_dropped(read):
    assert read(f"<form><div class='page-ads sidebar-left'>{PAD}</div></form><nav>{MENU}</nav>").text == ENGLISH


def test_a_manual_s_index_is_navigation_but_a_wiki_s_list_is_text():
    index = "<meta name=generator content={}><h1>Index</h1>" + MENU * 10
    assert read_text(page_of(index.format("Sphinx"))).text == "Index"
    assert read_text(page_of(index.format("MediaWiki"))).text.count("Menu entry") == 60


def test_reading_leaves_the_document_as_it_was():
    page = page_of(f"{ARTICLE}<nav>{MENU}</nav>{PAD}")
    before = page.document.html
    read_text(page)
    assert page.document.html == before


@pytest.mark.parametrize(
    ("head", "date", "author"),
    [
        ("<meta name=Author content='A. Writer'><meta name=date content=2020/1/5>", "2020-01-05", "A. Writer"),
        (
            '<script type=application/ld+json>{"@graph": [{"datePublished": "2021-03-04T10:00:00Z", '
            '"author": [{"name": "One"}, "Two"]}]}</script>',
            "2021-03-04",
            "One; Two",
        ),
        ("<script type=application/ld+json>{broken</script><meta name=date content=2020-13-45>", None, None),
    ],
)
def test_metadata(head, date, author):
    page = read_text(page_of(f"<title> A\n title</title>{head}{PAD}"))
    assert (page.title, page.date, page.author) == ("A title", date, author)


def test_each_paragraph_has_its_own_language_whatever_the_page_declares():
    parts = [GERMAN, "<pre>print the answer</pre>", ENGLISH, "Das ist nicht schwer zu verstehen.", FRENCH, CHINESE]
    page = read_text(page_of("<html lang=en>" + "".join(f"<div>{part}</div>" for part in parts)))
    assert [block.language for block in page.blocks] == ["de", "de", "en", "de", "fr", "zh"]


def test_language_of_a_text():
    texts = [GERMAN * 50, "请运行 apt-get install postgresql-client 来安装这个软件包。", "ok", "12345 67890 12345", ""]
    assert list(map(language_of, texts)) == ["de", "zh", None, None, None]
    assert list(map(primary_tag, ["pt-BR", "deu", "German", "no", "eu"])) == ["pt", "de", "de", "nb", "eu"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t STOP—x_y, 3.14. Straße", "don't stop x_y 3.14 straße"),
        ("ＦＵＬＬ ﬁne İzmir ΟΔΟΣ", "full fine izmir οδος"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("我们学习Python语言", "我们 学习 python 语言"),
        ("ภาษาไทยทำงาน", "ภาษา ไทย ทำงาน"),
    ],
)
def test_words(text, words):
    assert split_words(fold(text)) == words.split()


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text("aZ19.,'_- \né语’·—²ж\u0301", max_size=30))
def test_words_are_counted_as_they_are_split(text):
    assert count_words(text) == len(split_words(text))


def test_markdown_keeps_structure():
    body = rendered(
        "<h2>Steps<a href=#s>¶</a></h2><ol start=3><li>Boil<ul><li>slowly</ul><li>Run <code>a`b</code>"
        "<pre>x\n```\n  y</pre></ol>"
        "<blockquote>Said<br>twice</blockquote>"
        "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>a|b<td colspan=2>wide<tr><td>1<td><p>2<p>3</table>"
    )
    assert body.select_one("h2").text == "Steps"
    assert body.select_one("ol[start='3'] > li > ul > li").text.strip() == "slowly"
    assert [code.text for code in body.select("ol > li code")] == ["a`b", "x\n```\n  y\n"]
    assert body.select_one("blockquote br") is not None
    assert body.select_one("table").rows() == [["A", "B", "C"], ["a|b", "wide", ""], ["", "1", "2 3"]]


MARKUP = ["<b>", "[a](b)", "![a](b)", "&amp;", "1.", "1)", "---", "===", "~~", "a", " ", "\n", *"#>*_`\\|+-!<:"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(MARKUP), max_size=8), st.sampled_from(["<p>", "<h2>", "<ul><li>", "<p><code>", "<pre>"])
)
def test_text_never_becomes_markdown(pieces, opening):
    text = "".join(pieces)
    body = rendered(opening + text.replace("&", "&amp;").replace("<", "&lt;").replace("\n", "<br>"))
    assert "".join(body.text.split()) == "".join(text.split())
    assert {element.tag for element in body.iter_elements()} <= {"p", "br", "code", *re.findall(r"\w+", opening)}


TAGS = "p div li ul ol table tr td th pre h1 code br b blockquote dl dd caption"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["<", "</"]), st.sampled_from(TAGS.split())), max_size=25))
def test_tag_soup_neither_loses_nor_doubles_text(tags):
    document = parse("".join(f"{opening}{tag}>w{number}." for number, (opening, tag) in enumerate(tags)))
    blocks = lay_out(document).blocks
    assert "".join(plain_text(blocks).split()) == document.text
    assert re.findall(r"w\d+", to_markdown(blocks)) == re.findall(r"w\d+", document.text)


def test_the_shipped_weights_still_fit_their_evidence():
    """They were trained on these pages, so this is no measure of quality: `benchmarks page/text` is."""

    def shingles(text):
        words = re.findall(r"\w+", text)
        return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))

    articles, precisions, recalls = shared("conformance/extraction"), [], []
    for name, label in json.loads((articles / "ground-truth.json").read_bytes()).items():
        html = gzip.decompress((articles / "html" / f"{name}.html.gz").read_bytes()).decode()
        found, wanted = shingles(read_text(page_of(html)).text), shingles(label["articleBody"])
        precisions.append((found & wanted).total() / max(1, found.total()))
        recalls.append((found & wanted).total() / wanted.total())
    precision, recall = mean(precisions), mean(recalls)
    assert 2 * precision * recall / (precision + recall) >= 0.975
