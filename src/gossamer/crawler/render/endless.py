"""Lists of which the server may have sent only the first part."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from turbohtml import Document, Element

_FEWEST_ITEMS = 5
_FEWEST_BEFORE_A_MARKER = 3
_MOST_LISTS = 2000
_LIST_NAME = re.compile(r"list|feed|items|results|posts|entries|stream|grid", re.I)
_PROSE = ("p", "section", "h2", "h3", "pre", "br", "script")


def has_a_main_list(scope: Document | Element, is_shown: Callable[[Element], bool]) -> bool:
    """Whether like items, side by side, hold half of its text or end in a marker."""
    parents = scope.select(":is(main, body, ul, ol, div, section, tbody):has(> :nth-child(3))")[:_MOST_LISTS]
    longest = 0
    for parent in filter(is_shown, [scope, *parents] if isinstance(scope, Element) else parents):
        children = [child for child in parent.children if isinstance(child, Element)]
        for tag, count in Counter(child.tag for child in children).most_common(1):
            if count >= _FEWEST_BEFORE_A_MARKER and _ends_in_a_marker(parent, children[-1]):
                return True
            is_named = _LIST_NAME.search(f"{parent.attr('id')} {parent.attr('class')}")
            if count >= _FEWEST_ITEMS and (tag not in _PROSE or is_named):
                longest = max(longest, _length(child for child in children if child.tag == tag))
    prose = scope.select("p:not(li p, td p), li:not(li li), pre") if longest else []
    return longest > 0 and 2 * longest >= _length(filter(is_shown, prose))


def _ends_in_a_marker(parent: Element, last: Element) -> bool:
    """An empty element with a name, whose coming into view a script may wait for."""
    after = next((each for each in parent.next_siblings if isinstance(each, Element)), last)
    return any(each.tag == "div" and each.attr("id") and not each.text.strip() for each in (last, after))


def _length(elements: Iterable[Element]) -> int:
    return sum(len(each.text) for each in elements)
