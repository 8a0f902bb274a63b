"""Resolve a page's links. The pages of a site repeat each other's, so the answers are remembered."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gossamer.web.urls import MAX_URL_LENGTH, InvalidUrl, OtherScheme, normalise, origin_of, trimmed

_MOST_REMEMBERED = 4_000_000  # bytes, roughly
_ENTRY_OVERHEAD = 150
# Steps up, then names that the URL parser would leave as they are.
_PLAIN_PATH = re.compile(r"((?:\.\./)*+)((?:[\w~-][\w.~-]*+/?)++)", re.ASCII)


class _Memory:
    """Answers by folder or origin. When it is full it starts afresh, which costs less than tracking use."""

    def __init__(self) -> None:
        self.tables: dict[str, dict[str, str]] = {}
        self.size = 0

    def table(self, place: str) -> dict[str, str]:
        if self.size > _MOST_REMEMBERED:
            self.tables, self.size = {}, 0
        table = self.tables.get(place)
        if table is None:
            table = self.tables[place] = {}
            self.size += len(place) + 2 * _ENTRY_OVERHEAD
        return table


_memory = _Memory()


class Resolved(NamedTuple):
    urls: list[str]  # distinct, http(s), in order
    invalid: list[str]  # distinct, as written
    targets: dict[str, str]  # from each usable href, cut at its "#", to its URL


def resolve_all(hrefs: Iterable[str], base: str, encoding: str) -> Resolved:
    """Resolve against a normalised `base`. Other schemes than http(s) are neither URLs nor invalid."""
    base = base.partition("#")[0]  # it may be a route
    path = base.partition("?")[0]
    in_folder = _memory.table(folder := path[: path.rindex("/") + 1])
    on_origin = _memory.table(origin_of(base))
    targets: dict[str, str] = {}
    urls = []
    invalid: dict[str, None] = {}
    for href in dict.fromkeys(hrefs):
        target = href.partition("#")[0] if "#" in href else href
        if target in targets and target[-1:] > " ":  # a space counts before a fragment, but not at the end
            continue
        url = (in_folder.get(target) or on_origin.get(target)) if target else base
        if url is None:
            plain = _plainly(target, folder)
            try:
                url = plain or normalise(href, base, encoding)
            except OtherScheme:
                continue
            except InvalidUrl:
                invalid[href] = None
                continue
            if plain or _is_same_for_neighbours(target):
                table = on_origin if target.startswith(("/", "https://", "http://")) else in_folder
                table[target] = url
                _memory.size += len(target) + len(url) + _ENTRY_OVERHEAD
        targets[target] = url
        urls.append(url)
    return Resolved(list(dict.fromkeys(urls)), list(invalid), targets)


def _plainly(target: str, folder: str) -> str | None:
    """The commonest kind of relative link needs no parser."""
    if not (plain := _PLAIN_PATH.fullmatch(target)):
        return None
    above = folder.rsplit("/", min(plain.end(1) // 3, folder.count("/") - 3) + 1)[0]
    url = f"{above}/{plain[2]}"
    return url if len(url) <= MAX_URL_LENGTH else None


def _is_same_for_neighbours(target: str) -> bool:
    """False if the answer could depend on the page's own name or encoding, or on a fragment after a space."""
    path, _, query = target.partition("?")
    return bool(path) and path[-1] != ":" and query.isascii() and target == trimmed(target)
