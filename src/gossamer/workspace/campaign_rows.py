"""Campaigns: which specs each has, and which crawls and results belong to each spec."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gossamer.api.specs import SPEC_FIELDS, spec_row
from gossamer.errors import UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.stores.base import in_order
from gossamer.store.folder import MANIFEST, CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.spec_counts import pages_by_spec, posts_by_spec

CAMPAIGN_FIELDS = (*SPEC_FIELDS, "crawl", "pages", "posts")


def campaign_rows(
    paths: Iterable[str | os.PathLike[str]], stored: Iterable[CrawlSpec] = ()
) -> Iterator[dict[str, Any]]:
    """A row for each spec and crawl that used it. A path is a crawl or a folder of them; `stored` adds unused specs."""
    specs = {spec.id: spec for spec in stored}
    results: defaultdict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for folder in _crawls(paths):
        with CrawlReader(folder) as reader:
            pages, posts = pages_by_spec(reader), posts_by_spec(reader)
        for number in range(1, folder.spec_count + 1):
            spec = specs[folder.spec(number).id] = folder.spec(number)
            earlier = results[spec.id].get(str(folder.path), (0, 0))
            results[spec.id][str(folder.path)] = (earlier[0] + pages[number], earlier[1] + posts[number])
    for spec in in_order(specs.values()):
        for crawl, (page_count, post_count) in (results[spec.id] or {"": (0, 0)}).items():
            yield spec_row(spec) | {"crawl": crawl or None, "pages": page_count, "posts": post_count}


def _crawls(paths: Iterable[str | os.PathLike[str]]) -> Iterable[CrawlFolder]:
    found: dict[Path, CrawlFolder] = {}
    for path in map(Path, paths):
        try:
            places = [path] if CrawlFolder(path).exists else sorted(path.iterdir())
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}. Name a crawl, or a folder of crawls.") from error
        found |= {place.resolve(): CrawlFolder(place) for place in places if os.path.isfile(place / MANIFEST)}
    return found.values()
