"""Precision and recall of `near_duplicate` on real pages, among which edited copies are planted.

A copy has one of four small edits. Any other pair that is reported counts as an error, though some are real.
"""

import random
import re
import tempfile
from collections import Counter
from contextlib import ExitStack
from urllib.parse import urlsplit

import turbohtml
from crawls import REALWEB, options
from measure import check, table

import gossamer
from gossamer.testing import Server

EDITS = ("1% of words replaced", "3% of words replaced", "a sentence added", "a sentence removed")
LEAST_WORDS = 100  # in paragraphs; a sentence is no small edit to less
ADDED = " This copy was last reviewed by the site's editors on the ninth of March. "


def paragraph_texts(document):
    nodes = (node for paragraph in document.select("p, div.para, div.block") for node in paragraph.descendants)
    return list(dict.fromkeys(node for node in nodes if isinstance(node, turbohtml.Text) and node.data.strip()))


def edited(html, edit, chance):
    document = turbohtml.parse(html)
    texts = paragraph_texts(document)
    places = [(text, number) for text in texts for number in range(len(text.data.split()))]
    if len(places) < LEAST_WORDS:
        return None
    if edit == "a sentence added":
        chance.choice(texts).data += ADDED
    elif edit == "a sentence removed":
        longest = max(texts, key=lambda text: len(text.data.split()))
        longest.data = " ".join(longest.data.split()[15:]) + " "
    else:
        for text, number in chance.sample(places, len(places) * int(edit[0]) // 100):
            words = text.data.split()
            words[number] = f"word{chance.randrange(10**6)}"
            text.data = f" {' '.join(words)} "
    return document.html


def main():
    chosen = options(__doc__, size=(150, "pages from each site; a fifth as many copies"), seed=(1, "for the sample"))
    chance = random.Random(chosen.seed)
    roots = re.findall(r"listen 127\.0\.1\.\d+:\d+; root (\S+);", (REALWEB / "nginx.conf").read_text())
    planted, seeds, sources = {}, [], {}
    with ExitStack() as stack:
        for root in roots:
            # Two sites repeat their English pages under other languages' names, so only the originals are taken.
            folder = next(path for name in ("en-US", "en", "") if (path := REALWEB / root / name).is_dir())
            files = sorted(path for path in folder.rglob("*.html") if path.is_file() and path.stat().st_size < 200_000)
            site = stack.enter_context(Server({}))
            copies = 0
            for number, path in enumerate(chance.sample(files, min(chosen.size, len(files)))):
                site.routes[f"/{number}"] = html = path.read_text("utf-8", "replace")
                sources[site.url(f"/{number}")] = path
                edit = EDITS[copies % len(EDITS)]
                if copies < chosen.size // 5 and (copy := edited(html, edit, chance)):
                    site.routes[f"/{number}/copy"], planted[site.url(f"/{number}")] = copy, edit
                    copies += 1
            seeds += map(site.url, site.routes)
        crawl = gossamer.crawl(seeds, stack.enter_context(tempfile.TemporaryDirectory()), max_depth=0, delay=0)
        rows = list(crawl.audit("near_duplicate"))

    cluster = {row["page"]: row["url"] for row in rows}
    found = Counter(edit for url, edit in planted.items() if cluster.get(f"{url}/copy", "") == cluster.get(url, url))
    for row in rows:
        if not urlsplit(row["page"]).path.endswith("/copy"):
            print(f"Not planted: {sources[row['page']]} ~ {sources.get(row['url'], row['url'])}: {row['detail'][:4]}")
    table([{"edit": edit, "planted": count, "found": found[edit]} for edit, count in Counter(planted.values()).items()])
    precision, recall = found.total() / len(rows), found.total() / len(planted)
    table([{"pages": len(seeds), "reported": len(rows), "precision": f"{precision:.3f}", "recall": f"{recall:.3f}"}])
    check({"precision is 0.9 or more": precision >= 0.9, "recall is 0.9 or more": recall >= 0.9})


if __name__ == "__main__":
    main()
