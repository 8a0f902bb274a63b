"""A search for a class costs as much as listing them all, so only those that a page has are searched for."""

from typing import cast

from turbohtml import Document, Element


def classes_in(root: Document | Element) -> frozenset[str]:
    names = " ".join(set(cast("list[str]", root.xpath("descendant-or-self::*/@class"))))
    return frozenset(names.split())


def with_classes(root: Document | Element, classes: frozenset[str], wanted: frozenset[str]) -> list[Element]:
    """`classes` are the page's. A page in quirks mode ignores their case, so `wanted` is in lower case."""
    present = wanted.intersection(map(str.lower, classes))
    return root.select(", ".join(f".{name}" for name in sorted(present))) if present else []
