"""Signs that a page has been tampered with to promote other sites. Each sign carries its evidence."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import re2  # type: ignore[import-untyped]
from turbohtml import Document, Element

from gossamer.page.analysis import Analysis
from gossamer.page.facts import FACTS
from gossamer.page.page import Page
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.standing import viewed_page
from gossamer.web.domains import SuffixList, bundled_suffixes
from gossamer.web.urls import InvalidUrl, host_of, hostname_of, normalise

_DRUGS = "viagra|cialis|levitra|kamagra|sildenafil|tadalafil|xanax|tramadol|phentermine|valium|propecia|ambien"
_PITCHES = (
    rf"(?:buy|cheap|order|generic|discount) (?:{_DRUGS})|(?:{_DRUGS}) (?:online|pills|for sale)|"
    r"(?:no|without(?: a)?) prescription|(?:online|canadian) pharmacy|cheap pills|payday loans?|"
    r"online casinos?|casino (?:online|bonus)|free spins|slot (?:gacor|online)|"
    r"judi (?:online|bola)|situs (?:slot|judi)|"
    r"replica (?:watches|rolex|handbags)|cheap (?:nfl )?jerseys|essay writing service|free porn|porn videos"
)
PITCH = re.compile(rf"\b(?:{_PITCHES})\b")
TERM = re.compile(rf"\b(?:{_PITCHES}|{_DRUGS}|casinos?|poker|togel|porno?|escorts?)\b")
_ANY_PITCH = re2.compile(f"(?i){_PITCHES}".replace(" ", r"\s+").encode())  # a first look, many times quicker

# Menus and tabs are switched off until needed. Nothing is moved off the screen or shrunk in order to be shown later.
_SWITCHED_OFF = re.compile(r"display:none|visibility:hidden")
_OUT_OF_SIGHT = re.compile(
    r"(?:left|top|right|text-indent):-(?:\d{4}|[5-9]\d\d)|font-size:(?:0[a-z]*|1px)(?:;|!|$)|opacity:0(?:;|!|$)"
)
_TINY = re.compile(r"(?:^|;)(?:max-)?(?:height|width):[0-2](?:px|pt)?(?:;|!|$)")
_WIDGET_NAME = re.compile(r"menu|nav|drop|modal|dialog|popup|tab|panel|slide|collaps|shar|social|cookie|consent|lang")
_SIMPLE_SELECTOR = re.compile(r"(?:div|span|p|ul)?[.#][A-Za-z_][\w-]*")
_MOST_RULES = 50

_site_of = lru_cache(maxsize=4096)(SuffixList(bundled_suffixes).registered_domain)


class Sign(NamedTuple):
    code: str
    line: int | None
    evidence: str


def spam_signs(page: Page) -> list[Sign]:
    document, off_site = page.document, partial(_other_site, page.url)
    signs = list(_hidden_blocks(document, off_site))[:20]
    if not signs and document.root and _ANY_PITCH.search(document.root.text.encode(errors="replace")):
        text = f"{title.text if (title := document.select_one('title')) else ''} {page.text}"
        pitches = Counter(PITCH.findall(" ".join(text.lower().split())))
        selling = [a for a in document.select("a[href]") if PITCH.search(a.text.lower()) and off_site(_href(a))]
        if len(pitches) >= 3 or (selling and (len(pitches) >= 2 or len(selling) >= 3)):
            evidence = f"sales phrases in the text: {_some(pitches)}"
            signs.append(Sign("injected-keywords", selling[0].source_line if selling else None, evidence))
    return signs


def _other_site(page: str, href: str) -> str | None:
    """The domain of an href that leaves the site."""
    try:
        name = hostname_of(normalise(href, page))
    except InvalidUrl:
        return None
    return None if name == hostname_of(page) or _site_of(name) == _site_of(hostname_of(page)) else name


def _hidden_blocks(document: Document, off_site: Callable[[str], str | None]) -> Iterator[Sign]:
    judged: set[Element] = set()
    for block, how in _hidden_elements(document):
        if block in judged:
            continue
        judged.update(block.iter_elements())
        links = [block] if block.tag == "a" else block.select("a[href]")
        domains = [domain for link in links if (domain := off_site(_href(link)))]
        words = block.text.lower().split()
        terms = Counter(TERM.findall(" ".join(words)))
        mostly_away = len(domains) >= 3 and len(domains) >= 0.8 * len(links)
        if (domains and terms) or (mostly_away and not _is_widget(block)):
            about = f", about {_some(terms)}" if terms else ""
            count = f"{len(domains)} off-site link{'s' * (len(domains) > 1)}"
            yield Sign("hidden-links", block.source_line, f"{count} hidden by {how}: {_some(Counter(domains))}{about}")
        elif len(terms) >= 2 and not _is_widget(block):
            yield Sign("hidden-keywords", block.source_line, f"text hidden by {how}: {_some(terms)}")


def _hidden_elements(document: Document) -> Iterator[tuple[Element, str]]:
    for element in document.select("[style], [hidden]"):
        how = _hiding(element.attr("style") or "") or ("the hidden attribute" if "hidden" in element.attrs else None)
        if how and element.tag not in ("html", "body"):
            yield element, how
    rules = 0
    for sheet in document.select("style:not([media])"):
        # Rules inside @media hide things only on some screens, so reading stops at the first.
        for rule in sheet.text.partition("@media")[0].split("}"):
            selector, _, style = rule.partition("{")
            if _SIMPLE_SELECTOR.fullmatch(selector := selector.strip()) and (how := _hiding(style)):
                yield from ((element, f"{selector} {{{how}}}") for element in document.select(selector))
                if (rules := rules + 1) == _MOST_RULES:
                    return


def _hiding(style: str) -> str | None:
    style = "".join(style.lower().split())
    found = _OUT_OF_SIGHT.search(style) or _SWITCHED_OFF.search(style) or ("overflow:" in style and _TINY.search(style))
    if not found:
        return None
    start = style.rfind(";", 0, found.start() + 1) + 1
    return style[start:].partition(";")[0][:40]


def _is_widget(block: Element) -> bool:
    """Whether the block looks like something that a click reveals."""
    style = "".join((block.attr("style") or "").lower().split())
    if _OUT_OF_SIGHT.search(style) and "opacity" not in style:
        return False
    names = f"{block.attr('id')} {block.attr('class')}".lower()
    has_role = any(name == "role" or name.startswith("aria-") for name in block.attrs)
    return has_role or bool(_WIDGET_NAME.search(names)) or block.closest("nav, [role=navigation]") is not None


def _href(link: Element) -> str:
    return link.attr("href") or ""


def _some(counts: Counter[str]) -> str:
    names = [name for name, _ in counts.most_common(4)]
    return ", ".join(names) + (f" and {len(counts) - len(names)} more" if len(counts) > len(names) else "")


def find(run: CheckRun) -> Iterator[Finding]:
    for _, url, signs in run.analyser.results(SPAM):
        for code, line, evidence in signs if signs and not viewed_page(run.analyser, url) else ():
            family = f"{host_of(url)}: {code.replace('-', ' ')}"
            yield Finding("suspected_spam", url, evidence, f"{host_of(url)}: {evidence}", family, line=line)


SPAM = Analysis("spam", spam_signs, result=list[Sign])
KIND = Kind("suspected_spam", "Signs that a page has been tampered with", 7, told_by_detail=True)
CHECKS = [Check("suspected_spam", KIND, "error", "Remove it, and find out how it got there.", find, (SPAM, FACTS))]
