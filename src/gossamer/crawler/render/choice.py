"""Which pages need the browser."""

import re
from typing import NamedTuple

from turbohtml import Document, Element

from gossamer.crawler.render.endless import has_a_main_list
from gossamer.crawler.render.script_files import LOADS_ON_SCROLLING
from gossamer.page.navigation import navigation_regions
from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings
from gossamer.web.html import PageReading
from gossamer.web.shells import ROOT_IDS, SHELL_CHARACTERS, is_vacant, runs_script, shows_less

_MOST_CANDIDATES = 2000
_FEW_SLOTS = 2
_LINKS_OF_A_LIST = 10
_AN_INTRODUCTION = 1000  # characters; a text that is no longer may only lead up to what a script brings
_ROOTS = "main, [role=main], app-root, #" + ", #".join(ROOT_IDS)
_FOR_CONTENT = (
    f"{_ROOTS}, article, [role=feed], [aria-busy=true], router-outlet, router-view, ng-view, ui-view, "
    "[ng-view], [ui-view], [data-reactroot], [hx-trigger*=load], turbo-frame[src]"
)
_SLOTS = ":is(div, section, ul, ol, tbody)[id]"
_NAMED = ":is(div, section, ul, ol, tbody, p):is([id], [class])"
_CONTENT_NAME = re.compile(
    r"(?:app|root|mount|outlet|content|article|post|story|result|product|list|listing|grid|item|feed|catalog)s?$"
    r"|^(?:view|page|main)(?:[-_]?(?:container|wrapper|view))?$",
    re.I,
)
_WAITING = re.compile(
    r"\W*(?:loading|please wait|fetching|lädt|wird geladen|chargement|cargando|carregando|caricamento|laden|загрузка"
    r"|加载中|読み込み中)[^.…]{0,20}(?:\.\.\.|…)|\W*loading\W*",
    re.I,
)
_BUILDS = re.compile(r"fetch\(|XMLHttpRequest|\.ajax\(|\.getJSON\(|\.innerHTML|\.insertAdjacentHTML|\.mount\(")
_ON_SCROLL = re.compile(r"IntersectionObserver|(?:body|documentElement)\.(?:scroll|offset)Height|\(document\)\.height")
_LOADERS = (
    "[class*=infinite-scroll], [id*=infinite-scroll], [data-infinite-scroll], [infinite-scroll], [id*=sentinel], "
    "[class*=sentinel], [hx-trigger*=revealed], [hx-trigger*=intersect]"
)
_STAND_INS = "[class*=skeleton i], [class*=shimmer i], [class*=spinner i], thead + tbody"
_ASKS_FOR_SCRIPTS = re.compile(r"(?:enable|turn on|activate|requires?|needs?) javascript", re.I)
_MOUNTS = ".app, .root, .content, .main, .main-content, [data-component], [data-react-class], [data-page]"
_PAGE_ELEMENT = re.compile(r".+-(?:app|root|page|view|shell)|app-.+")
_MUSTACHE = re.compile(r"\s*\{\{[^{}]+\}\}\s*")
_UNFILLED = "[v-cloak], [ng-cloak], [ng-repeat], [v-for], template[x-for]"
_ASIDE = (
    "dialog, form, noscript, template, pre, code, [hidden], [role=dialog], [aria-hidden=true], [style*='display:none'],"
    "[style*='display: none'], [id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i],"
    "[class*=modal i], [id*=search i]:not([id*=result i]), [class*=search i]:not([class*=result i])"
)


class Sign(NamedTuple):
    name: str
    only_if: frozenset[str] = frozenset()  # if any are given, the page's scripts must do one of these deeds


