"""What the crawl learnt about a URL, as a link checker would put it."""

import re
from functools import lru_cache
from http import HTTPStatus
from typing import NamedTuple

from gossamer.frontier.retries import failure_may_pass
from gossamer.reasons import Reason, Why
from gossamer.reports.audit.by_design import fails_by_design
from gossamer.reports.audit.gaps import UNFETCHED, UNKNOWN, Gap
from gossamer.reports.audit.queries import anything_works_under
from gossamer.store.reader import MAX_REDIRECTS, CrawlReader, Entry
from gossamer.store.rows import Found, Outcome, Purpose, UrlRow
from gossamer.web.link_header import header_url
from gossamer.web.urls import clean_url, host_of, origin_of, target_of

BROKEN = "broken"  # becomes broken_link or broken_asset, by the place
LONE_CERTIFICATE = "missing_intermediate_certificate"
_BEHIND_LONE_CERTIFICATE = Gap("lone_certificate", "{urls} on a server that lacks its intermediate certificate")

# Answers that turn a crawler away, or give up, and say nothing about what a reader would get. 999 is LinkedIn's.
_INCONCLUSIVE_STATUS = frozenset({401, 402, 403, 405, 406, 407, 408, 418, 429, 451, 503, 504, *range(520, 531), 999})
_INCONCLUSIVE = {Why.TIMEOUT, Why.BODY_TIMEOUT, Why.CONNECT_TIMEOUT, Why.DNS_TIMEOUT, Why.MAX_HEAD}
_INCONCLUSIVE |= {Why.NO_ROUTE, Why.NO_NAME_SERVER}
_INCONCLUSIVE |= {Why.PROXY_UNREACHABLE, Why.PROXY_FAILED, Why.PROXY_LOGIN, Why.PROXY_DECLINED}
_INCONCLUSIVE |= {Why.SOCKS_LOGIN, Why.SOCKS_DECLINED}
# A temporary redirect from such an address chooses its target anew each time, so the link is right as it is.
_CHOOSES = r"(?i)\?|/Special:|\b(?:random|latest|current|stable|today|next|download|go|my|account|language)\b"
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Fault(NamedTuple):
    kind: str
    detail: str
    cause: str
    family: str | None = None
    suggestion: str | None = None


class Target(NamedTuple):
    final: str  # where the redirects end
    faults: tuple[Fault, ...] = ()
    unchecked: Gap | None = None
    page: bool = False
    html: bool = False
    whole: bool = True
    found: int = 0  # how the URL itself, or its final one, was met
    redirected: bool = False
    fragment: str = ""  # that a redirect names, which takes the place of the link's
    outside: bool = False  # the final URL was only checked, and is no part of the crawl
    detour: Fault | None = None  # one redirect within the crawl, to something that works


