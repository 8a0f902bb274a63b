"""A view neither blames a site for the crawler's guesses nor passes off a part as the whole."""

import io

import pytest
from faults import article
from openpyxl import load_workbook
from support import eventually

import gossamer
from gossamer.cockpit.plain_words import in_plain_words
from gossamer.testing import Server


def shown(service, path):
    return service.ask("GET", f"/crawls/{path}").body.decode()


def test_a_guess_at_a_sitemap_is_no_failure(service):
    for name, links, failed in (("sound", (), 0), ("broken", ("/gone",), 1)):
        with Server({"/": article("home", *links)}) as site:
            crawl = gossamer.crawl(site.url(), service.root / name, delay=0, sitemaps=True)
        guesses, overview = crawl.status().outcomes["http_error"] - failed, shown(service, name)
        assert f"fetched, {failed} failed, {guesses} guessed in vain" in overview
        assert ("Retry failures" in overview) == bool(failed)


def test_a_part_is_called_a_part(service):
    with Server({"/": article("home", "/a"), "/a": article("a")}) as site:
        gossamer.crawl(site.url(), service.root / "part", delay=0, max_pages=1)
    assert "The crawl has 1 page, and is <a" in shown(service, "part/downloads")
    assert "Fetch more" in shown(service, "part") and "Fetch the rest" not in shown(service, "part")
    audit = eventually(lambda: "Not checked" in (view := shown(service, "part/audit")) and view, 120)
    assert audit.count("URL still queued") == 1


def test_a_file_says_in_plain_words_what_it_lacks(service, tea):
    book = load_workbook(io.BytesIO(service.ask("GET", "/crawls/tea/posts?download=xlsx").body))
    notes = " ".join(note for (note,) in book["Notes"].values)
    assert "“Keywords”" in notes and "--" not in notes


@pytest.mark.parametrize(
    ("said", "plain"),
    [
        (
            "It is empty. `gossamer status` says why.",
            "It is empty. “Overview” says why.",
        ),
        ("Give a browser's --cookies.", "Give a browser's “cookies” (command line only)."),
        ("It is damaged. Run `gossamer verify --repair`.", "It is damaged. Run `gossamer verify --repair`."),
    ],
)
def test_a_command_is_named_only_where_no_view_helps(said, plain):
    assert in_plain_words(said) == plain
