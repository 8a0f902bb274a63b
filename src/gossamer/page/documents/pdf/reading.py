"""A whole PDF."""

import re
from collections import Counter
from contextlib import closing
from html import escape

import pypdfium2
import pypdfium2.raw as pdfium

from gossamer.page.documents.markup import Converted, UnreadableDocument, as_html, real_title
from gossamer.page.documents.pdf.lines import Line, lines_of, links_of
from gossamer.page.documents.pdf.paragraphs import paragraphs_of
from gossamer.page.documents.pdf.running_heads import without_running_heads
from gossamer.page.documents.pdf.writing import Writer
from gossamer.reasons import Why

_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_MANY_PICTURES = 0.25  # of the pages; fewer are plates and covers


def convert(data: bytes) -> Converted:
    pages: list[list[Line]] = []
    links: dict[str, None] = {}
    pictured: list[int] = []
    with closing(_opened(data)) as pdf:
        said = {name: _declared(pdf, name) for name in ("Title", "Author", "CreationDate")}
        for number in range(len(pdf)):
            with closing(pdf[number]) as page:
                pages.append(lines_of(page, number))
                links |= dict.fromkeys(url for _, url in links_of(page))
                pictured += (
                    [number] if len(pages[-1]) < 5 and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])) else []
                )
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    pages = without_running_heads(pages, body_size)
    if not _is_legible("".join(line.text for lines in pages for line in lines)):
        raise UnreadableDocument(Why.DOCUMENT_SCANNED())
    scanned = sum(not pages[number] for number in pictured)
    writer, date = Writer(paragraphs_of(pages), body_size), _DATE.match(said["CreationDate"])
    on_words = {word.link for lines in pages for line in lines for word in line.words}
    body = writer.html() + "".join(f'<a href="{escape(url)}"></a>' for url in links if url not in on_words)
    html = as_html(
        body, real_title(said["Title"]) or writer.title(), "-".join(date.groups()) if date else "", said["Author"]
    )
    return Converted(
        html, Why.DOCUMENT_PARTLY_SCANNED(scanned, len(pages)) if scanned > _MANY_PICTURES * len(pages) else None
    )


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise UnreadableDocument(
            Why.DOCUMENT_LOCKED() if is_locked else Why.DOCUMENT_DAMAGED("not a whole PDF")
        ) from error


def _declared(pdf: pypdfium2.PdfDocument, name: str) -> str:
    try:
        return str(pdf.get_metadata_value(name))
    except UnicodeDecodeError:
        return ""


def _is_legible(text: str) -> bool:
    """A font that does not say which letters its glyphs are gives control characters and private ones."""
    return 2 * sum(letter.isprintable() and letter != "\ufffd" for letter in text) > len(text)
