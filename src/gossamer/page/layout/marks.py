"""Images, and raised and lowered text, which is written on the line so that it cannot change a number."""

import re
from itertools import chain

from turbohtml import Element

from gossamer.web.markup import srcset_urls

_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ère|e|ème|es|nde?|o|a|º|ª|TM|SM")
_NOTE = re.compile(r"\w{1,3}")
_ONE_TERM = re.compile(r"[-−+]?\w+")
_WHOLE_PRICE = re.compile(r"[$€£¥]\s?[\d,]+$")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")  # a lazy image has a placeholder in src


def image_in(element: Element) -> tuple[str, str] | None:
    """Its address as written, and its description. None for a tracking pixel or embedded data."""
    if element.attr("width") in ("0", "1") or element.attr("height") in ("0", "1"):
        return None
    srcset = element.attr("data-srcset") or element.attr("srcset") or ""
    for source in chain(map(element.attr, _LAZY_SOURCES), srcset_urls(srcset)):
        if source and not source.startswith("data:"):
            return source, element.attr("alt") or ""
    return None


def around_superscript(element: Element, before: str) -> tuple[str, str]:
    """What to write on each side: 2^31, e^(x+1), a note's [2], and the cents of $19.99."""
    text = element.text.strip()
    link = element.select_one("a[href]") or element.closest("a[href*='#']")
    if link is not None and link.text.strip() == text:
        return around_note(text)
    if not any(map(str.isalnum, text)) or text[0] in "[(.," or not before[-1:].strip() or _ORDINAL.fullmatch(text):
        return "", " " if text[-1:].isdigit() and _goes_on_with_digit(element) else ""
    if len(text) == 2 and text.isdecimal() and _WHOLE_PRICE.search(before[-20:]):
        return ".", ""
    return ("^", "") if _ONE_TERM.fullmatch(text) and not _goes_on_with_digit(element) else ("^(", ")")


def around_subscript(element: Element, before: str) -> tuple[str, str]:
    """H2O reads well, but 101 in base 2 is not 1012."""
    text = element.text
    opening = "_" if before[-1:].isdigit() and text[:1].isalnum() else ""
    return opening, " " if text[-1:].isdigit() and _goes_on_with_digit(element) else ""


def around_note(text: str) -> tuple[str, str]:
    return ("[", "]") if _NOTE.fullmatch(text) else ("", "")


def _goes_on_with_digit(element: Element) -> bool:
    following = element.next_sibling
    return following is not None and following.text[:1].isdigit()
