"""Pages that take long to reach or to load."""

from collections.abc import Iterator

from gossamer.page.facts import FACTS
from gossamer.page.places import REFERENCES
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.queries import found_as
from gossamer.reports.audit.standing import Standing, standing_of
from gossamer.store.rows import UNLINKED, Found, Outcome

_UNWEIGHED = Gap("unweighed_images", "the weight of {urls} of images, which their server does not state")


def slow_and_deep(run: CheckRun) -> Iterator[Finding]:
    crawl, limits = run.analyser.reader, run.settings
    for shard, row, capture in crawl.pages():
        answer = crawl.shards[shard].rendered_from(capture) if capture.kind == "conversion" else capture
        is_slow, is_deep = answer.elapsed * 1000 > limits.max_response_ms, limits.max_depth < row.depth < UNLINKED
        standing = standing_of(run.analyser, row.url) if is_slow or is_deep else Standing.REPEATS
        if is_slow and standing is not Standing.REPEATS:
            detail = f"it took {answer.elapsed * 1000:,.0f} ms, more than {limits.max_response_ms:,}"
            yield Finding("slow_page", row.url, detail, f"a slow answer from {row.url}")
        if is_deep and standing is Standing.COMPETES:
            parent = crawl.shards[shard].url(row.parent).url if row.parent else None
            detail = f"{row.depth} clicks from the start, more than {limits.max_depth}; the last is from {parent}"
            yield Finding("deep_page", row.url, detail, f"a long way to {row.url}", f"a long way to {parent} and on")


def heavy_images(run: CheckRun) -> Iterator[Finding]:
    crawl, limit, heavy = run.analyser.reader, run.settings.max_image_kb, {}
    for entry in found_as(crawl, Found.ASSET):
        _, row, capture = crawl.redirect_chain(entry)[-1]
        if row.outcome == Outcome.FETCHED and capture and capture.content_type.lower().startswith("image/"):
            if capture.size is None:
                run.leave_out(row.url, _UNWEIGHED)
            elif capture.size > limit * 1000:
                heavy[entry.row.url] = capture.size
    for _, page, places in run.analyser.results(REFERENCES) if heavy else ():
        shown = [place for place in places if place.url in heavy and place.asset and place.text != "og:image"]
        if not shown or standing_of(run.analyser, page) is Standing.REPEATS:
            continue
        # The sizes in one srcset are one picture.
        heaviest = {(each.line, each.column): each for each in sorted(shown, key=lambda each: heavy[each.url])}
        for url, place in {place.url: place for place in heaviest.values()}.items():
            weight = f"{heavy[url] / 1000:,.0f} kB"
            detail, cause = f"{weight}, more than {limit:,}", f"an image of {weight}: {url}"
            yield Finding("heavy_image", page, detail, cause, None, url, place.line, place.column, place.text or None)


KIND = Kind("performance", "Slow pages, heavy images, pages many clicks away", 23)
CHECKS = [
    Check("heavy_image", KIND, "warning", "Scale it down, or save it as WebP.", heavy_images, (REFERENCES, FACTS)),
    Check("slow_page", KIND, "warning", "Cache the page, or find what the server waits for.", slow_and_deep, (FACTS,)),
    Check("deep_page", KIND, "notice", "Link to it from a page nearer the start.", slow_and_deep, (FACTS,)),
]
