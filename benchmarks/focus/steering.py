"""How long a running crawl takes to act on a new topic when many URLs are queued."""

import os
import random
import subprocess
import time
from itertools import product

import psutil
from crawls import options, scratch_crawl
from measure import check, table

import gossamer
from gossamer.testing import Server

LINKS_PER_PAGE = 100
WORDS = ["".join(parts) for parts in product("bdfgklmnprstvz", "aeiou", "bdgklmnrst", "aeiou", "lnrst")]


class Site:
    """Hubs on gardening hold links to pages with random names. Only the very last link is about sailing."""

    def __init__(self, size):
        self.hubs = size // LINKS_PER_PAGE
        self.answered = 0
        self.needle_at = None

    def __call__(self, request):
        if request.target == "/":
            return "".join(f'<li><a href="/hub/{hub}">gardening {hub}</a>' for hub in range(self.hubs))
        if request.target.startswith("/hub/"):
            self.answered += 1
            return self.hub(int(request.target[5:]))
        if request.target == "/leaf/needle":
            self.needle_at = self.needle_at or time.monotonic()
        time.sleep(0.05)
        return f"<title>A leaf</title><p>{request.target}"

    def hub(self, number):
        chance = random.Random(number)

        def words(count):
            return " ".join(chance.sample(WORDS, count))

        items = [
            f'<li><a href="/leaf/{words(3).replace(" ", "-")}">{words(3)}</a> {words(10)}'
            for _ in range(LINKS_PER_PAGE)
        ]
        needle = '<li><a href="/leaf/needle">sailing</a>' if number == self.hubs - 1 else ""
        return f"<title>List {number}</title><ul>{''.join(items)}{needle}</ul>"


def main():
    given = options(
        __doc__,
        size=(100_000, "queued URLs"),
        model=("none", "none, a folder or a name on the hub"),
        start=("topic", "topic, or plain for a crawl that begins with no preferences"),
    )
    os.environ["GOSSAMER_MODEL"] = given.model
    site = Site(given.size)
    with Server({}, fallback=site) as server, scratch_crawl([server.url("/")]) as crawl:
        focus = ("--topic", "gardening") if given.start == "topic" else ()
        command = crawl.command(*focus, "--delay", 0, "--workers", 1, "--not-trap", ".")
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as running:
            try:
                while site.answered < site.hubs and running.poll() is None:
                    time.sleep(0.2)
                time.sleep(3)
                queued, process = crawl.status()["queued"], psutil.Process(running.pid)
                assert site.needle_at is None, "the crawl met the page on sailing before it was steered"
                cpu, started = sum(process.cpu_times()[:2]), time.monotonic()
                gossamer.open(crawl.folder).steer(topic=["sailing"])
                while site.needle_at is None and running.poll() is None:
                    time.sleep(0.02)
                cpu = sum(process.cpu_times()[:2]) - cpu
            finally:
                running.kill()
    seconds = site.needle_at - started
    table([{"queued": queued, "seconds until the one fitting URL is requested": seconds, "CPU seconds": cpu}])
    check({"the queue is rescored within five seconds": seconds <= 5})


if __name__ == "__main__":
    main()
