"""Word counts and search, and the index under both."""

import shutil
from collections import Counter

import pytest
from corpus_prose import page, paragraph, routes
from hypothesis import given
from hypothesis import strategies as st
from support import rows, run

import gossamer
from gossamer.offline.analyser import Analyser
from gossamer.offline.results import ResultStore
from gossamer.page.words import fold, split_words
from gossamer.reports.catalogue.search import Search
from gossamer.reports.catalogue.words import Languages
from gossamer.reports.text.index import open_index
from gossamer.reports.text.store import TextIndex
from gossamer.reports.text.texts import text_of
from gossamer.store.reader import CrawlReader
from gossamer.testing import Server


def counts(crawl, **options):
    return {row["word"]: (row["count"], row["pages"]) for row in crawl.words(**options)}


def names(found):
    return [row["url"].rpartition("/")[2] for row in found]


def test_counts_are_those_of_the_distinct_texts(text_crawl):
    texts = {f"{row['text']}\n{row['comments']}" for row in text_crawl.corpus(fast=True, keep_duplicates=True)}
    pages = [split_words(fold(text)) for text in texts]
    total = Counter(word for words in pages for word in words)
    assert counts(text_crawl) == {word: (n, sum(word in words for words in pages)) for word, n in total.items()}
    assert counts(text_crawl)["teapot"] == (4, 2)
    summary = text_crawl.words().summary
    assert (summary.words, summary.pages, summary.copies) == (total.total(), 13, 1)


def test_languages_and_stop_words(text_crawl):
    german = counts(text_crawl, language="de")
    assert {"der", "fluss", "straße"} <= german.keys()
    assert "the" not in german
    assert not {"der", "und"} & counts(text_crawl, language="de", stop_words=True).keys()
    assert "学习" in counts(text_crawl, language="zh")
    assert {row["language"]: row["word"] for row in text_crawl.words(1, by="language")}["en"] == "the"


def test_the_words_command(text_crawl, tmp_path):
    assert rows("words", text_crawl.path, "--top", 1)[0]["word"] == "the"
    (tmp_path / "stop.txt").write_text("# mine\r\nTeapot, FLUSS\r\n", "utf-16")
    found = rows("words", text_crawl.path, "--stop-words", "--stop-list", tmp_path / "stop.txt")
    assert {row["word"] for row in found} & {"the", "teapot", "fluss", "glaze"} == {"glaze"}


def test_hosts(tmp_path):
    with Server({"/": "<p>tea tea cup"}) as one, Server({"/": "<p>tea pot"}) as two:
        crawl = gossamer.crawl([one.url(), two.url()], tmp_path / "crawl", delay=0)
    assert counts(crawl)["tea"] == (3, 2)
    assert counts(crawl, host=two.host) == {"tea": (1, 1), "pot": (1, 1)}
    assert {(row["host"], row["count"]) for row in crawl.words(1, by="host")} == {(one.host, 2), (two.host, 1)}
    assert [row["url"] for row in crawl.search("tea", host=one.url())] == [one.url()]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("TEAPOTS", ["teapot", "mention"]),
        ("teap*", ["teapot", "mention"]),
        ("teapot -brewing", ["mention"]),
        ('"teapot first"', ["teapot"]),
        ('"first teapot"', []),
        ("glaze OR nonesuch", ["teapot"]),
        ("glaze nonesuch", []),
        ("how do I brew in a cafe?", ["teapot"]),
        ("大学", ["chinese"]),
        ("学大", []),
        ("volunteers", []),
        ("<script>", ["mention"]),
        ('title: NEAR( "', []),
    ],
)
def test_queries(text_crawl, query, expected):
    assert names(text_crawl.search(query)) == expected


def test_snippets_show_the_match(text_crawl):
    for query, match in (("somebody", "Somebody"), ("北京", "北京")):
        [row] = rows("search", text_crawl.path, query)
        assert [row["snippet"][start:end] for start, end in row["matches"]] == [match]
        assert len(row["snippet"]) < 230
    assert "No page matches" in run("search", text_crawl.path, "--", "-nonesuch").stderr


def test_paging_and_aliases(text_crawl):
    every = names(text_crawl.search("plain", None))
    assert sorted(every) == [f"plain{number}" for number in range(6)]
    assert names(text_crawl.search("plain", 2, offset=3)) == every[3:5]


SYNTAX = st.sampled_from(["AND", "OR", "NOT", "NEAR(", "teapot", "\ud800", "\x00", "²", "々", *"\"'*-+^:(){} \\"])


@given(st.lists(SYNTAX | st.text(max_size=4), max_size=10).map("".join))
def test_any_input_is_a_query(text_crawl, query):
    assert all(row["url"].startswith("http") for row in text_crawl.search(query))


def test_an_index_that_grew_with_the_crawl_equals_one_made_afterwards(tmp_path):
    folder = tmp_path / "crawl"
    with Server(routes()) as site:
        crawl = gossamer.crawl([site.url()], folder, delay=0, max_pages=3)
        assert len(crawl.search("volunteers")) == 2  # too few pages to tell that it is template
        gossamer.crawl([site.url()], folder, max_pages=100)
    grown = counts(crawl)
    assert crawl.search("volunteers") == []
    shutil.rmtree(folder / "derived")
    assert grown == counts(crawl)


def test_a_copy_takes_the_place_of_a_page_that_goes(tmp_path):
    links = "<nav><a href=/a>a</a> <a href=/b>b</a></nav>"
    with Server({"/": links, "/a": "<p>kumquat", "/b": "<p>kumquat"}) as site:
        crawl = gossamer.crawl([site.url()], tmp_path / "crawl", delay=0)
    assert names(crawl.search("kumquat")) == ["a"]
    with CrawlReader(crawl.path) as reader, Analyser(reader) as analyser:
        analyser.file("pages-text", ResultStore).drop(site.url("/a"))
        analyser.file("text-index", TextIndex).set_note("stamp", "stale")
    assert names(crawl.search("kumquat")) == ["b"]
    assert counts(crawl) == {"kumquat": (1, 1)}


def test_a_reader_that_does_not_refresh_sees_what_is_stored(tmp_path):
    with Server({"/": page("Home", paragraph(1), "kumquat")}) as site:
        crawl = gossamer.crawl([site.url()], tmp_path / "crawl", delay=0)
    with CrawlReader(crawl.path) as reader, Analyser(reader, refresh=False) as analyser:
        assert (list(Search(analyser, "kumquat")), len(open_index(analyser))) == ([], 0)
        assert "kumquat" in text_of(analyser, site.url()).text
        assert text_of(analyser, site.url("/absent")) is None
        crawl.search("kumquat")
        assert (len(list(Search(analyser, "kumquat"))), len(open_index(analyser))) == (1, 1)
        assert [(row["language"], row["pages"]) for row in Languages(analyser)] == [("en", 1)]
