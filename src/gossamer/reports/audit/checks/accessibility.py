"""What keeps some readers out: those who cannot see, and those on a telephone."""

from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from gossamer.output.escaping import clip
from gossamer.page.analysis import Analysis
from gossamer.page.facts import FACTS
from gossamer.page.page import Page
from gossamer.reports.audit.check import Check, Kind, Severity
from gossamer.reports.audit.flaws import MAX_FLAWS, Flaw, finder, flaw_at, is_unseen, text_of
from gossamer.web.markup import base_url
from gossamer.web.resolver import resolve_all

_WITHOUT_ALT = (
    ":is(img, area[href], input[type=image i]):not([alt], [aria-label], [aria-labelledby], "
    "[role=presentation], [role=none], [width='1'][height='1'], [width='0'])"
)
_NAMES = ("aria-label", "aria-labelledby", "title", "alt")
_VAGUE = frozenset(
    "click here|click|here|this link|hier|hier klicken|klicken sie hier|ici|cliquez ici|aquí|haga clic aquí|"  # noqa: SIM905
    "clique aqui|clicca qui|klik hier|здесь|こちら|点击这里".split("|")
)


def barriers(page: Page) -> list[Flaw]:
    return [*_in_head(page), *islice(_images(page), MAX_FLAWS), *islice(_links(page), MAX_FLAWS), *_headings(page)]


def _in_head(page: Page) -> Iterator[Flaw]:
    root = page.document.root
    if not (root and (root.attr("lang") or root.attr("xml:lang") or "").strip()):
        yield Flaw("missing_lang", detail := "<html> has no lang", detail, root.source_line if root else None)
    if not page.document.select_one("meta[name=viewport i][content], frameset"):
        yield Flaw("missing_viewport", detail := "no viewport is declared", detail)


def _images(page: Page) -> Iterator[Flaw]:
    for image in page.document.select(_WITHOUT_ALT):
        if not is_unseen(image):
            source = image.attr("data-src") or image.attr("src") or image.attr("href") or ""
            url = _resolved(page, source)
            yield flaw_at(image, "missing_alt", "no alt text", f"no alt text: {url or clip(source, 60)}", url)


def _links(page: Page) -> Iterator[Flaw]:
    for link in page.document.select("a[href]"):
        text = link.text
        if len(text) > 40 and not text.isspace():
            continue
        text, href = text.strip(), link.attr("href") or ""
        is_vague = text.lower().rstrip(".!") in _VAGUE
        # The parser repairs misnesting with empty clones, which have no position.
        if (text and not is_vague) or not link.position or _is_labelled(link) or is_unseen(link):
            continue
        url = _resolved(page, href)
        if is_vague:
            detail = f'"{text}" does not say where the link leads'
            yield flaw_at(
                link, "vague_link_text", detail, f'"{text}" as the text of a link to {url or href}', url, text
            )
        elif not (href.startswith("#") and len(href) > 1):  # a heading's sign or a line's number, drawn by CSS
            detail = "the link has no text, label or described image"
            yield flaw_at(link, "link_without_text", detail, f"a link without text to {url or clip(href, 60)}", url)


def _is_labelled(link: Element) -> bool:
    return any((each.attr(name) or "").strip() for each in (link, *link.iter_elements()) for name in _NAMES)


def _headings(page: Page) -> Iterator[Flaw]:
    """Each kind of jump once, since a page that has one tends to repeat it."""
    above, jumps = 6, set[str]()
    for heading in page.document.select("h1, h2, h3, h4, h5, h6"):
        if is_unseen(heading):
            continue
        level = int(heading.tag[1])
        if level > above + 1 and (jump := f"h{level} follows h{above}") not in jumps:
            jumps.add(jump)
            text = text_of(heading)
            yield flaw_at(heading, "skipped_heading_level", jump, f'{jump} at "{clip(text, 60)}"', None, text)
        above = level


def _resolved(page: Page, href: str) -> str | None:
    document = page.document
    urls = resolve_all([href], base_url(document, page.url), document.encoding or "utf-8").urls
    return urls[0] if urls and href.strip() and not href.startswith("#") else None


def _check(name: str, severity: Severity, fix: str) -> Check:
    return Check(name, KIND, severity, fix, _find, (BARRIERS, FACTS))


BARRIERS = Analysis("barriers", barriers, "2", result=list[Flaw])
KIND = Kind("accessibility", "Images, links and markup that keep some readers out", 24)
_find = finder(BARRIERS)
CHECKS = [
    _check("missing_alt", "warning", 'Describe the image in its alt, or give it alt="" if it only decorates.'),
    _check("link_without_text", "warning", "Give the link text or an aria-label, or its image an alt."),
    _check("missing_viewport", "warning", 'Add <meta name="viewport" content="width=device-width, initial-scale=1">.'),
    _check("missing_lang", "notice", 'Name the language, as in <html lang="en">.'),
    _check("vague_link_text", "notice", "Make the link's text name what it leads to."),
    _check("skipped_heading_level", "notice", "Use the next level of heading, and set its size with CSS."),
]
