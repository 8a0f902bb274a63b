"""Pages that leave their content to scripts. These signs are cheap and sure enough for every page of a crawl."""

import re
from collections.abc import Container
from itertools import islice

from turbohtml import Document, Element, Text

SHELL_CHARACTERS = 200
ROOT_IDS = ("root", "app", "__next", "__nuxt")  # where frameworks put a whole page

_FIRST_PARTS = 20
_PLACEHOLDER_CHARACTERS = 30  # enough for "Loading, please wait..."
_UNSEEN_TAGS = frozenset({"script", "style", "noscript", "template", "head"})
_CONTENT_TAGS = ("a", "img", "video", "audio", "iframe", "object", "embed", "canvas", "input", "h1")
_SCRIPT_TYPE = re.compile(r"\s*$|module|.*(?:java|ecma)script", re.IGNORECASE)


def is_empty_shell(document: Document) -> bool:
    """Whether the page runs a script and shows next to nothing without it."""
    return runs_script(document) and shows_less(document, SHELL_CHARACTERS)


def has_empty_root(document: Document) -> bool:
    """Whether the place for its content is empty, whatever stands around it."""
    root = document.find("main")
    if root is None and (body := document.find("body")):  # a selector would visit every element
        parts = (part for part in islice(body.children, _FIRST_PARTS) if isinstance(part, Element))
        root = next((part for part in parts if part.attr("id") in ROOT_IDS or part.tag == "app-root"), None)
    return root is not None and is_vacant(root) and runs_script(document)


def runs_script(document: Document) -> bool:
    if any(_SCRIPT_TYPE.match(script.attr("type") or "") for script in document.find_all("script")):
        return True
    return (body := document.find("body")) is not None and bool(body.attr("onload"))


def is_vacant(element: Element) -> bool:
    return next(element.iter_elements(_CONTENT_TAGS), None) is None and shows_less(element, _PLACEHOLDER_CHARACTERS)


def shows_less(root: Document | Element, characters: int, without: Container[Element] = ()) -> bool:
    """Whether it has less text than that."""
    pending = list(root.children)
    while pending and characters > 0:
        node = pending.pop()
        if isinstance(node, Text):
            characters -= len(node.data.strip())
        elif isinstance(node, Element) and node.tag not in _UNSEEN_TAGS and node not in without:
            pending.extend(node.children)
    return characters > 0
