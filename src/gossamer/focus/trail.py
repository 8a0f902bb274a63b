"""What a crawl has learnt about one interest: what links said of it, and how pages, lists, folders and words paid."""

from collections.abc import Callable
from math import log1p

import numpy as np

from gossamer.focus.atlas import ABOVE, KINDS, LISTS, ORIGIN, SLOTS, Atlas, Listing, Sight
from gossamer.focus.columns import Column, Columns, Slots
from gossamer.focus.interest import COMBINATIONS, Interest
from gossamer.focus.subjects import address_words

_CONVINCING = {False: 0.55, True: 0.75}  # a score by words, and with the model, which finds a little in most pages
_FADING = 0.93  # of an entrance, with each step
_MEMORY = 0.97  # of a folder's or a word's record, with each page


class Clues(Columns):
    """What the links to a URL said. The first five are the best among them."""

    anchor: Column
    context: Column
    near: Column  # the anchor's words, by meaning
    near_context: Column
    label: Column
    first_anchor: Column
    address: Column
    sense: Column  # of the whole link, by meaning; 0 until it is encoded
    below: Column  # the sum of the matches of the links nested under it
    sources: Column  # the sum of the relevance of the pages that link to it
    best_source: Column
    lineage: Column  # how promising those had looked, which carries a crawl through hubs that are off topic
    # Pages of a wrong section vouch for each other just as those of the right one do. These rest on text alone.
    entrance: Column  # the best title or anchor on the way to it
    entrance_sense: Column  # the same by meaning
    steps: Column  # from there


class Outcomes(Columns):
    """How a fetched page turned out, and those that it listed."""

    relevance: Column  # the chance that it belongs to the subject, by its text and its section
    score: Column  # by its text alone
    named: Column  # by its title
    tries: Column
    paid: Column  # the sum of the relevance of those tried
    returns: Column  # how many of them link back
    entrance: Column  # as its links inherit it
    links: Column


class Records(Columns):
    tries: Column
    paid: Column
    scores: Column
    opened: Column  # the sum of the logarithms of the new links that they had
    label: Column
    anchors: Column  # their mean match
    heat: Column  # the mean relevance of the pages that show it


def _no_match(text: str) -> float:
    return 0.0


