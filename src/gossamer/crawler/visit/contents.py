"""What a body says about other URLs: reading it, which writes nothing, and then queueing what was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha1

from gossamer.crawler.callback import chosen_links
from gossamer.crawler.shard.workshop import Workshop
from gossamer.page.page import Page
from gossamer.store.rows import UNLINKED, Capture, Found, Purpose, UrlRow
from gossamer.web.html import MAX_LINKS, PageReading, is_html, read_page
from gossamer.web.urls import origin_of

_SURVEYED_ORIGINS = 10_000


@dataclass(slots=True)
class Contents:
    reading: PageReading | None = None
    chosen: list[str] | None = None  # by the callback
    evidence: Mapping[str, bytes] | None = None
    assets: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)


def read_contents(shop: Workshop, row: UrlRow, capture: Capture, headers: Mapping[str, str], body: bytes) -> Contents:
    """Read a successful response for the row's purposes, and note on the capture what it turned out to be."""
    settings, content_type = shop.settings, capture.content_type
    wants_assets = settings.assets or settings.check_assets
    contents = Contents()
    if row.purpose & Purpose.PAGE and is_html(content_type, body):
        robots_header = headers.get("x-robots-tag", "")
        reading = contents.reading = read_page(
            body, row.url, content_type, robots_header=robots_header, assets=wants_assets
        )
        capture.page, capture.title = True, reading.title
        capture.noindex, capture.nofollow = reading.noindex, reading.nofollow
        if reading.links_cut:
            capture.problem = f"{reading.links_cut:,} links beyond the limit for one page were left out"
        contents.assets = reading.assets if wants_assets else []
        if settings.assets:
            from gossamer.web.guessed_assets import guessed_assets

            contents.guessed = guessed_assets(reading.document, row.url)[:MAX_LINKS]
        if settings.reads_listings:
            from gossamer.crawler.visit.listings import of_page

            contents.sitemaps = of_page(settings, row, reading)
        if shop.steering and not capture.id:
            assessment = shop.steering.assess(row, reading, headers)
            capture.score, capture.score_parts = assessment.score, assessment.parts
            contents.evidence = assessment.evidence
        if shop.on_page and not capture.id:
            page = Page(
                row.url,
                body,
                content_type,
                headers,
                capture.status,
                capture.sha1,
                capture.truncated,
                _requested_url(shop, row),
                row.clicks,
                reading,
            )
            contents.chosen = chosen_links(shop.on_page, page)
    elif wants_assets and content_type.lower().startswith("text/css"):
        from gossamer.web.css import stylesheet_urls

        contents.assets = stylesheet_urls(body, row.url, content_type)
    if row.purpose & Purpose.LIST and not capture.page:
        from gossamer.crawler.visit.listings import read_listing

        contents.listed, contents.sitemaps = read_listing(row, capture, body)
    return contents


def _requested_url(shop: Workshop, row: UrlRow) -> str:
    for _ in range(row.hops):
        row = shop.store.url(row.parent) if row.parent else row
    return row.url


def queue_contents(shop: Workshop, row: UrlRow, contents: Contents, *, links_known: bool = False) -> list[str]:
    """Store the row's links and queue what is new; return the links that were."""
    url_table = shop.url_table
    links: list[int] = []
    fresh: list[str] = []
    if links_known:
        links = list(shop.store.links(row.id))
    elif contents.reading:
        links, fresh = _queue_links(shop, row, contents.reading, contents)
        for href in contents.reading.invalid:
            url_table.discover_invalid(href, row)
        shop.store.tally.empty_shells += contents.reading.empty_shell and shop.settings.render == "never"
    if contents.reading and (row.found & Found.SEED or not shop.settings.only_listed):
        survey(shop, origin_of(row.url))
    assets = url_table.discover_links(contents.assets, Found.ASSET, row) if contents.assets else []
    if links or assets:
        shop.store.set_links(row.id, list(dict.fromkeys(links)), assets)
    if contents.guessed:
        url_table.discover_links(contents.guessed, Found.GUESSED, row)
    for url in contents.sitemaps:
        url_table.discover(url, Found.SITEMAP, 0 if contents.reading else row.depth + 1, row)
    # Under a depth limit a listing has to count as a link, or what is in reach would depend on the order of arrival.
    listed_depth = 1 + UNLINKED * (shop.settings.max_depth is None)
    for url in contents.listed:
        url_table.discover(url, Found.LISTED, listed_depth, row)
    if shop.steering:
        shop.steering.settle()
    return fresh


def _queue_links(shop: Workshop, row: UrlRow, reading: PageReading, contents: Contents) -> tuple[list[int], list[str]]:
    url_table = shop.url_table
    found = Found.NOFOLLOW if reading.nofollow else Found.LINK
    if contents.chosen is None and not reading.honeypots:
        return url_table.discover_links(reading.links, found, row, contents.evidence), url_table.fresh
    followed = [url for url in reading.links if url not in reading.honeypots]
    if contents.chosen is not None:
        followed, found = contents.chosen, Found.LINK
    ids = dict(zip(followed, url_table.discover_links(followed, found, row, contents.evidence), strict=True))
    fresh = url_table.fresh
    for url in reading.links:
        if url not in ids:
            passed_over = Found.HONEYPOT if url in reading.honeypots else Found.DECLINED
            ids[url] = url_table.discover(url, passed_over, row.depth + 1, row).id
    return [ids[url] for url in reading.links], fresh


def survey(shop: Workshop, origin: str) -> None:
    """Queue what the spec wants once for each site: its sitemaps, and a probe for its not-found page."""
    if origin in shop.surveyed:
        return
    if len(shop.surveyed) > _SURVEYED_ORIGINS:
        shop.surveyed.clear()
    shop.surveyed.add(origin)
    if shop.settings.probe_not_found:
        shop.url_table.discover(f"{origin}/gossamer-not-found-{sha1(origin.encode()).hexdigest()[:12]}", Found.PROBE, 0)
    if shop.settings.reads_listings:
        from gossamer.crawler.visit.listings import of_site

        known = shop.frontier.origins.known(origin)
        for url in of_site(shop.settings, origin, known.rules.sitemaps if known and known.rules else []):
            shop.url_table.discover(url, Found.SITEMAP, 0)
