"""What a person would see of a page, as far as its markup tells. Style sheets are not consulted."""

import re
from enum import Enum

from turbohtml import Element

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
        self._places: dict[Element, _Place] = {}

    def is_hidden(self, link: Element) -> bool:
        """Whether no reader could find this link. One in a collapsed menu can be found."""
        if link.tag != "a":
            return False
        if _hides(link) or _SHRINKING_STYLE.search(link.attr("style") or "") or _is_blank(link):
            return True
        return self._place_of(link) is _Place.HIDDEN

    def _place_of(self, link: Element) -> _Place:
        unknown = []
        parent = link.parent
        while isinstance(parent, Element) and parent.tag != "body" and parent not in self._places:
            unknown.append(parent)
            parent = parent.parent
        place = self._places.get(parent, _Place.SHOWN) if isinstance(parent, Element) else _Place.SHOWN
        for element in reversed(unknown):
            if place is _Place.MENU or _opens(element):
                place = _Place.MENU
            elif _hides(element):
                place = _Place.HIDDEN
            self._places[element] = place
        return place


def _hides(element: Element) -> bool:
    hidden = element.attr("hidden")
    if hidden is not None and hidden.lower() != "until-found":
        return True
    return _HIDING_STYLE.search(element.attr("style") or "") is not None


def _opens(element: Element) -> bool:
    if element.tag in _OPENING_TAGS or element.attr("aria-labelledby") or element.attr("popover") is not None:
        return True
    return _OPENING_NAME.search(f"{element.attr('class')} {element.attr('id')} {element.attr('role')}") is not None


def _is_blank(link: Element) -> bool:
    """Nothing to see or click. A class, id, style or label may stand for an icon drawn by CSS."""
    if link.text.strip() or any(link.attr(name) for name in ("class", "id", "style", "title", "aria-label")):
        return False
    return all(
        child.tag == "img" and child.attr("width") in ("0", "1") and child.attr("height") in ("0", "1")
        for child in link.iter_elements()
    )
