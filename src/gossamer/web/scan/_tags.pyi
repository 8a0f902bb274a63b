from collections.abc import Callable
from typing import Literal

class Tag:
    """An element of a scanned page. What it shares with the tree's elements, it answers as they do."""

    @property
    def tag(self) -> str:
        """In lower case, also in SVG."""

    @property
    def text(self) -> str: ...
    @property
    def parent(self) -> Tag | None: ...
    @property
    def children(self) -> list[Tag | str]:
        """Without comments. A run of text may come in several pieces."""

    @property
    def source_line(self) -> int | None: ...
    @property
    def source_col(self) -> int | None: ...
    @property
    def is_inert(self) -> bool: ...
    @property
    def is_foreign(self) -> bool: ...
    @property
    def markup(self) -> bytes:
        """Its start tag, as written."""

    def attr(self, name: str, /) -> str | None:
        """The name must be ASCII."""

    def select(self, selector: str, /) -> list[Tag]:
        """A selector is a list of `*`, `tag`, `[name]` and `tag[name]`."""

    def select_one(self, selector: str, /) -> Tag | None: ...
    def values(self, selector: str, /) -> list[str]:
        """Of the attributes that the selector names."""

class Scan(Tag):
    encoding: str | None

def scan(
    utf8: bytes,
    decode: Callable[[str, Literal["text", "attribute", "raw"]], str],
    is_quirky: Callable[[bytes], bool],
    /,
) -> Scan | None: ...
