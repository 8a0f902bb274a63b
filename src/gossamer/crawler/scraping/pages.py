"""The page that a handler gets, and what the crawl notes of it. Only what a handler asks for is parsed."""

from gossamer.fetch.results import Rendering, Response
from gossamer.page.page import Page
from gossamer.store.rows import Capture, Tally, UrlRow
from gossamer.web.data import is_data
from gossamer.web.html import read_head
from gossamer.web.keys import parse_key
from gossamer.web.parsing import is_html


def page_from(row: UrlRow, response: Response, capture: Capture) -> Page:
    url, answer = parse_key(row.url).url, (capture.status, capture.sha1, capture.truncated)
    return Page(url, response.body, capture.content_type, response.headers, *answer, depth=row.clicks)


def describe_page(page: Page, response: Response, capture: Capture, barren: Tally | None) -> None:
    """A picture or a PDF is no page. `barren` is given if the handlers found nothing, which scripts may explain."""
    if not is_html(page.content_type, page.body):
        capture.page = is_data(page.content_type)
        capture.title = "" if capture.page else None
        return
    head = read_head(page.document, page.headers)
    capture.page, capture.title, capture.noindex, capture.nofollow = True, head.title, head.noindex, head.nofollow
    if barren and not isinstance(response, Rendering) and page._read.empty_shell:
        barren.empty_shells, barren.a_shell = barren.empty_shells + 1, page.url
