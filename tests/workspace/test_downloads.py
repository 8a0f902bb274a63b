import pytest
from support import run

import gossamer
from gossamer.testing import Server, demo_site
from gossamer.workspace.downloads import downloads, sections, write_download
from gossamer.workspace.root import Workspace

RELEASED = """
    report.html archive.wacz archive.warc.gz corpus.csv corpus.jsonl corpus.txt corpus.md corpus.parquet graph.graphml
    graph.tsv graph.dot graph.svg graph.pcrawler.txt graph.parquet host-graph.graphml audit.html audit.csv audit.jsonl
    audit.xml pages.csv pages.jsonl sitemap.xml urls.csv urls.jsonl rank.csv rank.jsonl words.csv words.jsonl posts.csv
    posts.jsonl hosts.csv hosts.jsonl crawl.sqlite tables.zip crawl.ttl
"""


@pytest.fixture(scope="module")
def tea(tmp_path_factory):
    with demo_site() as site:
        folder = gossamer.crawl(site.url(), tmp_path_factory.mktemp("downloads") / "tea", delay=0).path
    return Workspace(folder.parent).campaign("tea")


def test_every_released_file_is_offered_once_in_a_described_section():
    offered = [download.file for section in sections() for download in section.downloads]
    assert sorted(offered) == sorted(downloads())
    assert set(offered) >= set(RELEASED.split())
    assert all(section.about and section.downloads for section in sections())


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("urls.csv", "pages --all --format csv"),
        ("corpus.md", "corpus --format markdown"),
        ("audit.xml", "audit --format junit"),
        ("graph.pcrawler.txt", "graph --format pcrawler"),
        ("host-graph.graphml", "graph --hosts --format graphml"),
    ],
)
def test_a_download_is_what_the_command_writes(tea, tmp_path, file, command):
    name, *options = command.split()
    assert write_download(tea, file, tmp_path).read_text("utf-8") == run(name, tea.location, *options).stdout


def test_a_download_that_cannot_be_made_says_why(tmp_path):
    with Server({}) as empty:
        gossamer.crawl(empty.url(), tmp_path / "root/void", delay=0)
    with pytest.raises(gossamer.GossamerError, match=r"^The crawl has no indexable page") as failure:
        write_download(Workspace(tmp_path / "root").campaign("void"), "sitemap.xml", tmp_path)
    assert not isinstance(failure.value, gossamer.UsageError)
