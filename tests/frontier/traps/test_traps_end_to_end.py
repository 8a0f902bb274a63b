import json
import subprocess
import sys
from pathlib import Path

import pytest

from gossamer.testing import SyntheticWeb, demo_site

GOSSAMER = Path(sys.executable).with_name("gossamer")


def gossamer(*arguments):
    result = subprocess.run([GOSSAMER, *arguments], capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def urls(folder):
    return [json.loads(line) for line in gossamer("pages", folder, "--all", "--format", "jsonl").splitlines()]


@pytest.fixture(scope="module")
def trapped(tmp_path_factory):
    folder, faults = tmp_path_factory.mktemp("traps") / "crawl", list(REASONS)
    with SyntheticWeb(hosts=1 + len(faults), pages=20, misbehaving=1, faults=faults) as web:
        gossamer("crawl", *web.seeds, "-o", folder, "--delay", "0", "--per-host", "4")
    return web, urls(folder)


REASONS = {
    "calendar": "endless calendar or counter: /odd/?month={n}",
    "counter": "endless calendar or counter: /odd/{n}",
    "repeating-path": "repeating path segments: /odd/**",
    "facets": "facet combinations: /odd/?*&*",
    "session-ids": "session id: *visit={id}",
}


def test_a_crawl_of_traps_ends_with_every_real_page(trapped):
    web, rows = trapped
    fetched = {row["url"] for row in rows if row["outcome"] == "fetched"}
    assert {url for url in fetched if not web.is_odd(url)} == set(web.page_urls())
    assert len(fetched) < 1000


@pytest.mark.parametrize("fault", REASONS)
def test_each_trap_is_named(trapped, fault):
    web, rows = trapped
    [origin] = [web.url(host) for host in range(web.hosts) if web.fault(host) == fault]
    assert any(
        REASONS[fault] in row["reason"] for row in rows if row["outcome"] == "trap" and row["url"].startswith(origin)
    )


def test_not_trap_reverses_a_cut(tmp_path):
    with demo_site() as site:
        gossamer("crawl", site.url(), "-o", tmp_path / "crawl", "--delay", "0")
        assert "/calendar?year=2099" not in site.targets
        gossamer("crawl", "-o", tmp_path / "crawl", "--not-trap", r"re:year=20\d\d$")
    outcomes = {row["url"]: row["outcome"] for row in urls(tmp_path / "crawl")}
    assert outcomes[site.url("/calendar?year=2099")] == "fetched"
    assert outcomes[site.url("/calendar?year=2100")] == "trap"
