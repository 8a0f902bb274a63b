"""What the trees learn from: the signs that a simulated crawl saw, and what it would have been right to do."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from focus._simulator import Simulation, by_site

from gossamer.focus.columns import largest
from gossamer.focus.promise import as_rows
from gossamer.focus.signs import signs_of_links

_GIANT = 1200  # links. An index of everything offers each page, and tells little about any.
_LONGEST = 149  # pages of one crawl. Later ones may go unjudged, and would have a label but no row.


class Lesson(NamedTuple):
    task: tuple
    way: dict
    harvest: float
    links: tuple  # rows, labels and weights
    pages: tuple
    names: dict = None  # of the signs, for links and for pages


@lru_cache(maxsize=1)
def _linkers(site):
    linkers = defaultdict(list)
    for target in site.paths:
        if len(links := site.links(target)) < _GIANT:
            for link in links:
                linkers[link].append(target)
    return linkers


class Worth:
    """1 for a wanted page. Nearly as much for one that opens the way to many, or is the first step towards any."""

    def __init__(self, site, wanted):
        self._site, self._wanted, self._linkers = site, wanted, _linkers(site)
        self._unoffered, self._offers = set(wanted), defaultdict(int)
        for target in wanted:
            for linker in self._linkers[target]:
                self._offers[linker] += 1
        self._steps, self._nearest, reached = dict.fromkeys(wanted, 0), 99, list(wanted)
        for target in reached:
            for linker in self._linkers[target] if self._steps[target] < 3 else ():
                if linker not in self._steps:
                    self._steps[linker] = self._steps[target] + 1
                    reached.append(linker)

    def fetched(self, target):
        self._nearest = min(self._nearest, self._steps.get(target, 99))
        if len(links := self._site.links(target)) < _GIANT:
            for link in self._unoffered.intersection(links):
                self._unoffered.remove(link)
                for linker in self._linkers[link]:
                    self._offers[linker] -= 1

    def of(self, target):
        if target in self._wanted:
            return 1.0
        opens = 0.9 * min(1, self._offers[target] / (2 + 0.25 * len(self._wanted)))
        return max(opens, 0.5 * (self._steps.get(target, 99) < self._nearest))


class _Recorder(NamedTuple):
    judge: object
    rows: list
    names: dict

    def promise(self, signs, count):
        self.names.setdefault("links", signs.keys())
        return self.judge.promise(signs, count)

    def relevance(self, signs):
        self.names.setdefault("pages", signs.keys())
        self.rows.append(as_rows(signs, 1))
        return self.judge.relevance(signs)


def lesson_of(site, task, judge, random, **way):
    wanted, recorder = site.wanted(task), _Recorder(judge, [], {})
    simulation, worth = Simulation(site, task.preference, recorder, **way), Worth(site, wanted)
    [trail] = simulation.guide.ranking.trails
    atlas, hits, rows, labels = trail.atlas, [], [], []
    for target in simulation.pages(budget := min(len(wanted), _LONGEST)):
        hits.append(target in wanted)
        worth.fetched(target)
        # Choices matter most at the head of the queue, and while the crawl is lost.
        is_lost = sum(hits[-4:]) < 2
        queued = largest(trail.promise[atlas.used] * atlas.queued[atlas.used], 3000)
        if len(queued) and (is_lost or len(hits) % 3 == 0):
            ranks = np.unique((len(queued) + 1) ** random.random(60 if len(hits) < 6 else 16)).astype(int) - 1
            slots = queued[np.unique(ranks)]
            rows.append(as_rows(signs_of_links(trail, slots), len(slots)))
            labels += [worth.of(simulation.targets[atlas.urls[slot]]) for slot in slots]
    links = np.concatenate(rows), np.array(labels), np.full(len(labels), (500 / len(labels)) ** 0.6)
    pages = np.concatenate(recorder.rows), np.array(hits, float), np.full(len(hits), (60 / len(hits)) ** 0.6)
    names = {part: [*each] for part, each in recorder.names.items()}
    return Lesson(task, way, sum(hits) / budget, links, pages, names)


def play(number, tasks, judge):
    """One round on one site. Topics take turns to go by meaning, and a fifth of them have their real URLs."""
    random, lessons = np.random.default_rng(number), []
    for turn, (site, task) in enumerate(by_site(tasks), number):
        way = {"by_meaning": number > 0 and turn % 2 == 0, "hashed": turn % 5 != 4}
        lessons.append(lesson_of(site, task, judge, random, **way))
    return lessons
