"""Reads a response, by its media type, into effects. Nothing is written, so an error here loses nothing."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from gossamer.crawler.callback import OnPage, RequestFilter, chosen_links
from gossamer.crawler.visit.documents import document_in
from gossamer.crawler.visit.outcomes import outcome_of
from gossamer.crawler.visit.recording import describe
from gossamer.fetch.results import Rendering, Response
from gossamer.frontier.retries import RetryableFailure
from gossamer.page.blocks import tidy
from gossamer.page.documents.kinds import may_be_document, named_type, source_in
from gossamer.page.documents.markup import Converted
from gossamer.page.documents.pages import CONVERTER
from gossamer.page.excerpt import excerpt_of
from gossamer.page.page import Page
from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import Capture, Found, Outcome, Purpose, UrlRow
from gossamer.web.charsets import media_type
from gossamer.web.data import is_json, read_json
from gossamer.web.html import MAX_LINKS, MAX_TITLE_LENGTH, PageReading, header_pages, read_page, says_noindex
from gossamer.web.markup import link_target
from gossamer.web.parsing import is_html
from gossamer.web.routes import with_route

if TYPE_CHECKING:
    from gossamer.focus.ranker import FocusRanker
    from gossamer.web.needs import Needs


@dataclass(slots=True)
class Contents:
    """What a body says about other URLs."""

    reading: PageReading | None = None  # if it is a page or a document
    html: bytes = b""  # that it was made from
    excerpt: bytes = b""  # of a page, for the audit
    chosen: list[str] | None = None  # by the request's handler
    vouched_for: bool = False  # that handler is the user's own, so what it chose is no action and no view
    found: int = 0  # further bits for its links
    evidence: Mapping[str, bytes] | None = None
    declared: list[str] = field(default_factory=list)
    assets: list[str] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)  # the canonical URL and the translations
    needs: "Needs | None" = None  # its other files, under --assets
    sitemaps: list[str] = field(default_factory=list)
    listed: Iterable[str] = ()
    may_be_wrapped: bool = False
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
        return _read_frame(body) if settings.assets and row.found & Found.FRAME else Contents()
    reading = read_page(body.data, row.url, capture.content_type, headers=body.headers, assets=wants_assets)
    contents = Contents(reading, body.data, declared=reading.declared, assets=reading.assets if wants_assets else [])
    capture.page, capture.title = True, reading.title
    capture.noindex, capture.nofollow = reading.noindex, reading.nofollow
    contents.fault = _links_cut(reading)
    contents.excerpt = excerpt_of(reading.markup, row.url, reading.hrefs).packed()
    if settings.assets:
        _add_needs(contents, reading, body)
    if settings.check_assets or settings.check_external:
        _add_citations(contents, reading, body, settings)
    if settings.reads_listings:
        from gossamer.crawler.visit.listings import of_page

        contents.sitemaps = of_page(settings, row, reading, body.headers)
    return contents


def _read_json(body: Body) -> Contents:
    body.capture.page, body.capture.title = True, ""
    reading = read_json(body.data, body.row.url, body.capture.content_type, body.headers)
    return Contents(reading, body.data, found=Found.PAGED)


def _is_json_page(row: UrlRow, content_type: str) -> bool:
    """Sites link to their own APIs from every page, so JSON counts only where the user has asked for it."""
    return bool(row.found & (Found.SEED | Found.PAGED) and row.purpose & Purpose.PAGE) and is_json(content_type)


def _add_citations(contents: Contents, reading: PageReading, body: Body, settings: CrawlSettings) -> None:
    from gossamer.web.citations import canonicals, card_images, translations

    document, url = reading.markup, body.row.url
    if settings.check_assets:
        contents.assets = list(dict.fromkeys(contents.assets + card_images(document, url)))
    named = [each.url for each in canonicals(document, url, body.headers)]
    if reading.may_spell(b"hreflang") or "link" in body.headers:
        named += [each.url for each in translations(document, url, body.headers)]
    contents.cited = [each for each in named if each and each != url]


def _read_frame(body: Body) -> Contents:
    """It is no page of the crawl, so only its files count."""
    reading = read_page(body.data, body.row.url, body.capture.content_type, assets=True)
    _add_needs(contents := Contents(), reading, body)
    if contents.needs:  # what it shows may be the page that it forwards to
        onward = filter(None, map(link_target, reading.markup.select("meta")))
        contents.needs.frames += filter(None, (reading.targets.get(each.partition("#")[0]) for each in onward))
    return contents


def _add_needs(contents: Contents, reading: PageReading, body: Body) -> None:
    from gossamer.web.needs import needs_of_page

    contents.needs = needs_of_page(reading.document, body.row.url, body.headers)
    contents.assets = list(dict.fromkeys(reading.assets + contents.needs.assets))[:MAX_LINKS]


def _add_unrendered_files(contents: Contents, row: UrlRow, rendering: Rendering) -> None:
    """A replay runs the page as it was sent, so it needs what that names too, and what its scripts asked for."""
    sent = rendering.original
    plain = _read_frame(Body(row, describe(sent, None, 0), sent.headers, sent.body))
    contents.assets = list(dict.fromkeys([*contents.assets, *plain.assets, *rendering.files]))[:MAX_LINKS]
    if contents.needs and plain.needs:
        contents.needs.guessed += plain.needs.guessed
        contents.needs.frames += plain.needs.frames


def _read_other_file(body: Body, settings: CrawlSettings) -> Contents:
    if not (settings.assets and body.row.found & Found.EMBEDDED):
        return Contents()
    from gossamer.web.needs import needs_of_file

    needs = needs_of_file(body.data, body.row.url, body.capture.content_type)
    return Contents(assets=needs.assets, needs=needs)


def _read_document(body: Body, content_type: str, document: Converted) -> Contents:
    """It is read as a page is, but is not counted as one."""
    if not document.html:
        return Contents(fault=document.fault)
    capture, reading = body.capture, read_page(document.html, body.row.url, content_type, headers=body.headers)
    heading = reading.markup.select_one("h1")
    capture.title = reading.title or (tidy(heading.text)[:MAX_TITLE_LENGTH] if heading else "")
    capture.noindex, capture.nofollow = reading.noindex, reading.nofollow
    return Contents(reading, document.html, declared=reading.declared, fault=document.fault or _links_cut(reading))


def _links_cut(reading: PageReading) -> Reason | None:
    count = reading.links_cut
    return Why.FAULTY_BODY(f"{count:,} links beyond the limit for one page were left out") if count else None


def _read_stylesheet(body: Body, settings: CrawlSettings) -> Contents:
    if not (settings.assets or settings.check_assets):
        return Contents()
    from gossamer.web.css import stylesheet_urls

    return Contents(assets=stylesheet_urls(body.data, body.row.url, body.capture.content_type))


READERS: dict[str, Callable[[Body, CrawlSettings], Contents]] = {"text/html": _read_html, "text/css": _read_stylesheet}


def wants_body(row: UrlRow, settings: CrawlSettings, status: int, content_type: str) -> bool:
    """Whether a body will be stored or read, so that it is worth downloading."""
    if row.purpose & Purpose.STORE or row.found & Found.REQUESTED or _is_json_page(row, content_type):
        return True
    if row.found & Found.ASSET and media_type(content_type)[0] == "text/css":
        return settings.check_assets  # a stylesheet names further assets
    if not row.purpose & Purpose.PAGE:
        return bool(row.purpose & Purpose.INSPECT) and (status >= 300 or is_html(content_type))
    return status >= 300 or is_html(content_type) or (settings.documents and may_be_document(row.url, content_type))


def read_body(body: Body, settings: CrawlSettings) -> Contents:
    content_type = body.capture.content_type
    essence = "text/html" if is_html(content_type, body.data) else media_type(content_type)[0]
    contents = READERS.get(essence, _read_other_file)(body, settings)
    if body.row.purpose & Purpose.LIST and not contents.reading:  # sitemaps are served as any type at all
        from gossamer.crawler.visit.listings import read_listing

        listed = read_listing(settings, body.row, body.capture, body.data)
        contents.listed, contents.sitemaps, contents.fault, contents.may_be_wrapped = listed
    elif body.row.purpose & Purpose.PAGE and not contents.reading:
        contents.declared = header_pages(body.headers, body.row.url)
    is_listing = contents.listed or contents.sitemaps  # as a JSON Feed is
    if not (contents.reading or is_listing) and _is_json_page(body.row, content_type):
        return _read_json(body)
    return contents


def _is_passed_over(row: UrlRow, response: Response) -> bool:
    """Whether --documents would have read it."""
    is_whole_or_skipped = response.body_skipped or not (response.truncated or response.problem)
    if row.purpose & (Purpose.PAGE | Purpose.LIST) != Purpose.PAGE or not is_whole_or_skipped:
        return False
    content_type = response.headers.get("content-type", "")
    if response.body_skipped:
        return bool(named_type(row.url, content_type))
    return not is_html(content_type, response.body) and bool(source_in(row.url, content_type, response.body))


class ResponseReader:
    def __init__(self, row_by_id: Callable[[int], UrlRow]) -> None:
        self._row_by_id = row_by_id

    def configure(self, settings: CrawlSettings, spec: int, focus: "FocusRanker | None") -> None:
        self._settings, self._spec, self._focus = settings, spec, focus

    def read_head(self, row: UrlRow, response: Response, failure: RetryableFailure | None = None) -> Effects:
        """The effects that do not depend on what the body says."""
        capture, headers = describe(response, row.id, self._spec), response.headers
        if "x-robots-tag" in headers and response.status == 200:
            capture.noindex = says_noindex(headers)
        effects = Effects(response, capture, *outcome_of(response, failure))
        if effects.redirect_to and row.purpose & Purpose.PAGE and self._settings.rendering != "never":
            location = headers.get("location", "")  # as in a browser, a route outlasts a redirect
            effects.redirect_to = with_route(effects.redirect_to, location if "#" in location else row.url)
        if effects.outcome == Outcome.FETCHED and response.lacks and not response.truncated:
            effects.reason = response.lacks
        return effects

    def read(
        self,
        row: UrlRow,
        response: Response,
        failure: RetryableFailure | None = None,
        handler: OnPage | None = None,
        document: Converted | None = None,
    ) -> Effects:
        """A document is converted here, unless the caller has had that done."""
        effects = self.read_head(row, response, failure)
        capture, headers, body = effects.capture, response.headers, response.body
        if effects.outcome != Outcome.FETCHED or response.status < 200:
            return effects
        if "#" in row.url and response.url != row.url:  # a route that was not rendered shows nothing of its own
            return effects
        if not self._settings.documents and _is_passed_over(row, response):
            effects.reason = Why.DOCUMENT_CHECKED() if response.body_skipped else Why.DOCUMENT_STORED()
        if response.body_skipped:
            return effects
        content_type, given = capture.content_type, Body(row, capture, headers, body)
        contents = read_body(given, self._settings)
        is_other = contents.reading or contents.listed or contents.sitemaps
        if not is_other and (source := document_in(response, row.purpose, self._settings)):
            content_type = source.converted_type
            contents = _read_document(given, content_type, document or CONVERTER.convert(source))
            effects.reason = contents.fault or Why.DOCUMENT()
        if isinstance(response, Rendering) and contents.needs:
            _add_unrendered_files(contents, row, response)
        effects.contents = contents
        if contents.fault:
            capture.problem, effects.reason = str(contents.fault), effects.reason or contents.fault
        if (reading := contents.reading) and self._focus:
            capture.score, capture.score_parts, contents.evidence = self._focus.assess(row, reading, headers)
        if reading and handler:
            page = Page(
                row.url,
                contents.html,
                content_type,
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
