"""Which blocks of a page make up its labelled main text. The label is only a text, so they are found by its words."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from itertools import islice

import numpy as np

_RUN = 4  # words that are seldom together by chance
_TRIES = 20
_LEAST_SHARE = 0.3


def words_of(text):
    return re.findall(r"\w+", text.lower())


def block_labels(texts, truth):
    """For each block, the share of its words that are in the main text.

    Each word of the label is given to one block. Passages that the page has once claim theirs first. Next come the
    blocks that fit between those, and then the nearest, so that a menu or a quotation takes no words of the text.
    """
    label, blocks = _Label(truth), [tuple(words_of(text)) for text in texts]
    copies, claims = Counter(blocks), {}
    unique = [number for number, words in enumerate(blocks) if len(words) >= 2 * _RUN and copies[words] == 1]
    for number in sorted(unique, key=lambda n: (blocks[n][:_RUN] not in label.places, -len(blocks[n]))):
        claims[number] = label.claim(blocks[number])
    anchors = sorted(number for number in unique if 2 * len(claims[number]) > len(blocks[number]))
    distance = np.abs(np.arange(len(blocks))[:, None] - (anchors or [len(blocks) // 2])).min(axis=1)
    others = [number for number, words in enumerate(blocks) if words and number not in claims]
    others.sort(key=lambda n: (len(blocks[n]) < 3, distance[n]))
    for number in others:
        after = bisect_right(anchors, number)
        start = claims[anchors[after - 1]][-1] if after else 0
        end = claims[anchors[after]][0] if after < len(anchors) else None
        claims[number] = label.claim(blocks[number], start, end)
    for number in others:
        claims[number] = claims[number] or label.claim(blocks[number])
    shares = np.zeros(len(blocks))
    for number, words in enumerate(blocks):  # a block without words goes with the one before it
        shares[number] = len(claims[number]) / len(words) if words else shares[number - 1]
    return shares


class _Label:
    def __init__(self, text):
        self.words = words_of(text)
        self.free = [True] * len(self.words)
        self.places = defaultdict(list)
        for size in range(1, _RUN + 1):
            for start in range(len(self.words) - size + 1):
                self.places[tuple(self.words[start : start + size])].append(start)

    def claim(self, words, first=0, end=None):
        """Takes the free places that match runs of the words, unless they are too few."""
        size, taken, at = min(_RUN, len(words)), [], 0
        while at <= len(words) - size:
            places = self.places.get(words[at : at + size], [])
            places = places[bisect_left(places, first) : None if end is None else bisect_left(places, end)]
            starts = islice((start for start in places if all(self.free[start : start + size])), _TRIES)
            run = max((self._run(words, at, start) for start in starts), key=len, default=())
            self._mark(run, free=False)
            taken += run
            at += len(run) or 1
        if len(taken) < _LEAST_SHARE * len(words):
            self._mark(taken, free=True)
            return []
        return taken

    def _run(self, words, at, start):
        end, limit = start, min(len(self.words), start + len(words) - at)
        while end < limit and self.free[end] and words[at + end - start] == self.words[end]:
            end += 1
        return range(start, end)

    def _mark(self, places, free):
        for place in places:
            self.free[place] = free
