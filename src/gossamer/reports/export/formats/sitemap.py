"""A crawl as a sitemap (sitemaps.org 0.9), split under an index when one file may not hold it."""

import gzip
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from itertools import chain, groupby
from pathlib import Path
from urllib.parse import quote

from gossamer.errors import GossamerError
from gossamer.offline.analyser import Analyser
from gossamer.output.escaping import xml_text
from gossamer.output.files import whole_file, whole_files
from gossamer.page.facts import FACTS
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export.base import Export, Exported
from gossamer.store.reader import PageEntry
from gossamer.web.parsing import is_html
from gossamer.web.routes import route_in
from gossamer.web.urls import origin_of

MAX_URLS = 50_000
MAX_BYTES = 52_428_800 - 1000  # leaves room for the root element
MAX_URL_LENGTH = 2047


def write(analyser: Analyser, target: str) -> Exported:
    path = Path(target)
    analyser.update(FACTS)
    left_out: Counter[str] = Counter()
    files = _files(_entries(analyser, left_out))
    first, second = next(files, None), next(files, None)
    notes = []
    if first is None:
        raise GossamerError("The crawl has no indexable page, and a sitemap may not be empty. Nothing was written.")
    if second is None:
        with whole_file(path) as file:
            file.write(_document(path, "urlset", first[1]))
        counts = {"URLs": len(first[1])}
    else:
        with whole_files(path.parent, path) as draft:
            counts = _write_with_index(draft / path.name, chain([first, second], files))
        notes.append(f"{path.name} is an index. Put each numbered file at the root of the site whose URLs it lists.")
    if left_out:
        notes.append(f"Pages left out: {', '.join(f'{count:,} {why}' for why, count in left_out.most_common())}.")
    return Exported(str(path), counts, notes)


_SECTION = Section("Pages", "", [Download("sitemap.xml", "Sitemap")])
EXPORT = Export("the indexable pages", write, (".xml", ".xml.gz"), example="sitemap.xml", section=_SECTION)


def _entries(analyser: Analyser, left_out: Counter[str]) -> Iterator[tuple[str, bytes]]:
    """Each listed page's origin and element, with the pages of one origin together."""
    for shard in analyser.reader.shards:
        for page in shard.pages("u.url"):
            if why := _why_not(analyser, page):
                left_out[why] += 1
                continue
            modified = shard.response(page.capture)[0].get("last-modified", "")
            element = f"<url><loc>{xml_text(page.row.url)}</loc>{_lastmod(modified)}</url>\n"
            yield origin_of(page.row.url), element.encode()


def _why_not(analyser: Analyser, page: PageEntry) -> str | None:
    if "#" in page.row.url and not route_in(page.row.url):
        return "that no link can ask for"
    if not is_html(page.capture.content_type):
        return "that are not HTML"
    if page.capture.noindex:
        return "marked noindex"
    if len(page.row.url) > MAX_URL_LENGTH:
        return "with a URL too long for a sitemap"
    if canonical := _canonical(analyser, page.row.url):
        return None if canonical == page.row.url else "with another canonical URL"
    return "with the same bytes as another" if analyser.reader.alias_of(page.capture) else None


def _canonical(analyser: Analyser, url: str) -> str | None:
    """The page's canonical URL, if the sitemap lists that.

    A crawl of a staging site, whose pages all name the live site, would otherwise give an empty sitemap.
    """
    named = _named_canonical(analyser, url)
    entry = analyser.reader.find(named) if named else None
    if not (named and entry and entry.capture and entry.capture.page) or entry.capture.noindex:
        return None
    its_own = _named_canonical(analyser, named)
    return named if its_own == named or (its_own is None and not analyser.reader.alias_of(entry.capture)) else None


def _named_canonical(analyser: Analyser, url: str) -> str | None:
    facts = analyser.result(FACTS, url)
    return facts.canonicals[0].url if facts and facts.canonicals else None


def _lastmod(header: str) -> str:
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(header)
        return f"<lastmod>{date.replace(tzinfo=date.tzinfo or UTC).isoformat()}</lastmod>"
    return ""


def _files(entries: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, list[bytes]]]:
    for origin, group in groupby(entries, key=lambda entry: entry[0]):
        elements: list[bytes] = []
        size = 0
        for _, element in group:
            if len(elements) == MAX_URLS or size + len(element) > MAX_BYTES:
                yield origin, elements
                elements, size = [], 0
            elements.append(element)
            size += len(element)
        yield origin, elements


def _write_with_index(path: Path, files: Iterable[tuple[str, list[bytes]]]) -> dict[str, int]:
    split = path.name.lower().rindex(".xml")
    index, urls = [], 0
    for number, (origin, elements) in enumerate(files, 1):
        if number > MAX_URLS:
            raise GossamerError(f"A sitemap index holds at most {MAX_URLS:,} files. Export a crawl of fewer hosts.")
        name = f"{path.name[:split]}-{number}{path.name[split:]}"
        path.with_name(name).write_bytes(_document(path, "urlset", elements))
        index.append(f"<sitemap><loc>{xml_text(origin)}/{quote(name)}</loc></sitemap>\n".encode())
        urls += len(elements)
    path.write_bytes(_document(path, "sitemapindex", index))
    return {"URLs": urls, "sitemaps": len(index)}


def _document(path: Path, root: str, elements: list[bytes]) -> bytes:
    opening = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    document = b"".join([opening.encode(), *elements, f"</{root}>\n".encode()])
    return gzip.compress(document, mtime=0) if path.suffix.lower() == ".gz" else document
