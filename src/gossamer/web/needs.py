"""All that a page, a script or a picture needs in order to show, as far as its text tells."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from turbohtml import Document

from gossamer.web.charsets import media_type
from gossamer.web.guessed_assets import guessed_assets
from gossamer.web.html import MAX_LINKS
from gossamer.web.link_header import header_links
from gossamer.web.markup import asset_targets, base_url, frame_targets, is_inert
from gossamer.web.parsing import parse_html
from gossamer.web.resolver import resolve_all
from gossamer.web.scripts import files_beside, import_map, import_spans, is_bare, static_imports

MAX_INLINE_FRAMES = 100  # `srcdoc` frames of one page, nested ones included

_LOADED_RELS = frozenset({"stylesheet", "preload", "modulepreload"})


@dataclass(slots=True)
class Needs:
    """Normalised URLs, but for the last two fields."""

    assets: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)
    frames: list[str] = field(default_factory=list)
    bare: list[str] = field(default_factory=list)  # imports that only an import map can place
    prefixes: dict[str, str] = field(default_factory=dict)  # of its import maps, each with the URL of its folder


def needs_of_page(document: Document, url: str, headers: Mapping[str, str]) -> Needs:
    """What it needs beyond the `assets` of its reading."""
    needs, inline = Needs(), MAX_INLINE_FRAMES
    sent = header_links(headers.get("link", ""))
    needs.assets += _urls((link.href for link in sent if not _LOADED_RELS.isdisjoint(link.relations)), url)
    documents = [(document, base_url(document, url))]
    for each, base in documents:  # which grows
        encoding = each.encoding or "utf-8"
        if each is not document:
            needs.assets += _urls(_named_by_elements(each), base)
        needs.guessed += _urls(guessed_assets(each), base, encoding)
        needs.frames += _urls(frame_targets(each), base, encoding)
        for element in each.iter_elements(("script", "iframe")):
            kind = (element.attr("type") or "").strip().lower()
            if is_inert(element) or "json" in kind:
                continue
            if kind.startswith("importmap"):
                _add_import_map(needs, element.text, base)
            elif element.tag == "script":
                _add_script(needs, element.text, base)
            elif inline and (markup := element.attr("srcdoc")):
                inner, inline = parse_html(markup.encode(errors="replace"), "text/html; charset=utf-8"), inline - 1
                documents.append((inner, base_url(inner, base)))
    return needs


def needs_of_file(body: bytes, url: str, content_type: str) -> Needs:
    """A script's modules, the parts of an SVG picture, or the icons of a web app manifest."""
    needs, essence = Needs(), media_type(content_type)[0]
    if essence.endswith(("javascript", "ecmascript")):
        _add_script(needs, body.decode(errors="replace"), url)
    elif essence == "image/svg+xml":  # a browser loads them only where the picture is embedded as a document
        needs.guessed = _urls(_named_by_elements(parse_html(body, "text/html")), url)
    elif essence.endswith("json") or url.endswith(".webmanifest"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            icons = json.loads(body)["icons"] if b'"icons"' in body else ()
            needs.guessed = _urls((icon["src"] for icon in icons if isinstance(icon["src"], str)), url)
    return needs


def _named_by_elements(document: Document) -> Iterator[str]:
    return (target for element in document.iter_elements() for target in asset_targets(element))


def _add_script(needs: Needs, code: str, base: str) -> None:
    imports = [span.url for span in import_spans(code)]
    certain = dict.fromkeys(span.url for span in static_imports(code)) if imports else {}
    needs.assets += _urls((each for each in certain if not is_bare(each)), base)
    later = (each for each in imports if not (is_bare(each) or each in certain))
    needs.guessed += _urls([*later, *files_beside(code)], base)
    needs.bare += list(filter(is_bare, imports))[:MAX_LINKS]


def _add_import_map(needs: Needs, text: str, base: str) -> None:
    """A map may name modules that no script of this page imports."""
    for name, target in import_map(text)[:MAX_LINKS]:
        for url in _urls([target], base):
            if name.endswith("/"):
                needs.prefixes.setdefault(name, url)
            else:
                needs.guessed.append(url)


def _urls(targets: Iterable[str], base: str, encoding: str = "utf-8") -> list[str]:
    return resolve_all(targets, base, encoding).urls[:MAX_LINKS]
