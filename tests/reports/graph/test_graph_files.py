"""Each format, read back by the tools that it is meant for."""

import csv
import hashlib
import io
import json
import math
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import duckdb
import igraph
import networkx
import pytest
from graph_site import AWKWARD_PATH, SHOWN_TITLE
from support import missing

import gossamer
from gossamer.testing import Server, SyntheticWeb

SVG = "{http://www.w3.org/2000/svg}"


def test_edge_list_opens_in_networkx_and_igraph(wide, run_gossamer, tmp_path):
    path = tmp_path / "edges.tsv"
    path.write_text(run_gossamer("graph", wide.folder, "--format", "edges").stdout)
    assert set(networkx.read_edgelist(path, delimiter="\t", create_using=networkx.DiGraph).edges) == wide.edges
    assert igraph.Graph.Read_Ncol(str(path)).ecount() == len(wide.edges)


def test_graphml_opens_in_networkx_and_igraph(small, run_gossamer, tmp_path):
    run_gossamer("graph", small.folder, "--anchors", "--external", "-o", path := tmp_path / "graph.graphml")
    edges = set(small.crawl.graph(external=True))
    graph = networkx.read_graphml(path)
    assert set(graph.edges) == edges
    odd = graph.nodes[small.origin + AWKWARD_PATH]
    assert (odd["title"], odd["status"], odd["depth"]) == (SHOWN_TITLE, 200, 1)
    assert odd["size"] == len(small.routes[AWKWARD_PATH].encode())
    assert graph.edges[small.origin + "/", small.origin + "/a"] == {"text": "Read A", "rel": "nofollow"}
    other = igraph.Graph.Read_GraphML(str(path))
    assert {(edge.source_vertex["url"], edge.target_vertex["url"]) for edge in other.es} == edges
    assert other.vs["pagerank"] == pytest.approx(other.pagerank())


def test_dot_opens_in_graphviz(small, tmp_path):
    if not shutil.which("dot"):
        missing("Graphviz is not installed")
    graph = small.crawl.graph(anchors=True)
    graph.write(path := tmp_path / "graph.dot")
    done = subprocess.run(["dot", "-Tjson", path], capture_output=True, check=True)
    assert done.stderr == b""
    drawing = json.loads(done.stdout)
    names = [node["name"] for node in drawing["objects"]]
    assert {(names[edge["tail"]], names[edge["head"]]) for edge in drawing["edges"]} == set(graph)
    assert len(names) == graph.node_count
    odd = drawing["objects"][names.index(small.origin + AWKWARD_PATH)]
    assert [step["text"] for step in odd["_ldraw_"] if "text" in step] == [SHOWN_TITLE[:59].rstrip() + "…"]


def test_parquet_opens_in_duckdb(wide, run_gossamer, tmp_path):
    run_gossamer("graph", wide.folder, "-o", tmp_path / "edges.parquet")
    run_gossamer("graph", wide.folder, "--nodes", "-o", tmp_path / "nodes.parquet")
    assert set(duckdb.read_parquet(str(tmp_path / "edges.parquet")).fetchall()) == wide.edges
    assert duckdb.read_parquet(str(tmp_path / "nodes.parquet")).sum("pagerank").fetchall()[0][0] == pytest.approx(1)


def test_link_text_stays_one_harmless_cell(small, run_gossamer):
    listed = run_gossamer("graph", small.folder, "--anchors", "--format", "edges").stdout
    assert {line.count("\t") for line in listed.splitlines()} == {3}
    assert "\x1b" not in listed
    rows = csv.DictReader(io.StringIO(run_gossamer("graph", small.folder, "--anchors", "--format", "csv").stdout))
    assert [row["text"][:5] for row in rows if row["target"].endswith(AWKWARD_PATH)] == ["'=1+1"]


