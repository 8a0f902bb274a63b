"""One Page, the same in a callback and in an analysis."""

import dataclasses
import pickle

import pytest
from support import ROOT

import gossamer
from gossamer.page.layout import walk
from gossamer.page.page import Page
from gossamer.testing import Response, Server
from gossamer.web import parsing

TEA = """<title>Thé</title><nav><a href=/>Home</a></nav><p>Café noir <a href=/more>more</a>
<a href=/pot rel=nofollow hidden>pot</a>""".encode("cp1252")
MEMBERS = "url requested_url depth status content_type sha1 truncated body html title links followed text words"


def members(page):
    found = {name: getattr(page, name) for name in MEMBERS.split()}
    return found | {"navigation": [region.tag for region in page.navigation], "inside": page.links_in("p")}


@pytest.fixture
def crawled(tmp_path):
    """The crawl, the site's address, and each page as the callback got it."""
    routes = {
        "/": "<a href=/old>tea</a>",
        "/old": Response(301, {"Location": "/older"}),
        "/older": Response(301, {"Location": "/tea"}),
        "/tea": Response(200, {"Content-Type": "text/html; charset=windows-1252"}, TEA),
        "/more": "<p>More",
    }
    seen = []
    with Server(routes) as site:
        crawl = gossamer.crawl([site.url("/")], tmp_path / "crawl", delay=0, on_page=seen.append)
    return crawl, site.url("/"), seen


def analysed(crawl, **run):
    return sorted(crawl.analyse(members, **run).values(), key=lambda page: page["depth"])


def test_a_callback_and_an_analysis_see_the_same(crawled):
    crawl, home, seen = crawled
    tea = members(seen[1])
    assert (tea["url"], tea["requested_url"], tea["depth"], tea["title"]) == (f"{home}tea", f"{home}old", 1, "Thé")
    assert (tea["links"], tea["followed"]) == ([home, f"{home}more", f"{home}pot"], [home, f"{home}more"])
    assert (tea["navigation"], tea["words"][:2]) == (["nav"], ["Café".encode(), b"noir"])
    assert tea["text"].split()[:2] == ["Home", "Café"]
    assert analysed(crawl) == list(map(members, seen))


def test_so_does_a_clusters_worker(crawled, tmp_path, monkeypatch):
    crawl, _, seen = crawled
    monkeypatch.syspath_prepend(ROOT / "tests/cluster")
    from cluster_servers import Cluster

    with Cluster(tmp_path / "dask", workers=1) as cluster:
        done = crawl.analyse(lambda p: [p.depth, p.requested_url, p.title, p.followed], cluster=cluster.address)
    assert sorted(done.values()) == [[p.depth, p.requested_url, p.title, p.followed] for p in seen]


def test_each_layer_is_made_once_and_only_if_used(crawled, monkeypatch):
    crawl, _, seen = crawled
    calls = []
    for module, name in ((parsing, "parse"), (walk, "lay_out")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real, name=name, **k: calls.append(name) or real(*a, **k))
    members(seen[1])
    assert len(list(crawl.analyse(lambda page: [page.title, page.depth, page.requested_url], workers=1))) == 3
    assert calls == []
    assert not crawl.analyse(members, "text", "fast_text", "facts", "language", workers=1).failures
    assert calls == ["parse", "lay_out"] * 3


def test_a_page_is_a_frozen_dataclass_with_lists_of_its_own(crawled):
    _, home, (_, page, _) = crawled
    assert repr(page) == f"Page(url='{home}tea', requested_url='{home}old', status=200, depth=1, title='Thé')"
    with pytest.raises(dataclasses.FrozenInstanceError):
        page.title = "Coffee"
    page.links.remove(home)
    assert (home in page.links, home in page.followed) == (False, True)
    other = dataclasses.replace(page, title="Coffee")
    assert (other.title, other.links, other.depth, other.document) == ("Coffee", page.links, 1, page.document)
    assert dataclasses.asdict(page)["links"] == page.links


def test_a_page_can_be_pickled_with_some_layers_made(crawled):
    _, home, (_, page, _) = crawled
    page.links.remove(home)
    assert page.navigation
    assert members(pickle.loads(pickle.dumps(page))) == members(page)


def test_a_page_needs_only_a_url_and_a_body():
    page = Page("http://site.test/a/", b"<title>T</title><a href=b>b</a>")
    assert (page.requested_url, page.title, page.followed) == (page.url, "T", ["http://site.test/a/b"])
