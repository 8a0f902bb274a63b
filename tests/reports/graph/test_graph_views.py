"""What the nodes and edges are under each option, and what is measured on them."""

import json
from collections import Counter
from urllib.parse import urlsplit

import networkx
import pytest
from graph_site import AWKWARD_PATH, LONG_PATH, page

import gossamer
from gossamer.errors import UsageError
from gossamer.testing import Server

FROM_HOME = {"/b", "/a", "/twin", "/twin-copy", "/A", AWKWARD_PATH, LONG_PATH}
CONTENT = {("/", path) for path in FROM_HOME} | {("/b", "/twin-copy"), ("/twin", "/a"), ("/twin-copy", "/a")}
EDGES = CONTENT | {(path, "/") for path in FROM_HOME}
OUTSIDE = {("/", "http://xn--bcher-kva.test/"), ("/", "http://other.test/x"), ("/b", "http://other.test/x")}


def edges(small, **options):
    found = [tuple(url.removeprefix(small.origin) for url in edge) for edge in small.crawl.graph(**options)]
    assert len(found) == len(set(found))
    return set(found)


def test_edges_join_pages_through_redirects_without_loops(small):
    assert edges(small) == EDGES


def test_external_adds_only_what_leaves_the_scope(small):
    assert edges(small, external=True) == EDGES | OUTSIDE


def test_all_targets_adds_files_and_errors(small):
    assert edges(small, all_targets=True) == EDGES | OUTSIDE | {("/", "/gone"), ("/", "/file.pdf")}
    nodes = {node["url"].removeprefix(small.origin): node for node in small.crawl.graph(all_targets=True).nodes()}
    assert (nodes["/gone"]["kind"], nodes["/gone"]["status"]) == ("http_error", 404)
    assert (nodes["http://other.test/x"]["kind"], nodes["http://other.test/x"]["in_links"]) == ("external", 2)


def test_merged_aliases_pass_their_links_to_the_original(small):
    assert edges(small, merge_aliases=True) == {tuple(url.replace("-copy", "") for url in edge) for edge in EDGES}
    assert [node["pages"] for node in small.crawl.graph(merge_aliases=True).nodes() if node["title"] == "Twin"] == [2]


def test_content_links_drop_the_menu(small):
    assert edges(small, content_links=True) == CONTENT
    assert edges(small, content_links=True, external=True) == CONTENT | OUTSIDE


def test_anchors_describe_the_same_edges(small):
    assert edges(small, anchors=True) == EDGES
    home = small.origin + "/"
    rows = {row["target"]: row for row in small.crawl.graph(anchors=True).edges() if row["source"] == home}
    assert (rows[home + "a"]["text"], rows[home + "a"]["rel"]) == ("Read A", "nofollow")
    assert rows[home + "b"]["text"] == "moved"


def test_anchors_survive_stripped_parameters(tmp_path):
    with Server({"/": page("Home", '<a href="/a?ref=x">tagged</a>'), "/a": "<title>A</title>"}) as site:
        crawl = gossamer.crawl([site.url("/")], tmp_path / "crawl", delay=0, strip_param=["ref"])
    assert [row["text"] for row in crawl.graph(anchors=True, content_links=True).edges()] == ["tagged"]


def test_shards_join_into_the_webs_own_graph(wide):
    assert sorted(wide.crawl.graph()) == sorted(wide.edges)


def test_host_edges_count_the_links_between_hosts(wide, small):
    hosts = Counter((urlsplit(source).netloc, urlsplit(target).netloc) for source, target in wide.edges)
    found = {(row["source"], row["target"]): row["weight"] for row in wide.crawl.graph(hosts=True).edges()}
    assert found == {pair: count for pair, count in hosts.items() if pair[0] != pair[1]} != {}
    assert [node["pages"] for node in wide.crawl.graph(hosts=True).nodes()] == [300] * 4
    assert edges(small, hosts=True, external=True) == {(small.host, "other.test"), (small.host, "xn--bcher-kva.test")}


@pytest.mark.parametrize(("name", "options"), [("wide", {}), ("wide", {"hosts": True}), ("small", {"external": True})])
def test_measures_equal_those_of_networkx(request, name, options):
    graph = request.getfixturevalue(name).crawl.graph(**options)
    reference = graph.to_networkx()
    rows = list(graph.rank())
    expected = networkx.pagerank(reference, tol=1e-14, max_iter=500)
    assert {row["url"]: row["pagerank"] for row in rows} == pytest.approx(expected, abs=1e-9)
    assert [row["pagerank"] for row in rows] == sorted((row["pagerank"] for row in rows), reverse=True)
    assert [reference.nodes[row["url"]]["rank"] for row in rows] == list(range(1, len(rows) + 1))
    assert {row["url"]: row["in_links"] for row in rows} == dict(reference.in_degree)
    assert {row["url"]: row["out_links"] for row in rows} == dict(reference.out_degree)
    for field, degrees in (("nodes_in", reference.in_degree), ("nodes_out", reference.out_degree)):
        assert {row["degree"]: row[field] for row in graph.degrees() if row[field]} == Counter(dict(degrees).values())
    for strong, find in ((False, networkx.weakly_connected_components), (True, networkx.strongly_connected_components)):
        sizes = [row["nodes"] for row in graph.components(strong=strong)]
        assert sizes == sorted(map(len, find(reference)), reverse=True)


def test_matrix_and_arrow_hold_the_same_edges(wide):
    graph = wide.crawl.graph()
    matrix, urls = graph.to_sparse()
    assert {(urls[source], urls[target]) for source, target in zip(*matrix.nonzero(), strict=True)} == wide.edges
    assert {tuple(row.values()) for row in graph.to_arrow().to_pylist()} == wide.edges
    assert graph.to_arrow(nodes=True)["url"].to_pylist() == urls


def test_rank_command(small, run_gossamer):
    def rows(*options):
        return [json.loads(line) for line in run_gossamer("rank", small.folder, *options).stdout.splitlines()]

    [best] = rows("--top", 1)
    assert list(best) == ["url", "pagerank", "in_links", "out_links"]
    assert (best["url"], best["in_links"], best["out_links"]) == (small.origin + "/", 7, 7)
    assert [row["nodes"] for row in rows("--components", "--strong", "--external")] == [8, 1, 1]
    assert sum(row["nodes_in"] for row in rows("--degrees")) == 8


def test_a_partial_graph_says_so(tmp_path, run_gossamer):
    with Server({"/": '<a href="/a">a</a>', "/a": "a"}) as site:
        crawl = gossamer.crawl([site.url("/")], tmp_path / "crawl", delay=0, max_pages=1)
    assert list(crawl.graph().rank()) == [{"url": site.url("/"), "pagerank": 1, "in_links": 0, "out_links": 0}]
    assert len(crawl.graph().picture().dots) == 1
    assert "still queued" in run_gossamer("graph", tmp_path / "crawl").stderr


@pytest.mark.parametrize("options", [{"hosts": True, "anchors": True}, {"host": True}])
def test_bad_options_are_named(small, options):
    with pytest.raises(UsageError, match="host"):
        small.crawl.graph(**options)
