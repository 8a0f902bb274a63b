"""Pages that leave their content to scripts. These signs are cheap and sure enough for every page of a crawl."""

import re
from collections.abc import Container
from itertools import islice

from turbohtml import Text

from gossamer.web.scan.tags import AnyElement, Markup, is_element

SHELL_CHARACTERS = 200
ROOT_IDS = ("root", "app", "__next", "__nuxt")  # where frameworks put a whole page

_FIRST_PARTS = 20
_PLACEHOLDER_CHARACTERS = 30  # enough for "Loading, please wait..."
_UNSEEN_TAGS = frozenset({"script", "style", "noscript", "template", "head"})
_CONTENT = "a, img, video, audio, iframe, object, embed, canvas, input, h1"
_SCRIPT_TYPE = re.compile(r"\s*$|module|.*(?:java|ecma)script", re.IGNORECASE)


def is_empty_shell(document: Markup) -> bool:
    """Whether the page runs a script and shows next to nothing without it."""
    return shows_less(document, SHELL_CHARACTERS) and runs_script(document)


def has_empty_root(document: Markup) -> bool:
    """Whether the place for its content is empty, whatever stands around it."""
    root: AnyElement | None = document.select_one("main")
    if root is None and (body := document.select_one("body")):
        parts = islice(filter(is_element, body.children), _FIRST_PARTS)
        root = next((part for part in parts if part.attr("id") in ROOT_IDS or part.tag == "app-root"), None)
    return root is not None and is_vacant(root) and runs_script(document)


def runs_script(document: Markup) -> bool:
    if any(_SCRIPT_TYPE.match(script.attr("type") or "") for script in document.select("script")):
        return True
    return (body := document.select_one("body")) is not None and bool(body.attr("onload"))


def is_vacant(element: AnyElement) -> bool:
    return element.select_one(_CONTENT) is None and shows_less(element, _PLACEHOLDER_CHARACTERS)


def shows_less(root: Markup | AnyElement, characters: int, without: Container[object] = ()) -> bool:
    """Whether it has less text than that."""
    pending: list[object] = [*root.children]
    pending.reverse()  # from the front, where the text mostly is
    while pending and characters > 0:
        node = pending.pop()
        if isinstance(node, Text | str):
            characters -= len((node if isinstance(node, str) else node.data).strip())
        elif is_element(node) and node.tag not in _UNSEEN_TAGS and node not in without:
            pending += list(node.children)[::-1]
    return characters > 0
