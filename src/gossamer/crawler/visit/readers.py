"""Reads a response, by its media type, into effects. Nothing is written, so an error here loses nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from gossamer.crawler.callback import OnPage, RequestFilter, chosen_links
from gossamer.crawler.visit.outcomes import outcome_of
from gossamer.crawler.visit.recording import describe
from gossamer.fetch.results import Response
from gossamer.frontier.retries import RetryableFailure
from gossamer.page.page import Page
from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import Capture, Found, Outcome, Purpose, UrlRow
from gossamer.web.charsets import media_type
from gossamer.web.html import MAX_LINKS, PageReading, is_html, read_page

if TYPE_CHECKING:
    from gossamer.focus.ranker import FocusRanker


@dataclass(slots=True)
class Contents:
    """What a body says about other URLs."""

    reading: PageReading | None = None  # if it is a page
    chosen: list[str] | None = None  # by the request's handler
    vouched_for: bool = False  # that handler is the user's own, so what it chose is no action and no view
    evidence: Mapping[str, bytes] | None = None
    assets: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    fault: Reason | None = None


@dataclass(slots=True)
class Effects:
    """What one response does to a crawl, worked out before anything is written."""

    response: Response
    capture: Capture
    outcome: str
    reason: Reason | None
    redirect_to: str | None = None
    contents: Contents | None = None


class Body(NamedTuple):
    """A successful response, as a reader gets it. The reader notes on the capture what it turns out to be."""

    row: UrlRow
    capture: Capture
    headers: Mapping[str, str]
    data: bytes


def _read_html(body: Body, settings: CrawlSettings) -> Contents:
    row, capture, wants_assets = body.row, body.capture, settings.assets or settings.check_assets
    if not row.purpose & Purpose.PAGE:
        return Contents()
    reading = read_page(body.data, row.url, capture.content_type, headers=body.headers, assets=wants_assets)
    contents = Contents(reading, assets=reading.assets if wants_assets else [])
    capture.page, capture.title = True, reading.title
    capture.noindex, capture.nofollow = reading.noindex, reading.nofollow
    if reading.links_cut:
        contents.fault = Why.FAULTY_BODY(f"{reading.links_cut:,} links beyond the limit for one page were left out")
    if settings.assets:
        from gossamer.web.guessed_assets import guessed_assets

        contents.guessed = guessed_assets(reading.document, row.url)[:MAX_LINKS]
    if settings.reads_listings:
        from gossamer.crawler.visit.listings import of_page

        contents.sitemaps = of_page(settings, row, reading)
    return contents


def _read_stylesheet(body: Body, settings: CrawlSettings) -> Contents:
    if not (settings.assets or settings.check_assets):
        return Contents()
    from gossamer.web.css import stylesheet_urls

    return Contents(assets=stylesheet_urls(body.data, body.row.url, body.capture.content_type))


READERS: dict[str, Callable[[Body, CrawlSettings], Contents]] = {"text/html": _read_html, "text/css": _read_stylesheet}


def wants_body(row: UrlRow, settings: CrawlSettings, status: int, content_type: str) -> bool:
    """Whether a body will be stored or read, so that it is worth downloading."""
    if row.purpose & Purpose.STORE:
        return True
    if row.found & Found.ASSET and media_type(content_type)[0] == "text/css":
        return settings.check_assets  # a stylesheet names further assets
    return bool(row.purpose & Purpose.PAGE) and (status >= 300 or is_html(content_type))


def read_body(body: Body, settings: CrawlSettings) -> Contents:
    content_type = body.capture.content_type
    reader = READERS.get("text/html" if is_html(content_type, body.data) else media_type(content_type)[0])
    contents = reader(body, settings) if reader else Contents()
    if body.row.purpose & Purpose.LIST and not contents.reading:  # sitemaps are served as any type at all
        from gossamer.crawler.visit.listings import read_listing

        contents.listed, contents.sitemaps, contents.fault = read_listing(body.row, content_type, body.data)
    return contents


class ResponseReader:
    def __init__(self, row_by_id: Callable[[int], UrlRow]) -> None:
        self._row_by_id = row_by_id

    def configure(self, settings: CrawlSettings, spec: int, focus: "FocusRanker | None") -> None:
        self._settings, self._spec, self._focus = settings, spec, focus

    def read(
        self, row: UrlRow, response: Response, failure: RetryableFailure | None = None, handler: OnPage | None = None
    ) -> Effects:
        capture, headers, body = describe(response, row.id, self._spec), response.headers, response.body
        effects = Effects(response, capture, *outcome_of(response, failure))
        if effects.outcome != Outcome.FETCHED or response.body_skipped or response.status < 200:
            return effects
        contents = effects.contents = read_body(Body(row, capture, headers, body), self._settings)
        if contents.fault:
            capture.problem, effects.reason = str(contents.fault), effects.reason or contents.fault
        if (reading := contents.reading) and self._focus:
            capture.score, capture.score_parts, contents.evidence = self._focus.assess(row, reading, headers)
        if reading and handler:
            page = Page(
                row.url,
                body,
                capture.content_type,
                headers,
                capture.status,
                capture.sha1,
                capture.truncated,
                self._requested_url(row),
                row.clicks,
                reading,
            )
            contents.chosen, contents.vouched_for = chosen_links(handler, page), not isinstance(handler, RequestFilter)
        return effects

    def _requested_url(self, row: UrlRow) -> str:
        for _ in range(row.hops):
            row = self._row_by_id(row.parent) if row.parent else row
        return row.url
