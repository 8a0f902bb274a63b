"""Crawls real applications with default settings: how soon their content comes, and what else is requested."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from crawls import options, real_apps, scratch_crawl
from measure import check, measure, table

import gossamer

FORMS = re.compile(r"(?:action|do)=(?:edit|login|register)|UserLogin|CreateAccount|wp-login\.php\?|replytocom")


class Content(NamedTuple):
    count: int
    pattern: str  # of its URLs; the group names one item


CONTENT = {
    "mediawiki": Content(30, r"[=/]Article_(\d+)$"),
    "wordpress": Content(200, r"/note-(\d+)/$"),
    "cgit": Content(16, r"/tree/(.+\.py)$"),
    "dokuwiki": Content(30, r"\?id=article_(\d+)$"),
    "gitweb": Content(16, r"a=blob;f=([^;]+\.py);"),
    "mercurial": Content(16, r"/file/\w+/(.+\.py)$"),
    "fossil": Content(16, r"/file\?name=([^&]+\.py)"),
}


def crawl_of(name, seed, most):
    with scratch_crawl([seed]) as crawl:
        measure(crawl.command("--delay", 0, "--max-pages", most))
        done = gossamer.open(crawl.folder)
        status, rows, pages = crawl.status(), list(done.pages(all=True)), {row["url"] for row in done.pages()}
    asked = sorted((row for row in rows if row["fetched_at"]), key=lambda row: row["fetched_at"])
    found = {}
    for number, row in enumerate((row for row in asked if row["url"] in pages), 1):
        if item := re.search(CONTENT[name].pattern, unquote(row["url"])):
            found.setdefault(item[1], number)
    return {
        "application": name,
        "content": f"{len(found)} of {CONTENT[name].count}",
        "within pages": max(found.values(), default=0),
        "pages": status["pages"],
        "requests": len(asked),
        "ended": status["stop_reason"] != "max_pages",
        "forms": sum(bool(FORMS.search(row["url"])) for row in asked),
        "walls": sum(gap["count"] for gap in status["gaps"] if gap["kind"] == "wall"),
    }


def main():
    given = options(__doc__, size=(4000, "pages at most, of each"), only=("", "one application"))
    seeds = real_apps()
    rows = {name: crawl_of(name, seeds[name], given.size) for name in CONTENT if given.only in name}
    table(list(rows.values()))
    claims = {
        "all content is found": all(row["content"].startswith(f"{CONTENT[n].count} ") for n, row in rows.items()),
        "no form is requested, but for a plain login page": not any(row["forms"] for row in rows.values()),
        "no wall is found": not any(row["walls"] for row in rows.values()),
    }
    if not given.only:
        claims["MediaWiki's articles are among its first 80 pages"] = rows["mediawiki"]["within pages"] <= 80
        claims["cgit ends within 1,000 requests"] = rows["cgit"]["ended"] and rows["cgit"]["requests"] <= 1000
    check(claims)


if __name__ == "__main__":
    main()
