"""A result holds no file while nobody reads it, and can be read at any time."""

import gc
import os

import psutil
import pytest

import gossamer
from gossamer.testing import Server

PAGES = {
    f"/{n or ''}": f"<title>{n}</title><p>Tea number {n}.<a href=/{n + 1}>next</a><a href=/gone>x</a>" for n in range(4)
}
RESULTS = {
    "audit": lambda crawl: crawl.audit(),
    "audit with a baseline": lambda crawl: crawl.audit(baseline=iter(list(crawl.audit("broken")))),
    "graph": lambda crawl: crawl.graph(),
    "graph with anchors": lambda crawl: crawl.graph(anchors=True),
    "analyse": lambda crawl: crawl.analyse("facts"),
    "diff": lambda crawl: crawl.diff(crawl.path.with_name("other")),
    "rank": lambda crawl: crawl.rank(),
    "search": lambda crawl: crawl.search("tea"),
}
STREAMS = {
    "pages": lambda crawl: crawl.pages(facts=True),
    "corpus": lambda crawl: crawl.corpus(),
    "words": lambda crawl: crawl.words(),
    "extract": lambda crawl: crawl.extract({"title": "title"}),
    "audit rows": lambda crawl: crawl.audit().rows("broken_link"),
    "graph edges": lambda crawl: crawl.graph(anchors=True).edges(),
    "values": lambda crawl: crawl.analyse("facts").values(),
}


@pytest.fixture(scope="module")
def site():
    with Server(PAGES) as server:
        yield server


@pytest.fixture(scope="module")
def crawl(site, tmp_path_factory):
    root = tmp_path_factory.mktemp("reopening")
    with Server({"/": "<p>Coffee"}) as other:
        gossamer.crawl(other.url("/"), root / "other", delay=0)
    return gossamer.crawl(site.url("/"), root / "tea", delay=0, shards=2, workers=1)


@pytest.fixture
def open_files(crawl):
    """Those of the crawls, with the collector off."""
    gc.disable()
    root = os.path.realpath(crawl.path.parent)
    yield lambda: [file.path for file in psutil.Process().open_files() if file.path.startswith(root)]
    gc.enable()


@pytest.mark.parametrize("ask", RESULTS.values(), ids=RESULTS)
def test_a_kept_result_holds_no_file_and_can_be_read_twice(crawl, open_files, ask):
    result = ask(crawl)
    assert open_files() == []
    assert list(result) == list(result) != []
    assert open_files() == []


@pytest.mark.parametrize("ask", STREAMS.values(), ids=STREAMS)
def test_rows_hold_files_only_from_the_first_until_they_end_or_are_dropped(crawl, open_files, ask):
    kept, dropped = ask(crawl), ask(crawl)
    assert open_files() == []
    first = next(dropped)
    assert open_files()
    del dropped
    assert open_files() == []
    assert next(iter(list(kept))) == first
    assert open_files() == []


def test_calls_leave_nothing_open_even_if_they_fail(crawl, open_files, tmp_path):
    audit, graph = crawl.audit(), crawl.graph()
    assert audit.counts() and audit.groups() and audit.not_checked() and graph.edge_count == 3
    crawl.export(tmp_path / "x.ttl"), crawl.report(), graph.write(tmp_path / "x.graphml")
    for mistake in (lambda: crawl.audit("odd"), lambda: audit.rows("odd"), lambda: graph.rank(-1)):
        with pytest.raises(gossamer.UsageError) as kept:
            mistake()
        assert open_files() == [], kept


def test_a_result_can_be_asked_while_it_is_being_read(crawl):
    audit = crawl.audit(baseline=list(crawl.audit("metadata")))
    assert [audit.counts()[row["kind"]] for row in audit.rows("broken_link")] == [5] * 5
    assert audit.known > 0


def test_a_result_follows_a_crawl_that_has_moved_on(site, tmp_path):
    crawl = gossamer.crawl(site.url("/"), tmp_path, delay=0, max_pages=2)
    graph, audit = crawl.graph(), crawl.audit("metadata")
    assert (graph.node_count, len({row["page"] for row in audit})) == (2, 2)
    gossamer.crawl((), tmp_path, max_pages=4)
    assert (graph.node_count, len(list(graph)), len({row["page"] for row in audit})) == (4, 3, 4)
