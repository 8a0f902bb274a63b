"""Asks `search --passages` the model-labelled questions about real manuals, by words alone and with the models.

A question counts if one of the first five passages lies in a section that answers it. Needs `realweb up`.
"""

import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urljoin

from crawls import options, real_seeds
from measure import check, table

import gossamer

# A manual's place among the real sites, and its folders.
MANUALS = {
    "handbook": (6, ["en-US"]),
    "apache": (5, ["en"]),
    "django": (2, ["topics", "howto", "intro", "faq"]),
    "python": (0, ["tutorial", "faq", "howto", "using"]),
}
RANKINGS = ("words", "meaning")


def questions(name):
    by_manual = defaultdict(list)
    for line in (Path(__file__).with_name("questions") / f"{name}.tsv").read_text("utf-8").splitlines()[1:]:
        manual, question, *sections = line.split("\t")
        by_manual[manual].append((question, [section.split(" > ", 1) for section in sections]))
    return by_manual


def crawled(manual, folder):
    if folder.exists():
        return gossamer.open(folder)
    site, parts = MANUALS[manual]
    roots = [urljoin(real_seeds()[site], f"/{part}/") for part in parts]
    inside = [f"re:^{re.escape(root)}" for root in roots]
    return gossamer.crawl([f"{root}index.html" for root in roots], folder, include=inside, delay=0)


def is_in(row, sections):
    address = row["url"].partition("#")[0]
    return any(address.endswith(f"/{page}") and heading in row["headings"] for page, heading in sections)


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def measure(crawl, ranking, asked):
    def ask(question):
        return crawl.search(question, 5, passages=True, ranking=ranking, workers=1)

    _, indexing = timed(lambda: ask("?"))
    answers, asking = timed(lambda: [ask(question) for question, _ in asked])
    right = [[is_in(row, sections) for row in rows] for rows, (_, sections) in zip(answers, asked, strict=True)]
    for (question, _), marks in zip(asked, right, strict=True):
        if ranking == "meaning" and not any(marks):
            print(f"missed: {question}", flush=True)
    counts = {"questions": len(asked), "first": sum(any(marks[:1]) for marks in right), "top 5": sum(map(any, right))}
    return counts | {"CPU s to index": indexing, "CPU ms a question": 1000 * asking / len(asked)}


def main():
    given = options(__doc__, set=("held-out", "or tuning"), keep=("", "a folder for the crawls and their indexes"))
    rows = []
    with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as scratch:
        for manual, asked in questions(given.set).items():
            crawl = crawled(manual, Path(given.keep or scratch, manual))
            for ranking in RANKINGS:
                rows.append({"manual": manual, "ranking": ranking, **measure(crawl, ranking, asked)})
            chunks = list(crawl.corpus(chunks=150, keep_duplicates=True))
            absent = sum(not any(is_in(row, sections) for row in chunks) for _, sections in asked)
            print(f"{manual}: {len(chunks):,} passages; {absent} questions whose sections have none", flush=True)
    table(rows)
    by_meaning = [row for row in rows if row["ranking"] == "meaning"]
    share = sum(row["top 5"] for row in by_meaning) / sum(row["questions"] for row in by_meaning)
    check({f"with the models, 85% are among the first five ({share:.0%})": share >= 0.85})


if __name__ == "__main__":
    main()
