"""A crawl without a network: a site is a function from a target to its text and hrefs, or None for a 404."""

import random
from collections import Counter, deque
from dataclasses import dataclass, field
from types import SimpleNamespace
from urllib.parse import urljoin

from gossamer.frontier.traps.watch import TrapWatch

ORIGIN = "http://site.test"
ORDERS = ("breadth", "depth", "random")


@dataclass
class Result:
    watch: TrapWatch
    pages: list[str] = field(default_factory=list)
    traps: Counter = field(default_factory=Counter)


def crawl(site, order="breadth", limit=20_000, reload=False):
    result, queue, seen, bodies = Result(TrapWatch(None)), deque([ORIGIN + "/"]), {ORIGIN + "/"}, set()
    chance = random.Random(1)

    def allowed(url):
        if trap := result.watch.verdict(url):
            result.traps[trap] += 1
        return not trap

    while queue:
        if order == "random":
            queue.rotate(chance.randrange(len(queue)))
        url = queue.pop() if order == "depth" else queue.popleft()
        if not allowed(url) or (page := site(url.removeprefix(ORIGIN))) is None:
            continue
        links = "".join(f'<a href="{href}">link</a>' for href in page[1])
        body = f"<!doctype html><title>A site</title><nav>Home, news and help</nav><p>{page[0]}</p>{links}".encode()
        reading = SimpleNamespace(links=list(dict.fromkeys(urljoin(url, href) for href in page[1])))
        new = [link for link in reading.links if link not in seen and link.startswith(ORIGIN)]
        seen.update(new)
        result.watch.observe(url, body, reading, body in bodies, new)
        bodies.add(body)
        result.pages.append(url.removeprefix(ORIGIN))
        assert len(result.pages) <= limit, f"still going at {url}; cut so far: {result.traps}"
        if reload:
            result.watch = TrapWatch(result.watch.state())
        queue.extend(filter(allowed, new))
    return result
