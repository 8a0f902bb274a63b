"""What a report or an export offers on the cockpit's Downloads page."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Download(NamedTuple):
    file: str
    label: str
    options: Mapping[str, Any] = {}
    format: str | None = None  # if the file's suffix does not say
    extra: str | None = None


class Section(NamedTuple):
    """Sections with the same title are shown as one."""

    title: str
    about: str
    downloads: Sequence[Download]


def as_rows(stem: str, **options: Any) -> list[Download]:
    return [Download(f"{stem}.csv", "CSV", options), Download(f"{stem}.jsonl", "JSON lines", options)]
