"""Keeps the promise of the URLs in the atlas up to date, for each interest, as pages arrive."""

import numpy as np

from gossamer.focus.allowance import Allowance
from gossamer.focus.atlas import Atlas, Link, Sight
from gossamer.focus.columns import Column, Slots, largest
from gossamer.focus.interest import interests_of
from gossamer.focus.outline import Outline
from gossamer.focus.promise import Judge
from gossamer.focus.scoring import PageScore
from gossamer.focus.signs import signs_of_links, signs_of_page
from gossamer.focus.subjects import Subjects
from gossamer.focus.trail import Trail

KEPT_TEXT = 140
_NOTABLE = 0.1  # more that a link must tell for the URL's evidence to be saved again
_AGEING, _URGENT = 0.02, 100  # news: what each page is to every URL, and what puts one first in line
_SETTLED, _LONGEST_INTERVAL = 150, 16
_FEW = 100
_ASIDE = 0.2  # for a link with no sign that only another interest's pages have
_COLD, _UNDER_WAY = 0.2, 0.6


def text_of(link: Link) -> str:
    return f"{link.anchor}\n{link.context}"[:KEPT_TEXT]


class Ranking:
    def __init__(self, subjects: Subjects, judge: Judge) -> None:
        self.atlas, self._judge, self._meaning = Atlas(), judge, subjects.meaning
        self.trails = [Trail(interest, self.atlas) for interest in interests_of(subjects)]
        self._scales = [trail.interest.top_weight / subjects.top_weight for trail in self.trails]
        self._reviews, self._encodings = Allowance(20_000, 40), Allowance(400, 0.5)
        self._reviewed = 0

    def promise(self, slots: Slots | slice) -> Column:
        """For whichever interest it is highest, as a share of what the weightiest allows."""
        each = [scale * trail.promise[slots] for trail, scale in zip(self.trails, self._scales, strict=True)]
        best: Column = np.max(each, axis=0) if len(each) > 1 else each[0]
        return best

    def promise_of(self, slot: int) -> float:
        return max([scale * trail.promise.item(slot) for trail, scale in zip(self.trails, self._scales, strict=True)])

    @property
    def is_searching(self) -> bool:
        """Whether the next page may well show the way in, and so change what is worth asking for."""
        return self.atlas.pages < _SETTLED and any(trail.lately < _UNDER_WAY for trail in self.trails)

    def make_room(self) -> None:
        """Forget what has gone longest without a link, unless it is promising."""
        atlas = self.atlas
        if atlas.is_full:
            promise = self.promise(atlas.used) * atlas.queued[atlas.used] if self.trails else 0.0
            gone = atlas.forget(atlas.seen_at[atlas.used] + 10_000 * promise)
            for trail in self.trails:
                trail.forget(gone)

    def read(self, sight: Sight) -> dict[str, Link]:
        """Note what a page's new lists say. Return the links that are the first, or the most telling, to their URL."""
        if self._meaning:
            links = [link for listing in sight.fresh for link in listing.links]
            self._meaning.study([link.anchor for link in links] + [link.context for link in links])
        telling = {}
        for listing in sight.fresh:
            for link, *gains in zip(listing.links, *(trail.read(listing) for trail in self.trails), strict=True):
                if link.is_first or sum(gains) >= _NOTABLE:
                    telling[link.url], self.atlas.texts[link.slot] = link, text_of(link)
        return telling

    def learn(self, sight: Sight, outline: Outline, page: PageScore, chooser: int | None) -> None:
        for number, trail in enumerate(self.trails):
            match = trail.interest.in_page(page)
            if chooser not in (None, number) and match.telling < _COLD:
                continue  # another interest's choice is no fair sample of a list, and must not discredit it
            if self._interval > 1 and max(match.telling, trail.promise[sight.slot], trail.lately) < _COLD:
                trail.learn(sight, match.telling, match.telling, 0)  # as most pages of a long crawl are
            else:
                signs = signs_of_page(trail, sight, outline, match)
                trail.learn(sight, self._judge.relevance(signs), match.telling, float(signs["title"]))
            trail.pass_on(sight, match.meaning)

    def rank(self, slots: Slots) -> None:
        """Ranking has a fixed cost. Late in a crawl, a few new links get a guess, and wait for the next review."""
        for trail in self.trails:
            if self._interval == 1 or len(slots) > _FEW:
                self._rank(trail, slots)
            else:
                guess = 0.01 + 0.6 * np.maximum(trail.clues.anchor[slots], trail.clues.best_source[slots])
                trail.promise[slots], trail.news[slots] = np.maximum(trail.promise[slots], guess), _URGENT

    def _rank(self, trail: Trail, slots: Slots) -> None:
        if len(slots):
            signs = signs_of_links(trail, slots)
            is_own = trail.met[slots] | (signs["anchor"] + signs["context"] + signs["address"] > 0)
            trail.promise[slots] = self._judge.promise(signs, len(slots)) * np.where(is_own, 1, _ASIDE)
            trail.news[slots] = 0

    @property
    def _interval(self) -> int:
        """Pages from one review to the next. The more a crawl has seen, the less one page changes."""
        return min(1 + self.atlas.pages // _SETTLED, _LONGEST_INTERVAL)

    def review(self) -> int:
        """Rank again the queued URLs that the latest pages bear on most, if it is time. Return how many pages."""
        if not self.trails or (pages := self.atlas.pages - self._reviewed) < self._interval:
            return 0
        self._reviewed = self.atlas.pages
        used, count = self.atlas.used, self._reviews.take(1000, 0.015, pages)
        self._encode_best(pages)
        for trail in self.trails:
            due = trail.news[used] * (trail.promise[used] + 0.03) * self.atlas.queued[used]
            self._rank(trail, largest(due, count))
            trail.news[used] += _AGEING * pages
        return pages

    def _encode_best(self, pages: int) -> None:
        """The model reads the most promising links whole."""
        trails, used = [trail for trail in self.trails if trail.interest.has_meaning], self.atlas.used
        if not (self._meaning and trails):
            return
        unread = self.atlas.queued[used] & (trails[0].clues.sense[used] == 0)
        count = self._encodings.take(int(unread.sum()), 0.15, pages)
        if len(slots := largest(np.max([trail.promise[used] for trail in trails], axis=0) * unread, count)):
            nearness = self._meaning.of_links([self.atlas.texts[slot] for slot in slots])
            for trail in trails:
                trail.clues.sense[slots] = senses = np.maximum(trail.interest.among(nearness), 0.001)
                trail.best_sense = max(trail.best_sense, float(senses.max()))
                trail.news[slots] = _URGENT
