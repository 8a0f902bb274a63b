"""The names that a page declares in JSON-LD, microdata, RDFa or microformats, as its author, or by a link."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from turbohtml import Document, Element

from gossamer.page.blocks import tidy
from gossamer.page.json_ld import json_ld_things, listed, nested_things, types_of
from gossamer.page.metadata import read_metadata
from gossamer.web.urls import InvalidUrl, normalise

PERSON, ORGANISATION, PLACE = "person", "organisation", "place"
LONGEST_NAME = 100
_KINDS = {
    PERSON: re.compile("Person"),
    ORGANISATION: re.compile(r"\w*(?:Organization|Business|University|Team|Group)(?<!ProductGroup)|Corporation|NGO"),
    PLACE: re.compile(r"Place|City|Country|State|Continent|AdministrativeArea|Museum|Airport|Landmarks\w*"),
}
_AUTHORITIES = re.compile(
    r"https?://(?:[\w-]+\.)*(?:wikipedia\.org/wiki/[^:?]+$|wikidata\.org/(?:wiki|entity)/Q|dbpedia\.org/(?:resource|page)/"
    r"|orcid\.org/\d|viaf\.org/viaf/|geonames\.org/\d|ror\.org/\w)"
)
_SCOPES = "[itemscope], [typeof]"


class Declared(NamedTuple):
    name: str
    kind: str | None  # None for a link, whose text may be no name at all
    uri: str | None


def declared_names(document: Document, url: str) -> list[Declared]:
    found: dict[Declared, None] = {}
    for name, kind, addresses in _claims(document):
        uris = [uri for address in addresses if (uri := _absolute(address, url))]
        uri = next(filter(_AUTHORITIES.match, uris), None) or (uris[0] if uris and kind else None)
        name = tidy(html.unescape(name)) if isinstance(name, str) and len(name) <= 3 * LONGEST_NAME else ""
        if (
            (kind is not None or uri)
            and len(name) <= LONGEST_NAME
            and any(map(str.isalpha, name))
            and "://" not in name
        ):
            found[Declared(name, kind, uri)] = None
    return list(found)


def _claims(document: Document) -> Iterator[tuple[Any, str | None, list[Any]]]:
    things = json_ld_things(document)
    for thing in nested_things(things):
        if kind := _kind_of(types_of(thing)):
            yield thing.get("name"), kind, [each for key in ("@id", "sameAs", "url") for each in listed(thing.get(key))]
    for scope in document.select("[itemtype], [typeof]"):
        types = re.findall(r"(\w+)(?:\s|$)", scope.attr("itemtype") or scope.attr("typeof") or "")
        if (kind := _kind_of(types)) and (names := _values(scope, "name")):
            own = [scope.attr(key) for key in ("itemid", "about", "resource")]
            yield names[0], kind, [*own, *_values(scope, "sameAs"), *_values(scope, "url")]
    for card in document.select(".h-card, .vcard:has(.fn)"):
        named, link = card.select_one(".p-name, .fn") or card, card.select_one("a.u-url, a.url") or card
        yield named.text, ORGANISATION if named.matches(".org, .p-org") else PERSON, [link.attr("href")]
    for link in document.select("a[href*='.org/']"):
        if _AUTHORITIES.match(address := re.sub("^//", "https://", link.attr("href") or "")):
            yield link.text, None, [address]
    for link in document.select("a[rel~=author]"):
        yield link.text, PERSON, [link.attr("href")]
    for author in (read_metadata(document, things).author or "").split("; "):
        yield author, "", []


def _kind_of(types: list[str]) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if any(map(pattern.fullmatch, types))), None)


def _values(scope: Element, name: str) -> list[str]:
    """A property's values, without those of the items inside the scope."""
    holders = scope.select(f"[itemprop~={name}], [property={name}], [property$=':{name}']")
    own = (each for each in holders if isinstance(each.parent, Element) and each.parent.closest(_SCOPES) == scope)
    return [each.attr("content") or (each.text if name == "name" else each.attr("href") or "") for each in own]


def _absolute(address: Any, base: str) -> str | None:
    if not isinstance(address, str) or not address.strip() or address.startswith("_:"):
        return None
    if re.fullmatch(r"urn:\S+", address):
        return address
    page, mark, fragment = address.strip().partition("#")
    try:
        return normalise(page or base, base) + mark + "".join(fragment.split())
    except InvalidUrl:
        return None
