"""A result can be read at any time, shows the crawl as it stood, and leaves no file open."""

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
    root = tmp_path_factory.mktemp("snapshots")
    site.routes["/"] = "<p>Coffee"
    gossamer.crawl(site.url("/"), root / "other", delay=0)
    site.routes["/"] = PAGES["/"]
    return gossamer.crawl(site.url("/"), root / "tea", delay=0, shards=2, workers=1)


@pytest.fixture
def open_files(crawl):
    """Those of the crawls, with the collector off."""
    gc.disable()
    root = os.path.realpath(crawl.path.parent)
    yield lambda: [file.path for file in psutil.Process().open_files() if file.path.startswith(root)]
    gc.enable()


@pytest.mark.parametrize("ask", RESULTS.values(), ids=RESULTS)
def test_thirty_results_hold_no_more_than_one_and_nothing_once_dropped(crawl, open_files, ask):
    result = ask(crawl)
    assert list(result) == list(result) != []
    held = open_files()
    assert not [path for path in held if "derived" in path]
    others = [ask(crawl) for _ in range(30)]
    assert all(map(list, others)) and len(open_files()) <= len(held) + 2  # SQLite keeps a closed file for reuse
    del result, others
    assert open_files() == []


@pytest.mark.parametrize("ask", STREAMS.values(), ids=STREAMS)
def test_rows_hold_files_only_until_they_end_or_are_dropped(crawl, open_files, ask):
    dropped = ask(crawl)
    first = next(dropped)
    assert open_files()
    del dropped
    assert open_files() == []
    kept = ask(crawl)
    assert next(iter(list(kept))) == first
    assert open_files() == []


def test_calls_leave_nothing_more_open_even_if_they_fail(crawl, open_files, tmp_path):
    audit, graph = crawl.audit(), crawl.graph()
    assert audit.counts() and audit.groups() and audit.not_checked() and graph.edge_count == 3
    crawl.export(tmp_path / "x.ttl"), crawl.report(), graph.write(tmp_path / "x.graphml")
    held = sorted(set(open_files()))
    for mistake in (lambda: crawl.audit("odd"), lambda: audit.rows("odd"), lambda: graph.rank(-1)):
        with pytest.raises(gossamer.UsageError) as kept:
            mistake()
        assert sorted(set(open_files())) == held and not [path for path in held if "derived" in path], kept


def test_a_result_can_be_asked_while_it_is_being_read(crawl):
    audit = crawl.audit(baseline=list(crawl.audit("metadata")))
    assert [audit.counts()[row["kind"]] for row in audit.rows("broken_link")] == [5] * 5
    assert audit.known > 0


def test_a_result_stays_as_it_was_when_the_crawl_moves_on(site, tmp_path):
    crawl = gossamer.crawl(site.url("/"), tmp_path, delay=0, max_pages=2)
    graph, audit = crawl.graph(), crawl.audit("metadata")
    assert (graph.node_count, len({row["page"] for row in audit})) == (2, 2)
    gossamer.crawl((), tmp_path, max_pages=4)
    assert (graph.node_count, len(list(graph)), len({row["page"] for row in audit})) == (2, 1, 2)
    assert crawl.graph().node_count == 4
