"""Links whose address is silent, but whose markup or wording says that they act."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from gossamer.frontier.actions.addresses import names_an_item
from gossamer.frontier.actions.words import is_a, segments_of
from gossamer.web.urls import target_of

if TYPE_CHECKING:
    from gossamer.web.html import PageReading
    from gossamer.web.scan.tags import AnyElement


def acting_links(page_url: str, reading: "PageReading", urls: Iterable[str]) -> list[str]:
    wanted = set(urls)
    acting, labelled, named = [], defaultdict[str, set[str]](set), set[str]()
    for link in reading.markup.select("a[href]"):
        address, _, fragment = (link.attr("href") or "").partition("#")
        if (url := reading.targets.get(address)) not in wanted:
            continue
        if _is_sent_by_script(link):
            acting.append(url)
        elif fragment or not _may_command(label := label_of(link)):
            named.add(url)  # a page, though a button or "Reply" may lead there as well
        else:
            labelled[label].add(url)
    for label, same in labelled.items():
        urls = same - named
        acting += (url for url in urls if _label_holds(label, url, page_url, len(urls), url in reading.discouraged))
    return acting


def label_of(link: "AnyElement") -> str:
    """Empty for a bare icon."""
    picture = link.select_one("img")
    for text in (link.text, link.attr("title"), link.attr("aria-label"), picture and picture.attr("alt")):
        if text and (words := re.findall(r"[^\W\d]\w*", text[:80].lower())):
            return "-".join(words)
    return ""


def _may_command(label: str) -> bool:
    """A button that says "Buy now" mostly leads to the product."""
    return not label or is_a("sure label", label) or (is_a("label", label) and label != "buy-now")


def _is_sent_by_script(link: "AnyElement") -> bool:
    """Frameworks send such a link as a POST or a DELETE, or ask first."""
    method = link.attr("data-method") or link.attr("data-turbo-method") or "get"
    asks = link.attr("data-confirm") or link.attr("data-turbo-confirm") or "confirm(" in (link.attr("onclick") or "")
    return method.lower() != "get" or bool(asks)


def _label_holds(label: str, url: str, page_url: str, namesakes: int, is_nofollow: bool) -> bool:
    """An article can be called "Delete". A command's link is nofollow, in every row, or about an item or its page."""
    path, _, query = target_of(url).partition("?")
    *folders, name = segments_of(path) or [""]
    changes_its_folder = bool(folders) and is_a("change", name.strip("-"))
    is_documented = not query and any(is_a("documentation", each) for each in folders)
    if not label:
        return changes_its_folder and not is_documented
    if is_nofollow or (changes_its_folder and "-" in label):
        return True
    if is_documented or is_a("lookup", name) or "title=" in query:
        return False
    if is_a("sure label", label):
        return not any(is_a("prose", each) for each in folders)
    own = target_of(page_url).partition("?")[0].rstrip("/")
    is_about_this_page = bool(own) and (path.startswith(own + "/") or path.rstrip("/").endswith(own))
    is_on_an_item = label.startswith(("edit", "delete", "remove", "reply")) and (own.count("/") > 1 or bool(query))
    is_in_every_row = namesakes > 1 and bool(query or re.search(r"\d", path) or changes_its_folder)
    return is_in_every_row or (is_about_this_page and is_on_an_item) or names_an_item(query)
