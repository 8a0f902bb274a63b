"""Read PCrawler's output back."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from gossamer.errors import UsageError
from gossamer.spec.text import UNICODE, encoding_of

_HEADER = re.compile(r"\*\s+([0-9]{1,18}):([0-9]{1,18}):(\S+)\s+(\S.*)")
_DIGEST = re.compile(r"[0-9a-fA-F]{40}")


@dataclass
class PCrawlerPage:
    """One block. Its URLs are as the file has them, and its time has no zone."""

    number: int
    size: int
    fetched_at: datetime
    url: str
    canonical_url: str  # after redirects
    sha1: str = ""
    links: list[str] = field(default_factory=list)


def read_pcrawler(path: str | os.PathLike[str]) -> Iterator[PCrawlerPage]:
    """The pages of a file, one at a time. A block that was cut off before its digest is left out."""
    page: PCrawlerPage | None = None
    for number, line in _lines(Path(path)):
        if line.startswith("*"):
            if page and page.sha1:
                yield page
            page = _block(line)
        elif page is None:
            raise UsageError(f"{path}, line {number}: {line[:80]!r} is not in a block of PCrawler output.")
        elif page.sha1:
            page.links.append(line)
        elif line.startswith("#"):
            page.canonical_url = line[1:].strip()
        elif _DIGEST.fullmatch(line):
            page.sha1 = line.lower()
    if page and page.sha1:
        yield page


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open("rb") as file:
            encoding = encoding_of(file.read(4096), UNICODE)  # PowerShell's > writes UTF-16
        with path.open(encoding=encoding, errors="replace") as text:
            yield from ((number, line.strip()) for number, line in enumerate(text, 1) if line.strip())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def _block(line: str) -> PCrawlerPage | None:
    if header := _HEADER.fullmatch(line):
        with suppress(ValueError):
            when = datetime.strptime(header[3], "%Y-%m-%d/%H:%M:%S")
            return PCrawlerPage(int(header[1]), int(header[2]), when, header[4], header[4])
    return None


@dataclass
class Earlier:
    """Where an earlier crawl stopped, in URLs as its file has them."""

    last_number: int = 0
    visited: set[str] = field(default_factory=set)
    linked: dict[str, None] = field(default_factory=dict)  # in the order they were met


def where_it_stopped(path: str | os.PathLike[str] | None) -> Earlier:
    earlier = Earlier()
    for page in () if path is None else read_pcrawler(path):
        earlier.last_number = page.number
        earlier.visited.update((page.url, page.canonical_url))
        earlier.linked.update(dict.fromkeys(page.links))
    return earlier
