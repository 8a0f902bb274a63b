"""What to write instead, where a handler fails on a habit from Scrapy."""

from turbohtml import Node

from gossamer.page.page import Page

_OF_A_PAGE = {
    "css": "page.document.select(selector)",
    "xpath": "page.document.xpath(path)",
    "meta": "page.data",
    "follow_all": "map(page.follow, page.links_in(selector))",
    "urljoin": "page.follow(link).url",
}
_OF_AN_ELEMENT = {"css": ".select(selector)", "attrib": ".attr(name)", "get": ".text or .attr(name)"}


def advice_on(error: BaseException) -> str:
    """To follow the error's own words."""
    instead = None
    if isinstance(error, AttributeError) and isinstance(error.obj, Page | Node):
        instead = (_OF_A_PAGE if isinstance(error.obj, Page) else _OF_AN_ELEMENT).get(error.name or "")
    elif "CSS selector" in (text := str(error)) and ("::text" in text or "::attr" in text):
        instead = "the element's .text or .attr(name)"
    return f"; use {instead}" if instead else ""
