"""What an export format declares, and what its writer returns."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from gossamer.reports.downloads import Section


class Exported(NamedTuple):
    target: str
    counts: dict[str, int]
    notes: list[str]  # what was left out or changed


@dataclass(frozen=True)
class Export:
    about: str  # what it holds, to follow its example in the help
    write: Callable[..., Exported]  # takes an Analyser and the target's name
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[str], bool] = lambda target: False  # asked about a target that has no known suffix
    example: str = ""  # by default, x with the first suffix
    extra: str | None = None  # that must be installed
    whole_archive: bool = False  # it reads the WARC files themselves, so a cluster's are fetched first
    links: bool = False  # it has a table of links, and `write` takes `external`
    section: Section | None = None  # of Downloads; by default one of its own


def is_url(target: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", target))
