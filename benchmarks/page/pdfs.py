"""Compares the words that gossamer reads in PDFs with those of poppler's pdftotext.

pdftotext keeps running heads, so its words are counted both with and without them. Here a running head is a page's
first or last line that, apart from its digits, is one on at least three pages.
"""

import re
import shutil
import subprocess
import sys
import time
import unicodedata
from collections import Counter
from pathlib import Path

from crawls import options
from measure import check, table

from gossamer.page.documents.kinds import PDF
from gossamer.page.documents.pdf.reading import convert
from gossamer.page.page import Page
from gossamer.reports.text.reading import read_any


def words(text):
    return Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", text).lower()))


def pdftotext(path, *flags):
    return subprocess.run(["pdftotext", *flags, path, "-"], capture_output=True, encoding="utf-8", check=True).stdout


def running_heads(path):
    pages = [page.strip().splitlines() for page in pdftotext(path, "-layout").split("\f") if page.strip()]
    edges = [" ".join(line.split()) for lines in pages for line in {lines[0], lines[-1]}]
    counts = Counter(re.sub(r"\d", "", line).strip() for line in edges)
    return [line for line in edges if counts[re.sub(r"\d", "", line).strip()] >= 3]


def compare(path):
    started = time.process_time()
    text = read_any(Page(path.absolute().as_uri(), convert(path.read_bytes()).html, f"{PDF}; charset=utf-8")).text
    seconds = time.process_time() - started
    ours, theirs, heads = words(text), words(pdftotext(path)), running_heads(path)
    body, distinct = theirs - words(" ".join(heads)), set(heads)
    return {
        "file": path.name,
        "% of all words": 100 * (ours & theirs).total() / theirs.total(),
        "% without heads": 100 * (ours & body).total() / body.total(),
        "heads": len(heads),
        "paragraphs like one": sum(line in distinct for line in text.splitlines()),
        "CPU s": seconds,
    }


def main():
    given = options(__doc__, data=(Path(), "a folder of PDFs, such as those of Debian's debian-policy"))
    if not (paths := sorted(given.data.glob("*.pdf"))) or not shutil.which("pdftotext"):
        sys.exit("This needs pdftotext, and a folder of PDFs: name it with --data.")
    table(rows := list(map(compare, paths)))
    check({"98% of the words outside running heads": all(row["% without heads"] >= 98 for row in rows)})


if __name__ == "__main__":
    main()
