"""Pages that take long to reach or to load."""

import re
from collections import Counter
from collections.abc import Iterator

from gossamer.page.facts import FACTS
from gossamer.page.places import REFERENCES
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.queries import found_as, stylesheets
from gossamer.reports.audit.standing import Standing, standing_of
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import UNLINKED, Found, Outcome
from gossamer.web.urls import host_of

_MANY = 0.1  # of a host's pages; then it is not they that are slow
_IMAGE_NAME = r"(?i)\.(?:png|jpe?g|gif|webp|avif|bmp|svg)$"
_UNWEIGHED = Gap("unweighed_images", "the weight of {urls} of images, which their server does not state")


def slow_pages(run: CheckRun) -> Iterator[Finding]:
    limit, pages, slow = run.settings.max_response_ms, Counter[str](), Counter[str]()
    for url, milliseconds in _timings(run.analyser.reader):
        pages[host_of(url)] += 1
        slow[host_of(url)] += milliseconds > limit
    for url, milliseconds in _timings(run.analyser.reader) if slow.total() else ():
        if milliseconds > limit and standing_of(run.analyser, url) is not Standing.REPEATS:
            host, detail = host_of(url), f"it took {milliseconds:,.0f} ms, more than {limit:,}"
            is_general = slow[host] >= _MANY * pages[host]
            family = f"{host}: the server is slow, or the crawl asked too much at once" if is_general else None
            yield Finding("slow_page", url, detail, f"a slow answer from {url}", family)


def _timings(crawl: CrawlReader) -> Iterator[tuple[str, float]]:
    for shard, row, capture in crawl.pages():
        answer = crawl.shards[shard].rendered_from(capture) if capture.kind == "conversion" else capture
        yield row.url, answer.elapsed * 1000


def deep_pages(run: CheckRun) -> Iterator[Finding]:
    crawl, limit = run.analyser.reader, run.settings.max_depth
    for shard, row, _ in crawl.pages():
        if limit < row.depth < UNLINKED and standing_of(run.analyser, row.url) >= Standing.MISLED:
            parent = crawl.shards[shard].url(row.parent).url if row.parent else None
            detail = f"{row.depth} clicks from the start, more than {limit}; the last is from {parent}"
            yield Finding("deep_page", row.url, detail, f"a long way to {row.url}", f"a long way to {parent} and on")


def heavy_images(run: CheckRun) -> Iterator[Finding]:
    crawl, limit, heavy = run.analyser.reader, run.settings.max_image_kb, {}
    for entry in found_as(crawl, Found.ASSET):
        _, row, capture = crawl.redirect_chain(entry)[-1]
        if row.outcome == Outcome.FETCHED and capture and _is_image(row.url, capture.content_type):
            if capture.size is None:
                run.leave_out(row.url, _UNWEIGHED)
            elif capture.size > limit * 1000:
                heavy[entry.row.url] = capture.size
    for sheet, urls in stylesheets(crawl) if heavy else ():
        yield from (_too_heavy(sheet.row.url, url, heavy[url], limit) for url in urls if url in heavy)
    for _, page, places in run.analyser.results(REFERENCES) if heavy else ():
        shown = [place for place in places if place.url in heavy and place.asset and place.text != "og:image"]
        if not shown or standing_of(run.analyser, page) is Standing.REPEATS:
            continue
        # The sizes in one srcset are one picture.
        heaviest = {(each.line, each.column): each for each in sorted(shown, key=lambda each: heavy[each.url])}
        for url, place in {place.url: place for place in heaviest.values()}.items():
            finding = _too_heavy(page, url, heavy[url], limit)
            yield finding._replace(line=place.line, column=place.column, text=place.text or None)


def _is_image(url: str, content_type: str) -> bool:
    """A browser also shows one that is sent as mere bytes."""
    return content_type.lower().startswith("image/") or bool(re.search(_IMAGE_NAME, url.partition("?")[0]))


def _too_heavy(page: str, url: str, size: int, limit: int) -> Finding:
    weight = f"{size / 1000:,.0f} kB"
    return Finding("heavy_image", page, f"{weight}, more than {limit:,}", f"an image of {weight}: {url}", url=url)


KIND = Kind("performance", "Slow pages, heavy images, pages many clicks away", 23)
CHECKS = [
    Check("heavy_image", KIND, "warning", "Scale it down, or save it as WebP.", heavy_images, (REFERENCES, FACTS)),
    Check("slow_page", KIND, "warning", "Cache the page, or find what the server waits for.", slow_pages, (FACTS,)),
    Check("deep_page", KIND, "notice", "Link to it from a page nearer the start.", deep_pages, (FACTS,)),
]
