"""Read the links of an llms.txt (llmstxt.org): Markdown that lists a site's pages for language models."""

import re
from collections.abc import Iterable
from html import unescape

from gossamer.web.url_listing import UrlListing

_NAME = re.compile(r"[^?#]*/llms\.txt(?:[?#]|$)", re.IGNORECASE)
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)[^`]*$")
_IMAGE_OR_CODE = re.compile(r"!\[[^\[\]]*+\]\([^()]*+\)|`[^`]*+`")
_TARGET = r"<([^<>]++)>|((?:[^\s()\\]|\\.|\([^\s()]*+\)){1,8000}+)"
_LINK = re.compile(rf"(?<!\\)\]\(\s*+(?:{_TARGET})|^\s*+(?:[-*+]\s++|\[[^\]]++\]:\s*+)?<?(https?://[^\s<>]++)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w++;")
_NO_PAGE = re.compile(r"#|(?!https?:)[a-z][a-z\d+.-]*:", re.IGNORECASE)
MAX_LINE = 20_000  # characters


def is_llms_txt(url: str) -> bool:
    return _NAME.match(url) is not None


def read_llms_txt(lines: Iterable[str], url: str, listing: UrlListing) -> None:
    """A link to another llms.txt is a further list. Images and the links in code are none of its pages."""
    fence = ""
    for number, line in enumerate(lines):
        if number > 2 * listing.most_entries:
            listing.fill_up(f"{number - 1:,} lines")
            return
        if marks := _FENCE.match(line):
            fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
        elif not fence:
            if len(line) > MAX_LINE:
                listing.note(f"a line was read only up to {MAX_LINE:,} characters")
            if line.startswith("# "):
                listing.kind = "llms"
            for link in _LINK.finditer(_IMAGE_OR_CODE.sub("", line[:MAX_LINE])):
                target = _ESCAPE.sub(lambda found: found[1] or unescape(found[0]), link[1] or link[2] or link[3])
                if not _NO_PAGE.match(target):
                    listing.kind = "llms"
                    listing.add(target, url, is_sitemap=is_llms_txt(f"/{target}"))
        if not listing.has_room:
            return
