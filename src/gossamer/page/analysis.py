"""A function of a page whose results are worth storing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gossamer.page.page import Page

if TYPE_CHECKING:
    from gossamer.store.rows import Capture
    from gossamer.store.tables import ShardTables

PageFunction = Callable[[Page], Any]


@dataclass(frozen=True)
class Analysis:
    """Its results are stored under its name. A new version discards the old ones."""

    name: str
    function: PageFunction
    version: str = "1"
    result: Any = Any  # the type to read results back as
    documents: bool = False  # it is also given the documents, converted to HTML
    kept: bool = True  # or else its results last only as long as the analyser
    from_crawl: "Callable[[ShardTables, Capture], Any] | None" = None  # a page's result, if the crawl has kept it
