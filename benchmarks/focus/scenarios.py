"""Focus across hosts, by language, and after a change of topic; and what scoring costs."""

import re
from urllib.parse import urlsplit

from crawls import options, real_seeds, scratch_crawl
from focus._sites import MODEL, SHARE
from measure import check, measure, table

import gossamer
from gossamer.page.page import Page

NO_DELAY = ("--delay", 0)
SOUND = re.compile(r"/javax/sound/|:\d+/sound/")


def mentions(body, word):
    return Page("http://site.test/", body).text.lower().count(word)


def across_hosts(env):
    """A page is about MIDI or sound if its site files it under sound, or it says MIDI five times."""
    with scratch_crawl(real_seeds()) as crawl:
        measure(crawl.command("--topic", "MIDI", "--max-pages", 100, *NO_DELAY), env=env)
        stored = gossamer.open(crawl.folder)
        return sum(bool(SOUND.search(url)) or mentions(stored.body(url), "midi") >= 5 for url in crawl.pages())


def steered(env, *first_focus):
    with scratch_crawl(real_seeds()[1:2]) as crawl:
        measure(crawl.command(*first_focus, "--max-pages", 50, *NO_DELAY), env=env)
        measure(crawl.command("--topic", "vacuum", "--max-pages", 80), env=env)
        stored = gossamer.open(crawl.folder)
        return sum(mentions(stored.body(url), "vacuum") >= 5 for url in crawl.pages()[50:])


def by_language(env):
    origin = "http://" + urlsplit(real_seeds()[6]).netloc
    indexes = sorted((SHARE / "doc/debian-handbook/html").glob("*/index.html"))
    with scratch_crawl([f"{origin}/{index.parent.name}/index.html" for index in indexes]) as crawl:
        measure(crawl.command("--language", "de=1", "--language", "*=0.1", "--max-pages", 150, *NO_DELAY), env=env)
        return sum("/de-DE/" in url for url in crawl.pages())


def cpu_per_page(seeds, rounds, *ways):
    """In milliseconds for each model and list of options, without start-up; the least of some runs, taken in turns."""

    def seconds(model, *arguments):
        with scratch_crawl(seeds) as crawl:
            command = crawl.command(*arguments, *NO_DELAY, "--per-host", 4, "--workers", 1)
            return measure(command, env={"GOSSAMER_MODEL": model}).cpu, crawl.status()["pages"]

    for way, runs in zip(
        ways, zip(*([seconds(*way) for way in ways] for _ in range(rounds)), strict=True), strict=True
    ):
        whole, pages = min(runs)
        yield 1000 * (whole - seconds(*way, "--max-pages", 1)[0]) / pages


def main():
    given = options(
        __doc__,
        model=("none", "for the pages: none, a folder or a name on the hub"),
        part=("all", "pages, cost or all"),
        rounds=(5, "runs for each cost"),
    )
    env, claims = {"GOSSAMER_MODEL": given.model}, {}
    if given.part != "cost":
        found = [
            ("MIDI or sound, of 100 pages from ten sites", across_hosts(env), 50),
            ("vacuum, of the 30 pages after replication", steered(env, "--topic", "replication"), 10),
            ("vacuum, of the 30 pages after no preferences", steered(env), 10),
            ("German, of 150 pages from 26 translations", by_language(env), 100),
        ]
        table([{"pages on": name, "found": count, "target": target} for name, count, target in found])
        claims |= {name: count >= target for name, count, target in found}
    if given.part != "pages":
        topic = ("--topic", "replication")
        plain, words, model = cpu_per_page(real_seeds()[:4], given.rounds, ["none"], ["none", *topic], [MODEL, *topic])
        table([{"CPU ms a page": plain, "by words": words, "ratio": words / plain, "with the model": model}])
        claims["scoring without the model at most doubles the CPU time of a page"] = words <= 2 * plain
        claims["the model adds at most 10 ms"] = model <= words + 10
    check(claims)


if __name__ == "__main__":
    main()
