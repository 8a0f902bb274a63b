"""What the link audit needs of a page, as it is written. The crawl keeps it, so that the audit reads no page again
but those on which it must give a line."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from isal import isal_zlib
from turbohtml import Document

from gossamer.page.analysis import Analysis
from gossamer.page.headings import headings
from gossamer.web.citations import card_image
from gossamer.web.html import MAX_LINKS
from gossamer.web.markup import base_url, is_inert, link_target, link_targets, loaded_by
from gossamer.web.resolver import fragments_by_url, resolve_all
from gossamer.web.scan.tags import Markup

VERSION = "1"
_MOST_URLS = 4 * MAX_LINKS
_END = "\0"  # which no attribute holds. Joined, a list costs nothing until it is needed.
_DEFLATE = -15


class Mentions(NamedTuple):
    """URLs, each once."""

    links: list[str]
    fragments: dict[str, list[str]]  # by the link's URL
    nofollow: list[str]
    assets: list[str]
    has_invalid: bool


class Excerpt(msgspec.Struct, array_like=True, gc=False):
    title: str
    h1: str
    base: str
    encoding: str
    links: str
    nofollow: str
    assets: str
    names: str

    @classmethod
    def unpacked(cls, data: bytes) -> "Excerpt":
        return _decoder.decode(isal_zlib.decompress(data, _DEFLATE))

    def packed(self) -> bytes:
        return isal_zlib.compress(msgspec.msgpack.encode(self), 0, _DEFLATE)

    def only(self, hrefs: set[str]) -> "Excerpt":
        links, assets = (_joined(filter(hrefs.__contains__, _parts(each))) for each in (self.links, self.assets))
        return msgspec.structs.replace(self, links=links, assets=assets)

    def anchors(self) -> set[str]:
        """The names that a fragment can point at: any `id`, and the `name` of an `a`."""
        return set(_parts(self.names)) - {""}

    def mentions(self) -> Mentions:
        hrefs = _parts(self.links)
        links, assets = (resolve_all(each, self.base, self.encoding) for each in (hrefs, _parts(self.assets)))
        nofollow = {links.targets.get(href.partition("#")[0], "") for href in _parts(self.nofollow)} - {""}
        fragments = fragments_by_url(hrefs, links.targets)
        return Mentions(links.urls, fragments, list(nofollow), assets.urls, bool(links.invalid or assets.invalid))


_decoder = msgspec.msgpack.Decoder(Excerpt)


def excerpt_of(markup: Markup, url: str, hrefs: list[str] | None = None) -> Excerpt:
    """`hrefs` are its `link_targets`, if those are at hand."""
    title, h1 = headings(markup)
    nofollow, assets = [], loaded_by(markup)
    for element in markup.select("a[rel], area[rel], meta[property], meta[name]"):
        if element.tag != "meta":
            nofollow += [link_target(element) or ""] * ("nofollow" in (element.attr("rel") or "").lower())
        elif (picture := card_image(element)) and not is_inert(element):
            assets.append(picture)
    return Excerpt(
        title.text if title else "",
        h1.text if h1 else "",
        base_url(markup, url),
        markup.encoding or "utf-8",
        _joined(dict.fromkeys((link_targets(markup) if hrefs is None else hrefs)[:_MOST_URLS])),
        _joined(nofollow),
        _joined(assets[:_MOST_URLS]),
        _joined(_names(markup)),
    )


def _names(markup: Markup) -> list[str]:
    has_templates = markup.select_one("template") is not None
    if not (has_templates or isinstance(markup, Document)):
        return markup.values("[id]") + markup.values("a[name]")
    return [
        element.attr(name) or ""
        for selector, name in (("[id]", "id"), ("a[name]", "name"))
        for element in markup.select(selector)
        if not (has_templates and is_inert(element))
    ]


def _joined(parts: Iterable[str]) -> str:
    return _END.join([*parts, ""])


def _parts(joined: str) -> list[str]:
    return joined.split(_END)[:-1]


EXCERPT = Analysis(
    "excerpt",
    lambda page: excerpt_of(page._markup, page.url).packed(),
    VERSION,
    result=bytes,
    from_crawl=lambda shard, capture: shard.excerpt(capture.id, VERSION),
)
