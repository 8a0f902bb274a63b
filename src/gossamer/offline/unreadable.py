"""The pages that an answer lacks because they could not be read."""

from collections.abc import Mapping
from typing import NamedTuple

from gossamer.output.wording import counted


class Unreadable(NamedTuple):
    pages: int
    url: str  # the first of them
    error: str

    def __str__(self) -> str:
        return f"{counted(self.pages, 'page')} could not be read, such as {self.url}: {self.error.rstrip('.')}."


def unreadable_among(errors: Mapping[str, str]) -> Unreadable | None:
    return Unreadable(len(errors), *next(iter(errors.items()))) if errors else None
