"""The elements that are not read as they stand: controls and gutters, formulas, masked addresses, streamed parts."""

from typing import NamedTuple

from turbohtml import Document, Element, Node

from gossamer.page.layout.code import GUTTER_CLASSES, counts_lines, is_gutter
from gossamer.page.layout.formulas import FORMULAS, formula_in
from gossamer.page.layout.marks import around_note
from gossamer.page.layout.reach import out_of_reach, streamed


class Inline(NamedTuple):
    text: str
    tag: str = ""  # of its span, if it gets one
    target: str = ""


Substitute = Inline | Element | None  # an element's children are read instead

_UNSEEN = (
    "dialog:not([open]), .sr-only, .visually-hidden, .screen-reader-text, .mw-editsection, .mw-cite-backlink, "
    ".material-icons, .material-symbols-outlined, .MathJax_Preview, .MathJax, .MathJax_Display, "
    "a:is(.headerlink, .hash-link, .footnote-backref, [role=doc-backlink]):not(:has(img))"
)
_BUTTONS = "button:not([aria-expanded], [aria-controls], [role=tab], h2 *, h3 *, h4 *)"  # those hold a section's title
_COPIERS = ":is(a, span, div, button):is([class*=copy i], [class*=clipboard i])"
_GUTTERS = ", ".join(f".{name}" for name in GUTTER_CLASSES) + ", pre [style*=user-select]"
_NOTE_MARKS = "a:is([role=doc-noteref], .footnote-reference, .footnote-ref, .footnote-anchor):not(sup *, :has(sup))"
_ANY = (
    f"{_UNSEEN}, {_BUTTONS}, {_COPIERS}, {_GUTTERS}, {FORMULAS}, {_NOTE_MARKS}, [data-cfemail], td > pre, td > * > pre"
)


def substitutes(root: Document | Element) -> dict[Node, Substitute]:
    found: dict[Node, Substitute] = dict.fromkeys(out_of_reach(root))
    for element in root.select(_ANY):
        if (substitute := _substitute(element)) is not element:
            found.setdefault(element, substitute)
    for part, place, waiting in streamed(root):
        found |= dict.fromkeys([part, *waiting]) | {place: part}
    return found


def _substitute(element: Element) -> Substitute:
    """The element itself, if it proves to be ordinary."""
    if element.tag == "pre":
        return None if counts_lines(element) else element
    if element.matches(FORMULAS) and (formula := formula_in(element)):
        return Inline(formula, "math")
    if masked := element.attr("data-cfemail"):
        return _unmasked(masked) or element
    if element.matches(_NOTE_MARKS):
        opening, closing = around_note(text := element.text.strip())
        return Inline(opening + text + closing, "a", element.attr("href") or "")
    if element.matches(f"{_UNSEEN}, {_BUTTONS}"):
        is_title = element.tag == "a" and isinstance(parent := element.parent, Element) and parent.text == element.text
        return element if is_title and any(map(str.isalnum, element.text)) else None
    if element.matches(_COPIERS):
        return (
            None
            if element.text.strip(" \n\t!").lower() in ("copy", "copied", "copy code", "copy to clipboard")
            else element
        )
    return None if element.matches(_GUTTERS) and is_gutter(element) else element


def _unmasked(digits: str) -> Inline | None:
    """Cloudflare masks whatever looks like an e-mail address. The first byte is the key."""
    try:
        key, *data = bytes.fromhex(digits)
    except ValueError:
        return None
    return Inline(bytes(byte ^ key for byte in data).decode(errors="replace"))
