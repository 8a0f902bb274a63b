import subprocess
import sys
from collections import Counter

import pytest
from blogs import page
from support import ROOT

from gossamer.testing import Response, Server, SyntheticWeb


@pytest.fixture
def example(tmp_path):
    def running(name, seed, *more):
        command = [sys.executable, ROOT / "examples" / name, seed, tmp_path / "out", *more]
        return [line.split("\t") for line in subprocess.check_output(command, encoding="utf-8").splitlines()]

    return running


def test_social_graph(example):
    def member(*friends):
        return page("/help", "/m/ada") + "".join(f'<a rel="met friend" href="{name}#top">x</a>' for name in friends)

    routes = {"/m/ada": member("bob", "cy"), "/m/bob": member("cyrus"), "/m/cyrus": member("ada")}
    with Server(routes | {"/m/cy": Response(301, {"Location": "cyrus"})}) as site:
        edges = example("social_graph.py", site.url("/m/ada"), "a[rel~=friend]")
        names = sorted(" ".join(url.rpartition("/")[2] for url in edge) for edge in edges)
        assert names == ["ada bob", "ada cyrus", "bob cyrus", "cyrus ada"]
        assert "/help" not in site.targets


def test_counting_jpegs_and_a_custom_analysis_share_one_visit(example):
    with Server({"/": page("/b") + "<img src=1.jpg alt=One><img src=2.JPEG><img src=3.png>", "/b": page()}) as site:
        assert example("count_jpegs.py", site.url()) == [["2", site.url()], ["0", site.url("/b")]]
        assert example("custom_analysis.py", site.url()) == [[site.url(), "2.JPEG", "3.png"]]
        assert Counter(site.targets) == {"/robots.txt": 1, "/": 1, "/b": 1}


def test_word_count(example):
    with SyntheticWeb(pages=2) as web:
        counts = {word: int(count) for count, word in example("word_count.py", web.seeds[0])}
    assert len(counts) == 20 and "the" in counts
    assert list(counts.values()) == sorted(counts.values(), reverse=True)