def test_pcrawler_blocks(small, run_gossamer):
    output = run_gossamer("graph", small.folder, "--format", "pcrawler").stdout
    heads = re.findall(r"^\*  (\d+):(\d+):\d{4}-\d\d-\d\d/\d\d:\d\d:\d\d (\S+)$", output, re.MULTILINE)
    assert [int(number) for number, _, _ in heads] == list(range(1, 9))
    assert output.count("\n#  ") == 1
    body, site = small.routes["/b"].encode(), small.origin
    assert (str(len(body)), f"{site}/old") in [head[1:] for head in heads]
    lines = [f"{site}/old", f"#  {site}/b", hashlib.sha1(body).hexdigest(), f"{site}/", f"{site}/twin-copy"]
    assert "\n".join([*lines, "http://other.test/x\n"]) in output


def test_a_small_graph_is_drawn_whole_and_its_text_stays_text(small, tmp_path):
    small.crawl.graph().write(path := tmp_path / "graph.svg")
    svg = ElementTree.parse(path).getroot()
    assert {link.get("href") for link in svg.iter(f"{SVG}a")} == {page["url"] for page in small.crawl.pages()}
    assert len(list(svg.iter(f"{SVG}path"))) == len({frozenset(edge) for edge in small.crawl.graph()})
    assert not list(svg.iter(f"{SVG}script"))
    assert any(SHOWN_TITLE in title.text for title in svg.iter(f"{SVG}title"))


def test_a_large_graph_is_summarised_without_losing_pages(wide):
    picture = wide.crawl.graph().picture(60)
    assert len(picture.dots) == 60
    assert sum(dot.pages for dot in picture.dots) == len(wide.pages)
    assert [(dot.url, dot.pagerank) for dot in picture.dots] == [(r["url"], r["pagerank"]) for r in wide.crawl.rank(60)]
    assert "1,200 pages" in picture.caption
    assert "60 leading" in picture.caption
    assert len(picture.legend) == 4
    for dot in picture.dots:
        assert dot.radius < dot.x < picture.width - dot.radius
        assert dot.radius < dot.y < picture.height - dot.radius
    assert all(math.dist((a.x, a.y), (b.x, b.y)) > a.radius + b.radius for a, b in combinations(picture.dots, 2))
    assert wide.crawl.graph().picture(60) == picture


def test_a_crawl_of_many_hosts_is_drawn_by_host(tmp_path):
    with SyntheticWeb(hosts=30, pages=3) as web:
        picture = gossamer.crawl(web.seeds, tmp_path / "crawl", delay=0).graph().picture(40)
    assert {f"http://{dot.url}/": dot.pages for dot in picture.dots} == dict.fromkeys(web.seeds, 3)


def test_an_unknown_suffix_is_not_guessed(small, tmp_path):
    with pytest.raises(gossamer.UsageError, match="gexf"):
        small.crawl.graph().write(tmp_path / "graph.gexf")


def test_a_crawl_without_pages_gives_empty_files(run_gossamer, tmp_path):
    with Server({}) as site:
        run_gossamer("crawl", site.url("/"), "-o", tmp_path / "crawl", "--delay=0", code=1)
    graph = gossamer.open(tmp_path / "crawl").graph()
    for name in ("g.edges", "g.pcrawler", "g.graphml", "g.dot", "g.parquet", "g.svg"):
        graph.write(tmp_path / name)
    assert len(networkx.read_graphml(tmp_path / "g.graphml")) == 0
    assert "no pages" in (tmp_path / "g.svg").read_text()
    assert [*graph.rank(), *graph.components(), *graph.degrees()] == []


@pytest.mark.parametrize("options", [("--format", "pcrawler", "--hosts"), ("--format", "dot", "--nodes")])
def test_a_refused_command_leaves_the_old_file(small, run_gossamer, tmp_path, options):
    (path := tmp_path / "kept").write_text("old")
    assert options[1] in run_gossamer("graph", small.folder, *options, "-o", path, code=2).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
