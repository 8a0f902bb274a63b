"""A cluster's crawl that version 1.0.0 wrote must work in every later release. Never remake it to pass."""

import hashlib
import shutil

from cluster_checks import archived
from support import ROOT

import gossamer

FIXTURES = ROOT / "tests/release/fixtures"


def test_it_is_read_as_it_is_and_then_resumed(cluster, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(FIXTURES)
    from make_version_1 import SOUTH, through, web

    shutil.unpack_archive(FIXTURES / "cluster-v1.zip", place := tmp_path / "shared")
    files, old = set(place.rglob("*")), gossamer.open(place)
    assert (old.status().pages, old.status().stop_reason) == (5, "max_pages")
    before = {row["url"]: row["sha1"] for row in old.pages()}
    assert before == {url: hashlib.sha1(old.body(url)).hexdigest() for url in before}
    assert old.verify().ok and set(place.rglob("*")) == files
    with web() as proxy:
        done = gossamer.crawl((), place, cluster=cluster.address, max_pages=100, **through(proxy))
    assert not set(proxy.targets) & set(before)
    assert {row["url"] for row in done.pages()} >= {*before, f"{SOUTH}/smoked"}
    assert (done.status().pages, done.status().stop_reason, done.verify().ok) == (7, "complete", True)
    assert {archived(str(place))[row["url"]] for row in done.pages()} == {1}
    assert len(list(place.glob("shards/*/manifests/*"))) == 3
