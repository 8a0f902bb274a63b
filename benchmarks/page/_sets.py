"""The two public sets of labelled pages, and the measure of each."""

import gzip
import json
import re
import sys
import zlib
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from urllib.parse import urlsplit

from page._labels import words_of
from publicsuffixlist import PublicSuffixList

from gossamer.page.page import Page

DATA = Path(__file__).resolve().parents[3] / "shared" / "conformance"
DATA_OPTION = (DATA, "a folder with page-types/ (WCXB) and extraction/ (article-extraction-benchmark)")
FOLDS = 5
_suffixes = PublicSuffixList()


class Example(NamedTuple):
    url: str
    domain: str
    kind: str
    body: bytes
    text: str
    date: str | None = None
    author: str | None = None

    def page(self):
        return Page(self.url, self.body, "text/html; charset=utf-8")

    def fold(self, salt=""):
        return zlib.crc32(f"{self.domain}{salt}".encode()) % FOLDS


def page_types(data):
    """WCXB's development split, by Murrough Foley."""
    with gzip.open(_existing(data / "page-types" / "ground-truth.jsonl.gz")) as file:
        labels = list(map(json.loads, file))
    return [
        _example(
            data / "page-types", it["id"], it["url"], it["type"], it["main_content"], it["publish_date"], it["author"]
        )
        for it in labels
    ]


def articles(data):
    """Scrapinghub's article-extraction-benchmark."""
    labels = sorted(json.loads(_existing(data / "extraction" / "ground-truth.json").read_bytes()).items())
    return [_example(data / "extraction", name, it["url"], "article", it["articleBody"]) for name, it in labels]


def _existing(path):
    return path if path.exists() else sys.exit(f"There is no {path}. Name the folder of the sets with --data.")


def _example(folder, name, url, kind, text, *metadata):
    url = url or f"http://page-{name}.test/"
    host, body = urlsplit(url).hostname or name, gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes())
    return Example(url, _suffixes.privatesuffix(host) or host, kind, body, text or "", *metadata)


def word_f1(text, truth):
    found, wanted = Counter(words_of(text)), Counter(words_of(truth))
    return 2 * (found & wanted).total() / (found.total() + wanted.total()) if found or wanted else 1.0


def shingle_scores(texts, truths):
    """Precision and recall over four-word shingles, averaged over pages, and their F1."""
    pairs = [(_shingles(text), _shingles(truth)) for text, truth in zip(texts, truths, strict=True)]
    precision = mean((found & wanted).total() / max(1, found.total()) for found, wanted in pairs)
    recall = mean((found & wanted).total() / wanted.total() for found, wanted in pairs)
    return {"precision": precision, "recall": recall, "F1": 2 * precision * recall / (precision + recall)}


def _shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(max(1, len(words) - 3)) if words)