class Trail:
    def __init__(self, interest: Interest, atlas: Atlas) -> None:
        self.interest, self.atlas = interest, atlas
        self.clues, self.outcomes, self.lists = Clues.zeros(SLOTS), Outcomes.zeros(SLOTS), Records.zeros(LISTS)
        self.kinds = np.zeros((KINDS, 2), np.float32)  # tries, and what they paid
        # A crawl must not chase one word of the topic. So links are also grouped by the words that their anchors have.
        self.terms = np.zeros(SLOTS, np.intp)
        self.by_terms = np.zeros((COMBINATIONS, 3), np.float32)  # tries, what they paid, and links
        self.promise = np.zeros(SLOTS, np.float32)
        self.met = np.zeros(SLOTS, bool)  # on a page that it has learnt from
        self.news = np.zeros(SLOTS, np.float32)  # how much has happened to a URL since it was ranked
        self.found = self.lately = self.best_page = self.best_title = self.best_anchor = self.best_sense = 0.0
        self.best_entrance = self.best_entrance_sense = self.lately_score = 0.0
        self.convincing = 0  # the pages that are on the subject by their own text
        self.pages = 0  # that it has learnt from
        self.namings = 0  # the links that match well

    def forget(self, slots: Slots) -> None:
        for table in (self.clues.cells, self.outcomes.cells, self.terms, self.promise, self.met, self.news):
            table[slots] = 0

    def read(self, listing: Listing) -> list[float]:
        """Note what a new list says, and return how much more each link tells than those before it."""
        interest, cells, gains, total = self.interest, self.clues.cells, [], 0.0
        match: Callable[[str], float] = interest.in_words
        near = interest.near_words if interest.has_meaning else _no_match
        label = max(match(listing.setting.label), 0.7 * near(listing.setting.label))
        if not interest.could_match([text for link in listing.links for text in (link.url, link.anchor, link.context)]):
            match = _no_match
        for url, slot, anchor, context, is_first in listing.links:
            said = (float(interest.is_at(url)) or match(anchor), match(context), near(anchor), near(context), label)
            total, gain = total + max(said[0], said[2] ** 2), 0.0
            if slot and any(said):
                known = cells[slot, :5].tolist()
                cells[slot, :5] = best = [*map(max, known, said)]
                gain = sum(best[:4]) - sum(known[:4])
                if said[0] > known[0]:
                    self.terms[slot] = terms = interest.terms_in(anchor)
                    self.by_terms[terms, 2] += 1
                    self.namings += known[0] <= 0.6 < said[0]
                    self.best_anchor = max(self.best_anchor, said[0])
            if slot and is_first:
                cells[slot, 5:7] = said[0], match(address_words(url))
            gains.append(gain)
        self.lists.cells[listing.number] = 0, 0, 0, 0, label, total / (len(gains) or 1), 0
        members = self.atlas.members[listing.number]
        if len(gains) < len(members):
            tried = self.outcomes.cells[members[self.atlas.fetched[members]], :2]
            self.lists.cells[listing.number, :3] = len(tried), *tried.sum(axis=0)
        if listing.above and total:
            self.clues.below[[listing.above, self.atlas.ties[listing.above, ABOVE] or listing.above]] += total
        self.news[members] += 0.3
        return gains

    def learn(self, sight: Sight, relevance: float, score: float, named: float) -> None:
        """Credit a page to the lists, pages, folder and words that led to it."""
        atlas, slot, outcomes = self.atlas, sight.slot, self.outcomes
        outcomes.cells[slot, :3] = relevance, score, named
        lists = [number for number in atlas.held_by[slot].tolist() if number]
        self.lists.cells[lists, :4] += (1, relevance, score, log1p(sight.new))
        outcomes.links[slot] = len(sight.targets)
        for hub in {*atlas.owners[lists].tolist(), int(atlas.ties[slot, ORIGIN])} - {0}:
            outcomes.cells[hub, 3:6] += (1, relevance, hub in sight.targets)
        kinds = atlas.kinds[slot]
        self.kinds[kinds] = _MEMORY * self.kinds[kinds] + (1, relevance)
        self.kinds[0] = 0
        self.by_terms[self.terms[slot], :2] += (1, relevance)
        surprise = relevance - float(self.promise[slot])
        for number in lists:
            if (members := atlas.members.get(number)) is not None:
                self.news[members] += 0.05 + abs(surprise)
        self.pages += 1
        self.found += relevance
        self.convincing += score >= _CONVINCING[self.interest.has_meaning]
        self.lately += 0.15 * (relevance - self.lately)
        self.lately_score += 0.15 * (score - self.lately_score)
        self.best_page, self.best_title = max(self.best_page, score), max(self.best_title, named)

    def pass_on(self, sight: Sight, meaning: float) -> None:
        """Let a page's relevance, and the promise that led to it, flow along its links."""
        clues, slot, targets = self.clues, sight.slot, sight.targets
        relevance = self.outcomes.relevance[slot]
        led = max(clues.anchor[slot], clues.near[slot], 0.7 * clues.context[slot], 0.6 * clues.lineage[slot], relevance)
        self.met[targets] = True
        clues.sources[targets] += relevance
        clues.best_source[targets] = np.maximum(clues.best_source[targets], relevance)
        # What many pages link to is not where this one leads.
        rare = targets[self.atlas.marks.mentions[targets] <= 2]
        clues.lineage[rare] = np.maximum(clues.lineage[rare], led)
        self._pass_on_entrance(slot, rare, meaning)
        heat = self.lists.heat[sight.lists]
        self.lists.heat[sight.lists] = heat + (relevance - heat) / self.atlas.lists.shown[sight.lists]
        self.news[targets] += (0.1 + relevance) / self.atlas.marks.mentions[targets]

    def _pass_on_entrance(self, slot: int, targets: Slots, meaning: float) -> None:
        clues = self.clues
        own, inherited = (
            max(clues.anchor.item(slot), self.outcomes.named.item(slot)),
            _FADING * clues.entrance.item(slot),
        )
        entrance = self.outcomes.entrance[slot] = max(own, inherited)
        sense = max(meaning, _FADING * clues.entrance_sense.item(slot))
        better = targets[clues.entrance[targets] < entrance]
        clues.entrance[better], clues.steps[better] = entrance, 1 if own >= inherited else clues.steps[slot] + 1
        clues.entrance_sense[targets] = np.maximum(clues.entrance_sense[targets], sense)
        self.best_entrance, self.best_entrance_sense = (
            max(self.best_entrance, own),
            max(self.best_entrance_sense, sense),
        )
