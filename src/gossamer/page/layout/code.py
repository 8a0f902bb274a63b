"""Code listings: their language, and the line numbers that are no part of them."""

import re
from functools import lru_cache
from itertools import islice

from turbohtml import Element

GUTTER_CLASSES = frozenset(
    {"ln", "lnt", "lineno", "linenos", "linenodiv", "gutter", "rouge-gutter", "blob-num", "hljs-ln-numbers"}
    | {"line-number", "line-numbers", "line-numbers-wrapper", "linenumber", "line-num", "line-no", "giallo-ln"}
)

_NAME = r"([A-Za-z][\w+#.-]{0,29})"
_IN_CLASS = re.compile(rf"(?<!\S)(?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|source-|src-){_NAME}")
_BESIDE_MARK = re.compile(rf"(?:sourceCode|hljs|highlight|code) {_NAME}(?: |$)")
_WHOLE_NAME = re.compile(_NAME)
_NO_LANGUAGE = frozenset({"default", "none", "fallback", "notranslate", "highlight", "undefined", "wrapper", "block"})
_NUMBERS = re.compile(r"[\d\s.:|]*")
_WRAPPERS = 7  # a listing with line numbers lies deep in a table


def syntax_of(listing: Element) -> str:
    """Highlighters name it on the `code` inside, on the `pre`, or on a wrapper that holds nothing else."""
    wrappers = (node for node in islice(listing.ancestors, _WRAPPERS) if isinstance(node, Element))
    for element in (*islice(listing.iter_elements("code"), 1), listing, *wrappers):
        name = _named(element.attr("data-lang") or element.attr("data-language"), element.attr("class"))
        if name is not None:
            is_own = element.tag in ("code", "pre") or next(element.iter_elements("p"), None) is None
            return name if is_own else ""
    return ""


@lru_cache(maxsize=1024)
def _named(attribute: str | None, classes: str | None) -> str | None:
    found = _WHOLE_NAME.fullmatch(attribute or "") or _IN_CLASS.search(classes or "")
    if not (found := found or _BESIDE_MARK.match(classes or "")):
        return None
    return "" if (name := found[1].lower()) in _NO_LANGUAGE else name


def is_gutter(element: Element) -> bool:
    """Given that its name or style suggests so. The same names are also used for whole listings, and in layouts."""
    return (
        _NUMBERS.fullmatch(element.text) is not None and element.closest("pre, code, table, [class*=lang]") is not None
    )


def counts_lines(listing: Element) -> bool:
    """Whether this is the column of line numbers in a table, however it is named."""
    cell = listing.closest("td")
    if cell is None or not (numbers := listing.text.split()) or not all(map(str.isdecimal, numbers)):
        return False
    beside = next((node for node in cell.next_siblings if isinstance(node, Element)), None)
    lines = beside.select_one("pre") if beside else None
    return lines is not None and len(numbers[0]) < 7 and numbers == _counted(int(numbers[0]), len(numbers))


def _counted(first: int, count: int) -> list[str]:
    return [str(number) for number in range(first, first + count)]
