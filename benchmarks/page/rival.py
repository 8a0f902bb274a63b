"""Compares dates, authors and CPU time with trafilatura's, on WCXB's pages.

A date is right if it is the labelled day. An author is right if it and the label each have half of the other's words.
Our time is for all that `corpus` does to a page: parsing, text, links, metadata and the language of each paragraph.
The extractors take turns on each page, so that a busy machine slows them alike.
"""

import time
from collections import Counter

import trafilatura
from crawls import options
from measure import check, table
from page._labels import words_of
from page._sets import DATA_OPTION, page_types

from gossamer.page.text.main_text import read_text

EXTRACTORS = {
    "gossamer": lambda it: read_text(it.page()),
    "trafilatura, text": lambda it: trafilatura.extract(it.body, url=it.url),
    "trafilatura, text, fast": lambda it: trafilatura.extract(it.body, url=it.url, fast=True),
    "trafilatura, metadata": lambda it: trafilatura.extract_metadata(it.body, it.url, extensive=False),
    "trafilatura, metadata, extensive": lambda it: trafilatura.extract_metadata(it.body, it.url),
}


def same_author(found, wanted):
    found, wanted = set(words_of(found)), set(words_of(wanted))
    return 2 * len(found & wanted) >= max(len(found), len(wanted))


def verdicts(found, example):
    for field, is_same in (("date", str.__eq__), ("author", same_author)):
        if given := getattr(found, field, None):
            wanted = getattr(example, field)
            yield f"{field} {'unlabelled' if not wanted else 'right' if is_same(given, wanted) else 'wrong'}"


def main():
    examples = page_types(options(__doc__, data=DATA_OPTION).data)
    seconds, counts = Counter(), {name: Counter() for name in EXTRACTORS}
    for example in examples:
        for name, extract in EXTRACTORS.items():
            started = time.process_time()
            found = extract(example)
            seconds[name] += time.process_time() - started
            counts[name].update(verdicts(found, example))
    columns = [f"{field} {verdict}" for field in ("date", "author") for verdict in ("right", "wrong", "unlabelled")]
    print(
        f"Labelled: {sum(bool(it.date) for it in examples)} dates, {sum(bool(it.author) for it in examples)} authors\n"
    )
    table(
        [
            {"": name, "CPU ms a page": 1000 * seconds[name] / len(examples), **{c: found[c] or "" for c in columns}}
            for name, found in counts.items()
        ]
    )
    ours, theirs = counts["gossamer"], counts["trafilatura, metadata"]
    check(
        {
            "no more CPU time than trafilatura": seconds["gossamer"] <= seconds["trafilatura, text"],
            "as many right dates, short of its extensive search": ours["date right"] >= theirs["date right"],
            "as many right authors": ours["author right"] >= theirs["author right"],
        }
    )


if __name__ == "__main__":
    main()
