"""Queues the frames and guessed files of what was read, and the modules that an import map leads to."""

from itertools import islice
from typing import TYPE_CHECKING

from gossamer.frontier.url_table import UrlTable
from gossamer.store.rows import Found, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.resolver import resolve_all
from gossamer.web.urls import host_of

if TYPE_CHECKING:
    from gossamer.web.needs import Needs

MAX_PREFIXES = 200  # in the import maps of one host

_IMPORTERS = 20  # how far back from a module its page is looked for


def queue_embedded(store: ShardWriter, urls: UrlTable, row: UrlRow, needs: "Needs", *, is_page: bool) -> None:
    """A frame within a frame is the last to be read, or frames could lead across the whole web."""
    if needs.prefixes:  # modules are read long after their page, perhaps in another run
        known = _prefixes(store, row) | needs.prefixes
        store.put(_key(row), dict(islice(known.items(), MAX_PREFIXES)))
    frames = Found.FRAMED if is_page else Found.INNER_FRAME if row.found & Found.FRAMED else Found.ASSET
    urls.discover_links([url for url in needs.frames if url != row.url], frames, row)
    urls.discover_links(needs.guessed + _mapped(store, row, needs.bare), Found.GUESSED, row)


def _mapped(store: ShardWriter, row: UrlRow, specifiers: list[str]) -> list[str]:
    for _ in range(_IMPORTERS if specifiers else 0):
        if prefixes := _prefixes(store, row):
            fitting = ((each, max(filter(each.startswith, prefixes), key=len, default="")) for each in specifiers)
            targets = [prefixes[prefix] + each.removeprefix(prefix) for each, prefix in fitting if prefix]
            return resolve_all(targets, row.url, "utf-8").urls
        if not row.parent:
            break
        row = store.url(row.parent)
    return []


def _prefixes(store: ShardWriter, row: UrlRow) -> dict[str, str]:
    return store.get(_key(row), dict[str, str], {})


def _key(row: UrlRow) -> str:
    return f"import map of {host_of(row.url)}"
