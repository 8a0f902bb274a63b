"""A crawl without a network: a site is a function from a target to its text and hrefs, or None for a 404."""

import random
from collections import Counter, deque
from dataclasses import dataclass, field

from gossamer.frontier.traps.watch import TrapWatch
from gossamer.web.html import read_page

ORIGIN = "http://site.test"
ORDERS = ("breadth", "depth", "random")


@dataclass
class Result:
    watch: TrapWatch
    pages: list[str] = field(default_factory=list)
    traps: Counter = field(default_factory=Counter)


def crawl(site, order="breadth", limit=20_000, reload=False):
    result, queue, seen, bodies = Result(TrapWatch(None)), deque([ORIGIN + "/"]), {ORIGIN + "/"}, set()
    cut = {}
    chance = random.Random(1)

    def allowed(url):
        if trap := result.watch.verdict(url):
            cut[url] = trap
        return not trap

    while queue:
        if order == "random":
            queue.rotate(chance.randrange(len(queue)))
        url = queue.pop() if order == "depth" else queue.popleft()
        if not allowed(url) or (page := site(url.removeprefix(ORIGIN))) is None:
            continue
        links = "".join(f'<a href="{href}">link</a>' for href in page[1])
        body = f"<!doctype html><title>A site</title><nav>Home, news and help</nav><p>{page[0]}</p>{links}".encode()
        reading = read_page(body, url, "text/html; charset=utf-8")
        new = [link for link in reading.links if link not in seen and link.startswith(ORIGIN)]
        seen.update(new)
        queue.extend(filter(allowed, new))
        reprieved = result.watch.observe(url, body, reading, body in bodies, new)
        queue.extend(link for link in reprieved if cut.pop(link, None))
        bodies.add(body)
        result.pages.append(url.removeprefix(ORIGIN))
        assert len(result.pages) <= limit, f"still going at {url}; cut so far: {set(cut.values())}"
        if reload:
            result.watch = TrapWatch(result.watch.state())
    result.traps.update(cut.values())
    return result
