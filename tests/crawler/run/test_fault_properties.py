"""Whatever fault comes and goes, a crawl is whole or says that it is not, and a plain resume makes it whole."""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from faults import FAULTS, MUTE_WALLS, OUTAGES, WALLS, FaultySite, cookie_file, tree
from support import GOSSAMER, eventually, run

import gossamer

AT_ONCE = 20  # the runs mostly wait


def graph_of(folder):
    crawl = gossamer.open(folder)
    return {row["url"]: row["sha1"] for row in crawl.pages()}, sorted(map(str, crawl.graph()))


def crawling(site, folder, *options):
    command = [*GOSSAMER, "crawl", site.url(), "-o", folder / "crawl", "--delay", "0", "--workers", "1"]
    command += ["--timeout", "1", "--cookies", cookie_file(folder), *options]
    return subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def kill_after(process, site, requests, seconds):
    """With some seconds more, a commit comes first."""
    moment = site.asked + requests
    eventually(lambda: site.asked >= moment or process.poll() is not None, 120)
    time.sleep(seconds)
    process.kill()
    process.wait()


def trial(folder, name, seed, kills):
    chance = random.Random(f"{name} {seed}")
    size, lanes = chance.randint(25, 45), ("--per-host", chance.choice([1, 1, 4]))
    # A mute wall that lifts before anyone could ask cannot be told from the site's own answer.
    is_mute = name in MUTE_WALLS
    start = chance.randint(8, size - 12) if is_mute else chance.randint(0, size)
    length = 10**9 if is_mute or chance.random() < 0.4 else chance.randint(1, 12)
    where = f"{name}, seed {seed}: {length} requests after {start} of {size}, {lanes}"
    folder.mkdir()
    with FaultySite(tree(size, seed)) as site:
        gossamer.crawl(site.url(), folder / "whole", delay=0, workers=1)
        whole = graph_of(folder / "whole")
        assert len(whole[0]) == size
        site.fault, site.start, site.length = FAULTS[name], site.asked + start, length
        if is_mute and kills:  # nor can one that stands from the start, as it would if a kill undid every page
            crawling(site, folder, "--max-pages", 4).wait()
            lanes += ("--max-pages", "")
        for _ in range(kills):
            kill_after(crawling(site, folder, *lanes), site, chance.randint(1, 20), chance.choice([0, 0, 1.2]))
        crawling(site, folder, *lanes).wait()
        between = gossamer.open(folder / "crawl")
        assert between.status().complete == (graph_of(between.path) == whole), where
        assert not list(between.audit("broken", workers=1)), where
        site.lift()
        run("resume", between.path, "--cookies", cookie_file(folder), "--require-complete")
    assert graph_of(between.path) == whole, where


@pytest.mark.timeout(300)
@pytest.mark.parametrize("kills", [0, 2])
def test_a_crawl_is_whole_or_says_so_and_a_resume_mends_it(tmp_path, kills):
    names = [*FAULTS][::3] if kills else FAULTS  # a trial with kills costs twice as much
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(lambda name: trial(tmp_path / name, name, kills, kills), names))


def requests_into(folder, name, lanes):
    folder.mkdir()
    with FaultySite(tree(60), FAULTS[name], start=12) as site:
        crawling(site, folder, "--per-host", lanes).wait()
    status = gossamer.open(folder / "crawl").status()
    assert not status.complete
    return len(site.requests) - site.start


@pytest.mark.timeout(300)
def test_a_site_is_soon_left_alone_once_a_wall_goes_up_or_it_only_fails(tmp_path):
    cases = [(name, lanes) for name in (*WALLS, *MUTE_WALLS, *OUTAGES) for lanes in (1, 8) if lanes == 1 or "5" in name]
    cases += [("bot check", 8), ("login redirect", 8), ("bare 403", 8)]
    with ThreadPoolExecutor(len(cases)) as pool:
        counts = list(pool.map(lambda case: requests_into(tmp_path / str(case), *case), cases))
    assert not {case: count for case, count in zip(cases, counts, strict=True) if count >= 30}
