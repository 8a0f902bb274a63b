"""What a spec wants done with a URL, given how it was found."""

import re
from typing import NamedTuple

from gossamer.frontier.actions.addresses import action_in
from gossamer.frontier.scope import Scope
from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.reader import MAX_REDIRECTS
from gossamer.store.rows import Found, Outcome, Purpose, UrlRow
from gossamer.web.patterns import UrlPattern
from gossamer.web.routes import route_in
from gossamer.web.urls import clean_url


class Verdict(NamedTuple):
    outcome: str
    reason: Reason | None = None


_NAMES_A_LIST = re.compile(r"://.*/.*(?:sitemap|feed|rss|atom|\.(?:xml|gz|txt)$)", re.IGNORECASE)
_CITED = Purpose.CHECK | Purpose.INSPECT
_UNFOLLOWED = {
    Found.HONEYPOT: Why.HONEYPOT(),
    Found.NOFOLLOW: Why.NOFOLLOW(),
    Found.DECLINED: Why.NOT_CHOSEN(),
}


class Rules:
    def __init__(self, settings: CrawlSettings, scope: Scope, follows_all: bool = False) -> None:
        self.settings, self.scope = settings, scope
        self.skips_views = not (settings.all_views or follows_all)
        self.skips_actions = not (settings.follow_actions or follows_all)
        self._include = [UrlPattern(text) for text in settings.include]
        self._exclude = [UrlPattern(text) for text in settings.exclude]
        self._not_trap = [UrlPattern(text) for text in settings.not_trap]
        self._not_wall = [UrlPattern(text) for text in settings.not_wall]
        self._stripped = frozenset(settings.strip_param)
        self._linked = Found.LINK | (0 if settings.obey_meta_robots else Found.NOFOLLOW)

    def clean(self, url: str) -> str:
        return clean_url(url, self._stripped)

    def may_be_trap(self, row: UrlRow) -> bool:
        vouched_for = row.found & (Found.SEED | Found.LISTED | Found.POSTED | Found.REQUESTED)
        if vouched_for or not row.purpose & Purpose.PAGE:
            return False
        return not any(pattern.matches(row.url) for pattern in self._not_trap)

    def is_no_wall(self, *urls: str | None) -> bool:
        """By the user's word."""
        return any(pattern.matches(url) for pattern in self._not_wall for url in urls if url)

    def judge(self, row: UrlRow) -> int | Verdict:
        """The purposes of requesting the URL, or why there is none."""
        decision = self._decide(row)
        is_route = (
            "#" in row.url and route_in(row.url) and not isinstance(decision, Verdict) and decision & Purpose.PAGE
        )
        return Verdict(Outcome.SKIPPED, Why.ROUTE()) if is_route and self.settings.rendering == "never" else decision

    def _decide(self, row: UrlRow) -> int | Verdict:
        url, found, settings = row.url, row.found, self.settings
        as_page = Purpose.PAGE | Purpose.STORE if settings.assets else Purpose.PAGE
        if not found & Found.POSTED and (forbidden := self.scope.forbids(url)):
            return Verdict(Outcome.OUT_OF_SCOPE, forbidden)
        if row.hops > MAX_REDIRECTS:
            return Verdict(Outcome.SKIPPED, Why.MAX_REDIRECTS(MAX_REDIRECTS))
        purposes = Purpose.STORE if found & Found.PROBE else 0
        if found & Found.SEED and (settings.only_listed or (settings.sitemaps and _NAMES_A_LIST.search(url))):
            found |= Found.SITEMAP
        if found & (Found.SEED | Found.POSTED):
            return as_page | self._besides_crawling(found, outside=False)
        for pattern in self._exclude:
            if pattern.matches(url):
                return purposes or Verdict(Outcome.SKIPPED, Why.EXCLUDED(pattern.text, pattern.kind))
        outside = self.scope.excludes(url)
        purposes |= self._besides_crawling(found, outside=bool(outside))
        if outside and found & Found.WRAPPED and not row.hops:
            purposes |= Purpose.CHECK
        cited = _CITED if found & Found.CITED and (settings.check_external if outside else settings.check_assets) else 0
        if (not outside or purposes or cited) and (action := self._action(row)):
            return Verdict(Outcome.SKIPPED, action)
        if outside:
            return purposes | cited or Verdict(Outcome.OUT_OF_SCOPE, outside)
        if reason := self._why_not_crawled(row):
            return purposes | cited or Verdict(Outcome.SKIPPED, reason)
        if settings.max_pages and purposes and found & Found.EMBEDDED and not row.capture:
            return purposes  # an asset needs no page permit; if it proves to be HTML, it is queued again
        return purposes | as_page

    def _action(self, row: UrlRow) -> Reason | None:
        """What a page embeds, any browser loads."""
        if not self.skips_actions or row.found & (Found.CHOSEN | Found.ASSET | Found.ON_THE_OFF_CHANCE):
            return None
        if command := action_in(row.url):
            return Why.ACTION(f"its address has {command}")
        return Why.ACTION("its link says so") if row.found & (Found.ACTS | Found.LISTED) == Found.ACTS else None

    def _besides_crawling(self, found: int, *, outside: bool) -> int:
        settings, purposes = self.settings, 0
        if found & Found.SITEMAP and settings.reads_listings:
            purposes |= Purpose.LIST | Purpose.STORE
        if found & Found.EMBEDDED and settings.assets:
            purposes |= Purpose.STORE
        if outside and settings.check_external and found & (self._linked | Found.ASSET):
            purposes |= Purpose.CHECK
        if not outside and settings.check_assets and found & Found.ASSET:
            purposes |= Purpose.CHECK
        return purposes

    def _why_not_crawled(self, row: UrlRow) -> Reason | None:
        settings = self.settings
        if settings.only_listed and not row.found & Found.LISTED:
            return Why.NOT_LISTED(settings.only_listed)
        if not row.found & (self._linked | Found.LISTED | Found.DECLARED):
            return next((why for bit, why in _UNFOLLOWED.items() if row.found & bit), Why.NOT_LINKED())
        if self._include and not any(pattern.matches(row.url) for pattern in self._include):
            return Why.NOT_INCLUDED(", ".join(f"{p.text} (a {p.kind})" for p in self._include))
        if settings.max_depth is not None and row.clicks > settings.max_depth:
            return Why.MAX_DEPTH(settings.max_depth)
        return None
