"""The text of a page or a document, as the reports store it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from msgspec import Struct, structs

from gossamer.page.analysis import Analysis
from gossamer.page.blocks import Kind
from gossamer.page.documents.kinds import HTML
from gossamer.page.documents.pages import type_of
from gossamer.page.page import Page
from gossamer.page.text import main_text
from gossamer.web.html import canonical_of

Selectors = str | Iterable[str] | None


class Text(main_text.PageText, array_like=True, gc=False):
    content_type: str = HTML
    canonical: str | None = None
    truncated: bool = False


class _BareBlock(Struct, array_like=True, gc=False):
    """The first fields of a `Block`."""

    text: str
    kind: Kind = Kind.PARAGRAPH
    language: str | None = None


class _BareText(Text, array_like=True, gc=False):
    blocks: list[_BareBlock]  # type: ignore[assignment]
    comments: list[_BareBlock]  # type: ignore[assignment]


def without_markup(analysis: Analysis) -> Analysis:
    """The same stored texts, read back at a third of the cost: a block has only its text, kind and language."""
    return replace(analysis, result=_BareText)


def read_any(page: Page, select: str | None = None, drop: str | None = None) -> Text:
    """A document has no menus, so all of it is text."""
    kind = type_of(page)
    text = main_text.read_text(page, select=select or (None if kind == HTML else "body"), drop=drop)
    return Text(
        **structs.asdict(text),
        content_type=kind,
        canonical=canonical_of(page.document, page.url, page.headers),
        truncated=bool(page.truncated),
    )


TEXT = Analysis("text", read_any, f"{main_text.TEXT.version}.1", Text, documents=True)


def narrowed_text(select: Selectors, drop: Selectors) -> Analysis:
    """Selectors are tried and changed too often for their results to be worth keeping."""
    select, drop = _joined(select), _joined(drop)
    if not (select or drop):
        return TEXT
    return replace(TEXT, name="narrowed-text", function=partial(read_any, select=select, drop=drop), kept=False)


def _joined(selectors: Selectors) -> str | None:
    listed = [selectors] if isinstance(selectors, str) else list(selectors or ())
    for selector in listed:
        main_text.check_selector(selector)
    return ", ".join(listed) or None
