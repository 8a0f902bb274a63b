"""Checks the chunks of real manuals and PDFs with other parsers: markdown-it, lxml and pdftotext.

Needs `realweb up`, and for the PDFs `realapps up`.
"""

import re
import subprocess
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

import lxml.html
from crawls import options, real_apps, real_seeds
from markdown_it import MarkdownIt
from measure import check, table

import gossamer

SITES = {"python": 0, "postgres": 1, "django": 2, "sqlite": 3, "git": 4, "apache": 5, "handbook": 6}
MARKDOWN = MarkdownIt("commonmark").enable("table")
OPENING, NEAR = 30, 1000  # letters: of a chunk that are looked for, and from an anchor to a chunk near it


def letters(text):
    return re.sub(r"[\W_]+", "", text or "").lower()


def parsed(markdown):
    """Its letters outside tables' headers, which repeat, and how many are in code and in cells."""
    tree = lxml.html.fragment_fromstring(MARKDOWN.render(markdown), create_parent="div")
    opening = letters(tree.text_content())[:OPENING]
    for header in tree.findall(".//thead"):
        header.drop_tree()
    inside = {tag: sum(len(letters(each.text_content())) for each in tree.iter(tag)) for tag in ("pre", "td")}
    return letters(tree.text_content()), inside, opening


def is_whole(page, chunks):
    """Parsed one by one, the chunks have the page's text, code and cells."""
    (text, inside, _), pieces = parsed(page["text"]), [parsed(row["text"]) for row in chunks]
    counts = {tag: sum(piece[1][tag] for piece in pieces) for tag in inside}
    return "".join(piece[0] for piece in pieces) == text and counts == inside


def places(body):
    """A page's letters, and where among them each anchor stands."""
    text, anchors = "", {}
    for event, element in lxml.etree.iterwalk(lxml.html.fromstring(body), ("start", "end", "comment")):
        if event != "start":
            text += letters(element.tail)
            continue
        anchors.setdefault(element.get("id"), len(text))
        anchors.setdefault(element.tag == "a" and element.get("name"), len(text))
        text += letters(element.text)
    return text, anchors


def html_fates(body, chunks):
    text, anchors = places(body)
    for row in chunks:
        name, opening = unquote(row["url"].partition("#")[2]), parsed(row["text"])[2]
        if not name or name not in anchors:
            yield "dead" if name else "no anchor"
        elif opening not in text:
            yield "not located"
        elif (at := text.find(opening, max(0, anchors[name] - NEAR // 4))) < 0:  # a few headings may stand before it
            yield "wrong"
        else:
            yield "near" if at - anchors[name] <= NEAR else "further down"


def pdf_fates(body, chunks):
    output = subprocess.run(["pdftotext", "-layout", "-", "-"], input=body, capture_output=True, check=True).stdout
    pages = [*map(letters, output.decode().split("\f"))]
    for row in chunks:
        number, opening = int(row["url"].partition("#page=")[2]), parsed(row["text"])[2]
        on = {at for at, page in enumerate(pages, 1) if opening in page}
        yield "near" if number in on else "further down" if number + 1 in on else "wrong" if on else "not located"


def measure(crawl, size):
    chosen = {"keep_duplicates": True, "comments": False, "links": True}
    pages, counts = {row["url"]: row for row in crawl.corpus(**chosen)}, Counter()
    for url, rows in groupby(crawl.corpus(chunks=size, **chosen), lambda row: row["url"].partition("#")[0]):
        chunks, kind = list(rows), pages[url]["content_type"]
        counts.update(pages=1, chunks=len(chunks), long=sum(row["words"] > 1.25 * size for row in chunks))
        if not is_whole(pages[url], chunks):
            counts["altered"] += 1
            print(f"altered: {url}")
        fates = pdf_fates if kind == "application/pdf" else html_fates
        for row, fate in zip(chunks, fates(crawl.body(url), chunks), strict=True):
            counts[fate] += 1
            if fate in ("dead", "wrong"):
                print(f"{fate}: {row['url']} {row['text'][:70]!r}")
    names = ("pages", "altered", "chunks", "long", "near", "further down", "no anchor", "not located", "wrong", "dead")
    return {name: counts[name] for name in names}


def main():
    given = options(
        __doc__,
        sites=(",".join([*SITES, "documents"]), "which"),
        pages=(150, "of each site"),
        words=(150, "in a chunk"),
        keep=("", "a folder for the crawls"),
    )
    rows = []
    with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as scratch:
        for name in given.sites.split(","):
            seed = real_seeds()[SITES[name]] if name in SITES else real_apps()[name]
            folder = Path(given.keep or scratch, name)
            crawl = gossamer.crawl(seed, folder, max_pages=given.pages, documents=name not in SITES, delay=0)
            rows.append({"site": name, **measure(crawl, given.words)})
    table(rows)
    check(
        {
            "every anchor exists": not any(row["dead"] for row in rows),
            "parsed one by one, every page's chunks have its text, code and cells": not any(r["altered"] for r in rows),
        }
    )


if __name__ == "__main__":
    main()
