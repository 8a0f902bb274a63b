"""The audit of a real WordPress: whether it finds each fault that apps/wordpress-content.php planted."""

import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from crawls import FULL_SPEED, options, scratch_crawl
from measure import check, measure, table

import gossamer

SEEDS = Path(os.environ.get("REALAPPS") or Path(tempfile.gettempdir(), "realapps"), "seeds.tsv")
PLANTED = {
    "long-title": ["title_too_long"],
    "dup-title-1": ["duplicate_title"],
    "dup-title-2": ["duplicate_title"],
    "no-desc": ["missing_description"],
    "long-desc": ["description_too_long"],
    "two-h1": ["multiple_h1", "skipped_heading_level"],
    "no-alt": ["missing_alt", "heavy_image"],
    "broken-img": ["broken_asset"],
    "broken-link": ["broken_link", "missing_anchor"],
    "chain": ["redirect_chain"],
    "one-hop": ["internal_redirect"],
    "noindex": ["noindex_in_sitemap"],
    "bad-canonical": ["broken_canonical"],
    "hreflang": ["broken_hreflang", "invalid_hreflang", "hreflang_without_return"],
    "bad-jsonld": ["invalid_json_ld"],
    "og-image": ["broken_asset"],
    "empty-anchor": ["link_without_text", "vague_link_text", "internal_nofollow"],
    "orphan": ["orphan"],
}


def main():
    given = options(__doc__, extra=("", "further options for the crawl, such as '--all-views --follow-actions'"))
    if not SEEDS.exists():
        sys.exit("The applications are not up. Run: benchmarks/realapps up")
    seed = dict(line.split("\t") for line in SEEDS.read_text().splitlines())["wordpress"]
    with scratch_crawl([seed]) as crawl:
        (only := crawl.scratch / "only.txt").write_text(urlsplit(seed).netloc)
        measure(crawl.command(*FULL_SPEED, "--preset", "audit", "--whitelist", only, *given.extra.split()))
        audit = gossamer.open(crawl.folder).audit(config={})
        rows, totals = list(audit), audit.by_check()
    found = {(row["check"], url) for row in rows for url in (row["page"], row["url"])}
    planted = [(name, f"{seed}{slug}/") for slug, names in PLANTED.items() for name in names]
    table([{"check": name, "places": places, "causes": causes} for name, (places, causes) in totals.items()])
    print(f"{len(found.intersection(planted))} of {len(planted)} planted faults among {len(rows)} rows.")
    check(
        {
            "every planted fault is found": found >= set(planted),
            "no row names replytocom": "replytocom" not in str(rows),
        }
    )


if __name__ == "__main__":
    main()
