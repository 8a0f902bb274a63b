"""Every URL that a shard has met, and what was decided about it."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from gossamer.frontier.hosts import HostBoard
from gossamer.frontier.ranking import NON_PAGE_PRIORITY, Ranker
from gossamer.frontier.rules import Rules, Verdict
from gossamer.frontier.scope import site_of
from gossamer.frontier.seen import Seen
from gossamer.page.documents.kinds import DOCX, PDF, may_be_document, named_type
from gossamer.reasons import Reason, Why
from gossamer.store.calls import CallTable
from gossamer.store.fates import Fate, fate_of
from gossamer.store.rows import ELSEWHERE, GIVEN_UP, UNREACHED, Found, Message, Outcome, Purpose, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.charsets import media_type
from gossamer.web.messages import GONE
from gossamer.web.urls import MAX_URL_LENGTH, host_of

_REVISITS = 2
_MOST_CREDIT, _CREDIT_PER_STEP = 200.0, 0.05  # pages whose gains may be passed on at once
_MOST_GAINS = 50_000
_NOTABLE_CHANGE = 0.01
_OPEN = frozenset({"", ELSEWHERE, Outcome.QUEUED, Outcome.OUT_OF_SCOPE, Outcome.SKIPPED, Outcome.TRAP})


class UrlTable:
    """A URL's depth and hop count only fall, and its `found` bits only grow.

    Each such gain is judged again and passed on along the URL's stored links or redirect,
    so the result does not depend on the order in which pages arrive.

    Where sitemaps bring pages out of order, the same long chains gain again and again. Unless a depth limit needs
    them at once, gains therefore wait beyond a small allowance, and are then passed on together, shallowest first.
    """

    def __init__(self, store: ShardWriter, hosts: HostBoard) -> None:
        self._store, self._hosts = store, hosts
        self._shard_of = store.folder.layout.shard_of
        self._gains = store.get("gains", list[tuple[int, int]], [])  # a heap of depths and ids
        self._credit = _MOST_CREDIT
        self._list_priority = 1.0 if store.folder.manifest.previous else 0.5  # a recrawl needs their dates first
        self.adopted = store.get("adopted", list[str], [])
        self.fresh: list[str] = []  # first met by the latest `discover_links`

    def configure(self, rules: Rules, spec: int, ranker: Ranker) -> None:
        self.rules, self.spec, self.ranker = rules, spec, ranker
        self._seen = Seen()

    def discover_links(
        self, urls: Sequence[str], found: int, source: UrlRow, evidence: Mapping[str, bytes] | None = None
    ) -> list[int]:
        """Ids for a page's links. Most were seen lately and say nothing new, and cost one look-up."""
        depth, store, self.fresh = source.depth + 1, self._store, []
        ids, news = self._seen.ids(urls, depth, found, evidence or ())
        cleaned = [self.rules.clean(urls[place]) for place in news]
        unknown, added = store.unknown(cleaned), list[UrlRow]()
        for place, clean in zip(news, cleaned, strict=True):
            if clean in unknown:
                unknown.remove(clean)
                known = None
            else:
                store.insert_urls(added)
                known = store.find(clean)
            heeded = evidence is not None and self._heeds_evidence(clean, known)
            says = evidence.get(urls[place]) if heeded and evidence is not None else None
            if known:
                row = self._note(known, Message(clean, None, depth, found, 0, says), source)
            else:
                added.append(row := self._first_met(UrlRow(0, clean, found, depth, parent=source.id), source, says))
            self._seen.remember(urls[place], (row.id, row.depth, row.found, heeded))
            ids[place] = row.id
        store.insert_urls(added)
        self._pass_on_gains()
        return ids

    def _heeds_evidence(self, url: str, row: UrlRow | None) -> bool:
        undecided = row is None or row.outcome in (Outcome.QUEUED, Outcome.SKIPPED, ELSEWHERE)
        return undecided and not self.rules.scope.excludes(url)

    def add_evidence(self, url: str, evidence: bytes) -> None:
        """Weigh a known URL again, in the light of one more link to it."""
        url = self.rules.clean(url)
        if (row := self._store.find(url)) and self._heeds_evidence(url, row):
            self._note(row, Message(url, None, row.depth, 0, row.hops, evidence), None)

    def discover(self, url: str, found: int, depth: int, source: UrlRow | None = None) -> UrlRow:
        """Note one URL, and queue it if the rules want it."""
        self.fresh = []
        row = self._discover(Message(self.rules.clean(url), None, depth, found), source)
        self._pass_on_gains()
        return row

    def discover_invalid(self, text: str, source: UrlRow) -> None:
        text = text if len(text) <= MAX_URL_LENGTH else text[:MAX_URL_LENGTH] + "…"
        if self._store.find(text) is None:
            reason = Why.URL_TOO_LONG() if len(text) > MAX_URL_LENGTH else Why.INVALID_URL()
            row = UrlRow(
                0, text, Found.LINK, source.depth + 1, Outcome.INVALID, reason, parent=source.id, spec=self.spec
            )
            self._store.add_url(row)

    def receive(self, message: Message) -> None:
        source = self.stand_in(message.source) if message.source else None
        self.fresh = []
        self._discover(message, source)
        self._pass_on_gains()

    def stand_in(self, url: str) -> UrlRow:
        """A row that gives a local id to another shard's page."""
        if (row := self._store.find(url)) is None:
            self._store.add_url(row := UrlRow(0, url, 0, UNREACHED, ELSEWHERE))
        return row

    def follow_redirect(self, source: UrlRow, target: str) -> None:
        if not source.found & ~Found.PROBE:
            return
        self._redirect(source, target, source.evidence)
        self._pass_on_gains()

    def _redirect(self, source: UrlRow, target: str, evidence: bytes | None = None) -> None:
        self._discover(
            Message(target, None, source.depth, source.found & ~Found.PROBE, source.hops + 1, evidence), source
        )

    def revisit(self, source: UrlRow, target: str, *, set_cookie: bool) -> None:
        """Ask again for a URL that a redirect leads back to, since a cookie may have opened the way."""
        row = self._store.find(target)
        leads_back = row and row.outcome == Outcome.REDIRECT and (set_cookie or row.hops < source.hops)
        if row and (leads_back or row.reason == Why.COPY(source.url)) and row.attempts < _REVISITS:
            row.attempts += 1
            self.requeue(row)

    def _discover(self, sighting: Message, source: UrlRow | None) -> UrlRow:
        return self._note(self._store.find(sighting.url), sighting, source)

    def _first_met(self, row: UrlRow, source: UrlRow | None, evidence: bytes | None) -> UrlRow:
        """The caller inserts it."""
        self.fresh.append(row.url)
        self._place(row, source, evidence)
        self._store.admit_url(row)
        return row

    def _note(self, row: UrlRow | None, sighting: Message, source: UrlRow | None) -> UrlRow:
        found, depth, hops, evidence = sighting.found, sighting.depth, sighting.hops, sighting.evidence
        parent = source.id if source else None
        if row is None:
            row = self._first_met(UrlRow(0, sighting.url, found, depth, parent=parent, hops=hops), source, evidence)
            self._store.insert_urls([row])
            return row
        gained = depth < row.depth or hops < row.hops or found & ~row.found
        if not gained and (evidence is None or row.outcome not in _OPEN):
            return row
        before = replace(row)
        if not gained and evidence and row.outcome == Outcome.QUEUED:
            row.evidence, evidence = self.ranker.merge(row.evidence, evidence), None
            if row.evidence is before.evidence:
                return row
        if depth < row.depth:
            row.depth, row.parent = depth, parent
        row.found, row.hops = row.found | found, min(hops, row.hops)
        if gained and row.capture:
            heapq.heappush(self._gains, (row.depth, row.id))
        self._place(row, source, evidence)
        if row != before:
            self._store.update_url(row)
        return row

    @property
    def has_gains(self) -> bool:
        return bool(self._gains)

    def _pass_on_gains(self) -> None:
        self._credit = min(self._credit + _CREDIT_PER_STEP, _MOST_CREDIT)
        at_once = self.rules.settings.max_depth is not None or len(self._gains) > _MOST_GAINS
        while self._gains and (at_once or self._credit >= 1):
            self._credit -= not at_once
            self.pass_on_a_gain()

    def pass_on_a_gain(self) -> None:
        depth, url_id = heapq.heappop(self._gains)
        row = self._store.url(url_id)
        if row.outcome == Outcome.REDIRECT and row.capture:
            if target := self._store.capture(row.capture).redirect_to:
                self._redirect(row, target)
        elif row.depth == depth:
            for deeper in self._store.targets_deeper_than(row.id, depth + 1):
                self._note(deeper, Message(deeper.url, None, depth + 1, 0, deeper.hops), row)

    def save(self) -> None:
        self._store.put("adopted", self.adopted)
        self._store.put("gains", self._gains)

    def _place(self, row: UrlRow, source: UrlRow | None, evidence: bytes | None) -> None:
        """Send the URL to its owner, or judge it here."""
        owner, scope = self._shard_of(row.url), self.rules.scope
        # No shard would fetch a forbidden URL, so there is no need to tell its owner.
        if owner != self._store.number and (row.found & Found.POSTED or not scope.forbids(row.url)):
            row.outcome, row.reason, via = ELSEWHERE, None, source.url if source else None
            self._store.send(owner, Message(row.url, via, row.depth, row.found, row.hops, evidence))
            return
        # A link to the same URL brings its hop count down to 0, but only a seed proper has no parent.
        if row.found & Found.SEED and (seed := self._parent_of(row)) and not scope.forbids(row.url):
            self.adopted += filter(None, [scope.follow(seed.url, row.url)])
        if evidence is not None:
            row.evidence = self.ranker.merge(row.evidence, evidence)
        set_aside_for_good = row.outcome == Outcome.SKIPPED and row.attempts == GIVEN_UP
        if (row.outcome in _OPEN and not set_aside_for_good) or (
            row.outcome == Outcome.FETCHED and self.needs_refetch(row)
        ):
            self._judge(row)

    def needs_refetch(self, row: UrlRow) -> bool:
        """Whether the rules now want more of a fetched URL than its capture gives."""
        wanted = self.rules.judge(row)
        if isinstance(wanted, Verdict) or not row.capture:
            return False
        if row.reason and row.reason.kind is Why.TOO_LARGE:
            earlier = self._store.folder.spec(self._store.capture(row.capture).spec).crawl_settings
            if self.rules.settings.max_bytes > earlier.max_bytes:
                return True
        if self.rules.settings.documents and wanted & Purpose.PAGE and self._is_unread_document(row, row.capture):
            return True
        if self.rules.settings.check_assets and row.found & Found.ASSET and self._is_unread_stylesheet(row.capture):
            return True
        if not (more := wanted & ~row.purpose & ~Purpose.CHECK):
            return False
        capture = self._store.capture(row.capture)
        if capture.page:
            return False
        may_be_html = "html" in capture.content_type.lower() or not capture.content_type
        wants_body = more & Purpose.STORE or (more & Purpose.INSPECT and may_be_html)
        return bool(
            (more & Purpose.PAGE and may_be_html) or more & Purpose.LIST or (wants_body and capture.warc is None)
        )

    def _is_unread_stylesheet(self, capture_id: int) -> bool:
        """It was only linked to when it was checked."""
        capture = self._store.capture(capture_id)
        return capture.sha1 is None and media_type(capture.content_type)[0] == "text/css"

    def _is_unread_document(self, row: UrlRow, capture_id: int) -> bool:
        why, content_type = row.reason and row.reason.kind, self._store.capture(capture_id).content_type
        if why is None:  # it was stored as an asset, or in format 1
            return not row.purpose & Purpose.LIST and named_type(row.url, content_type) in (PDF, DOCX)
        is_unread = why in (Why.ONLY_CHECKED, Why.DOCUMENT_CHECKED, Why.DOCUMENT_STORED)
        return is_unread and may_be_document(row.url, content_type)

    def _judge(self, row: UrlRow) -> None:
        row.spec = self.spec
        decision = self.rules.judge(row)
        if isinstance(decision, Verdict):
            row.outcome, row.reason = decision
            return
        if row.id and (clean := self.rules.clean(row.url)) != row.url:  # it was met under an earlier spec
            row.outcome, row.reason = Outcome.SKIPPED, Why.STRIPPED(clean)
            self._discover(Message(clean, None, row.depth, row.found, row.hops, row.evidence), self._parent_of(row))
            return
        row.purpose = decision
        priority = self._priority(row)
        if priority is None:
            row.outcome, row.reason = Outcome.SKIPPED, self.ranker.skip_reason(row.url, row.clicks, row.evidence)
            return
        if self._hosts.crowded:
            self._hosts.save()
        host = self._hosts.get(host_of(row.url))
        row.host = host.row.id
        if self.rules.may_be_trap(row):
            if trap := host.traps.verdict(row.url):
                row.outcome, row.reason = Outcome.TRAP, Why.TRAP(trap)
                return
            if host.traps.is_stale(row.url):
                priority /= 4
        row.outcome, row.reason, row.priority = Outcome.QUEUED, None, priority
        self._hosts.offer(host, priority)

    def _priority(self, row: UrlRow) -> float | None:
        if not row.purpose & (Purpose.PAGE | Purpose.LIST):
            return NON_PAGE_PRIORITY
        # What a scraper's POST redirects to may show the session's latest search.
        is_urgent = row.found & (Found.SEED | Found.POSTED) or (row.hops and row.found & Found.REQUESTED)
        if is_urgent or not row.purpose & Purpose.PAGE:
            priority: float | None = 1.0 if row.purpose & Purpose.PAGE else self._list_priority
        else:
            priority = self.ranker.priority(row.url, row.clicks, row.evidence)
            if (
                priority and row.found & ~Found.CITED == Found.DECLARED
            ):  # often a translation or a copy, so links come first
                priority /= 4
        # A retry waits behind its peers: that gives the fault time to pass, and holds nothing up.
        return priority and priority / (1 + row.attempts)

    def settle(self, row: UrlRow, outcome: str, reason: Reason | None = None) -> None:
        row.outcome, row.reason, row.spec = outcome, reason, self.spec
        self._store.update_url(row)

    def drop_capture(self, row: UrlRow) -> None:
        """Its capture no longer stands for it. The caller saves the row."""
        if row.capture:
            self._hosts.get(host_of(row.url)).row.pages -= self._store.retire_page(row.capture)
            self._store.clear_links(row.id)
            if self._store.tally.scraped:
                CallTable(self._store).take_back(row.id)
            row.capture = None

    def requeue(self, row: UrlRow, reason: Reason | None = None) -> None:
        """Judge a URL afresh, whatever became of it."""
        self._judge(row)
        row.reason = row.reason or reason
        self._store.update_url(row)

    def reopen(self, fruitful: UrlRow, why: Why) -> None:
        """Queue again a site's URLs that were skipped as views or copies, since one like them has proved to be none."""
        site = site_of(fruitful.url)
        for row in self._store.skipped_as(why):
            if site_of(row.url) == site:
                self.requeue(row)

    def forget_sighting(self, row: UrlRow, why: Why) -> None:
        """Take back the finding of a URL that only a wall led to, or nothing any more. A later link finds it again."""
        row.found, row.depth, row.parent, row.attempts = 0, UNREACHED, None, 0
        self.settle(row, *((ELSEWHERE, None) if row.outcome == ELSEWHERE else (Outcome.SKIPPED, why())))
        self._seen.clear()

    def rerank(self, row: UrlRow) -> None:
        """Follow a change in the ranker's mind about a queued or skipped URL. The rules are as they were."""
        priority = self._priority(row) if row.outcome == Outcome.QUEUED and row.host else None
        if priority is None or (host := self._hosts.get(host_of(row.url))).traps.is_stale(row.url):
            self.requeue(row)
        elif abs(priority - row.priority) > _NOTABLE_CHANGE * row.priority:
            self._store.set_priorities(self.spec, [(priority, row.id)])
            self._hosts.offer(host, priority)

    def rejudge(self, outcomes: Sequence[str]) -> Iterator[None]:
        """Apply the present rules and ranker to URLs with these outcomes, a step for each.

        The caller may do other work between steps, which is why each row is read at the last moment.
        """
        for stale in self._store.urls(outcomes):
            row = self._store.url(stale.id)
            before = replace(row)
            if row.outcome in (Outcome.BLOCKED, Outcome.REFUSED):
                self._judge(row)
            elif row.found:
                self._place(row, self._parent_of(row) if row.host is None else None, None)
            if row != before:
                self._store.update_url(row)
            yield

    def _parent_of(self, row: UrlRow) -> UrlRow | None:
        return self._store.url(row.parent) if row.parent else None

    def retry_failed(self) -> Iterator[None]:
        """Queue again every URL that failed, unless it is simply not there."""
        for stale in self._store.urls((Outcome.NETWORK_ERROR, Outcome.HTTP_ERROR, Outcome.BLOCKED, Outcome.SKIPPED)):
            row = self._store.url(stale.id)
            status = self._store.capture(row.capture).status if row.capture else 0
            if row.found and (row.outcome != Outcome.HTTP_ERROR or status not in GONE):
                row.attempts = 0
                self.requeue(row)
            yield

    def retry(self, wanted: Callable[[Fate], bool]) -> Iterator[None]:
        """Queue again the URLs of some fates, behind those that have not failed yet."""
        fates = {name: fate for name in self._store.tally.fates if wanted(fate := Fate.named(name))}
        for stale in self._store.urls(sorted({fate.outcome for fate in fates.values()})) if fates else ():
            if fate_of(stale) in fates and fate_of(row := self._store.url(stale.id)) in fates:
                row.attempts = max(self.rules.settings.retries - 1, 0)
                self.requeue(row)
            yield
