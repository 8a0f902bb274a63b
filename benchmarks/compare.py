"""Runs gossamer, Scrapy, Crawlee and wget2 on the same sites, and checks that they got the same pages."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from crawls import FULL_SPEED, GOSSAMER, options, real_seeds, scratch_crawl
from measure import check, measure, table

from gossamer.testing import SyntheticWeb

RIVALS = Path(__file__).resolve().with_name("rivals")
MOST_MB = 150
VENV = Path(os.environ.get("RIVALS_VENV") or Path(tempfile.gettempdir(), "gossamer-rivals"))


@dataclass
class Sites:
    seeds: list[str]
    concurrency: int
    targets: list[tuple[str, str, float]]  # ours, a rival, and how many times as fast
    answers: dict[str, float]  # commands on gossamer's folder, and the crawls of wget2 that they may cost
    ca_file: str | None = None


@contextmanager
def real_sites(size):
    seeds = real_seeds()[: size or 4]
    targets = [("gossamer", "scrapy", 10), ("gossamer", "wget2", 0.8)]
    yield Sites(seeds, 8 * len(seeds), targets, {"audit --kind broken": 1, "corpus": 6})


@contextmanager
def broad_web(size):
    # An address for each host spares every crawler DNS, and five pages keep each within 8 requests to a host.
    plan = {"pages": 5, "tls": True, "gzip": True, "latency": 0.1, "page_size": 240_000}
    with SyntheticWeb(hosts=size or 1000, addressing="addresses", process=True, **plan) as web:
        yield Sites(web.seeds, 128, [("gossamer-1-worker", "wget2", 1.25)], {}, web.ca_file)


def rivals_python():
    python, wanted, installed = VENV / "bin/python", RIVALS / "requirements.txt", VENV / "requirements.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing Scrapy and Crawlee in {VENV}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", VENV], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", wanted], check=True)
        shutil.copy(wanted, installed)
    return python


def run_gossamer(sites, crawl, *arguments):
    trust = ["--ca-file", sites.ca_file] if sites.ca_file else []
    usage = measure(crawl.command(*FULL_SPEED, "--concurrency", sites.concurrency, *trust, *arguments))
    # The others follow no `<link>` element, so a page that only one of those names is not counted.
    linked = {*sites.seeds, *(target for source, target in crawl.edges() if source != target)}
    return usage, [url for url in crawl.pages() if url in linked]


def answer_time(crawl, line):
    command, *arguments = line.split()
    shutil.rmtree(crawl.folder / "derived", ignore_errors=True)
    return measure([GOSSAMER, command, crawl.folder, *arguments, "-o", crawl.scratch / "answer.jsonl"]).cpu


def run_script(script, sites, crawl):
    pages = crawl.scratch / "pages.txt"
    command = [rivals_python(), RIVALS / script, crawl.seeds_file, pages, str(sites.concurrency)]
    return measure(command, cwd=crawl.scratch), pages.read_text().splitlines()


def run_wget2(sites, crawl):
    if not shutil.which("wget2"):
        sys.exit("wget2 is not installed: install it, or leave it out of --crawlers")
    command = ["wget2", "--quiet", "--recursive", "--level=0", f"--max-threads={sites.concurrency}", "-i", "seeds.txt"]
    command += ["--ignore-tags=img,link,script,object,embed,form,source", "--no-hsts", "--no-hpkp", "--no-ocsp"]
    command += ["--no-tcp-fastopen", "--directory-prefix=files"]
    command += [f"--ca-certificate={sites.ca_file}"] if sites.ca_file else []
    usage = measure(command, cwd=crawl.scratch, exit_codes=(0, 8))  # 8: some link was broken
    # Its statistics lose entries when threads race, so the saved files are counted.
    files = crawl.scratch / "files"
    return usage, [f"//{path.relative_to(files)}" for path in files.rglob("*.html*") if ".html." not in path.name]


def page_key(url):
    """A name for the page that a saved file can be given too."""
    parts = urlsplit(url)
    path = parts.path + "index.html" * parts.path.endswith("/")
    return unquote(f"{parts.hostname}{path}?{parts.query}".rstrip("?"))


SCENARIOS = {"real": real_sites, "broad": broad_web}
CRAWLERS = {
    "gossamer": run_gossamer,
    "gossamer-1-worker": lambda sites, crawl: run_gossamer(sites, crawl, "--workers", 1),
    "scrapy": partial(run_script, "scrapy_crawl.py"),
    "crawlee": partial(run_script, "crawlee_crawl.py"),
    "wget2": run_wget2,
}


def compare(sites, names, repeats):
    runs, pages, answers = {name: [] for name in names}, {}, {name: [] for name in sites.answers}
    for name in names * repeats:
        with scratch_crawl(sites.seeds) as crawl:
            usage, urls = CRAWLERS[name](sites, crawl)
            for answer in answers if name == "gossamer" else ():
                answers[answer].append(answer_time(crawl, answer))
        runs[name].append(usage)
        pages[name] = set(map(page_key, urls))
    cpu = {name: statistics.median(usage.cpu for usage in runs[name]) for name in names}
    base = "scrapy" if pages.get("scrapy") else names[0]
    table(
        [
            {
                "crawler": name,
                "pages": len(pages[name]),
                "pages/s": len(pages[name]) / statistics.median(usage.wall for usage in runs[name]),
                "CPU s": cpu[name],
                "pages per CPU s": len(pages[name]) / cpu[name],
                f"times {base}": len(pages[name]) / cpu[name] / (max(len(pages[base]), 1) / cpu[base]),
                "peak MB": float(max(usage.peak("memory") for usage in runs[name])),
            }
            for name in names
        ]
    )
    reference = pages[names[0]]
    for name in names:
        for kind, urls in (("lacks", reference - pages[name]), ("adds", pages[name] - reference)):
            if urls:
                print(f"{name} {kind} {len(urls)} pages, such as {', '.join(sorted(urls)[:3])}")
    claims = {"every crawler got the same pages": reference and all(found == reference for found in pages.values())}
    for ours, rival, least in sites.targets:
        if ours in cpu and rival in cpu:
            ratio = cpu[rival] / cpu[ours]
            claims[f"{ours} is {ratio:.2f} times as fast as {rival}; at least {least}"] = ratio >= least
    if one := runs.get("gossamer-1-worker"):
        peak = max(usage.peak("memory") for usage in one)
        claims[f"one worker takes {peak:.0f} MB; at most {MOST_MB}"] = peak <= MOST_MB
    for line, times in answers.items():
        if times and "wget2" in cpu:
            seconds, most = statistics.median(times), sites.answers[line]
            crawls = seconds / cpu["wget2"]
            claims[f"`{line}` takes {seconds:.2f} s, or {crawls:.2f} of wget2's crawls; at most {most}"] = (
                crawls <= most
            )
    return claims


def main():
    given = options(
        __doc__,
        scenarios=(",".join(SCENARIOS), "which to run"),
        crawlers=(",".join(CRAWLERS), "which to run; the first one's pages are the reference"),
        size=(0, "sites or hosts; 0 is the first 4 real sites, and 1,000 hosts for the broad crawl"),
        repeats=(5, "runs of each crawler; times are medians"),
    )
    scenarios, names = given.scenarios.split(","), given.crawlers.split(",")
    if unknown := (set(scenarios) - set(SCENARIOS)) | (set(names) - set(CRAWLERS)):
        sys.exit(f"Unknown: {', '.join(unknown)}. See --help.")
    claims = {}
    for scenario in scenarios:
        with SCENARIOS[scenario](given.size) as sites:
            print(f"## {scenario}: {len(sites.seeds):,} hosts, {os.cpu_count()} cores\n", flush=True)
            claims |= {f"{scenario}: {claim}": held for claim, held in compare(sites, names, given.repeats).items()}
    check(claims)


if __name__ == "__main__":
    main()
