"""Counts how common each word is in the training manuals, and writes that into the package. Then train again."""

import random
import re
from collections import Counter, defaultdict
from math import log, sqrt
from pathlib import Path

import Stemmer
from crawls import options
from focus._sites import Site, read_tasks

from gossamer.focus.outline import Outline
from gossamer.focus.rarity import FILE, RAREST
from gossamer.web.html import read_page

_WORDS = re.compile(r"[A-Z]{3,}(?![a-z])|[A-Za-z][a-z]{2,}").findall
_FEWEST_SITES = 5


def shares(site, count):
    """Of a sample of its pages, the share that has each stem."""
    stem, found = Stemmer.Stemmer("english").stemWords, Counter()
    sample = random.Random(0).sample(sorted(site.paths), min(count, len(site.paths)))
    for target in sample:
        text = Outline(read_page(site.body(target), f"http://site.test{target}", "text/html; charset=utf-8")).text
        found.update(set(stem({word.lower() for word in _WORDS(text)})))
    return {word: pages / len(sample) for word, pages in found.items()}


def main():
    given = options(__doc__, pages=(150, "read from each manual"), output=(Path(str(FILE)), "the file to write"))
    names, by_stem, by_rarity = sorted({task.site for task in read_tasks("training")}), defaultdict(list), {}
    for name in names:
        for stem, share in shares(Site(name), given.pages).items():
            by_stem[stem].append(share)
    for stem, each in sorted(by_stem.items()):
        # The mean of roots, so that a word which fills one manual is still rare.
        rarity = round(-4 * log(sum(map(sqrt, each)) / len(names))) / 2
        if rarity < RAREST and len(each) >= _FEWEST_SITES:
            by_rarity.setdefault(abs(rarity), []).append(stem)
    given.output.write_text("".join(f"{rarity:g} {' '.join(stems)}\n" for rarity, stems in sorted(by_rarity.items())))


if __name__ == "__main__":
    main()
