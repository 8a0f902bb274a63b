"""A function of a page whose results are worth storing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gossamer.page.page import Page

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