class Targets:
    def __init__(self, crawl: CrawlReader) -> None:
        self._crawl = crawl
        self._stripped = crawl.folder.spec().crawl_settings.strip_param
        self._works_under = lru_cache(maxsize=4096)(lambda folder: anything_works_under(crawl, folder))
        self._has_pages = lru_cache(maxsize=4096)(self._look_for_pages)

    def cleaned(self, url: str) -> str:
        """As the crawl stores it."""
        return clean_url(url, self._stripped)

    def judge(self, url: str) -> Target:
        entry = self._crawl.find(url) or self._crawl.find(self.cleaned(url))
        if entry is None:
            return Target(url, unchecked=UNKNOWN)
        chain = self._crawl.redirect_chain(entry)
        row, capture = chain[-1].row, chain[-1].capture
        outside = not row.purpose & Purpose.PAGE and not (capture and capture.page)
        if row.outcome != Outcome.FETCHED and fails_by_design(url, is_outside=outside and not self._is_crawled(url)):
            return Target(row.url)
        if entry.row.outcome == Outcome.OUT_OF_SCOPE and not row.hops and row.found != Found.HONEYPOT:  # most URLs are
            return Target(row.url, (), UNFETCHED[Outcome.OUT_OF_SCOPE], found=row.found, outside=outside)
        faults = [fault for fault in (self._redirect_fault(chain), self._end_fault(chain)) if fault]
        unchecked = UNFETCHED.get(Outcome(row.outcome))
        if row.outcome == Outcome.REDIRECT and not faults:
            unchecked = UNFETCHED[Outcome.QUEUED]
        if (
            any(fault.kind not in ("trap", "redirect_chain", LONE_CERTIFICATE) for fault in faults)
            or row.found == Found.HONEYPOT
        ):
            unchecked = None
        elif any(fault.kind == LONE_CERTIFICATE for fault in faults):
            unchecked = _BEHIND_LONE_CERTIFICATE
        fetched = capture if row.outcome == Outcome.FETCHED else None
        return Target(
            row.url,
            tuple(faults),
            unchecked,
            page=bool(fetched and fetched.page),
            html=bool(fetched and "html" in fetched.content_type.lower()),
            whole=not (fetched and fetched.truncated),
            found=entry.row.found | row.found,
            redirected=len(chain) > 1,
            fragment=self._fragment(chain) if len(chain) > 1 else "",
            outside=outside,
            detour=_detour(chain) if len(chain) == 2 and fetched and not outside else None,
        )

    def _fragment(self, chain: list[Entry]) -> str:
        """The last that a Location has. The crawl's own table leaves fragments out, so the archive is asked."""
        for shard, _, capture in reversed(chain[:-1]):
            location = self._crawl.shards[shard].response(capture)[0].get("location", "") if capture else ""
            if "#" in location:
                return header_url(location.partition("#")[2].strip()) or "top"
        return ""

    def _redirect_fault(self, chain: list[Entry]) -> Fault | None:
        urls, last = [entry.row.url for entry in chain], chain[-1]
        onward = last.capture.redirect_to if last.capture and last.row.outcome == Outcome.REDIRECT else None
        if onward in urls:
            detail = f"redirects in a circle: {' → '.join([*urls, onward or ''])}"
            return Fault("redirect_loop", detail, detail)
        if (onward and len(chain) > MAX_REDIRECTS) or last.row.hops > MAX_REDIRECTS:
            detail = f"more than {MAX_REDIRECTS} redirects in a row"
            return Fault("redirect_loop", detail, f"{detail} from {urls[0]}")
        if len(chain) > 2:
            detail = f"{len(chain) - 1} redirects: {' → '.join(urls)}"
            return Fault("redirect_chain", detail, detail)
        return None

    def _end_fault(self, chain: list[Entry]) -> Fault | None:
        shard, row, capture = chain[-1]
        reason, why = str(row.reason or row.outcome), row.reason and row.reason.kind
        if row.outcome == Outcome.TRAP:
            return Fault("trap", reason, f"{host_of(row.url)}: {reason}")
        if row.reason and Why.NO_INTERMEDIATE() in (row.reason, *row.reason.details):
            detail = "the server sends its certificate without the intermediate one"
            return Fault(LONE_CERTIFICATE, detail, f"{origin_of(row.url)}: {detail}")
        if row.outcome == Outcome.HTTP_ERROR:
            status, for_members = capture.status if capture else 0, why is Why.NEEDS_LOGIN
            kind = "unverified" if status in _INCONCLUSIVE_STATUS or for_members else BROKEN
            if row.reason == Why.HTTP_STATUS(status) and status in _PHRASES:
                reason += f" {_PHRASES[status]}"
        elif row.outcome == Outcome.NETWORK_ERROR:
            kind = "unverified" if why in _INCONCLUSIVE else BROKEN
        elif why in (Why.WALL, Why.NEEDS_LOGIN) and row.outcome == Outcome.BLOCKED:
            kind = "unverified"
        elif row.outcome == Outcome.INVALID:
            kind = BROKEN
        elif row.outcome == Outcome.QUEUED and (held := self._why_held_up(shard, row.url, row.reason)):
            kind, reason = "unverified", held
        else:
            return None
        if failure_may_pass(row) and not self._crawl.tally().pages:  # an outage from the start
            kind = "unverified"
        detail = reason if len(chain) == 1 else f"{reason}, after a redirect to {row.url}"
        place = self._failed_place(row, kind) if row.url.startswith("http") else None
        family = place and (f"{place[:-1]}, whatever the query" if place.endswith("?") else f"under {place}")
        return Fault(kind, detail, f"{reason}: {row.url}", family and f"{reason}: {family}")

    def _why_held_up(self, shard: int, url: str, reason: Reason | None) -> str | None:
        """A queued URL is unverified, rather than not yet tried, if the crawl gave up on its host."""
        host = self._crawl.shards[shard].host(host_of(url))
        return f"the host was set aside: {host.note or reason}" if host and host.aside else None

    def _failed_place(self, row: UrlRow, kind: str) -> str | None:
        """What fails as a whole, if anything: a host, or the highest folder of the crawl's in which nothing works."""
        root, *folders = folders_of(row.url)
        if row.outcome == Outcome.NETWORK_ERROR or kind == "unverified":
            return None if kind == BROKEN and self._works_under(root) else root
        if not self._is_crawled(root):  # of another site, too little was asked
            return None
        path, mark, _ = row.url.partition("?")
        if mark and not ((plain := self._crawl.find(path)) and plain.row.outcome != Outcome.HTTP_ERROR):
            folders.append(path + mark)  # the page may be gone whatever its query
        return next((folder for folder in folders if not self._works_under(folder)), None)

    def _is_crawled(self, url: str) -> bool:
        """Whether its host has pages in the crawl."""
        return self._has_pages(origin_of(url) + "/")

    def _look_for_pages(self, root: str) -> bool:
        host = self._crawl.shards[self._crawl.folder.layout.shard_of(root)].host(host_of(root))
        return bool(host and host.pages)


def _detour(chain: list[Entry]) -> Fault | None:
    (_, row, capture), final = chain[0], chain[1].row.url
    if not capture or not row.purpose & Purpose.PAGE or row.reason == Why.NEEDS_LOGIN():
        return None
    if capture.status not in (301, 308) and re.search(_CHOOSES, target_of(row.url)):
        return None
    detail = f"redirects ({capture.status}) to {final}"
    return Fault("internal_redirect", detail, f"{row.url} {detail}")


def folders_of(url: str) -> list[str]:
    path = url.partition("?")[0]
    return [path[: end + 1] for end in range(len(origin_of(url)), len(path)) if path[end] == "/"][:20]
