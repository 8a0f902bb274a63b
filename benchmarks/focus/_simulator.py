"""Crawls a stored manual with the product's own guide. Only the queue and the network are stand-ins."""

import heapq
from collections import deque
from functools import cache
from itertools import groupby

from focus._sites import MODEL
from focus._stored import ORIGIN, StoredEncoder, StoredSite, word_vectors

from gossamer.focus.guide import Guide
from gossamer.focus.meaning import Meaning, load_encoder
from gossamer.focus.model_files import locate
from gossamer.focus.scoring import PageScore
from gossamer.spec.options import build_spec

IN_FLIGHT = 4


class Queue:
    """Best first, and among equals the first found."""

    def __init__(self):
        self.depths, self.priorities, self._numbers, self._heap = {}, {}, {}, []

    def put(self, url, priority):
        if priority != self.priorities.get(url):
            self.priorities[url] = priority
            heapq.heappush(self._heap, (-priority, self._numbers.setdefault(url, len(self._numbers)), url))

    def take(self, taken):
        while self._heap:
            priority, _, url = heapq.heappop(self._heap)
            if url not in taken and self.priorities[url] == -priority:
                return url
        return None

    def crawl(self, seed, budget, is_searching=bool):
        """Yields each URL as its page arrives. The next few are already on their way."""
        self.depths[seed], taken, flying = 0, {seed}, deque([seed])
        while flying:
            yield flying.popleft()
            most = 1 if is_searching() else IN_FLIGHT
            while len(flying) < most and len(taken) < budget and (url := self.take(taken)):
                taken.add(url)
                flying.append(url)


@cache
def _encoder():
    return load_encoder(locate(MODEL, download=True))


class Simulation:
    def __init__(self, site, preferences, judge=None, *, by_meaning=False, hashed=True):
        self.site, self._hashed, self.guide = site, hashed, Guide(build_spec(None, [ORIGIN], preferences))
        if by_meaning and "topic" in preferences:
            self.guide.scorer.subjects.meaning = Meaning(StoredEncoder(_encoder(), site), preferences["topic"])
        self.guide.start(judge=judge)
        self.targets = {self.url(target): target for target in site.paths}

    def url(self, target):
        return ORIGIN + target if self._hashed else self.site.plain(target)

    def pages(self, budget):
        """Yields each page's target once the guide has learnt from it."""
        guide, queue, evidence, fetched = self.guide, Queue(), {}, set()
        for url in queue.crawl(self.url(self.site.first), budget, lambda: guide.ranking.is_searching):
            target, depth = self.targets[url], queue.depths[url]
            fetched.add(url)
            outline = self.site.outline(target) if self._hashed else self.site.plain_outline(target)
            page = PageScore(0, {}, guide.scorer.subjects.of_page(outline, (), {}), None, None)
            for link, said in guide.follow(url, depth, evidence.get(url), outline, page).items():
                if link in self.targets and link not in fetched:
                    queue.depths[link] = min(queue.depths.get(link, depth + 1), depth + 1)
                    evidence[link] = guide.merge(evidence.get(link), said)
                    queue.put(link, guide.priority(link, queue.depths[link], evidence[link]))
            guide.charge(url, page)
            for link in guide.outdated():
                queue.put(link, guide.priority(link, queue.depths[link], evidence[link]))
            yield target


def by_site(tasks):
    """Yields each task with its site. One site is in memory at a time."""
    for name, its_tasks in groupby(tasks, lambda task: task.site):
        site = StoredSite(name)
        yield from ((site, task) for task in its_tasks)
        site.save()
    word_vectors().save()
