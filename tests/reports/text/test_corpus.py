"""The corpus of a crawl: what is kept, what is dropped, and its formats."""

import csv
import io

import pytest
from corpus_prose import ENGLISH, GERMAN, NOTICE, page, paragraph
from support import rows, run

import gossamer
from gossamer.errors import UsageError
from gossamer.testing import Server


def by_name(found):
    return {row["url"].rpartition("/")[2]: row for row in found}


def test_rows_hold_text_metadata_and_comments(text_crawl):
    row = by_name(rows("corpus", text_crawl.path))["teapot"]
    assert row.pop("url").endswith("/teapot")
    assert row == {
        "title": "Teapot",
        "text": "Teapot\nA teapot is for brewing. Warm the teapot first, as they do in a café.\n9 euros one two",
        "language": "en",
        "words": 20,
        "date": "2020-02-03",
        "author": "A. Potter",
        "comments": "Lovely glaze, thank you.",
        "content_type": "text/html",
        "truncated": False,
    }


@pytest.mark.parametrize("fast", [False, True])
def test_the_template_and_duplicates_are_dropped_and_counted(text_crawl, fast):
    corpus = text_crawl.corpus(fast=fast)
    kept = by_name(corpus)
    assert {"plain0", "long"} <= kept.keys()
    assert not {"plain0-alias", "long-edited", "empty", ""} & kept.keys()
    assert not any(NOTICE in row["text"] for row in kept.values())
    assert +corpus.summary.dropped_pages == {"exact duplicates": 1, "near-duplicates": 1, "without text": 2}
    assert corpus.summary.dropped_words["site template"] == 14 * len(NOTICE.split())


def test_every_word_and_page_is_accounted_for_whatever_the_options(text_crawl):
    totals = set()
    for options in (
        {},
        {"language": "de"},
        {"unique_paragraphs": True, "prose_only": True, "comments": False},
        {"min_words": 30},
        {"keep_duplicates": True, "min_words": 0},
    ):
        corpus = text_crawl.corpus(**options)
        found, summary = list(corpus), corpus.summary
        assert len(found) == summary.pages
        totals.add((summary.pages + summary.dropped_pages.total(), summary.words + summary.dropped_words.total()))
    assert len(totals) == 1
    assert len(found) == len(list(text_crawl.pages()))


def test_language_filters_by_paragraph(text_crawl):
    [row] = text_crawl.corpus("de-DE")
    assert row["text"].split("\n") == ["Der Fluss und die Stadt", GERMAN, "Über die Straße fährt niemand mehr."]
    assert by_name(text_crawl.corpus("en"))["mixed"]["text"] == ENGLISH
    assert by_name(text_crawl.corpus("de,zh")).keys() == {"mixed", "chinese"}
    with pytest.raises(UsageError, match="klingon"):
        text_crawl.corpus("klingon")


def test_repeated_paragraphs_go_on_request(text_crawl):
    assert sum(ENGLISH in row["text"] for row in text_crawl.corpus()) == 2
    assert sum(ENGLISH in row["text"] for row in text_crawl.corpus(unique_paragraphs=True)) == 1


def test_a_barely_translated_page_is_not_lost_as_a_duplicate_of_the_original(tmp_path):
    english = [paragraph(number) for number in range(40)]
    pages = {"/": page("Guide", *english, "<a href=/de>de</a>"), "/de": page("Guide", *english, GERMAN)}
    with Server(pages) as site:
        crawl = gossamer.crawl([site.url()], tmp_path / "crawl", delay=0)
    assert len(list(crawl.corpus())) == 1
    assert [row["text"] for row in crawl.corpus("de")] == [GERMAN]


def test_copies_of_one_page_do_not_make_its_text_a_template(tmp_path):
    pages = {f"/{n}": f"<p>{paragraph(1, 9)}<p>Visit {n}.<nav><a href=/{(n + 1) % 8}>Next</a></nav>" for n in range(8)}
    with Server(pages) as site:
        crawl = gossamer.crawl([site.url("/0")], tmp_path / "crawl", delay=0)
    assert [row["text"] for row in crawl.corpus()] == [f"{paragraph(1, 9)}\nVisit 0."]


def test_text_and_markdown(text_crawl, tmp_path):
    done = run("corpus", text_crawl.path, "--format", "txt")
    assert len(done.stdout.strip().split("\n\n")) == 12
    assert "\x1b" not in done.stdout
    assert "from 12 of 16 pages" in done.stderr
    run("corpus", text_crawl.path, "-o", tmp_path / "corpus.md")
    markdown = (tmp_path / "corpus.md").read_text("utf-8")
    for expected in (
        'author: "A. Potter"\n---\n\n# Teapot\n',
        "```\npour(tea)\n```",
        "## Comments\n\nLovely",
        "\\<script>",
    ):
        assert expected in markdown


def test_csv_and_parquet(text_crawl, tmp_path):
    table = by_name(csv.DictReader(io.StringIO(run("corpus", text_crawl.path, "--format", "csv").stdout)))
    assert table["mention"]["title"] == "'=cmd()"
    parquet = pytest.importorskip("pyarrow.parquet")
    run("corpus", text_crawl.path, "-o", tmp_path / "corpus.parquet")
    assert parquet.read_table(tmp_path / "corpus.parquet").to_pylist() == list(text_crawl.corpus())