def sign_of_missing_content(page: PageReading, settings: CrawlSettings) -> Sign | None:
    """What suggests that scripts bring the main content, however much else there is. Like pages give like signs."""
    document = page.document
    if not runs_script(document):
        return None
    if any(document.select_one(each) for each in settings.click):
        return Sign("click")
    if not all(document.select_one(each) for each in settings.wait_for):
        return Sign("wait")
    aside = {*navigation_regions(document), *(each for each in document.select(_ASIDE) if not _holds_content(each))}
    scope = document.select_one("main, [role=main]") or document
    is_short = shows_less(scope, _AN_INTRODUCTION, aside)
    if _loads_more(document):
        return Sign("more")
    if place := _empty_place(document, aside, scope if is_short else None):
        return Sign(f"{place.tag}#{re.sub('[0-9]+', '', place.attr('id') or '')}")
    links = (link for link in scope.iter_elements("a") if aside.isdisjoint(link.ancestors))
    is_bare = is_short and shows_less(scope, SHELL_CHARACTERS, aside) and len(list(links)) <= _LINKS_OF_A_LIST
    if is_bare or page.empty_shell:
        return Sign("bare")
    if is_short and any(_ASKS_FOR_SCRIPTS.search(each.text) for each in _shown(scope, "p, h1, h2", aside)):
        return Sign("notice")
    if any(_MUSTACHE.fullmatch(each.text) and not each.find("code") for each in _shown(scope, "h1", aside)):
        return Sign("template")
    deeds = {LOADS_ON_SCROLLING} if has_a_main_list(scope, lambda each: _is_shown(each, aside)) else set()
    if not _shown(document, "main, [role=main], article", aside):  # so its text may all be the site's frame
        custom = (each for each in _shown(document, "body :empty", aside) if _PAGE_ELEMENT.fullmatch(each.tag))
        if any(_is_empty(each) for each in (*_shown(document, _MOUNTS, aside), *custom)):
            return Sign("mount")
        deeds |= {f"#{each.attr('id')}" for each in _shown(document, _SLOTS, aside) if _is_empty(each)}
    return Sign("scripts", frozenset(deeds)) if deeds else None


def _is_empty(element: Element) -> bool:
    return shows_less(element, 1) and is_vacant(element)


def _is_shown(element: Element, aside: set[Element]) -> bool:
    return element not in aside and aside.isdisjoint(element.ancestors)


def _shown(scope: Document | Element, selector: str, aside: set[Element]) -> list[Element]:
    return [each for each in scope.select(selector)[:_MOST_CANDIDATES] if _is_shown(each, aside)]


def _holds_content(element: Element) -> bool:
    """A class such as `has-cookie-bar` stands on the whole page."""
    return element.tag in ("html", "body") or element.select_one(f"{_ROOTS}, h1") is not None


def _empty_place(document: Document, aside: set[Element], short: Document | Element | None) -> Element | None:
    """Within a `short` main part, any empty element with an id may be the place."""
    stand_ins = [each for each in _shown(short, _STAND_INS, aside) if not each.text.strip()] if short else []
    vacant = filter(is_vacant, [*_shown(document, _FOR_CONTENT, aside), *stand_ins])
    if places := [*vacant, *_shown(document, _UNFILLED, aside)]:
        return places[0]
    filled = {word for code in building_scripts(document) for word in re.findall(r"[\w-]+", code)}
    near = [each for each in short.select(_SLOTS) if not each.text.strip()] if short else []
    near = near if len(near) <= _FEW_SLOTS else []  # more are the optional parts of a template
    for each in _shown(document, _NAMED, aside):
        text, name = each.text.strip(), each.attr("id") or ""
        is_meant = name and (each in near or name in filled or _CONTENT_NAME.search(name))
        if (_WAITING.fullmatch(text) if text else is_meant) and is_vacant(each):
            return each
    return None


def _loads_more(document: Document) -> bool:
    """Whether what was sent is only the first part of a list."""
    return document.select_one(_LOADERS) is not None or any(map(_ON_SCROLL.search, building_scripts(document)))


def building_scripts(document: Document) -> list[str]:
    return [script.text for script in document.iter_elements("script") if _BUILDS.search(script.text)]


def is_outdated(reason: Reason | None, before: CrawlSettings, now: CrawlSettings) -> bool:
    """Whether a rendering that was made under other settings would now come out differently."""
    why = reason and reason.kind
    return (
        (before.wait_for, before.click) != (now.wait_for, now.click)
        or now.screenshots > before.screenshots
        or (now.max_scrolls > before.max_scrolls and why is Why.MAX_SCROLLS)
        or (now.render_post > before.render_post and why is Why.POST_WITHHELD)
    )
