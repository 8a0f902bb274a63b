"""What a seed's redirect brings into scope."""

import pytest
from faults import article
from visiting import moved, paths, robots

from gossamer.testing import Server

EVERYTHING = ["/docs/", "/docs/a", "/docs-old/", "/blog/", "/en/home", "/potter", "/potter/jugs", "/potters"]
LOCAL = {"resolve": "*.test:127.0.0.1", "allow_private": True}


def site_with(routes):
    return Server({"/robots.txt": robots(), **routes}, fallback=lambda request: article(request.target, *EVERYTHING))


def test_a_folder_without_its_slash_means_that_folder(visit):
    with site_with({"/docs": moved("/docs/", 301)}) as site:
        visit(site.url("/docs"), scope="path")
    assert paths(site) == ["/docs", "/docs/", "/docs/a"]


@pytest.mark.parametrize(
    ("host", "target", "expected"),
    [
        ("big.test", "/potter", {"/potter", "/potter/jugs"}),
        ("big.test", "/docs/a.html", {"/docs/a.html", "/docs/", "/docs/a"}),
        ("big.test", "/potter/home", {"/potter/home", "/potter/jugs"}),
        ("new.test", "/en/home", set(EVERYTHING)),
        ("new.test", "/", {"/", *EVERYTHING}),
        ("shop.old.test", "/potter", set(EVERYTHING)),
    ],
)
def test_a_move_brings_in_a_site_and_a_profile_does_not(visit, host, target, expected):
    with site_with({}) as new, site_with({"/": moved(f"http://{host}:{new.port}{target}", 301)}) as old:
        gaps = visit(f"http://old.test:{old.port}/", **LOCAL).crawl.status().gaps
    assert set(paths(new)) == expected
    assert [gap.remedy for gap in gaps] == ([] if expected >= set(EVERYTHING) else [f"add --allow {host}:{new.port}"])


def test_the_remedy_brings_in_the_rest(visit):
    with site_with({}) as new, site_with({"/": moved(f"http://big.test:{new.port}/potter")}) as old:
        (gap,) = visit(f"http://old.test:{old.port}/", **LOCAL).crawl.status().gaps
        assert not visit(allow=gap.remedy.split()[-1], **LOCAL).crawl.status().gaps
    assert sorted(paths(new)) == sorted(EVERYTHING)
