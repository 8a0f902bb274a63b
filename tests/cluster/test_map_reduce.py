import os
from collections import Counter

import pytest
from cluster_checks import NAMES, linked_web
from support import rows, run

import gossamer
from gossamer.testing import Server

JOB = """
from urllib.parse import urlsplit
from gossamer.spec import load_crawl_specification

def by_host(page, context):
    yield urlsplit(page.url).hostname, page.url in load_crawl_specification(context=context).get_seed_urls()

def tell(host, seeds, context):
    return {"pages": len(seeds), "seeds": sum(seeds), "spec": load_crawl_specification(context=context).id}
"""


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with linked_web(hosts=3, pages=110) as web:
        return gossamer.crawl(web.seeds, tmp_path_factory.mktemp("local") / "crawl", delay=0, **NAMES)


def test_analyses_run_on_the_workers_from_shared_storage(cluster, place):
    with linked_web(hosts=2, pages=15, cross_links=0, gzip=True) as web:
        crawl = gossamer.crawl(web.seeds, place, cluster=cluster.address, delay=0, **NAMES)
    done = crawl.analyse(lambda page: {"size": len(page.body), "process": os.getpid()}, cluster=cluster.address)
    assert {row["url"]: row["size"] for row in done} == {url: len(crawl.body(url)) for url in web.page_urls()}
    assert {row["process"] for row in done} <= {process.pid for process in cluster.workers.values()}
    assert "Read 30 of 30" in run("analyse", place, "audit", "--cluster", cluster.address).stderr
    assert "Read 0 of 30" in run("analyse", place, "audit").stderr
    assert not list(crawl.path.rglob("*.warc.gz"))


def test_a_revisit_record_is_read_from_its_original(cluster, tmp_path):
    with Server({"/": "<a href=/a>a</a><a href=/b>b</a>", "/a": "<p>twin", "/b": "<p>twin"}) as site:
        crawl = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0)
    assert list(crawl.analyse(lambda page: page.text, cluster=cluster.address).values()).count("twin") == 2


def test_map_and_reduce_give_the_same_here_and_on_the_cluster(cluster, local, tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    job = ("analyse", local.path, "--map", f"{tmp_path}/job.py:by_host", "--reduce", f"{tmp_path}/job.py:tell")
    told = {"pages": 110, "seeds": 1, "spec": local.spec.id}
    expected = [{"key": f"site{host}.test", "value": told} for host in range(3)]
    assert rows(*job) == rows(*job, "--cluster", cluster.address) == expected


def test_both_steps_run_on_the_workers(cluster, local):
    results = local.map_reduce(
        lambda page, context: [(("all", 1), os.getpid())],
        lambda key, processes, context: {*processes, os.getpid()},
        cluster=cluster.address,
    )
    assert dict(results) == {("all", 1): {process.pid for process in cluster.workers.values()}}


def test_word_counts_match_a_plain_loop(local):
    expected = Counter(word for text in local.analyse(lambda page: page.text).values() for word in text.split())
    counts = local.map_reduce(lambda page, _: Counter(page.text.split()).items(), lambda word, counts, _: sum(counts))
    assert dict(counts) == expected


@pytest.mark.parametrize(
    ("mapper", "reducer", "problem"),
    [
        (lambda page, context: 1 / 0, lambda key, values, context: 0, "site.*ZeroDivisionError"),
        (lambda page, context: ["word"], lambda key, values, context: 0, r"\(key, value\) pairs"),
        (lambda page, context: [("k", 1)], lambda key, values, context: 1 / 0, "key 'k': ZeroDivisionError"),
        (lambda page: [], lambda key, values, context: 0, r"takes \(page, context\)"),
        (lambda page, context: [], "sum", "not a reduce function"),
    ],
)
def test_a_faulty_function_is_named(local, mapper, reducer, problem):
    with pytest.raises(gossamer.GossamerError, match=problem):
        list(local.map_reduce(mapper, reducer, workers=1))
