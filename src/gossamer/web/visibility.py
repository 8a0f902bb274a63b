"""What a person would see of a page, as far as its markup tells. Style sheets are not consulted."""

import re
from enum import Enum

from gossamer.web.scan.tags import AnyElement, is_element

_ZERO = r"0(?:\.0+)?(?:[a-z]+|%)?\s*(?:[;!]|$)"
_HIDING_STYLE = re.compile(
    rf"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|opacity\s*:\s*{_ZERO}"
    r"|(?:left|top)\s*:\s*-[0-9]{4})",
    re.IGNORECASE,
)
# On a container these are layout tricks that leave its children visible.
_SHRINKING_STYLE = re.compile(rf"(?<![\w-])(?:font-size|width|height)\s*:\s*{_ZERO}", re.IGNORECASE)
_OPENING_TAGS = frozenset({"nav", "menu", "details", "dialog"})
_OPENING_NAME = re.compile(r"menu|nav|drop-?down|collaps|accordion|toggle|tab-?pane|modal|dialog|popup", re.IGNORECASE)


class _Place(Enum):
    SHOWN = 1
    HIDDEN = 2
    MENU = 3  # something that a reader can open, so what is hidden in it is merely folded away


class Visibility:
    """Judges the links of one document. Each ancestor is examined once."""

    def __init__(self) -> None:
        self._places: dict[AnyElement, _Place] = {}

    def is_hidden(self, link: AnyElement) -> bool:
        """Whether no reader could find this link. One in a collapsed menu can be found."""
        if link.tag != "a":
            return False
        if _hides(link) or _SHRINKING_STYLE.search(link.attr("style") or "") or _is_blank(link):
            return True
        return self._place_of(link) is _Place.HIDDEN

    def _place_of(self, link: AnyElement) -> _Place:
        unknown = []
        parent: object = link.parent
        while is_element(parent) and parent.tag != "body" and parent not in self._places:
            unknown.append(parent)
            parent = parent.parent
        place = self._places.get(parent, _Place.SHOWN) if is_element(parent) else _Place.SHOWN
        for element in reversed(unknown):
            if place is _Place.MENU or _opens(element):
                place = _Place.MENU
            elif _hides(element):
                place = _Place.HIDDEN
            self._places[element] = place
        return place


def _hides(element: AnyElement) -> bool:
    hidden = element.attr("hidden")
    if hidden is not None and hidden.lower() != "until-found":
        return True
    return _HIDING_STYLE.search(element.attr("style") or "") is not None


def _opens(element: AnyElement) -> bool:
    if element.tag in _OPENING_TAGS or element.attr("aria-labelledby") or element.attr("popover") is not None:
        return True
    return _OPENING_NAME.search(f"{element.attr('class')} {element.attr('id')} {element.attr('role')}") is not None


def _is_blank(link: AnyElement) -> bool:
    """Nothing to see or click. A class, id, style or label may stand for an icon drawn by CSS."""
    if link.text.strip() or any(link.attr(name) for name in ("class", "id", "style", "title", "aria-label")):
        return False
    return all(
        child.tag == "img" and child.attr("width") in ("0", "1") and child.attr("height") in ("0", "1")
        for child in link.select("*")
    )
