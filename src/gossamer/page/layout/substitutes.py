"""The elements that are not read as they stand: controls and gutters, formulas, masked addresses, streamed parts."""

from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Document, Element, Node

from gossamer.page.layout.classes import classes_in
from gossamer.page.layout.code import GUTTER_CLASSES, counts_lines, is_gutter
from gossamer.page.layout.formulas import FORMULA_CLASSES, FORMULAS, formula_in
from gossamer.page.layout.marks import around_note
from gossamer.page.layout.reach import out_of_reach, streamed, swallowed


class Inline(NamedTuple):
    text: str
    tag: str = ""  # of its span, if it gets one
    target: str = ""


Substitute = Inline | Element | None  # an element's children are read instead

_UNSEEN_CLASSES = frozenset(
    {"sr-only", "visually-hidden", "screen-reader-text", "mw-editsection", "mw-cite-backlink", "material-icons"}
    | {"material-symbols-outlined", "MathJax_Preview", "MathJax", "MathJax_Display", "mw-jump-link", "skip-link"}
)
_WAYS_BACK = "a:is(.headerlink, .hash-link, .footnote-backref, [role=doc-backlink]):not(:has(img), .toc-backref)"
_BUTTONS = "button:not([aria-expanded], [aria-controls], [role=tab], h2 *, h3 *, h4 *)"  # those hold a section's title
_NOTE_MARKS = "a:is([role=doc-noteref], .footnote-reference, .footnote-ref, .footnote-anchor):not(sup *, :has(sup))"
_COPIERS = ":is(a, span, div, button):is([class*=copy i], [class*=clipboard i])"
_COPY_LABELS = ("copy", "copied", "copy code", "copy to clipboard")


def substitutes(root: Document | Element, classes: frozenset[str]) -> dict[Node, Substitute]:
    found = _substitutes_in(root, classes)
    for holder, rest in swallowed(root):
        found |= _substitutes_in(rest, classes_in(rest)) | {holder: rest}
    return found


def _substitutes_in(root: Document | Element, classes: frozenset[str]) -> dict[Node, Substitute]:
    """Where two kinds claim an element, the earlier has it."""
    lowered = " ".join(classes).lower()

    def having(wanted: frozenset[str], *others: str) -> list[Element]:
        return [
            element
            for selector in (*(f".{name}" for name in wanted & classes), *others)
            for element in root.select(selector)
        ]

    found: dict[Node, Substitute] = dict.fromkeys(out_of_reach(root))
    claims = chain(
        ((it, Inline(formula, "math")) for it in having(FORMULA_CLASSES, *FORMULAS) if (formula := formula_in(it))),
        (
            (it, Inline(address))
            for it in root.select("[data-cfemail]")
            if (address := unmasked(it.attr("data-cfemail") or ""))
        ),
        ((it, _note_mark(it)) for it in root.select(_NOTE_MARKS)),
        ((it, None) for it in having(_UNSEEN_CLASSES, "dialog:not([open])", _BUTTONS, _WAYS_BACK) if not _is_title(it)),
        ((it, None) for it in having(GUTTER_CLASSES, "pre [style*=user-select]") if is_gutter(it)),
        ((it, None) for it in root.select("td > pre, td > * > pre") if counts_lines(it)),
    )
    for element, substitute in claims:
        found.setdefault(element, substitute)
    if "copy" in lowered or "clipboard" in lowered:
        found |= {it: None for it in root.select(_COPIERS) if it.text.strip(" \n\t!").lower() in _COPY_LABELS}
    for part, place, waiting in streamed(root):
        found |= dict.fromkeys([part, *waiting]) | {place: part}
    return found


def _note_mark(element: Element) -> Inline:
    opening, closing = around_note(text := element.text.strip())
    return Inline(opening + text + closing, "a", element.attr("href") or "")


def _is_title(element: Element) -> bool:
    """Some themes make the whole heading its own permalink."""
    if element.tag != "a" or not any(map(str.isalnum, element.text)):
        return False
    beside = chain(islice(element.previous_siblings, 2), islice(element.next_siblings, 2))
    return not any(node.text.strip() for node in beside)


def unmasked(digits: str) -> str | None:
    """Cloudflare masks whatever looks like an e-mail address. The first byte is the key."""
    try:
        key, *data = bytes.fromhex(digits)
    except ValueError:
        return None
    return bytes(byte ^ key for byte in data).decode(errors="replace")
