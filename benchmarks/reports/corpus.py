"""Crawls three manuals and measures what `gossamer corpus` keeps of them, against their own markup.

A passage counts as kept by the share of its three-word shingles that the same page's text has. A line of output is
navigation if it occurs in the page's menus, footers, tables of contents or indexes, and nowhere else on the page.
A paragraph of the German handbook is English if 80% of its words match a paragraph of the English page, in order.
"""

import json
import re
import subprocess
from difflib import SequenceMatcher
from urllib.request import ProxyHandler, build_opener

import turbohtml
from crawls import FULL_SPEED, options, real_seeds, scratch_crawl
from measure import check, table

PARAGRAPHS = "div.para:not(:has(div.para))"  # the handbook has these in place of <p>
# The seed's number in seeds.txt, and what the site's generator marks as navigation.
MANUALS = {
    "handbook": (6, "#banner, #title, .docnav, .toc"),
    "python": (
        0,
        ".mobile-nav, .related, .sphinxsidebar, .footer, .toctree-wrapper, .contents, .contentstable, .indextable, "
        ".genindex-jumpbox, .modindex-jumpbox",
    ),
    "postgres": (1, ".navheader, .navfooter, .toc, div.index"),
}
_opener = build_opener(ProxyHandler({}))


def source(url):
    with _opener.open(url) as response:
        return turbohtml.parse(response.read()).remove("head, script, style, .headerlink")


def words(text):
    return re.findall(r"\w+", text)


def shown(element):
    return words(element.to_text(turbohtml.PlainText(layout="strict", bullet="", table_cell_separator=" ")))


def kept_words(passages, text):
    """How many of the passages' words the text has, and how many there are."""
    output = words(text)
    have = {tuple(output[at : at + size]) for size in (1, 2, 3) for at in range(len(output))}
    kept = 0.0
    for passage in filter(None, passages):
        shingles = [tuple(passage[at : at + 3]) for at in range(max(1, len(passage) - 2))]
        kept += len(passage) * sum(shingle in have for shingle in shingles) / len(shingles)
    return kept, sum(map(len, passages))


def measure_page(document, text, navigation):
    menus = "".join(words("".join(element.text for element in document.select(navigation))))
    own = "".join(words(document.remove(navigation).text))
    lines = [words(line) for line in text.split("\n")]
    strays = sum(len(line) for line in lines if (joined := "".join(line)) in menus and joined not in own)
    return {
        "paragraphs": kept_words(list(map(shown, document.select(PARAGRAPHS) or document.select("p"))), text),
        "code": kept_words([words(element.text) for element in document.select("pre")], text),
        "tables": kept_words(list(map(shown, document.select(":is(td, th):not(:has(table))"))), text),
        "navigation": (strays, sum(map(len, lines))),
    }


def measure_german(document, english, text):
    originals = list(map(shown, english.select(PARAGRAPHS)))

    def is_english(paragraph):
        matchers = (SequenceMatcher(None, paragraph, other, autojunk=False) for other in originals)
        return any(m.real_quick_ratio() >= 0.8 and m.quick_ratio() >= 0.8 and m.ratio() >= 0.8 for m in matchers)

    passages = {True: [], False: []}
    for paragraph in map(shown, document.select(PARAGRAPHS)):
        passages[is_english(paragraph)].append(paragraph)
    german, foreign = kept_words(passages[False], text), kept_words(passages[True], text)
    return {
        "German kept": german,
        "English in the output": (foreign[0], foreign[0] + german[0]),
        "English in the source": (foreign[1], foreign[1] + german[1]),
    }


def shares(pages):
    totals = {name: [sum(page[name][part] for page in pages) for part in (0, 1)] for name in pages[0]}
    return {name: 100 * part / whole if whole else "" for name, (part, whole) in totals.items()}


def corpus(seed, *arguments):
    """Every page's text; empty for a page that the corpus dropped."""
    with scratch_crawl([seed]) as crawl:
        subprocess.run(crawl.command("--scope", "path", *FULL_SPEED), check=True, capture_output=True)
        rows = map(json.loads, filter(None, crawl.read("corpus", "--format", "jsonl", *arguments).split("\n")))
        return dict.fromkeys(crawl.pages(), "") | {row["url"]: row["text"] for row in rows}


def main():
    options(__doc__)
    seeds, found = real_seeds(), {}
    for name, (number, navigation) in MANUALS.items():
        pages = [measure_page(source(url), text, navigation) for url, text in corpus(seeds[number]).items()]
        found[name] = {"pages": len(pages), **shares(pages)}
    table(
        [
            {"% of words": name, **{k: f"{v:.2f}".removesuffix(".00") for k, v in row.items()}}
            for name, row in found.items()
        ]
    )
    texts = corpus(seeds[MANUALS["handbook"][0]].replace("en-US", "de-DE"), "--language", "de")
    german = shares([measure_german(source(u), source(u.replace("de-DE", "en-US")), text) for u, text in texts.items()])
    table([{"% of words": "handbook, de-DE", **german}])
    check(
        {
            "each keeps 99.9% of its paragraphs and code": all(
                row[part] >= 99.9 for row in found.values() for part in ("paragraphs", "code")
            ),
            "each keeps 99% of its tables": all(row["tables"] >= 99 for row in found.values()),
            "under 2% of each is navigation": all(row["navigation"] < 2 for row in found.values()),
            "--language de keeps 95% of the German": german["German kept"] >= 95,
            "under 1% of its prose is English": german["English in the output"] < 1,
        }
    )


if __name__ == "__main__":
    main()
