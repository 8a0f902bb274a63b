"""What an answer shows of the session: a way to log out, or a demand to log in."""

from contextlib import suppress
from typing import NamedTuple

from turbohtml import Document

from gossamer.crawler.login.form import PASSWORD
from gossamer.crawler.visit.answers import onward
from gossamer.fetch.results import Response
from gossamer.frontier.actions.logout import is_logout, may_speak_of_logout
from gossamer.page.wall_signs import Wall
from gossamer.page.walls import wall_at, wall_named_by
from gossamer.web.html import links_in
from gossamer.web.markup import base_url
from gossamer.web.parsing import is_html, parse_html
from gossamer.web.urls import InvalidUrl, normalise, pairs_of, target_of


class Signs(NamedTuple):
    is_page: bool = False  # a whole page of HTML, whatever its status
    is_inside: bool = False  # it offers to log out
    is_refusal: bool = False  # it asks for a login, or may
    logouts: tuple[str, ...] = ()


def document_of(response: Response) -> Document | None:
    content_type = response.headers.get("content-type", "")
    return parse_html(response.body, content_type) if response.body and is_html(content_type, response.body) else None


def signs_in(response: Response, login_page: str, passwords: set[str], always_offers_logout: bool = False) -> Signs:
    """`passwords` are the names of the login form's password fields."""
    url, is_own_page = response.url, _is_at(response.url, login_page)
    if (target := onward(response)) and target != url:
        return Signs(is_refusal=not is_own_page and (_is_at(target, login_page) or wall_named_by(target) is Wall.LOGIN))
    is_denied = response.status in (401, 403, 419, 440)
    if (document := document_of(response)) is None or response.truncated or 300 <= response.status < 400:
        return Signs(is_refusal=is_denied)
    is_inside, logouts = _ways_out(document, url)
    is_inside &= not always_offers_logout
    if is_inside or is_own_page:
        return Signs(is_inside, is_inside, logouts=logouts)
    is_refusal = is_denied or asks_for(document, passwords)
    is_refusal = is_refusal or wall_at(url, response.status, response.headers, response.body) is Wall.LOGIN
    return Signs(True, False, is_refusal, logouts)


def asks_for(document: Document, passwords: set[str]) -> bool:
    return any(each.attr("name") in passwords for each in document.select(PASSWORD))


def links_to(document: Document, page: str, login_page: str) -> bool:
    is_home = target_of(login_page) == "/"
    return not is_home and any(_is_at(url, login_page) for url in links_in(document, page, "a"))


def _ways_out(document: Document, page: str) -> tuple[bool, tuple[str, ...]]:
    """Whether there is one, and the addresses that do so when requested."""
    is_inside, links = False, []
    for control in document.select("a[href], form[action], button"):
        address = control.attr("href") or control.attr("action") or ""
        if not may_speak_of_logout(f"{address} {control.text[:80]} {control.attr('title') or ''}"):
            continue
        url = page
        with suppress(InvalidUrl):  # a script's
            url = normalise(address, base_url(document, page), document.encoding or "utf-8")
        if is_logout(control, url):
            is_inside = True
            is_scripted = url == page or target_of(url) == "/" or control.attr("onclick")
            links += [url] * (control.tag == "a" and not is_scripted)
    return is_inside, tuple(links)


def _is_at(url: str, login_page: str) -> bool:
    (place, _, query), (login_place, _, login_query) = url.partition("?"), login_page.partition("?")
    return place == login_place and set(pairs_of(login_query)) - {""} <= set(pairs_of(query))
