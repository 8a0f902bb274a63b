"""Headers whose meaning depends on the line that they were sent on."""

import pytest
from support import missing

import gossamer
from gossamer.crawler.render.browser import find_chromium
from gossamer.testing import Response, Server

LINKS = "<p>Tea <a href=/behind>behind</a>"
SCRIPTED = f"<body><script>document.body.innerHTML = '{LINKS}'</script>"


def site_with(*lines, body=LINKS):
    return Server({"/": Response(200, [("X-Robots-Tag", line) for line in lines], body), "/behind": "<p>Behind"})


@pytest.mark.parametrize(
    ("lines", "followed"),
    [
        (["otherbot: nosnippet", "nofollow"], False),
        (["noarchive", "otherbot: nosnippet", "nofollow"], False),
        (["otherbot: nosnippet, nofollow"], True),
        (["noarchive", "otherbot: nosnippet, nofollow"], True),
    ],
)
def test_a_robots_name_holds_to_the_end_of_its_line(lines, followed, tmp_path):
    seen = []
    with site_with(*lines) as site:
        crawl = gossamer.crawl([site.url("/")], tmp_path / "obeying", delay=0, obey_meta_robots=True)
        assert ("/behind" in site.targets) == followed
        gossamer.crawl([site.url("/")], tmp_path / "watched", delay=0, max_pages=1, on_page=seen.append)
    assert seen[0].headers["x-robots-tag"] == ", ".join(lines)
    assert next(crawl.analyse(lambda page: page.headers).values())["x-robots-tag"] == ", ".join(lines)


def test_the_lines_are_told_apart_in_an_archive_and_an_import(tmp_path):
    with site_with("otherbot: nosnippet", "noindex, nofollow") as site:
        crawl = gossamer.crawl([site.url("/")], tmp_path / "crawl", delay=0, obey_meta_robots=True)
        gossamer.crawl([site.url("/")], tmp_path / "crawl", check_assets=True)  # reads the archived page again
        assert "/behind" not in site.targets
    imported = gossamer.import_warc(sorted((tmp_path / "crawl").rglob("*.warc.gz")), tmp_path / "imported")
    for each in (crawl, imported):
        assert [row["indexable"] for row in each.pages(facts=True)] == [False]


def test_the_lines_are_told_apart_after_rendering(tmp_path):
    if not find_chromium():
        missing("Chromium is not on the PATH")
    with site_with("otherbot: nosnippet", "nofollow", body=SCRIPTED) as site:
        crawl = gossamer.crawl([site.url("/")], tmp_path, delay=0, obey_meta_robots=True, render="always")
        assert "/behind" not in site.targets
    assert next(crawl.analyse(lambda page: page.links).values()) == [site.url("/behind")]
