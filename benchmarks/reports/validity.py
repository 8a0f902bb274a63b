"""Agreement of the `invalid_html` check with html5lib's parser, on a sample of each folder's HTML files.

Compares, page by page, whether each finds a fault of nesting, a missing doctype and a duplicate attribute. It then
deletes one random tag from each page on which neither found a fault of nesting, and compares again.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import html5lib

from gossamer.page.page import Page
from gossamer.reports.audit.checks.validity import markup_problems

OUR_NESTING = re.compile("unclosed|misnested|stray|misplaced|after-body|non-void")
THEIR_NESTING = re.compile(
    "end-tag|start-tag|adoption-agency|closing-tag|voodoo|implies|in-table|after-body|eof-but|in-select|two-heads|"
    "non-void|non-html-root|unexpected-doctype|in-foreign|no-end-tag|unexpected-cell"
)


def ours(html: str) -> tuple[set[str], list[object]]:
    problems = markup_problems(Page("http://site.test/", html.encode(), "text/html; charset=utf-8"))
    return classes([problem.code for problem in problems], OUR_NESTING), list(problems)


def theirs(html: str) -> tuple[set[str], list[object]]:
    parser = html5lib.HTMLParser()
    parser.parse(html, scripting=True)
    codes = [code for _, code, _ in parser.errors]
    return classes(["missing-doctype" if "expected-doctype-but" in code else code for code in codes], THEIR_NESTING), [
        error for error in parser.errors if error[1] != "unknown-doctype"
    ]


def classes(codes: list[str], nesting: re.Pattern[str]) -> set[str]:
    return {"nesting" if nesting.search(code) else code for code in codes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--pages", type=int, default=150, help="from each folder")
    parser.add_argument("--show", action="store_true", help="print the disagreements")
    options = parser.parse_args()
    chance = random.Random(1)
    tallies: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)

    def compare(path: Path, html: str, rows: dict[str, str]) -> bool:
        (we, our_list), (they, their_list) = ours(html), theirs(html)
        for row, fault in rows.items():
            tallies[row][fault in we, fault in they] += 1
            if options.show and (fault in we) != (fault in they):
                print(f"{path} ({row})\n  gossamer {our_list[:3]}\n  html5lib {their_list[:3]}")
        return "nesting" not in we | they

    for folder in options.folders:
        files = sorted(path for path in folder.rglob("*.html") if path.is_file() and path.stat().st_size < 300_000)
        for path in chance.sample(files, min(options.pages, len(files))):
            html = Page("http://site.test/", path.read_bytes()).html
            clean = compare(path, html, {name: name for name in ("nesting", "missing-doctype", "duplicate-attribute")})
            if clean and (tags := list(re.finditer(r"</?[a-zA-Z][^<>]*>", html))):
                tag = chance.choice(tags)
                compare(path, html[: tag.start()] + html[tag.end() :], {"nesting, one tag deleted": "nesting"})

    print(f"{'fault':26} {'pages':>6} {'both':>6} {'only gossamer':>14} {'only html5lib':>14} {'agreement':>10}")
    for row, n in tallies.items():
        agreement = (n[True, True] + n[False, False]) / n.total()
        print(f"{row:26} {n.total():6} {n[True, True]:6} {n[True, False]:14} {n[False, True]:14} {agreement:10.1%}")


if __name__ == "__main__":
    main()
