"""Resolve a page's links. The pages of a site repeat each other's, so the answers are remembered. Compiled."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gossamer.web.urls import MAX_URL_LENGTH, InvalidUrl, OtherScheme, normalise, origin_of, trimmed

_MOST_REMEMBERED = 4_000_000  # bytes, roughly
_ENTRY_OVERHEAD = 150
# A site, the root or steps up; then names and a query. The URL parser would leave each of them as it is.
_PLAIN = re.compile(
    r"(?:(https?://(?:(?!xn--)[a-z0-9-]++\.)*+(?!xn--)[a-z][a-z0-9-]*+/)|(/)|((?:\.\./)*+)(?=[\w~-]))"
    r"((?:[\w~-][\w.~-]*+/?)*+(?:\?[\w.~/=&%+:,;-]*+)?)",
    re.ASCII,
)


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
    folder, origin = path[: path.rindex("/") + 1], origin_of(base)
    in_folder: dict[str, str] = _memory.table(folder)
    on_origin: dict[str, str] = _memory.table(origin)
    targets: dict[str, str] = {}
    urls: dict[str, bool] = {}
    invalid: dict[str, bool] = {}
    href: str
    for href in hrefs:
        cut = href.find("#")
        target: str = href if cut < 0 else href[:cut]
        # A space counts before a fragment, but not at the end.
        if target in targets and (not target or target[-1] > " "):
            continue
        url = (in_folder.get(target) or on_origin.get(target)) if target else base
        if url is None:
            plain = _plainly(target, folder, origin)
            try:
                url = plain or normalise(href, base, encoding)
            except OtherScheme:
                continue
            except InvalidUrl:
                invalid[href] = True
                continue
            if plain or _is_same_for_neighbours(target):
                table = on_origin if target.startswith(("/", "https://", "http://")) else in_folder
                table[target] = url
                _memory.size += len(target) + len(url) + _ENTRY_OVERHEAD
        targets[target] = url
        urls[url] = True
    return Resolved(list(urls), list(invalid), targets)


def fragments_by_url(hrefs: list[str], targets: dict[str, str]) -> dict[str, list[str]]:
    """The distinct fragments of the links to each URL."""
    found: dict[str, list[str]] = {}
    href: str
    for href in dict.fromkeys([href for href in hrefs if "#" in href]):
        target, _, fragment = href.partition("#")
        if (url := targets.get(target)) and (fragment := fragment_as_read(fragment)):
            found.setdefault(url, []).append(fragment)
    return found


def fragment_as_read(fragment: str) -> str:
    """Without what the URL parser drops."""
    return fragment if fragment.isprintable() and not fragment.endswith(" ") else trimmed("#" + fragment)[1:]


def _plainly(target: str, folder: str, origin: str) -> str | None:
    """The commonest kinds of link need no parser."""
    if not (plain := _PLAIN.fullmatch(target)):
        return None
    site, root, steps, rest = plain.groups()
    if site or root:
        url = target if site else origin + target
    elif steps:
        url = folder.rsplit("/", min(len(steps) // 3, folder.count("/") - 3) + 1)[0] + "/" + rest
    else:
        url = folder + rest
    return url if len(url) <= MAX_URL_LENGTH else None


def _is_same_for_neighbours(target: str) -> bool:
    """False if the answer could depend on the page's own name or encoding, or on a fragment after a space."""
    path, _, query = target.partition("?")
    return bool(path) and path[-1] != ":" and query.isascii() and target == trimmed(target)
