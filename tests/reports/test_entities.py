"""The names of a crawl: their list, their pages, their graph and their RDF."""

import io
import json

import pytest
from support import run

import gossamer
from gossamer.testing import Server

ADA, BABBAGE = "https://www.wikidata.org/entity/Q7259", "https://en.wikipedia.org/wiki/Charles_Babbage"
MARKUP = {"@type": "Article", "author": {"@type": "Person", "name": "Mary Somerville", "sameAs": ["urn:x:mary"]}}
PAGES = {
    "/engine": "<title>Lovelace on the engine</title><p>Straße für Straße æ: Ada A. Lovelace’s notes were read by "
    f"<a href={BABBAGE}>Charles Babbage</a>. Later Lovelace wrote to the Royal Astronomical Society."
    f"<script type=application/ld+json>{json.dumps(MARKUP)}</script>",
    "/letters": "<p>The Enchantress of Number wrote to Charles F. Babbage about a Punched Card, a card that is "
    "punched.<h2>Further Reading Matter</h2><nav>Jane Menu</nav>",
    "/lace": "<p>Lovelace is also a village. <span itemscope itemtype=https://schema.org/Place itemid=/places#leek>"
    "<span itemprop=name>Leek</span></span> is not far, and they grow leek there.",
    "/de": "<p>Die Liste von Dateien ist lang, und eine Liste wird von Konrad Zuse geprüft, denn Dateien sind wichtig.",
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    home = "".join(f"<a href={path}>page</a> " for path in PAGES)
    with Server({"/": home} | {path: f"<meta charset=utf-8>{html}" for path, html in PAGES.items()}) as site:
        wanted = [f"Ada Lovelace|Enchantress of Number|{ADA}", "Alan Turing"]
        return gossamer.crawl(site.url("/"), tmp_path_factory.mktemp("names") / "c", entity=wanted, delay=0)


def test_the_specs_entities_come_first_and_then_the_names_that_were_met(crawl):
    rows = list(crawl.entities())
    assert [(row["name"], row["pages"], row["mentions"]) for row in rows] == [
        ("Ada Lovelace", 2, 3),
        ("Alan Turing", 0, 0),
        ("Charles Babbage", 2, 2),
        ("Konrad Zuse", 1, 1),
        ("Leek", 1, 1),
        ("Mary Somerville", 1, 1),
        ("Royal Astronomical Society", 1, 1),
    ]
    uris = {row["name"]: row["uri"] for row in rows}
    assert (uris["Ada Lovelace"], uris["Charles Babbage"], uris["Mary Somerville"]) == (ADA, BABBAGE, "urn:x:mary")
    assert uris["Leek"].endswith("/places#leek")
    assert rows[0]["passage"].startswith("Straße für Straße æ: Ada A. Lovelace’s notes")


@pytest.mark.parametrize("name", ["ada lovelace", "Enchantress of Number", ADA])
def test_a_name_gives_its_pages_and_passages(crawl, name):
    first, second = crawl.entities(name)
    assert (first["url"].rpartition("/")[2], first["mentions"]) == ("engine", 2)
    assert second["passages"][0].startswith("The Enchantress of Number wrote")


def test_any_name_can_be_asked_for_on_the_command_line(crawl):
    (line,) = run("entities", crawl.path, "punched card").stdout.splitlines()
    assert json.loads(line)["url"].endswith("/letters")
    assert "empty" in run("entities", crawl.path, " ", code=2).stderr


def test_initials_join_a_name_only_if_they_fit_just_one(tmp_path):
    pages = {
        "/": "<p>With John Okafor, Jane Okafor and Paul Nwosu. <a href=/b>more</a>",
        "/b": "<p>J. Okafor, P. Nwosu",
    }
    with Server(pages) as site:
        counts = {row["name"]: row["pages"] for row in gossamer.crawl(site.url("/"), tmp_path, delay=0).entities()}
    assert (counts["John Okafor"], counts["Jane Okafor"], counts["Paul Nwosu"]) == (1, 1, 2)
    assert "J. Okafor" in counts


def test_who_appears_with_whom(crawl):
    networkx = pytest.importorskip("networkx")
    graph, file = crawl.graph(entities=True), io.BytesIO()
    graph.write(file, "graphml")
    read = networkx.parse_graphml(file.getvalue())
    assert not read.is_directed()
    assert read["Charles Babbage"]["Ada Lovelace"]["weight"] == 2
    assert read.nodes["Ada Lovelace"]["uri"] == ADA
    assert not read["Konrad Zuse"]
    assert read.number_of_edges() == graph.edge_count == len(list(graph)) == 6
    assert networkx.utils.edges_equal(read.edges, graph.to_networkx().edges)
    assert graph.picture().caption.startswith("6 names and 6 edges")
    with pytest.raises(gossamer.UsageError):
        crawl.graph(entities=True, hosts=True)


def test_the_rdf_has_the_mentions(crawl, tmp_path):
    rdflib = pytest.importorskip("rdflib")
    crawl.export(tmp_path / "crawl.ttl")
    query = """PREFIX gs: <urn:gossamer:terms#> SELECT ?name (SUM(?count) AS ?all) WHERE {
        ?page a gs:Page ; gs:mentions ?entity . ?entity gs:name ?name .
        [] gs:page ?page ; gs:entity ?entity ; gs:count ?count } GROUP BY ?name"""
    found = {str(name): int(count) for name, count in rdflib.Graph().parse(tmp_path / "crawl.ttl").query(query)}
    assert found == {row["name"]: row["mentions"] for row in crawl.entities() if row["pages"]}
