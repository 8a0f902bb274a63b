"""What an element shows that is not in its text: pictures, controls and icons. And which ones are meters."""

import re
from collections.abc import Iterator

from turbohtml import Document, Element

from gossamer.page.blocks import tidy
from gossamer.page.layout.marks import image_in
from gossamer.page.layout.substitutes import unmasked
from gossamer.web.markup import srcset_urls

_SOURCES = {"iframe": ("src",), "embed": ("src",), "object": ("data",), "video": ("poster", "src"), "audio": ("src",)}
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]{0,100}?url\(\s*["']?([^"')]+)""")
_COUNTED = "(?:page)?views?|hits?|visit(?:or)?s?"
_NAMES_A_METER = re.compile(
    r"(?:(?:site|page|post|entry|live|js)[_-]?)?"
    rf"(?:clock|counter|(?:page)?views|hits|timeago|uptime|(?:{_COUNTED})[_-]?count(?:er)?|(?:current|server)[_-]?time)"
)
_MAY_BE_METERS = ", ".join(
    f"[{name}*={word} i]" for name in ("class", "id") for word in ("clock", "count", "view", "hit", "time")
)
_SHORT_AGE = re.compile(r"\d{1,2} ?(?:[smhdwy]|mo|min|hr)s?")
_LONGEST_METER = 80  # characters


def pictures_in(element: Element) -> Iterator[str]:
    """Their addresses as written. Of a set of sizes, the first stands for all."""
    tag = element.tag
    image = image_in(element) if tag == "img" else None
    sources = [image[0]] if image else []
    if image or tag == "source":
        sources += list(srcset_urls(element.attr("srcset") or ""))[:1]
    elif tag in _SOURCES:
        holders = (element, *element.select(":scope > source"))
        sources = [holder.attr(name) or "" for holder in holders for name in _SOURCES[tag]]
    elif tag == "input" and (element.attr("type") or "").lower() == "image":
        sources = [element.attr("src") or ""]
    elif background := _BACKGROUND.search(element.attr("style") or ""):
        sources = [background[1]]
    return (source for source in dict.fromkeys(sources) if source and not source.startswith("data:"))


def controls_in(element: Element) -> Iterator[str]:
    """Their labels, each with its state."""
    tag = element.tag
    kind = (element.attr("type") or "").lower() if tag == "input" else ""
    for control in element.select("option") if tag == "select" else (element,):
        label = ""
        if tag in ("button", "select") or kind in ("submit", "button", "reset"):
            label = tidy(control.text) or tidy(control.attr("value") or control.attr("aria-label") or "")
        elif kind == "checkbox":
            label = "x" if control.attr("checked") is not None else "_"
        is_disabled = control.attr("aria-disabled") == "true" or (label and control.attr("disabled") is not None)
        if label or is_disabled:
            yield f"{label} {'(disabled)' * bool(is_disabled)}".strip()


def stand_in_for(element: Element) -> str | None:
    """The words to take in place of its content."""
    tag = element.tag
    if tag == "img":
        return tidy(image[1]) if (image := image_in(element)) else ""
    if tag == "svg":
        return tidy(" ".join([element.attr("aria-label") or "", *(each.text for each in element.select("text"))]))
    if tag in ("progress", "meter") or (tag in ("input", "textarea") and element.attr("readonly") is not None):
        return tidy(element.attr("value") or element.text)
    if address := element.attr("data-cfemail"):  # Cloudflare masks it with a new key each time
        return tidy(unmasked(address) or "")
    if tag in ("i", "span") and (label := element.attr("aria-label")) and not element.text.strip():
        return tidy(label)
    return None


def meters_in(document: Document) -> set[Element]:
    """What the markup calls a clock or a counter, by its name or by the heading of its column."""
    found = {each for each in document.select("time[datetime]") if _SHORT_AGE.fullmatch(each.text.strip())}
    for element in document.select(_MAY_BE_METERS):
        names = f"{element.attr('class') or ''} {element.attr('id') or ''}".lower().split()
        if any(map(_NAMES_A_METER.fullmatch, names)) and not element.select_one("a, button, img"):
            found.add(element)
    for table in document.select("table"):
        first = table.select_one("tr")
        for number, cell in enumerate(first.select(":scope > :is(th, td)") if first else (), 1):
            if cell.tag == "th" and cell.text.strip().lower() in ("views", "pageviews", "aufrufe"):
                found.update(table.select(f"td:nth-child({number})"))
    return {each for each in found if len(text := each.text.strip()) <= _LONGEST_METER and any(map(str.isdigit, text))}
