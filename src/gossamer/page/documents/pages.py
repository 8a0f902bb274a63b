"""A document in the shape of a page: its body is the HTML that it was converted to, and its type stays its own."""

from collections.abc import Mapping

from gossamer.page.documents.converter import Converter
from gossamer.page.documents.kinds import DOCUMENT_TYPES, HTML, Source
from gossamer.page.documents.markup import UnreadableDocument
from gossamer.page.page import Page
from gossamer.reasons import Reason
from gossamer.web.charsets import media_type

CONVERTER = Converter()  # for work that can wait for it


def as_page(url: str, source: Source, headers: Mapping[str, str]) -> tuple[Page, Reason | None]:
    """With what is missing from it. Raises UnreadableDocument."""
    html, fault = CONVERTER.convert(source)
    if fault and not html:
        raise UnreadableDocument(fault)
    return Page(url, html, source.converted_type, headers), fault


def type_of(page: Page) -> str:
    """A document's media type, and that of HTML for any page."""
    essence = media_type(page.content_type)[0]
    return essence if essence in DOCUMENT_TYPES else HTML
