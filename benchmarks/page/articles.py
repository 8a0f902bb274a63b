"""Scores main text on scrapinghub's article-extraction-benchmark, whose authors labelled the article bodies.

Precision and recall are over four-word shingles, averaged over pages. The time is for all that `corpus` does to a
page: parsing, text, metadata and the language of each paragraph.
"""

import gzip
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

import trafilatura
from crawls import options
from measure import check, table

from gossamer.page.page import Page
from gossamer.page.text.main_text import read_text

DATA = Path(__file__).resolve().parents[3] / "shared" / "conformance" / "extraction"
HTML = "text/html; charset=utf-8"
EXTRACTORS = {
    "corpus": lambda body: read_text(Page("http://site.test/", body, HTML)).text,
    "corpus --fast": lambda body: read_text(Page("http://site.test/", body, HTML), fast=True).text,
    "trafilatura, fast, text only": lambda body: trafilatura.extract(body, fast=True, include_comments=False) or "",
}


def shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)) if words)


def score(texts, truths):
    pairs = [(shingles(text), shingles(truth)) for text, truth in zip(texts, truths, strict=True)]
    precision = mean((found & wanted).total() / max(1, found.total()) for found, wanted in pairs)
    recall = mean((found & wanted).total() / wanted.total() for found, wanted in pairs)
    return precision, recall, 2 * precision * recall / (precision + recall)


def main():
    given = options(
        __doc__, data=(DATA, "a folder with ground-truth.json and html/*.html.gz"), rounds=(3, "timed runs")
    )
    if not (given.data / "ground-truth.json").exists():
        sys.exit(f"The benchmark's pages are not in {given.data}. Name their folder with --data.")
    labels = sorted(json.loads((given.data / "ground-truth.json").read_bytes()).items())
    bodies = [gzip.decompress((given.data / "html" / f"{name}.html.gz").read_bytes()) for name, _ in labels]
    truths = [label["articleBody"] for _, label in labels]
    rows, f1, cost = [], {}, {}
    for name, extract in EXTRACTORS.items():
        times = []
        for _ in range(given.rounds):
            started = time.process_time()
            texts = list(map(extract, bodies))
            times.append((time.process_time() - started) * 1000 / len(bodies))
        precision, recall, f1[name] = score(texts, truths)
        cost[name] = min(times)
        scores = {"precision": precision, "recall": recall, "F1": f1[name]}
        scores["F1, held out"] = score(texts[1::2], truths[1::2])[2]
        rows.append({"": name, **{key: f"{value:.3f}" for key, value in scores.items()}, "CPU ms a page": cost[name]})
    table(rows)
    speed = cost["corpus"] / cost["corpus --fast"]
    check(
        {
            "F1 is at least 0.955": f1["corpus"] >= 0.955,
            "F1 is at least 0.92 with --fast": f1["corpus --fast"] >= 0.92,
            f"--fast is at least five times as fast ({speed:.1f})": speed >= 5,
        }
    )


if __name__ == "__main__":
    main()
