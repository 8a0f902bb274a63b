"""Damage in shared storage is found, and mended in place."""

import shutil
from pathlib import Path

import pytest
from cluster_checks import NAMES, archived
from cluster_upkeep import TwoSites, alter, contents, killed_at, largest

import gossamer


@pytest.fixture(scope="module")
def web():
    with TwoSites() as sites:
        yield sites


@pytest.fixture(scope="module")
def originals():
    return {}


@pytest.fixture
def place(web, cluster, originals, tmp_path):
    """A finished crawl, of which this machine has a mirror."""
    if not originals:
        originals["crawl"] = tmp_path / "original"
        gossamer.crawl(web.seeds, originals["crawl"], cluster=cluster.address, delay=0, shards=2, **NAMES)
    shutil.copytree(originals["crawl"], tmp_path / "shared")
    assert len(contents(tmp_path / "shared")[0]) == len(web.pages)
    return tmp_path / "shared"


DAMAGES = {
    "altered": (".warc.gz", alter),
    "missing": (".warc.gz", Path.unlink),
    "truncated": (".warc.gz", lambda path: path.write_bytes(path.read_bytes()[:-700])),
    "surplus": (".warc.gz", lambda path: path.write_bytes(path.read_bytes() + b"junk")),
    "database": ("changes", alter),
}


@pytest.mark.parametrize("kind", DAMAGES)
def test_damage_is_named_as_the_storage_has_it_and_only_that_is_queued_again(place, kind):
    (crawl := gossamer.open(place)).verify()
    before, (pattern, damage) = contents(place)[0], DAMAGES[kind]
    damage(file := largest(place, "000", pattern))
    untouched = sorted(place.glob("shards/001/segments/*"))
    found = crawl.verify()
    assert not found.ok
    assert str(file).startswith(str(place / next(each.file for each in found.findings if each.kind == kind)))
    mended = crawl.verify(repair=True)
    assert (mended.ok, mended.repaired, crawl.verify().findings) == (True, True, [])
    kept = contents(place)[0]
    assert kept.items() <= before.items()
    assert len(kept) + mended.requeued == len(before)
    assert (mended.requeued == 0) == (kind in ("surplus", "database"))
    assert sorted(place.glob("shards/001/segments/*")) == untouched


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{")])
def test_a_shard_without_its_manifest_is_rebuilt_from_its_archive(place, damage):
    before = contents(place)[0]
    for manifest in place.glob("shards/001/manifests/*"):
        damage(manifest)
    assert "manifests" in gossamer.open(place).verify().findings[0].file
    assert gossamer.open(place).verify(repair=True).ok
    assert (contents(place)[0], gossamer.open(place).verify().ok) == (before, True)


def test_a_killed_repair_is_finished_by_the_next_and_the_crawl_is_made_whole(place, cluster):
    before = contents(place)
    largest(place, "000", "mail").unlink()
    largest(place, "000", ".warc.gz").unlink()
    alter(largest(place, "001", "changes"))
    assert killed_at("shards/001/manifests", "verify", place, "--repair", spared=1)  # shard 0 is mended by then
    assert gossamer.open(place).verify(repair=True).ok
    assert not gossamer.open(place).status().complete
    assert gossamer.crawl([], place, cluster=cluster.address).status().complete
    assert contents(place) == before
    assert {archived(str(place))[url] for url in before[0]} == {1}
    assert gossamer.open(place).verify().ok
